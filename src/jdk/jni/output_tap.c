#include "jdk/jni/output_tap.h"

#include "inspect/steps/steps.h"
#include "jdk/builtins.h"
#include "jdk/jni/native.h"
#include "runtime/named_fields.h"

#include <unistd.h>

static void note_written(const Object *stream, const char *bytes, size_t count) {
    int number = BOUND_FIELD(BOUND_REF(stream, FileOutputStream_fd), int32_t, FileDescriptor_fd);
    if (number == STDOUT_FILENO || number == STDERR_FILENO) steps_note_output(number == STDERR_FILENO, bytes, count);
}

MAY_GC static Slot write_byte(Thread *t, Slot *args) {
    static void *in_library;
    native_call_library(t, &in_library, args);
    if (!exception_is_pending(t)) note_written(argument_object(args, 0), &(char){(char)args[1].i}, 1);
    return NO_RESULT;
}

/* The library has checked the range. */
MAY_GC static Slot write_bytes(Thread *t, Slot *args) {
    static void *in_library;
    native_call_library(t, &in_library, args);
    if (!exception_is_pending(t))
        note_written(argument_object(args, 0), ARRAY_DATA(argument_object(args, 1), char) + args[2].i,
                     (size_t)args[3].i);
    return NO_RESULT;
}

Builtin *output_tap_find(const Method *method) {
    if (!steps_are_requested() || method->holder->name != SYMBOL("java/io/FileOutputStream")) return NULL;
    if (method == binding_look_up(method->holder, FileOutputStream_write)) return write_byte;
    return method == binding_look_up(method->holder, FileOutputStream_writeBytes) ? write_bytes : NULL;
}
