/* What a JNIEnv * leads to. */
#include "jdk/jni/functions.h"

#include <string.h>

#define AS_ENTRY(name) .name = jni_##name,
const struct JNINativeInterface_ jni_functions = {JNI_FUNCTIONS(AS_ENTRY)};

#define RESERVED_ENTRIES 4
#define AS_INDEX(name) INDEX_##name,
enum { JNI_FUNCTIONS(AS_INDEX) FUNCTION_COUNT };
_Static_assert(offsetof(struct JNINativeInterface_, GetModule) ==
                   (RESERVED_ENTRIES + FUNCTION_COUNT - 1) * sizeof(void *),
               "an entry is missing");

const void *jni_table(bool is_checked) {
    enum { IS_VIRTUAL_THREAD = RESERVED_ENTRIES + FUNCTION_COUNT, GET_STRING_UTF_LENGTH_AS_LONG, ENTRY_COUNT };
    static const void *table[ENTRY_COUNT];
    memcpy(table, is_checked ? &jni_checked_functions : &jni_functions, IS_VIRTUAL_THREAD * sizeof *table);
    table[IS_VIRTUAL_THREAD] = jni_IsVirtualThread;
    table[GET_STRING_UTF_LENGTH_AS_LONG] = is_checked ? jni_checked_utf_length : jni_GetStringUTFLengthAsLong;
    return table;
}
