// Compiled code sees what Unsafe, reflection or JNI stores into a final field: of a string, a box, a record, a lambda,
// or a class of the JDK's.
//
// flags: -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=200 -XX:+VerifyIR --add-opens java.base/java.lang=ALL-UNNAMED
// exit: 0
// limit: 60

import java.lang.reflect.Field;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import sun.misc.Unsafe;

@SuppressWarnings("removal")
public class OverwrittenFinals {
    record Cell(int value) {}

    static final class LikeCell {
        int value;
    }

    static final Unsafe UNSAFE = (Unsafe) read(field(Unsafe.class, "theUnsafe"));
    static final Field BYTES = field(String.class, "value"), LONG = field(Long.class, "value");
    static final long BYTES_OFFSET = UNSAFE.objectFieldOffset(BYTES), CELL_OFFSET = UNSAFE.objectFieldOffset(field(LikeCell.class, "value"));
    static final Field CAPTURE = supplier("").getClass().getDeclaredFields()[0];

    static native void setInt(Object object, int value);
    static native void setObject(Object object, Field field, Object value);

    static Field field(Class<?> type, String name) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object read(Field field) {
        try {
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    static Supplier<Object> supplier(Object value) { return () -> value; }

    static int string(int n) {
        String text = new String();
        UNSAFE.putObject(text, BYTES_OFFSET, new byte[n]);
        return text.length();
    }

    static int box(int n) {
        Long box = new Long(0);
        try {
            LONG.setLong(box, n);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
        return box.intValue();
    }

    static int inLoop(int n) {
        Cell cell = new Cell(0);
        for (int i = 0; i < n; i++) UNSAFE.putInt(cell, CELL_OFFSET, cell.value() + 1);
        return cell.value();
    }

    static Cell older = new Cell(0);

    static int readTwice(int n) {
        Cell cell = older;
        int before = cell.value();
        setInt(cell, before + n);
        return cell.value() - before;
    }

    static int capture(int n) {
        Supplier<Object> lambda = supplier(-1);
        setObject(lambda, CAPTURE, n);
        return (Integer) lambda.get();
    }

    static void check(String name, IntUnaryOperator identity) {
        for (int i = 0; i < 3000; i++) if (identity.applyAsInt(i % 9) != i % 9) throw new AssertionError(name + " at " + i);
    }

    static String separator() { return java.io.File.pathSeparator; }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("irregular");
        check("string", OverwrittenFinals::string);
        check("box", OverwrittenFinals::box);
        check("in a loop", OverwrittenFinals::inLoop);
        check("read twice", OverwrittenFinals::readTwice);
        check("capture", OverwrittenFinals::capture);
        for (int i = 0; i < 3000; i++) separator();
        Field field = java.io.File.class.getField("pathSeparator");
        UNSAFE.putObject(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field), "|");
        if (!separator().equals("|")) throw new AssertionError("a static final of the JDK's");
        System.out.println("ok OverwrittenFinals");
    }
}
