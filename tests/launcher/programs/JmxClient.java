import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.RuntimeMXBean;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/**
 * Connects to a process id, as JConsole does, or to a URL, and prints the collectors' totals. Given a file too, it prints
 * what else it learns instead, and has the heap dumped there.
 */
public class JmxClient {
  public static void main(String[] args) throws Exception {
    String url = args[0].startsWith("service:") ? args[0] : VirtualMachine.attach(args[0]).startLocalManagementAgent();
    try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(url))) {
      MBeanServerConnection server = connector.getMBeanServerConnection();
      if (args.length == 1) {
        for (GarbageCollectorMXBean bean : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class)) {
          System.out.println(bean.getName() + "," + bean.getCollectionCount() + "," + bean.getCollectionTime());
        }
        return;
      }
      readEverything(server);
      System.out.println(ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getVmName());

      ThreadMXBean threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
      System.out.println(Arrays.stream(threads.getThreadInfo(threads.findDeadlockedThreads()))
          .map(thread -> thread.getThreadName() + " awaits " + thread.getLockOwnerName()).sorted().toList());

      long main = Thread.currentThread().getId(); // The same in both processes.
      System.out.println("main has worked: " + (threads.getThreadCpuTime(main) > 1_000_000));
      System.out.println("main has allocated, in units of 10 MB: " + threads.getThreadAllocatedBytes(main) / 10_000_000);

      MemoryPoolMXBean old = ManagementFactory.getPlatformMXBeans(server, MemoryPoolMXBean.class).stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().get();
      CompletableFuture<String> crossed = new CompletableFuture<>();
      server.addNotificationListener(new ObjectName(ManagementFactory.MEMORY_MXBEAN_NAME), (notification, handback) ->
          crossed.complete(MemoryNotificationInfo.from((CompositeData) notification.getUserData()).getPoolName()),
          null, null);
      old.setUsageThreshold(2_400_000);
      System.out.println(crossed.get(50, TimeUnit.SECONDS) + " of " + old.getUsage().getMax());

      CompletableFuture<String> cause = new CompletableFuture<>();
      for (GarbageCollectorMXBean bean : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class)) {
        server.addNotificationListener(bean.getObjectName(), (notification, handback) -> {
          String text = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData()).getGcCause();
          if (!text.equals("Allocation Failure")) cause.complete(text);
        }, null, null);
      }
      ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class).gc();
      System.out.println(cause.get(50, TimeUnit.SECONDS));

      HotSpotDiagnosticMXBean diagnostic = ManagementFactory.getPlatformMXBean(server, HotSpotDiagnosticMXBean.class);
      diagnostic.setVMOption("HeapDumpPath", "dumps");
      System.out.println(diagnostic.getVMOption("HeapDumpPath"));
      diagnostic.dumpHeap(args[1], true);

      String histogram = (String) server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
          "gcClassHistogram", new Object[] {new String[0]}, new String[] {String[].class.getName()});
      histogram.lines().filter(line -> line.endsWith(" Known$Item")).forEach(line -> System.out.println(line.split(" +")[2]));
    }
  }

  static void readEverything(MBeanServerConnection server) throws Exception {
    for (ObjectName name : server.queryNames(null, null)) {
      for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
        try {
          server.getAttribute(name, attribute.getName());
        } catch (RuntimeMBeanException e) {
          // A pool need not have thresholds, and there is no boot class path since Java 9.
          if (!attribute.getName().matches(".*Threshold.*|BootClassPath")) throw e;
        }
      }
    }
  }
}
