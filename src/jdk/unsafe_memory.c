/* Unsafe: loads, stores and copies. A place is a base object and a byte offset, or a null base and an address. */
#include "arch/alignment.h"
#include "arch/context.h"
#include "base/c_heap.h"
#include "heap/barrier.h"
#include "heap/elements.h"
#include "inspect/explain/sites.h"
#include "jdk/builtins.h"
#include "jdk/unsafe.h"
#include "memory/native_blocks.h"
#include "runtime/exceptions.h"
#include "thread/aside.h"
#include "thread/fault_guard.h"

#include <malloc.h>
#include <string.h>

/* Slots of an access: the receiver, the base, the offset, then the values. */
enum { BASE = 1, OFFSET = 2, VALUE = 4 };
#define MOST_BULK_SLOTS 11

static void *place(const Slot *base) { return (void *)((uintptr_t)ref_decode(base[0].ref) + base[OFFSET - BASE].l); }

static void abandon_access(void) { __builtin_longjmp(current_thread->fault_recovery, 1); }

bool unsafe_recover_from_fault(Thread *t, void *context) {
    if (!t || !t->fault_recovery) return false;
    context_jump(context, abandon_access);
    return true;
}

MAY_GC static Slot throw_fault(Thread *t) {
    throw_new(t, "java/lang/InternalError", "a fault occurred in an unsafe memory access operation");
    return NO_RESULT;
}

MAY_GC static NOINLINE Slot guard_against_faults(Thread *t, Slot (*access)(const Slot *), const Slot *args) {
    volatile int64_t result = 0;
    return RUNS_WITHOUT_FAULT(t, result = access(args).l) ? slot_long(result) : throw_fault(t);
}

/* A builtin whose body, which has `args`, may fault unless `is_safe`. */
#define GUARDED(name, descriptor, is_safe)                                 \
    static Slot name(const Slot *args);                                    \
    BUILTIN(name##_builtin, UNSAFE, #name, descriptor) {                   \
        return is_safe ? name(args) : guard_against_faults(t, name, args); \
    }                                                                      \
    static Slot name(const Slot *args)
#define OBJECT "Ljava/lang/Object;"
/* `rest` is the descriptor after the base and the offset. */
#define ACCESS(name, rest) GUARDED(name, "(" OBJECT "J" rest, args[BASE].ref)
/* Every object is aligned for a long, so the offset decides. */
#define ATOMIC_ACCESS(name, rest, Bits) \
    GUARDED(name, "(" OBJECT "J" rest, args[BASE].ref && !(ATOMICS_NEED_ALIGNMENT && args[OFFSET].l % sizeof(Bits)))

