// Every kind of label in a pattern switch selects what the language says, cold and hot. On Tenure the VM links these
// sites itself, so the JDK's class that would do so is never initialized.
//
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 21

public class SwitchSites {
    sealed interface Shape permits Kind, Box {}

    enum Kind implements Shape {
        ROUND,
        FLAT {
            @Override
            public String toString() {
                return "a constant with a body";
            }
        },
        OTHER
    }

    private record Box(int size) implements Shape {}

    static int ofObject(Object value) {
        return switch (value) {
            case null -> 0;
            case String s when s.isEmpty() -> 1;
            case String s -> 2;
            case int[] a -> 3;
            case Object[][] a -> 4;
            case Box(int size) when size > 9 -> 5;
            case Shape s -> 6;
            default -> 7;
        };
    }

    static int ofInteger(Integer value) {
        return switch (value) {
            case 1 -> 0;
            case -32769 -> 1;
            case 0x12348000 -> 2;
            case Integer.MAX_VALUE -> 3;
            case Integer.MIN_VALUE -> 4;
            case Integer i when i < 0 -> 5;
            case Integer i -> 6;
        };
    }

    static int ofCharacter(Character value) {
        return switch (value) {
            case 'a' -> 0;
            case '\uffff' -> 1;
            case Character c -> 2;
        };
    }

    static int ofString(String value) {
        return switch (value) {
            case "a\0\u20ac" -> 0;
            case String s when s.length() == 1 -> 1;
            case "bb" -> 2;
            default -> 3;
        };
    }

    static int ofEnum(Kind value) {
        return switch (value) {
            case FLAT -> 0;
            case Kind k when k.ordinal() == 0 -> 1;
            case OTHER -> 2;
            case Kind k -> 3;
        };
    }

    static int ofSealed(Shape value) {
        return switch (value) {
            case Kind.ROUND -> 0;
            case Kind.FLAT -> 1;
            case Box b -> 2;
            case Kind k -> 3;
        };
    }

    static void checkRising(String what, int... results) {
        for (int i = 0; i < results.length; i++)
            if (results[i] != i) throw new AssertionError(what + ": case " + i + " gave " + results[i]);
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 20_000; round++) {
            checkRising("objects", ofObject(null), ofObject(""), ofObject("x"), ofObject(new int[0]),
                    ofObject(new String[0][]), ofObject(new Box(10)), ofObject(new Box(9)), ofObject(1L));
            checkRising("integers", ofInteger(1), ofInteger(-32769), ofInteger(0x12348000),
                    ofInteger(Integer.MAX_VALUE), ofInteger(Integer.MIN_VALUE), ofInteger(-1), ofInteger(0x12338000));
            checkRising("characters", ofCharacter('a'), ofCharacter('\uffff'), ofCharacter('b'));
            checkRising("strings", ofString(new String("a\0\u20ac")), ofString("b"), ofString("bb"), ofString(""));
            checkRising("enums", ofEnum(Kind.FLAT), ofEnum(Kind.ROUND), ofEnum(Kind.OTHER));
            checkRising("sealed", ofSealed(Kind.ROUND), ofSealed(Kind.FLAT), ofSealed(new Box(0)), ofSealed(Kind.OTHER));
        }
        if (System.getProperty("java.vm.name").startsWith("Tenure")) {
            Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
            Class<?> linker = Class.forName("java.lang.runtime.SwitchBootstraps", false, null);
            Object unsafe = type.getMethod("getUnsafe").invoke(null);
            if (!(Boolean) type.getMethod("shouldBeInitialized", Class.class).invoke(unsafe, linker))
                throw new AssertionError("the JDK has linked a switch");
        }
        System.out.println("ok SwitchSites");
    }
}
