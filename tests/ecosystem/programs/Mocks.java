import static org.mockito.Mockito.*;

import java.util.StringJoiner;

/** Mocks final classes whose methods are compiled and inlined already. Mockito attaches to its own VM for that. */
public class Mocks {
    static final class Prices {
        int of(int item) { return 10 * item; }
    }

    static int ask(Prices prices, int item) { return prices.of(item); }

    public static void main(String[] arguments) {
        System.out.println(System.getProperty("java.vm.name"));
        Prices real = new Prices();
        for (int i = 0; i < 1_000_000; i++) ask(real, i);

        Prices mock = mock(Prices.class);
        when(mock.of(1)).thenReturn(7);
        System.out.println("mock " + ask(mock, 1) + " " + ask(mock, 2));
        System.out.println("real " + ask(real, 2));
        Prices spy = spy(real);
        doReturn(-1).when(spy).of(4);
        System.out.println("spy " + ask(spy, 3) + " " + ask(spy, 4));
        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenReturn(5);
        System.out.println("jdk " + joiner.length());

        verify(mock).of(2);
        System.out.println("verified");
        try {
            verify(mock).of(3);
        } catch (AssertionError expected) {
            System.out.println("not verified");
        }
    }
}
