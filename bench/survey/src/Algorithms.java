import java.util.Arrays;

/** Textbook algorithms, whose loops mostly stay scalar. */
final class Algorithms {
    static int[] ints = Inputs.ints(1, 8192, 1 << 20), scratch = new int[8192];
    static byte[] bytes = Inputs.bytes(2, 16_384);
    static int[] first = Inputs.ints(3, 200, 4), second = Inputs.ints(4, 200, 4);
    static int[][] table = new int[201][201];
    static double[][] matrix = new double[48][], factors = new double[48][48];
    static boolean[] isComposite = new boolean[30_000];

    static {
        Arrays.setAll(matrix, i -> Inputs.doubles(i, 48, 0, 1));
        for (int i = 0; i < matrix.length; i++) matrix[i][i] += 50;
    }

    @Bench
    static long commonSubsequence() {
        int[][] d = table;
        for (int i = 1; i <= first.length; i++)
            for (int j = 1; j <= second.length; j++)
                d[i][j] = first[i - 1] == second[j - 1] ? d[i - 1][j - 1] + 1 : Math.max(d[i - 1][j], d[i][j - 1]);
        return d[first.length][second.length];
    }

    @Bench
    static long shortestPaths() {
        int[][] d = table;
        int n = matrix.length;
        for (int i = 0; i < n; i++) System.arraycopy(ints, i * n, d[i], 0, n);
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
        return d[5][7];
    }

    @Bench
    static long elimination() {
        double[][] a = factors;
        int n = a.length;
        for (int i = 0; i < n; i++) System.arraycopy(matrix[i], 0, a[i], 0, n);
        for (int j = 0; j < n; j++)
            for (int i = j + 1; i < n; i++) {
                a[i][j] /= a[j][j];
                for (int k = j + 1; k < n; k++) a[i][k] -= a[i][j] * a[j][k];
            }
        return Math.round(a[40][41] * 1e6);
    }

    @Bench
    static long sieve() {
        boolean[] marks = isComposite;
        Arrays.fill(marks, false);
        int count = 0;
        for (int i = 2; i < marks.length; i++) {
            if (marks[i]) continue;
            count++;
            for (int j = i + i; j < marks.length; j += i) marks[j] = true;
        }
        return count;
    }

    @Bench
    static long mergeSort() {
        int[] from = ints.clone(), to = scratch;
        for (int width = 1; width < from.length; width *= 2) {
            for (int start = 0; start < from.length; start += 2 * width) {
                int i = start, middle = start + width, j = middle, end = middle + width, k = start;
                while (i < middle && j < end) to[k++] = from[i] <= from[j] ? from[i++] : from[j++];
                while (i < middle) to[k++] = from[i++];
                while (j < end) to[k++] = from[j++];
            }
            int[] merged = to;
            to = from;
            from = merged;
        }
        return from[99];
    }

    @Bench
    static long prefixSumsReversed() {
        int[] sums = scratch;
        sums[0] = 1;
        for (int i = 1; i < sums.length; i++) sums[i] = sums[i - 1] + ints[i];
        for (int i = 0, j = sums.length - 1; i < j; i++, j--) {
            int left = sums[i];
            sums[i] = sums[j];
            sums[j] = left;
        }
        return sums[7];
    }

    @Bench
    static long polynomialHash() {
        long hash = 0;
        for (byte each : bytes) hash = hash * 131 + each;
        return hash;
    }

    @Bench
    static long digitSums() {
        long sum = 0;
        for (int value : ints)
            for (int rest = value; rest > 0; rest /= 10) sum += rest % 10;
        return sum;
    }
}
