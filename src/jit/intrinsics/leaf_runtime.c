/* The leaf functions that serve bytecodes and the VM's own data, rather than a method of the JDK's library. */
#include "jit/intrinsics/leaf_functions.h"
#include "model/method.h"
#include "runtime/objects.h"

#include <math.h>

int32_t leaf_is_assignable(MetaRef to, MetaRef from) {
    return to == from || class_is_subtype(meta_pointer(from), meta_pointer(to));
}

MetaRef leaf_select_method(MetaRef method, Ref receiver) {
    return meta_ref(method_select(meta_pointer(method), object_class(ref_decode(receiver))));
}

int32_t leaf_identity_hash(Ref object) { return object_identity_hash(current_thread, ref_decode(object)); }

static bool is_whole(double value) { return fabs(value) < 0x1p63 && (double)(int64_t)value == value; }

/* Scripting languages keep integers in doubles, and fmod takes a step for each bit of the quotient. */
double leaf_double_remainder(double a, double b) {
    return is_whole(a) && is_whole(b) && b != 0 ? copysign((double)((int64_t)a % (int64_t)b), a) : fmod(a, b);
}

/* Stored code can name only the VM's own functions. */
float leaf_float_remainder(float a, float b) { return fmodf(a, b); }
