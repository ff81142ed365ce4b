// A C function that changes the floating-point mode does not change what Java computes, even if the call is critical.
//
// flags: -Xbatch -XX:CompileThreshold=100 --enable-native-access=ALL-UNNAMED
// exit: 0
// limit: 60
// since: 25

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;

public class FloatModeAfterDowncalls {
    static double least = Double.MIN_NORMAL;

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("foreign_shapes");
        MemorySegment function = SymbolLookup.loaderLookup().findOrThrow("flush_subnormals");
        for (Linker.Option[] options : new Linker.Option[][] {{}, {Linker.Option.critical(false)}}) {
            MethodHandle flush = Linker.nativeLinker().downcallHandle(function, FunctionDescriptor.ofVoid(), options);
            for (int i = 0; i < 5_000; i++) {
                flush.invokeExact();
                if (Double.doubleToRawLongBits(least / 2) == 0) throw new AssertionError("flushed in call " + i);
            }
        }
        System.out.println("ok FloatModeAfterDowncalls");
    }
}
