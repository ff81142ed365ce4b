/* What the Vector API asks of the VM. Its operations are intrinsics of the compiler (jit/intrinsics/vector_api.c). */
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jit/vector_ops.h"
#include "model/well_known.h"
#include "runtime/strings.h"

#define SUPPORT "jdk/internal/vm/vector/VectorSupport"

BUILTIN(get_max_lane_count, SUPPORT, "getMaxLaneCount", "(Ljava/lang/Class;)I") {
    char lane = mirror_class(argument_object(args, 0))->primitive;
    return slot_int(lane && target_vector_bytes() ? target_vector_bytes() >> type_shift(lane) : -1);
}

BUILTIN(register_vector_natives, SUPPORT, "registerNatives", "()I") { return slot_int(0); }

/* The API asserts that these agree with the lane counts. */
BUILTIN_IN(FROM_25, get_cpu_features, SUPPORT, "getCPUFeatures", "()Ljava/lang/String;") {
    int bytes = target_vector_bytes();
    return slot_object(string_from_c(t, bytes == 64 ? "avx, avx2, avx512f, avx512dq" : bytes ? "avx, avx2" : ""));
}
