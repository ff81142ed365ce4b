// With one carrier, virtual threads serve and use loopback sockets; a timeout, a close or an interrupt ends a read.
//
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
// exit: 0
// limit: 60
// since: 21

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

public class LoopbackSockets {
  static final int CLIENTS = 100;
  static final InetAddress HOST = InetAddress.getLoopbackAddress();

  static Object echo(Socket socket) throws IOException {
    try (socket) {
      socket.setTcpNoDelay(true);
      return socket.getInputStream().transferTo(socket.getOutputStream());
    }
  }

  static Object talk(int port, int id, CountDownLatch connected) throws Exception {
    try (Socket socket = new Socket(HOST, port)) {
      socket.setTcpNoDelay(true);
      connected.countDown();
      connected.await();
      Random random = new Random(id);
      for (int i = 0; i < 50; i++) {
        byte[] message = new byte[1 + random.nextInt(2_000)];
        random.nextBytes(message);
        socket.getOutputStream().write(message);
        check(Arrays.equals(message, socket.getInputStream().readNBytes(message.length)), "echo");
      }
      return null;
    }
  }

  /** More than the kernel buffers, so the writer has to wait for the reader. */
  static void flood(int port) throws Exception {
    byte[] data = new byte[16 << 20];
    new Random(1).nextBytes(data);
    try (Socket socket = new Socket(HOST, port)) {
      Task<Object> writer = fork(() -> {
        socket.getOutputStream().write(data);
        socket.shutdownOutput();
        return null;
      });
      Thread.sleep(100);
      check(Arrays.equals(data, fork(() -> socket.getInputStream().readAllBytes()).join()), "a long echo");
      writer.join();
    }
  }

  static void endReads(int port) throws Exception {
    try (Socket socket = new Socket(HOST, port)) {
      InputStream in = socket.getInputStream();
      socket.setSoTimeout(20);
      fork(() -> fails(SocketTimeoutException.class, in::read, "timeout")).join();
      socket.setSoTimeout(0);
      Task<?> reader = fork(() -> fails(SocketException.class, in::read, "close"));
      Thread.sleep(100);
      socket.close();
      reader.join();
    }
    try (Socket socket = new Socket(HOST, port)) {
      Task<Boolean> reader = fork(() -> {
        fails(SocketException.class, socket.getInputStream()::read, "interrupt");
        return Thread.interrupted();
      });
      Thread.sleep(100);
      reader.thread().interrupt();
      check(reader.join() && socket.isClosed(), "an interrupt closes the socket, and keeps the status");
    }
  }

  public static void main(String[] args) throws Throwable {
    try (ServerSocket server = new ServerSocket(0, CLIENTS, HOST)) {
      fork(() -> {
        while (true) {
          Socket socket = server.accept();
          fork(() -> echo(socket));
        }
      });
      int port = server.getLocalPort();
      CountDownLatch connected = new CountDownLatch(CLIENTS);
      List<Task<Object>> clients = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) {
        int id = i;
        clients.add(fork(() -> talk(port, id, connected)));
      }
      for (Task<Object> client : clients) {
        client.join();
      }
      flood(port);
      endReads(port);
    }
    System.out.println("ok LoopbackSockets");
  }

  record Task<T>(Thread thread, FutureTask<T> result) {
    T join() throws Exception {
      thread.join();
      return result.get();
    }
  }

  /** Runs the body in a new virtual thread. */
  static <T> Task<T> fork(Callable<T> body) {
    FutureTask<T> result = new FutureTask<>(body);
    return new Task<>(Thread.startVirtualThread(result), result);
  }

  interface Action {
    void run() throws Throwable;
  }

  static <T extends Throwable> T fails(Class<T> expected, Action action, String what) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (expected.isInstance(thrown)) {
        return expected.cast(thrown);
      }
      throw new AssertionError(what + ": threw " + thrown, thrown);
    }
    throw new AssertionError(what + ": no " + expected.getSimpleName());
  }

  static void check(boolean condition, String what) {
    if (!condition) {
      throw new AssertionError(what);
    }
  }
}
