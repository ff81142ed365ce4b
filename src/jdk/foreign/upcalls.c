/* Upcalls: C calls a method handle through a function pointer, which is the address of a Trampoline. */
#include "arch/code_sync.h"
#include "arch/register_file.h"
#include "heap/roots.h"
#include "jdk/builtins.h"
#include "jdk/foreign/foreign.h"
#include "jdk/vm_info.h"
#include "memory/limit.h"
#include "model/bindings.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

#include <string.h>

#define LINKER ABI_CLASS("UpcallLinker")
#define HANDLER_17 ABI_CLASS("ProgrammableUpcallHandler")
#define BLOCK_BYTES MAX(16 * KB, OS_PAGE_BYTES)

typedef struct Upcall {
    Trampoline trampoline;
    Ref *handle;            /* A root slot. */
    const CallShape *shape; /* NULL if Java reads the RegisterFile, in `reader`. */
    Method *reader;
    struct Upcall *next_free;
} Upcall;

/* They are not in the code cache, since -Xint has none, and a full one must not fail a program. */
static UpcallsLock lock;
static Upcall *free_upcalls;

/* A thread of C's own becomes a daemon, until it ends. */
MAY_GC static JNIEnv *calling_thread(void) {
    JNIEnv *env = jni_env(current_thread);
    if (UNLIKELY(!env) && (*vm_info.java_vm)->AttachCurrentThreadAsDaemon(vm_info.java_vm, (void **)&env, NULL))
        fatal("a thread that has made an upcall cannot be attached to the VM");
    if (UNLIKELY(jni_thread(env)->state == THREAD_RUNNING))
        fatal("an upcall was made from a critical function, which must not call Java");
    return env;
}

static MAY_THROW bool call_handle(Thread *t, const Upcall *upcall, RegisterFile *file) {
    const CallShape *shape = upcall->shape;
    Slot args[2 * shape->move_count + 1], result;
    uint64_t return_buffer[2 * MOST_RESULT_REGISTERS] = {0};
    for (const Move *move = shape->moves; move < shape->moves + shape->move_count; move++) {
        uint64_t bits = (uintptr_t)return_buffer;
        if (move->target == TO_REGISTER) bits = *register_file_argument(file, move->place);
        if (move->target == TO_STACK) memcpy(&bits, file->stack + move->place, sizeof bits);
        args[move->slot] = slot_from_c(move->type, bits);
    }
    const Object *handle = root_get(upcall->handle);
    args[0] = slot_object(handle);
    TRY(call_method(t, method_handle_entry(handle), args, &result));
    *register_file_result(file, call_shape_result_register(shape)) =
        (uint64_t)(move_source_of(shape->result_type) == FROM_INT ? result.i : result.l);
    for (int i = 0; i < shape->buffered_count; i++)
        *register_file_result(file, shape->buffered[i]) = return_buffer[return_buffer_offset(shape, i) / 8];
    return true;
}

/* The JDK catches what the target throws, and exits. What is left is such as a stack overflow on the way there, and C
 * cannot be told of it. */
MAY_GC static void run(const Trampoline *trampoline, RegisterFile *file) {
    const Upcall *upcall = (const Upcall *)trampoline;
    VM_ENTRY(calling_thread());
    HANDLE_SCOPE(t);
    Handle pending = t->exception ? handle_new(t, exception_take(t)) : (Handle){0}; /* Of a JNI caller. */
    bool has_returned =
        upcall->shape ? call_handle(t, upcall, file)
                      : call_method(t, upcall->reader,
                                    ARGS(slot_object(root_get(upcall->handle)), SLOTS_LONG((intptr_t)file)), NULL);
    if (UNLIKELY(!has_returned)) {
        exception_print(t, exception_take(t));
        fatal("an exception has ended an upcall");
    }
    if (pending.slot) throw_object(t, handle_get(pending));
}

static _Noreturn void run_freed(UNUSED const Trampoline *trampoline, UNUSED RegisterFile *file) {
    fatal("C has called an upcall stub whose arena is closed");
}

static void release(Upcall *upcall) {
    upcall->trampoline.run = run_freed;
    upcall->next_free = free_upcalls;
    free_upcalls = upcall;
}

