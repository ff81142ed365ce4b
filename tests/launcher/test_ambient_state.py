"""What one run happens to meet does not stay with the code: not a floating-point mode, and not an odd result."""

import subprocess
from pathlib import Path

from support import JDK, SECONDS, TENURE, compile_java, home, lines, write

FLUSHING_LIBRARY = """
#include <xmmintrin.h>
__attribute__((constructor)) static void flush_subnormals(void) { _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON); }
"""

FLUSHING_HOST = """
#include <dlfcn.h>
#include <jni.h>
#include <xmmintrin.h>

int main(int count, char **words) {
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON);
    __typeof__(JNI_CreateJavaVM) *create = dlsym(dlopen(words[1], RTLD_NOW | RTLD_GLOBAL), "JNI_CreateJavaVM");
    JavaVMOption options[] = {{words[2]}, {"-Xbatch"}};
    JavaVM *vm;
    JNIEnv *env;
    if (create(&vm, (void **)&env, &(JavaVMInitArgs){JNI_VERSION_10, 2, options})) return 1;
    jclass type = (*env)->FindClass(env, "Tiny");
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, "count", "()V"));
    (*vm)->DestroyJavaVM(vm);
    return _mm_getcsr() & _MM_FLUSH_ZERO_ON ? 0 : 2;
}
"""

TINY = """
public class Tiny {
    static double half(double value) { return value * 0.5; }
    static long tiny() { return Double.doubleToRawLongBits(half(Double.MIN_NORMAL)); }

    static void count() {
        int wrong = 0;
        for (int i = 0; i < 50_000; i++) if (tiny() != 1L << 51) wrong++;
        System.out.println(wrong + " wrong");
    }

    public static void main(String[] args) {
        if (args.length > 0) System.load(args[0]);
        count();
    }
}
"""


def compile_c(output: Path, source: str, *options: str) -> Path:
    includes = [f"-I{JDK}/include", f"-I{JDK}/include/linux"]
    path = write(output.with_suffix(".c"), source)
    subprocess.run(["cc", *includes, *options, path, "-o", output], check=True, timeout=SECONDS)
    return output


def test_a_library_that_flushes_subnormals_spoils_neither_its_run_nor_the_next(tmp_path: Path) -> None:
    library = compile_c(tmp_path / "flushing.so", FLUSHING_LIBRARY, "-shared", "-fPIC")
    compile_java(tmp_path, write(tmp_path / "Tiny.java", TINY))
    command: list[str | Path] = [TENURE, "-Xbatch", "-cp", tmp_path, "Tiny"]
    assert [lines(*command, library), lines(*command)] == [["0 wrong"], ["0 wrong"]]


def test_a_host_that_flushes_subnormals_keeps_that_to_itself(tmp_path: Path) -> None:
    host = compile_c(tmp_path / "host", FLUSHING_HOST)
    compile_java(tmp_path, write(tmp_path / "Tiny.java", TINY))
    assert lines(host, home() / "lib/server/libjvm.so", f"-Djava.class.path={tmp_path}") == ["0 wrong"]


LEAST_RESULTS = """
import java.util.Arrays;

public class Least {
    static int hash(String text) { return new String(text.toCharArray()).hashCode(); }
    static int hash(int[] numbers) { return Arrays.hashCode(numbers); }

    public static void main(String[] args) {
        int[] numbers = {Integer.MIN_VALUE - 31};
        int least = 0;
        for (int i = 0; i < 20_000; i++) {
            if (hash("polygenelubricants") == Integer.MIN_VALUE) least++;
            if (hash(numbers) == Integer.MIN_VALUE) least++;
        }
        System.out.println("least " + least);
    }
}
"""


def test_a_hash_of_the_least_int_is_no_trap(tmp_path: Path) -> None:
    compile_java(tmp_path, write(tmp_path / "Least.java", LEAST_RESULTS))
    output = lines(TENURE, "-Xbatch", "-XX:+PrintDeoptimization", "-cp", tmp_path, "Least")
    assert "least 40000" in output
    assert not [line for line in output if "INTRINSIC" in line]
