// Optimized code stays right when what it took for granted turns out false: finals, call sites, removed objects and
// locks, finalizers, hoisted checks.
//
// flags: -Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=100 -XX:+VerifyIR
// exit: 0
// limit: 60

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;

public class CompiledAssumptions {
    static final int HOT = 3000;

    static void check(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    public static class OldStyle implements IntUnaryOperator {
        protected static transient int value; // Made final by oldClassStoresIntoFinalField.

        public int applyAsInt(int next) {
            int old = value;
            value = next;
            return old;
        }
    }

    static void oldClassStoresIntoFinalField() throws Exception {
        byte[] bytes = OldStyle.class.getResourceAsStream("CompiledAssumptions$OldStyle.class").readAllBytes();
        bytes[7] = 52;
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf("\0\1\0\214") + 3] |= 0x10;
        Class<?> type = new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
        check(java.lang.reflect.Modifier.isFinal(type.getDeclaredField("value").getModifiers()), "made final");
        IntUnaryOperator swap = (IntUnaryOperator) type.getConstructor().newInstance();
        for (int i = 0; i < HOT; i++) check(swap.applyAsInt(i + 1) == i, "a final field of an old class");
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static void callSiteChangesUnderItsCaller() throws Throwable {
        int sum = 0;
        for (int i = 0; i < 10 * HOT; i++) {
            if (i % HOT == 0) SITE.setTarget(MethodHandles.constant(int.class, i / HOT));
            sum += (int) INVOKER.invokeExact();
        }
        check(sum == 45 * HOT, "a call site's new target");
    }

    static final MutableCallSite HOLDER = new MutableCallSite(MethodHandles.constant(Object.class, null));
    static final MethodHandle GETTER = HOLDER.dynamicInvoker();

    static Object held() throws Throwable { return (Object) GETTER.invokeExact(); }

    static WeakReference<Object> holdAndCompile() throws Throwable {
        HOLDER.setTarget(MethodHandles.constant(Object.class, new Object()));
        for (int i = 0; i < HOT; i++) held();
        return new WeakReference<>(held());
    }

    static void formerTargetIsCollected() throws Throwable {
        WeakReference<Object> former = holdAndCompile();
        HOLDER.setTarget(MethodHandles.constant(Object.class, null));
        System.gc();
        check(former.get() == null, "what a call site's former target held");
    }

    static final class Box {
        long number;
        double real;
        Object content;
    }

    static Box removedUntil(boolean escapes, int i) {
        Box inner = new Box(), outer = new Box();
        Object[] pair = {inner, inner};
        inner.real = i / 2.0;
        outer.content = pair;
        synchronized (outer) {
            for (int k = 0; k < 3; k++) outer.number += (long) i << 32;
            if (escapes) {
                check(Thread.holdsLock(outer) && !Thread.holdsLock(inner), "a removed lock");
                return outer;
            }
        }
        return null;
    }

    static void removedObjectsComeBack() {
        for (int i = 0; i < HOT; i++) removedUntil(false, i);
        Box outer = removedUntil(true, 7);
        Object[] pair = (Object[]) outer.content;
        check(outer.number == 21L << 32 && !Thread.holdsLock(outer), "a removed object's fields and lock");
        check(pair[0] == pair[1] && ((Box) pair[0]).real == 3.5, "a removed object's identity");
    }

    static class Plain {}

    static class Finalized extends Plain {
        static final CountDownLatch done = new CountDownLatch(1);

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { done.countDown(); }
    }

    static void subclassGainsFinalizer() throws Exception {
        for (int i = 0; i < HOT; i++) Plain.class.getDeclaredConstructor().newInstance();
        Class.forName("CompiledAssumptions$Finalized").getDeclaredConstructor().newInstance();
        for (int i = 0; i < 100 && !Finalized.done.await(100, TimeUnit.MILLISECONDS); i++) System.gc();
        check(Finalized.done.getCount() == 0, "a finalizer under a compiled constructor");
    }

    static void fill(int[] array, int end, int value) {
        for (int i = 0; i < end; i++) array[i] = value;
    }

    static void hoistedChecksFailInPlace() {
        int[] array = new int[50];
        for (int i = 0; i < HOT; i++) fill(array, 50, i);
        fill(null, 0, 1);
        try {
            fill(array, 51, -1);
            check(false, "an index past the end");
        } catch (ArrayIndexOutOfBoundsException e) {
            check(array[49] == -1 && e.getMessage().startsWith("Index 50 "), "the stores before a failing one");
        }
    }

    public static void main(String[] args) throws Throwable {
        oldClassStoresIntoFinalField();
        callSiteChangesUnderItsCaller();
        formerTargetIsCollected();
        removedObjectsComeBack();
        subclassGainsFinalizer();
        hoistedChecksFailInPlace();
        System.out.println("ok CompiledAssumptions");
    }
}
