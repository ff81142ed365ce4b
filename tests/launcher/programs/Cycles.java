import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.LinkedList;
import java.util.List;

/** Watches the beans while System.gc() runs concurrent cycles, and prints what they show of the old generation. */
public class Cycles {
  static final int LIVE_BYTES = 10_000_000;
  static List<byte[]> live = new LinkedList<>();

  public static void main(String[] args) throws Exception {
    MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().get();
    List<GarbageCollectorMXBean> collectors = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
    for (int i = 0; i < LIVE_BYTES / 50; i++) live.add(new byte[50]);
    old.setCollectionUsageThreshold(LIVE_BYTES);

    Thread asker = new Thread(() -> {
      for (int i = 0; i < 10; i++) System.gc();
    });
    asker.start();
    boolean isInOrder = true;
    while (asker.isAlive()) {
      for (GarbageCollectorMXBean collector : collectors) {
        GcInfo last = collector.getLastGcInfo();
        isInOrder &= last == null || last.getStartTime() <= last.getEndTime();
      }
    }
    System.out.println("each collection ends after its start: " + isInOrder);
    boolean hasLiveData = old.getCollectionUsage().getUsed() > LIVE_BYTES;
    System.out.println("the usage after a cycle has the live data: " + hasLiveData);
    while (hasLiveData && old.getCollectionUsageThresholdCount() == 0) Thread.sleep(1);
  }
}
