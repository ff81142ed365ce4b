// The VM writes the bytecode of method handles itself, and leaves only those with handlers or loops to the JDK.
//
// flags:
// exit: 0
// limit: 120

import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.nio.file.Path;
import java.util.*;

public class FormsWithoutGenerator {
    byte small;
    static volatile double shared;

    static String mix(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return new StringBuilder().append(z).append(b).append(c).append(s).append(i).append(j).append(f).append(d).toString();
    }

    static boolean isOdd(int x) { return x % 2 != 0; }

    static void expect(Object wanted, Object got) {
        if (!Objects.equals(wanted, got)) throw new AssertionError(got + " is not " + wanted);
    }

    static void plain(int n) throws Throwable {
        Lookup lookup = lookup();
        Class<?> own = FormsWithoutGenerator.class;
        MethodHandle mix = lookup.findStatic(own, "mix", methodType(String.class, boolean.class, byte.class, char.class,
                short.class, int.class, long.class, float.class, double.class));
        MethodHandle spread = mix.asSpreader(Object[].class, 8);
        MethodHandle narrowed = explicitCastArguments(mix, methodType(String.class, Collections.nCopies(8, int.class)));
        MethodHandle sum = lookup.findStatic(Long.class, "sum", methodType(long.class, long.class, long.class));
        MethodHandle odd = lookup.findStatic(own, "isOdd", methodType(boolean.class, int.class));
        MethodHandle either = guardWithTest(odd, insertArguments(sum, 0, 1L << 40).asType(methodType(long.class, int.class)),
                dropArguments(zero(long.class), 0, int.class));
        MethodHandle length = filterReturnValue(identity(short[].class).asCollector(short[].class, 3), arrayLength(short[].class));
        MethodHandle make = lookup.findConstructor(own, methodType(void.class));
        MethodHandle set = lookup.findSetter(own, "small", byte.class), get = lookup.findGetter(own, "small", byte.class);
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        MethodHandle store = arrayElementSetter(boolean[].class), load = arrayElementGetter(boolean[].class);
        VarHandle variable = lookup.findStaticVarHandle(own, "shared", double.class);
        for (int i = 0; i < n; i++) {
            expect("true1a2345.06.0", (String) spread.invokeExact(new Object[] {true, (byte) 1, 'a', (short) 2, 3, 4L, 5f, 6.0}));
            expect("false-1a-1567.08.0", (String) narrowed.invokeExact(2, 255, 0x10061, 0xffff, 5, 6, 7, 8));
            expect(i % 2 == 0 ? 0 : (1L << 40) + i, (long) either.invokeExact(i));
            expect(3, length.invoke((short) 1, (byte) 2, (short) 3));
            Object made = make.invoke();
            set.invoke(made, (byte) i);
            expect((byte) i, get.invoke(made));
            expect(2, size.invoke(List.of(1, 2)));
            boolean[] flags = new boolean[2];
            store.invokeExact(flags, 1, true);
            expect(true, (boolean) load.invokeExact(flags, 1));
            variable.set(i);
            expect((double) i, variable.getAndAdd(1.0));
        }
        try {
            size.invoke("no list");
            throw new AssertionError("no exception");
        } catch (ClassCastException e) {
            for (StackTraceElement frame : e.getStackTrace()) expect(false, frame.getClassName().contains("LambdaForm"));
        }
    }

    public static void main(String[] args) throws Throwable {
        plain(args.length > 0 ? 200 : 20_000); // After 127 calls the JDK specializes a form for its handle.
        if (args.length > 0) return;
        MethodHandle parse = lookup().findStatic(Integer.class, "parseInt", methodType(int.class, String.class));
        MethodHandle fallback = dropArguments(constant(int.class, -1), 0, NumberFormatException.class);
        expect(-1, catchException(parse, NumberFormatException.class, fallback).invoke("x"));

        String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
        Process child = new ProcessBuilder(java, "-verbose:class", "-cp", System.getProperty("java.class.path"),
                "FormsWithoutGenerator", "child").redirectErrorStream(true).start();
        String loaded = new String(child.getInputStream().readAllBytes());
        expect(0, child.waitFor());
        expect(true, loaded.contains("java.lang.invoke.LambdaForm$MH/"));
        expect(false, loaded.contains("InvokerBytecodeGenerator$")); // One is loaded as soon as that gets a form.
        System.out.println("ok FormsWithoutGenerator");
    }
}
