// ThreadMXBean shows a carrier as waiting for its virtual thread, with only its own frames.
//
// since: 21
// flags:
// exit: 0
// limit: 60
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

public class CarrierInfo {
  static volatile boolean isSpinning, isDone;

  static void spin() {
    isSpinning = true;
    while (!isDone) Thread.onSpinWait();
  }

  public static void main(String[] args) throws InterruptedException {
    Thread virtual = Thread.startVirtualThread(CarrierInfo::spin);
    while (!isSpinning) Thread.sleep(1);
    ThreadInfo[] infos = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
    isDone = true;
    int carriers = 0;
    for (ThreadInfo info : infos) {
      if (info.getLockOwnerId() != virtual.threadId()) continue;
      carriers++;
      if (info.getThreadState() != Thread.State.WAITING
          || info.getLockInfo().getIdentityHashCode() != System.identityHashCode(virtual)
          || !info.getStackTrace()[0].getMethodName().equals("run"))
        throw new AssertionError(info);
    }
    if (carriers != 1) throw new AssertionError(carriers + " carriers");
    System.out.println("ok CarrierInfo");
  }
}