/* `Bits` is an integer of the type's size and signedness, and `widen` makes a Slot of one. */
#define LOADS_AND_STORES(Type, letter, Bits, widen)                                            \
    ACCESS(get##Type, ")" letter) { return widen(*(volatile Bits *)place(&args[BASE])); }      \
    ACCESS(put##Type, letter ")V") {                                                           \
        *(volatile Bits *)place(&args[BASE]) = (Bits)args[VALUE].l;                            \
        return NO_RESULT;                                                                      \
    }                                                                                          \
    ATOMIC_ACCESS(get##Type##Volatile, ")" letter, Bits) {                                     \
        return widen(__atomic_load_n((Bits *)place(&args[BASE]), __ATOMIC_SEQ_CST));           \
    }                                                                                          \
    ATOMIC_ACCESS(put##Type##Volatile, letter ")V", Bits) {                                    \
        __atomic_store_n((Bits *)place(&args[BASE]), (Bits)args[VALUE].l, __ATOMIC_SEQ_CST);   \
        WEAK_MEMORY_FENCE(__ATOMIC_SEQ_CST); /* As in compiled code: qemu lets a load pass. */ \
        return NO_RESULT;                                                                      \
    }

static Slot slot_boolean(uint8_t bits) { return slot_int(bits != 0); }

LOADS_AND_STORES(Boolean, "Z", uint8_t, slot_boolean)
LOADS_AND_STORES(Byte, "B", int8_t, slot_int)
LOADS_AND_STORES(Char, "C", uint16_t, slot_int)
LOADS_AND_STORES(Short, "S", int16_t, slot_int)
LOADS_AND_STORES(Int, "I", int32_t, slot_int)
LOADS_AND_STORES(Float, "F", int32_t, slot_int)
LOADS_AND_STORES(Long, "J", int64_t, slot_long)
LOADS_AND_STORES(Double, "D", int64_t, slot_long)

ATOMIC_ACCESS(compareAndExchangeInt, "II)I", int32_t) {
    return slot_int(__sync_val_compare_and_swap((int32_t *)place(&args[BASE]), args[VALUE].i, args[VALUE + 1].i));
}
ATOMIC_ACCESS(compareAndSetInt, "II)Z", int32_t) { return slot_int(compareAndExchangeInt(args).i == args[VALUE].i); }

ATOMIC_ACCESS(compareAndExchangeLong, "JJ)J", int64_t) {
    return slot_long(__sync_val_compare_and_swap((int64_t *)place(&args[BASE]), args[VALUE].l, args[VALUE + 2].l));
}
ATOMIC_ACCESS(compareAndSetLong, "JJ)Z", int64_t) { return slot_int(compareAndExchangeLong(args).l == args[VALUE].l); }

ACCESS(getReference, ")" OBJECT) {
    return (Slot){.l = heap_load_any_field(ref_decode(args[BASE].ref), place(&args[BASE]))};
}
/* That load is sequentially consistent already. */
ACCESS(getReferenceVolatile, ")" OBJECT) { return getReference(args); }

/* Memory outside the heap has no cards. */
ACCESS(putReference, OBJECT ")V") {
    if (args[BASE].ref)
        heap_store(place(&args[BASE]), args[VALUE].ref);
    else
        STORE_WHOLE(*(Ref *)place(&args[BASE]), args[VALUE].ref);
    return NO_RESULT;
}

ACCESS(putReferenceVolatile, OBJECT ")V") {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    putReference(args);
    FULL_FENCE();
    return NO_RESULT;
}

ACCESS(compareAndExchangeReference, OBJECT OBJECT ")" OBJECT) {
    if (!args[BASE].ref) return compareAndExchangeInt(args);
    return (Slot){.l = heap_compare_and_exchange(place(&args[BASE]), args[VALUE].ref, args[VALUE + 1].ref)};
}
ACCESS(compareAndSetReference, OBJECT OBJECT ")Z") {
    return slot_int(compareAndExchangeReference(args).ref == args[VALUE].ref);
}

BUILTIN(get_uncompressed_object, UNSAFE, "getUncompressedObject", "(J)Ljava/lang/Object;") {
    return slot_object(*(Object **)args[1].l);
}

BUILTIN_IN(ONLY_17, load_fence, UNSAFE, "loadFence", "()V") {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return NO_RESULT;
}

BUILTIN_IN(ONLY_17, store_fence, UNSAFE, "storeFence", "()V") {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return NO_RESULT;
}

BUILTIN(full_fence, UNSAFE, "fullFence", "()V") {
    FULL_FENCE();
    return NO_RESULT;
}

/* The collector writes to the frame's slots, so the work reads a copy of them. */
MAY_GC static NOINLINE Slot run_aside(Thread *t, Slot (*work)(const Slot *), const Slot *args, int other_base) {
    GC_SAFE("Its objects are pinned.") Slot copy[MOST_BULK_SLOTS];
    memcpy(copy, args, sizeof copy);
    Aside aside = aside_begin(t, 2, (Ref[]){copy[BASE].ref, copy[other_base].ref});
    bool has_run = RUNS_WITHOUT_FAULT(t, work(copy));
    aside_end(&aside);
    return has_run ? NO_RESULT : throw_fault(t);
}

#define BULK(name, descriptor, other_base, bytes)                                                         \
    static Slot name(const Slot *args);                                                                   \
    BUILTIN(name##_builtin, UNSAFE, #name, descriptor) {                                                  \
        if (args[bytes].l > (int64_t)LONG_WORK_BYTES) return run_aside(t, name, args, other_base);        \
        return args[BASE].ref && args[other_base].ref ? name(args) : guard_against_faults(t, name, args); \
    }                                                                                                     \
    static Slot name(const Slot *args)

BULK(setMemory0, "(" OBJECT "JJB)V", BASE, VALUE) {
    elements_fill(place(&args[BASE]), (uint8_t)args[VALUE + 2].i, args[VALUE].l);
    return NO_RESULT;
}

/* Slots of a copy, after the source's base and offset. */
enum { TARGET_BASE = 4, BYTES = 7, ELEMENT_BYTES = 9 };
#define COPY(name, rest) BULK(name, "(" OBJECT "J" OBJECT "J" rest, TARGET_BASE, BYTES)

COPY(copyMemory0, "J)V") {
    elements_copy(place(&args[TARGET_BASE]), place(&args[BASE]), args[BYTES].l);
    return NO_RESULT;
}

COPY(copySwapMemory0, "JJ)V") {
    elements_copy_swapping(place(&args[TARGET_BASE]), place(&args[BASE]), args[BYTES].l, args[ELEMENT_BYTES].l);
    return NO_RESULT;
}

static ptrdiff_t block_bytes(void *block) { return (ptrdiff_t)malloc_usable_size(block); }

/* For a result of 0, the caller throws OutOfMemoryError. */
BUILTIN(allocate_memory, UNSAFE, "allocateMemory0", "(J)J") {
    void *block = native_block_allocate(t, (size_t)args[1].l);
    c_heap_count_for_java(block_bytes(block));
    sites_note_block(t, block, (size_t)args[1].l);
    return slot_long((intptr_t)block);
}

BUILTIN(reallocate_memory, UNSAFE, "reallocateMemory0", "(JJ)J") {
    ptrdiff_t old_bytes = block_bytes((void *)args[1].l);
    sites_forget_block((void *)args[1].l);
    void *block = native_block_resize(t, (void *)args[1].l, (size_t)args[3].l);
    if (block) c_heap_count_for_java(block_bytes(block) - old_bytes);
    sites_note_block(t, block, (size_t)args[3].l);
    return slot_long((intptr_t)block);
}

BUILTIN(free_memory, UNSAFE, "freeMemory0", "(J)V") {
    c_heap_count_for_java(-block_bytes((void *)args[1].l));
    sites_forget_block((void *)args[1].l);
    native_block_free((void *)args[1].l);
    return NO_RESULT;
}
