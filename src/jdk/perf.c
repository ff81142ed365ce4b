/* jdk.internal.perf.Perf. The JDK's counters live in private memory, which no other process can read. */
#include "inspect/perf_file.h"
#include "jdk/builtins.h"
#include "jdk/jni/functions.h"
#include "jdk/vm_info.h"
#include "runtime/named_fields.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PERF "jdk/internal/perf/Perf"

/* Slots of createLong and createByteArray. */
enum { NAME = 1, VALUE = 4, MAX_LENGTH };

BUILTIN_ALIAS(builtin_nothing, PERF, "registerNatives", "()V");

BUILTIN(high_res_counter, PERF, "highResCounter", "()J") { return slot_long(os_nanos() - vm_info.start_nanos); }

BUILTIN(high_res_frequency, PERF, "highResFrequency", "()J") { return slot_long(NANOS_PER_SECOND); }

/* A counter lasts as long as the VM. */
MAY_GC static Slot new_counter(Thread *t, const void *value, int32_t value_bytes, int32_t bytes) {
    void *memory = os_allocate(MAX(bytes, 1));
    memcpy(memory, value, MIN(value_bytes, bytes));
    return slot_object(jni_direct_buffer(t, memory, bytes));
}

BUILTIN(create_long, PERF, "createLong", "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;") {
    if (!args[NAME].ref) return slot_int(throw_null_pointer(t));
    return new_counter(t, &args[VALUE].l, sizeof(int64_t), sizeof(int64_t));
}

BUILTIN(create_byte_array, PERF, "createByteArray", "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;") {
    const Object *value = argument_object(args, VALUE);
    if (!args[NAME].ref || !value) return slot_int(throw_null_pointer(t));
    return new_counter(t, ARRAY_DATA(value, int8_t), array_length(value), MAX(args[MAX_LENGTH].i, 0));
}

/* Lets jps and jstat themselves run on Tenure. */
MAY_GC static Slot attach(Thread *t, int process, bool is_for_reading) {
    size_t bytes;
    process = process ?: getpid();
    void *memory = is_for_reading ? perf_file_map(process, &bytes) : NULL;
    if (!memory)
        return slot_int(
            throw_new(t, "java/lang/IllegalArgumentException", "Could not map the counters of process %d", process));
    Object *buffer = jni_direct_buffer(t, memory, (int32_t)bytes);
    if (!buffer) munmap(memory, bytes);
    return slot_object(buffer);
}

BUILTIN_IN(ONLY_17, attach_as_user, PERF, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;") {
    enum { PROCESS = 2, MODE, READ_ONLY = 0 };
    return attach(t, args[PROCESS].i, args[MODE].i == READ_ONLY);
}

BUILTIN_IN(FROM_21, attach_for_reading, PERF, "attach0", "(I)Ljava/nio/ByteBuffer;") {
    return attach(t, args[1].i, true);
}

BUILTIN(detach, PERF, "detach", "(Ljava/nio/ByteBuffer;)V") {
    const Object *buffer = argument_object(args, 1);
    munmap(BOUND_FIELD(buffer, void *, Buffer_address), (size_t)BOUND_FIELD(buffer, int32_t, Buffer_capacity));
    return NO_RESULT;
}
