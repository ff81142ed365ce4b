// Where a compiled copy fails part of the way, what was read from its target before the copy keeps its value.
//
// flags: -Xbatch -XX:CompileThreshold=50 -XX:OptimizeThreshold=400
// exit: 0
// limit: 60

import java.util.Arrays;

public class PartialCopies {
    static final int LENGTH = 600;

    static String overwrite(Object[] from, String[] to) {
        String before = to[0];
        try {
            System.arraycopy(from, 0, to, 0, from.length);
        } catch (ArrayStoreException e) {
            return "refused " + before;
        }
        return before;
    }

    public static void main(String[] args) {
        Object[] from = new Object[LENGTH];
        String[] to = new String[LENGTH];
        Arrays.fill(from, "new");
        for (int i = 0; i < 3000; i++) overwrite(from, to);
        Arrays.fill(to, "old");
        from[LENGTH - 1] = 1;
        String result = overwrite(from, to);
        if (!result.equals("refused old")) throw new AssertionError(result);
        if (!to[LENGTH - 2].equals("new") || !to[LENGTH - 1].equals("old")) throw new AssertionError("wrong elements");
        System.out.println("ok PartialCopies");
    }
}
