import java.util.stream.IntStream;

public class Primes {
    static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) return false;
        }
        return true;
    }

    static long countBelow(int limit) {
        return IntStream.range(2, require(limit)).filter(Primes::isPrime).count();
    }

    static int require(int limit) {
        if (limit < 0) throw new IllegalArgumentException("negative");
        return limit;
    }

    public static void main(String[] arguments) {
        System.out.println(countBelow(1000) + " primes on " + System.getProperty("java.vm.name"));
    }
}
