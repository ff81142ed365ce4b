// A timed park ends, even if its time runs out just as the thread goes to sleep.
//
// flags:
// exit: 0
// limit: 30

import java.util.concurrent.locks.LockSupport;

public class ShortParks {
  public static void main(String[] args) {
    for (int round = 0; round < 3; round++) {
      for (int nanos = 1; nanos < 2_000; nanos += 3) {
        LockSupport.parkNanos(nanos);
      }
    }
    System.out.println("ok ShortParks");
  }
}
