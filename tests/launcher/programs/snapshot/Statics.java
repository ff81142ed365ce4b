import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.internal.misc.Unsafe;

/** Prints which classes of a plan are initialized, and all that their static fields lead to. */
public class Statics {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    /** These differ between any two runs, or change while they are printed. */
    private static final Set<String> VARYING = Set.of("SALT32L", "REVERSE", "eetop", "threadStatus", "timestamp", "clock");

    private static final Map<Object, Integer> NUMBERS = new IdentityHashMap<>();
    private static final List<Object> OBJECTS = new ArrayList<>();
    private static final StringBuilder OUT = new StringBuilder();

    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            if (!line.startsWith("class ")) continue;
            Class<?> type = Class.forName(line.substring("class ".length()).replace('/', '.'), false, null);
            OUT.append('\n').append(type).append(' ').append(type.getModule().getName());
            if (!UNSAFE.shouldBeInitialized(type)) addFields(type, null);
        }
        for (int i = 0; i < OBJECTS.size(); i++) {
            Object object = OBJECTS.get(i);
            OUT.append('\n').append(i).append(' ').append(object.getClass().getName());
            if (object.getClass().isArray()) {
                for (int j = 0; j < Array.getLength(object); j++) add(Array.get(object, j));
            }
            for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) addFields(type, object);
        }
        System.out.println(OUT);
    }

    private static void addFields(Class<?> type, Object instance) {
        OUT.append(':');
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) != (instance == null) || VARYING.contains(field.getName())) continue;
            Object base = instance == null ? UNSAFE.staticFieldBase(field) : instance;
            long offset = instance == null ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
            OUT.append(' ').append(field.getName());
            switch (field.getType().descriptorString()) {
                case "Z", "B" -> add(UNSAFE.getByte(base, offset));
                case "C", "S" -> add(UNSAFE.getShort(base, offset));
                case "I", "F" -> add(UNSAFE.getInt(base, offset));
                case "J", "D" -> add(isAddress(UNSAFE.getLong(base, offset)) ? "address" : UNSAFE.getLong(base, offset));
                default -> add(UNSAFE.getReference(base, offset));
            }
        }
    }

    private static boolean isAddress(long value) {
        return value >> 44 > 0 && value >> 47 == 0;
    }

    private static void add(Object value) {
        if (value == null || value instanceof Number || value instanceof Character || value instanceof Boolean) {
            OUT.append(' ').append(value);
        } else if (value instanceof String text) {
            OUT.append(' ').append(text.length()).append('#').append(text.hashCode());
        } else if (value instanceof Class<?> type) {
            OUT.append(' ').append(type.isHidden() ? "hidden" : type.getName());
        } else {
            if (NUMBERS.putIfAbsent(value, OBJECTS.size()) == null) OBJECTS.add(value);
            OUT.append(" @").append(NUMBERS.get(value));
        }
    }
}
