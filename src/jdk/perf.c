/* jdk.internal.perf.Perf. The JDK's counters live in private memory, which no other process can read. */
#include "jdk/builtins.h"
#include "jdk/jni_functions.h"
#include "jdk/vm_info.h"
#include "runtime/exceptions.h"

#include <string.h>

#define PERF "jdk/internal/perf/Perf"

/* Slots of createLong and createByteArray. */
enum { NAME = 1, VALUE = 4, MAX_LENGTH };

BUILTIN_ALIAS(builtin_nothing, PERF, "registerNatives", NULL);

BUILTIN(high_res_counter, PERF, "highResCounter", NULL) { return slot_long(os_nanos() - vm_info.start_nanos); }

BUILTIN(high_res_frequency, PERF, "highResFrequency", NULL) { return slot_long(NANOS_PER_SECOND); }

/* A counter lasts as long as the VM. */
static Slot new_counter(Thread *t, const void *value, int32_t value_bytes, int32_t bytes) {
    void *memory = os_allocate(MAX(bytes, 1));
    memcpy(memory, value, MIN(value_bytes, bytes));
    return slot_object(jni_direct_buffer(t, memory, bytes));
}

BUILTIN(create_long, PERF, "createLong", NULL) {
    if (!args[NAME].ref) return slot_int(throw_null_pointer(t));
    return new_counter(t, &args[VALUE].l, sizeof(int64_t), sizeof(int64_t));
}

BUILTIN(create_byte_array, PERF, "createByteArray", NULL) {
    const Object *value = argument_object(args, VALUE);
    if (!args[NAME].ref || !value) return slot_int(throw_null_pointer(t));
    return new_counter(t, ARRAY_DATA(value, int8_t), array_length(value), MAX(args[MAX_LENGTH].i, 0));
}

BUILTIN(attach, PERF, "attach", NULL) {
    throw_new(t, "java/lang/IllegalArgumentException", "Tenure cannot map a VM's performance counters");
    return NO_RESULT;
}
BUILTIN_ALIAS(builtin_nothing, PERF, "detach", NULL);
