import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class PrimesTest {
    @Test(timeout = 60_000)
    public void countsOnAnotherThread() {
        assertEquals(9592, Primes.countBelow(100_000));
    }

    @Test
    public void aSquareIsNoPrime() {
        assertFalse(Primes.isPrime(49));
    }

    @Test(expected = IllegalArgumentException.class)
    public void refusesANegativeLimit() {
        Primes.countBelow(-1);
    }
}
