// The memory, collector, class-loading, runtime and diagnostic MXBeans, with thresholds and notifications.
//
// flags: -XX:+UseSerialGC -Xms48m -Xmx48m -Xmn8m
// exit: 0
// limit: 60

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;

public class ManagementMemory {
    static final int MB = 1 << 20;
    static volatile Object kept;

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static MemoryPoolMXBean pool(String name) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getName().equals(name)) return pool;
        throw new AssertionError(name);
    }

    static GarbageCollectorMXBean collector(String name) {
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            if (collector.getName().equals(name)) return collector;
        throw new AssertionError(name);
    }

    static BlockingQueue<Notification> listenTo(Object bean) {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener((news, handback) -> queue.add(news), null, null);
        return queue;
    }

    static void checkPools() {
        check(Set.of(collector("Copy").getMemoryPoolNames()).equals(Set.of("Eden Space", "Survivor Space")), "Copy");
        check(List.of(pool("Tenured Gen").getMemoryManagerNames()).equals(List.of("MarkSweepCompact")), "old");
        check(!pool("Eden Space").isUsageThresholdSupported(), "Eden's threshold");
        MemoryPoolMXBean metaspace = pool("Metaspace");
        check(metaspace.getType() == MemoryType.NON_HEAP && metaspace.getCollectionUsage() == null, "Metaspace");
        long used = metaspace.getUsage().getUsed();
        check(used > 0 && metaspace.getUsage().getMax() == -1 && metaspace.getPeakUsage().getUsed() >= used, used);
        check(ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() >= used, "non-heap");
        check(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory(), "max");
    }

    static void checkThresholds() throws InterruptedException {
        BlockingQueue<Notification> queue = listenTo(ManagementFactory.getMemoryMXBean());
        MemoryPoolMXBean old = pool("Tenured Gen");
        old.setUsageThreshold(16 * MB);
        for (int crossing = 1; crossing <= 2; crossing++) {
            kept = new byte[20 * MB];
            Notification news = queue.take();
            MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) news.getUserData());
            check(news.getType().equals(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED), news);
            check(info.getCount() == crossing && info.getUsage().getUsed() >= 20 * MB, info.getUsage());
            kept = null;
            System.gc();
            while (old.isUsageThresholdExceeded()) Thread.sleep(1);
        }
        old.setUsageThreshold(0);
        check(old.getPeakUsage().getUsed() >= 20 * MB, "peak");
        old.resetPeakUsage();
        check(old.getPeakUsage().getUsed() < 16 * MB, "peak after a reset");

        old.setCollectionUsageThreshold(1);
        System.gc();
        check(queue.take().getType().equals(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED), "collection");
        check(old.getCollectionUsageThresholdCount() >= 1 && old.getCollectionUsage().getUsed() > 0, "its count");
        old.setCollectionUsageThreshold(0);
    }

    static void checkCollections() throws InterruptedException {
        var full = (com.sun.management.GarbageCollectorMXBean) collector("MarkSweepCompact");
        BlockingQueue<Notification> queue = listenTo(full);
        long count = full.getCollectionCount();
        kept = new byte[10 * MB];
        kept = null;
        System.gc();
        GarbageCollectionNotificationInfo news;
        do {
            news = GarbageCollectionNotificationInfo.from((CompositeData) queue.take().getUserData());
        } while (news.getGcInfo().getId() <= count || !news.getGcCause().equals("System.gc()"));
        check(news.getGcName().equals("MarkSweepCompact") && news.getGcAction().equals("end of major GC"), news);
        for (GcInfo info : List.of(news.getGcInfo(), full.getLastGcInfo())) {
            MemoryUsage before = info.getMemoryUsageBeforeGc().get("Tenured Gen");
            check(info.getId() == full.getCollectionCount() && info.getDuration() >= 0, info.getId());
            check(before.getUsed() > info.getMemoryUsageAfterGc().get("Tenured Gen").getUsed(), before);
            check(info.getMemoryUsageAfterGc().get("Metaspace").getUsed() > 0, "Metaspace in a GcInfo");
        }
    }

    static void checkRuntime() {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        check(runtime.getPid() == ProcessHandle.current().pid(), "pid");
        check(runtime.getInputArguments().contains("-Xmn8m"), runtime.getInputArguments());
        check(Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 30_000, "uptime");
        check(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400, "classes");

        var diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        VMOption heap = diagnostic.getVMOption("MaxHeapSize");
        check(heap.getValue().equals("" + 48 * MB) && heap.getOrigin() == VMOption.Origin.VM_CREATION, heap);
        check(diagnostic.getVMOption("UseCompressedOops").getValue().equals("true"), "compressed references");
        try {
            throw new AssertionError(diagnostic.getVMOption("NoSuchOption"));
        } catch (IllegalArgumentException expected) {
            // As documented.
        }
    }

    /** What a monitoring agent does. */
    static void readEveryAttribute() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        checkPools();
        checkThresholds();
        checkCollections();
        checkRuntime();
        readEveryAttribute();
        System.out.println("ok ManagementMemory");
    }
}
