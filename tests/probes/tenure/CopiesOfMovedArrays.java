// A copy of an array is filled without barriers, so no collection may come between its allocation and its filling.
// Escape analysis moves the original's allocation to the rare path that copies it, and must put it before the copy's.
//
// flags: -Xbatch -XX:CompileThreshold=50 -XX:OptimizeThreshold=400 -XX:CollectAtEvery=7 -XX:MaxTenuringThreshold=0
// exit: 0
// limit: 120

import java.util.Arrays;
import java.util.function.IntFunction;

public class CopiesOfMovedArrays {
    static final class Cell {
        int value;

        Cell(int value) { this.value = value; }
    }

    static Object garbage;

    static Object[] cloned(int n) {
        Object[] cells = {new Cell(n), new Cell(-n)};
        return n % 10 == 0 ? cells.clone() : null;
    }

    static Object[] copied(int n) {
        Object[] cells = {new Cell(n), new Cell(-n)};
        return n % 10 == 0 ? Arrays.copyOf(cells, 3) : null;
    }

    static Object[] copiedWithClass(int n) {
        Object[] cells = {new Cell(n), new Cell(-n)};
        return n % 10 == 0 ? Arrays.copyOfRange(cells, 0, 2, Cell[].class) : null;
    }

    static void check(String name, IntFunction<Object[]> copier) {
        for (int n = 0; n < 1500; n++) {
            Object[] copy = copier.apply(n);
            if (copy == null) continue;
            for (int i = 0; i < 14 + n / 10 % 7; i++) garbage = new long[] {-1, -1};
            if (((Cell) copy[0]).value != n || ((Cell) copy[1]).value != -n) throw new AssertionError(name + " " + n);
        }
    }

    public static void main(String[] args) {
        check("cloned", CopiesOfMovedArrays::cloned);
        check("copied", CopiesOfMovedArrays::copied);
        check("copiedWithClass", CopiesOfMovedArrays::copiedWithClass);
        System.out.println("ok CopiesOfMovedArrays");
    }
}
