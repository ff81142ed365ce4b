// An old object that two fields refer to, and then one.
public class Counted {
    Object left, right;

    public static void main(String[] args) {
        Counted holder = new Counted();
        holder.left = holder.right = new int[1]; // young
        System.gc();
        holder.left = null; // twice
        System.gc();
        holder.right = null; // once
    }
}
