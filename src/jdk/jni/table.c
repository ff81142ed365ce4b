/* What a JNIEnv * leads to. */
#include "jdk/jni/functions.h"

#define AS_ENTRY(name) .name = jni_##name,
const struct JNINativeInterface_ jni_functions = {JNI_FUNCTIONS(AS_ENTRY)};

#define RESERVED_ENTRIES 4
#define AS_INDEX(name) INDEX_##name,
enum { JNI_FUNCTIONS(AS_INDEX) FUNCTION_COUNT };
_Static_assert(sizeof jni_functions == (RESERVED_ENTRIES + FUNCTION_COUNT) * sizeof(void *), "an entry is missing");