static bool add_block(void) {
    Upcall *block = TRY(os_reserve(AREA_CODE, NULL, BLOCK_BYTES));
    if (!os_commit(block, BLOCK_BYTES, true)) {
        os_unmap(AREA_CODE, block, BLOCK_BYTES);
        return false;
    }
    ledger_note(BLOCK_BYTES);
    for (size_t i = 0; i < BLOCK_BYTES / sizeof *block; i++) release(&block[i]);
    return true;
}

static Upcall *take_free(void) {
    LOCK_SCOPE(&lock);
    TRY(free_upcalls || add_block());
    Upcall *upcall = free_upcalls;
    free_upcalls = upcall->next_free;
    return upcall;
}

MAY_GC static Slot upcall_new(Thread *t, const Object *handle, const CallShape *shape, Method *reader) {
    Upcall *upcall = take_free();
    if (!upcall) return slot_int(throw_out_of_memory(t, NATIVE_MEMORY_MESSAGE));
    *upcall = (Upcall){arch_trampoline, root_add(&permanent_roots, handle), shape, reader, NULL};
    upcall->trampoline.run = run;
    arch_code_written(upcall->trampoline.code, sizeof upcall->trampoline.code);
    return slot_long((intptr_t)upcall);
}

enum { HANDLE, ABI, REGISTERS, NEEDS_RETURN_BUFFER };

MAY_GC static Slot upcall_by_registers(Thread *t, const Slot *args, bool needs_return_buffer) {
    const Object *handle = argument_object(args, HANDLE), *registers = argument_object(args, REGISTERS);
    Move moves[MOST_MOVES], places[MOST_MOVES];
    CallShape shape = {.moves = moves};
    if (needs_return_buffer) shape_set_buffered(&shape, ref_decode(BOUND_FIELD(registers, Ref, CallRegs_retRegs)));
    storages_read(ref_decode(BOUND_FIELD(registers, Ref, CallRegs_argRegs)), places);
    shape_add_parameters(&shape, ref_decode(BOUND_FIELD(handle, Ref, MethodHandle_type)), places, 1);
    return upcall_new(t, handle, call_shape_method(&shape, "()V", true)->shape, NULL);
}

BUILTIN_ALIAS_IN(FROM_21, builtin_nothing, LINKER, "registerNatives", "()V");

BUILTIN_IN(FROM_21, make_upcall, LINKER, "makeUpcallStub",
           "(" J_INVOKE("MethodHandle") J_ABI("ABIDescriptor") J_ABI("UpcallLinker$CallRegs") "ZJ)J") {
    return upcall_by_registers(t, args, args[NEEDS_RETURN_BUFFER].i);
}

BUILTIN_ALIAS(builtin_nothing, ABI_CLASS("UpcallStubs"), "registerNatives", "()V");

BUILTIN(free_upcall, ABI_CLASS("UpcallStubs"), "freeUpcallStub0", "(J)Z") {
    Upcall *upcall = (Upcall *)args[0].l;
    root_remove(&permanent_roots, upcall->handle);
    LOCK_SCOPE(&lock);
    release(upcall);
    return slot_int(true);
}

/* JDK 17 describes the registers only of a call that has all its arguments, and one result at most, in them. */

BUILTIN_ALIAS_IN(ONLY_17, builtin_nothing, HANDLER_17, "registerNatives", "()V");

BUILTIN_IN(ONLY_17, supports_registers, HANDLER_17, "supportsOptimizedUpcalls", "()Z") { return slot_int(true); }

BUILTIN_IN(ONLY_17, allocate_by_registers, HANDLER_17, "allocateOptimizedUpcallStub",
           "(" J_INVOKE("MethodHandle") J_ABI("ABIDescriptor") J_ABI("ProgrammableUpcallHandler$CallRegs") ")J") {
    return upcall_by_registers(t, args, false);
}

BUILTIN_IN(ONLY_17, allocate_by_file, HANDLER_17, "allocateUpcallStub",
           "(" J_INVOKE("MethodHandle") J_ABI("ABIDescriptor") J_ABI("BufferLayout") ")J") {
    if (!layout_is_register_file(t, argument_object(args, 2))) return NO_RESULT;
    Method *reader = bound_method(t->frame->native->holder, ProgrammableUpcallHandler_invoke);
    return upcall_new(t, argument_object(args, HANDLE), NULL, reader);
}
