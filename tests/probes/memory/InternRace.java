// Threads that intern equal strings get the same object, while the table grows, is rebuilt and loses dead strings.
//
// flags: -Xmx64m
// exit: 0
// limit: 60

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

public class InternRace {
  static final int THREADS = 4, WORDS = 100_000, KEPT_EVERY = 8;
  static final AtomicReferenceArray<String> first = new AtomicReferenceArray<>(WORDS);
  static volatile String wrong;

  static void intern(int own) {
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < WORDS; i++) {
        String text = i % KEPT_EVERY == 0 ? "kept " + i : round + " dies " + i, word = text.intern();
        if (!word.equals(text)) wrong = text;
        if (i % KEPT_EVERY == 0 && !first.compareAndSet(i, null, word) && first.get(i) != word) wrong = text;
      }
      if (round == own) System.gc();
    }
  }

  public static void main(String[] args) throws InterruptedException {
    Thread[] threads = IntStream.range(0, THREADS).mapToObj(i -> new Thread(() -> intern(i))).toArray(Thread[]::new);
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    if (wrong != null) throw new AssertionError(wrong);
    System.out.println("ok InternRace");
  }
}
