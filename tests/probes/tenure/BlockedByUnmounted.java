// ThreadMXBean shows a thread as blocked when a parked virtual thread holds its monitor.
//
// since: 21
// flags:
// exit: 0
// limit: 60
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.Semaphore;

public class BlockedByUnmounted {
  static final Semaphore leave = new Semaphore(0);

  static synchronized void stay() {
    leave.acquireUninterruptibly();
  }

  public static void main(String[] args) throws InterruptedException {
    Thread owner = Thread.startVirtualThread(BlockedByUnmounted::stay);
    while (owner.getState() != Thread.State.WAITING) Thread.sleep(1);
    Thread entrant = Thread.ofPlatform().start(BlockedByUnmounted::stay);
    while (entrant.getState() != Thread.State.BLOCKED) Thread.sleep(1);
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(entrant.threadId());
    leave.release(2);
    if (info.getThreadState() != Thread.State.BLOCKED || info.getLockInfo() == null)
      throw new AssertionError(info);
    System.out.println("ok BlockedByUnmounted");
  }
}
