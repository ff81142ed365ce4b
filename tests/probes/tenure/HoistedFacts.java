// What a branch or a cast inside a loop shows about a value is not true of it before the loop. Each method has a
// computation that moves there, and that the code after the loop then shares.
//
// flags: -Xbatch -XX:CompileThreshold=50 -XX:OptimizeThreshold=400
// exit: 0
// limit: 60

import java.util.Arrays;

public class HoistedFacts {
    static class Box {
        Object content;

        Box(Object content) { this.content = content; }
    }

    static int sink;
    static Object last;

    static boolean isNegativeAfterMask(int x, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++)
            if (x > 0) sum += Math.max(x, 0) | 1;
        sink = sum;
        return (x | 1) < 0;
    }

    static boolean isNegativeAfterDivision(int x, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++)
            if (x >= 0) sum += i / Math.max(x, 0);
        sink = sum;
        return 100 / x < 0;
    }

    // Both casts are of one value, which only value numbering finds out.
    static boolean isBoxAfterCasts(Box box, boolean casts, int turns) {
        Object content = box.content;
        for (int i = 0; i < turns; i++)
            if (casts) last = (i % 2 == 0 ? (Box) box.content : (Box) content).content;
        return content.getClass() != Object.class && content instanceof Box;
    }

    static boolean holdsStringAfterCasts(Object[][] box, boolean casts, int turns) {
        Object[] array = box[0];
        for (int i = 0; i < turns; i++)
            if (casts) last = (i % 2 == 0 ? (String[]) box[0] : (String[]) array)[0];
        return array[0] instanceof String;
    }

    static void storeAfterCasts(Box box, boolean casts, int turns) {
        Object content = box.content;
        for (int i = 0; i < turns; i++)
            if (casts) (i % 2 == 0 ? (Object[]) box.content : (Object[]) content)[0] = box;
    }

    public static void main(String[] args) {
        int[] wrong = new int[4];
        for (int i = 0; i < 5000; i++) {
            boolean usual = i % 5 < 2; // Often enough for what follows the casts to move, but not the casts.
            if (isNegativeAfterMask(usual ? 7 : -5, 10) == usual) wrong[0]++;
            if (isNegativeAfterDivision(usual ? 7 : -5, 10) == usual) wrong[1]++;
            if (isBoxAfterCasts(new Box(usual ? new Box(null) : "text"), usual, 10) != usual) wrong[2]++;
            Object[] array = usual ? new String[] {"text"} : new Object[] {i};
            if (holdsStringAfterCasts(new Object[][] {array}, usual, 10) != usual) wrong[3]++;
            storeAfterCasts(new Box(usual ? new Object[1] : "text"), usual, 10);
        }
        if (!Arrays.equals(wrong, new int[4])) throw new AssertionError(Arrays.toString(wrong));
        System.out.println("ok HoistedFacts");
    }
}
