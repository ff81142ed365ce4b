/** OutOfMemoryError: Requested array size exceeds VM limit. No size of heap would help. */
public class ArrayTooLong {
  public static void main(String[] args) {
    int length = Integer.MAX_VALUE;
    byte[] bytes = new byte[length];
  }
}
