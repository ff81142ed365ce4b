/* Downcalls: Java calls a C function through a method handle.
 *
 * The handle ends in the jump linkToNative, whose last argument is a NativeEntryPoint. That object holds the address
 * of a METHOD_DOWNCALL, which gets the other arguments. The interpreter runs it here, by reading its shape, and
 * compiled code calls its stub. */
#include "arch/register_file.h"
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jdk/foreign/foreign.h"
#include "jdk/jni/native_memory.h"
#include "model/bindings.h"
#include "runtime/exceptions.h"

#include <errno.h>
#include <string.h>

#define ENTRY_POINT ABI_CLASS("NativeEntryPoint")
#define ENTRY_POINT_17 "jdk/internal/invoke/NativeEntryPoint"
#define INVOKER_17 ABI_CLASS("ProgrammableInvoker")

static uint64_t bits_to_c(const Move *move, const Slot *args) {
    const Slot *slot = &args[move->slot];
    if (move->source == FROM_SEGMENT) return (uintptr_t)ref_decode(slot->ref) + (uint64_t)slot[1].l;
    return (uint64_t)(move->source == FROM_INT ? slot->i : slot->l);
}

Slot downcall_run(Thread *t, Method *method, Slot *args) {
    const CallShape *shape = method->shape;
    if (UNLIKELY(awaits_stub(t, method))) call_shape_stub(method);
    if (!shape->is_critical && !native_memory_watch(t, method)) return NO_RESULT;

    RegisterFile file;
    file.stack_bytes = align_up(shape->stack_bytes, sizeof(Slot));
    file.stack = __builtin_alloca(file.stack_bytes);
    char *return_buffer = NULL;
    int32_t *captured_errno = NULL;
    for (const Move *move = shape->moves; move < shape->moves + shape->move_count; move++) {
        uint64_t bits = bits_to_c(move, args);
        switch ((MoveTarget)move->target) {
        case TO_REGISTER: *register_file_argument(&file, move->place) = bits; break;
        case TO_STACK: memcpy(file.stack + move->place, &bits, sizeof bits); break;
        case TO_FUNCTION: file.function = (const void *)bits; break;
        case TO_RETURN_BUFFER: return_buffer = (char *)bits; break;
        case TO_ERRNO: captured_errno = (int32_t *)bits; break;
        }
    }

    if (!shape->is_critical) safe_region_enter_as(t, THREAD_NATIVE);
    arch_call_with_file(&file);
    if (captured_errno) *captured_errno = errno;
    for (int i = 0; return_buffer && i < shape->buffered_count; i++)
        memcpy(return_buffer + return_buffer_offset(shape, i), register_file_result(&file, shape->buffered[i]),
               sizeof(Slot));
    uint64_t bits = *register_file_result(&file, call_shape_result_register(shape));
    if (shape->is_critical) {
        float_mode_reset();
    } else {
        return_from_native(t);
        native_memory_after_call(method, bits);
    }
    return slot_from_c(shape->result_type, bits);
}

/* `first` is 1 if a reference comes before the type's parameters, which C does not get, and else 0. */
static Method *method_for(CallShape shape, const Object *type, const Move *places, int first) {
    Move moves[MOST_MOVES];
    shape.moves = moves;
    shape_add_parameters(&shape, type, places, first);
    shape.may_allocate = shape.result_type == 'J';
    char descriptor[MOST_MOVES * sizeof J_OBJECT], *end = stpcpy(descriptor, first ? "(" J_OBJECT : "(");
    for (const Move *move = moves; move < moves + shape.move_count; move++)
        end = stpcpy(end, move->source == FROM_SEGMENT ? J_OBJECT "J" : (char[]){move->type, '\0'});
    stpcpy(end, (char[]){')', shape.result_type, '\0'});
    return call_shape_method(&shape, descriptor, true);
}

/* No jump is linked before this has run. */
BUILTIN_IN(FROM_21, find_entry_point_field, ENTRY_POINT, "registerNatives", "()V") {
    downcall_offset = bound_field(t->frame->native->holder, NativeEntryPoint_downcall)->offset;
    return NO_RESULT;
}

BUILTIN_IN(FROM_21, make_downcall, ENTRY_POINT, "makeDowncallStub",
           "(" J_INVOKE("MethodType") J_ABI("ABIDescriptor") "[" J_ABI("VMStorage") "[" J_ABI("VMStorage") "ZIZ)J") {
    enum { TYPE, ABI, ARGUMENTS, RESULTS, NEEDS_RETURN_BUFFER, CAPTURED_STATE, NEEDS_TRANSITION };
    CallShape shape = {.is_critical = !args[NEEDS_TRANSITION].i};
    if (args[NEEDS_RETURN_BUFFER].i) shape_set_buffered(&shape, argument_object(args, RESULTS));
    Move places[MOST_MOVES] = {0};
    storages_read(argument_object(args, ARGUMENTS), places);
    return slot_long((intptr_t)method_for(shape, argument_object(args, TYPE), places, 0));
}

/* The method stays, for the next entry point of its shape. */
BUILTIN_IN(FROM_21, free_downcall, ENTRY_POINT, "freeDowncallStub0", "(J)Z") { return slot_int(true); }

/* JDK 17 makes an entry point only for a call that has all its arguments, and one result at most, in registers. It
 * does not show that object to the VM before the first call. The call's first argument is a handle that would do the
 * same in Java, and the next is the function. */

BUILTIN_ALIAS_IN(ONLY_17, find_entry_point_field, ENTRY_POINT_17, "registerNatives", "()V");

BUILTIN_IN(ONLY_17, encode_storage, ENTRY_POINT_17, "vmStorageToVMReg", "(II)J") {
    return slot_long(storage_move_of(args[0].i, args[1].i).place);
}

Method *downcall_link(Object *entry_point) {
    const Object *registers = ref_decode(BOUND_FIELD(entry_point, Ref, NativeEntryPoint_argMoves));
    Move places[MOST_MOVES] = {{.target = TO_FUNCTION}};
    for (int i = 0; i < array_length(registers); i++)
        places[i + 1] = (Move){.target = TO_REGISTER, .place = (int32_t)ARRAY_DATA(registers, int64_t)[i]};
    CallShape shape = {.is_critical = !BOUND_FIELD(entry_point, bool, NativeEntryPoint_needTransition)};
    Method *method =
        method_for(shape, ref_decode(BOUND_FIELD(entry_point, Ref, NativeEntryPoint_methodType)), places, 1);
    STORE_RELEASE(FIELD(entry_point, MetaRef, downcall_offset), meta_ref(method));
    return method;
}

/* For its other calls, JDK 17 fills a RegisterFile. */

BUILTIN_ALIAS_IN(ONLY_17, builtin_nothing, INVOKER_17, "registerNatives", "()V");

BUILTIN_IN(ONLY_17, generate_adapter, INVOKER_17, "generateAdapter",
           "(" J_ABI("ABIDescriptor") J_ABI("BufferLayout") ")J") {
    return slot_long(layout_is_register_file(t, argument_object(args, 1)) ? (intptr_t)arch_call_with_file : 0);
}

BUILTIN_IN(ONLY_17, invoke_native, INVOKER_17, "invokeNative", "(JJ)V") {
    if (!native_memory_watch(t, t->frame->native)) return NO_RESULT;
    safe_region_enter_as(t, THREAD_NATIVE);
    arch_call_with_file((RegisterFile *)args[2].l);
    return_from_native(t);
    return NO_RESULT;
}
