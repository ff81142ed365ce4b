import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** A virtual thread enters a monitor, and allocates nothing. Prints the number of collections. Argument: how often. */
public class Entries {
    static int count;

    static synchronized void enter() {
        count++;
    }

    public static void main(String[] args) throws Exception {
        int entries = Integer.parseInt(args[0]);
        Thread.startVirtualThread(() -> {
            while (count < entries) enter();
        }).join();
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum());
    }
}
