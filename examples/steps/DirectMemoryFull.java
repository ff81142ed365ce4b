import java.nio.ByteBuffer;

/** OutOfMemoryError for direct buffers: each is a small object in the heap, and owns memory outside it. */
// Flags: -XX:MaxDirectMemorySize=10m
public class DirectMemoryFull {
  public static void main(String[] args) {
    ByteBuffer[] buffers = new ByteBuffer[4];
    for (int i = 0; i < buffers.length; i++) {
      buffers[i] = ByteBuffer.allocateDirect(4 << 20);
    }
  }
}
