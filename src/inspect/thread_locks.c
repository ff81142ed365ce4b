#include "inspect/thread_locks.h"

#include "classfile/opcodes.h"
#include "gc/gc.h"
#include "heap/barrier.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/java_thread.h"
#include "runtime/monitor.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

#define NO_LOCAL (-1)

/* The lock stack does not say which frame made an entry, and locking is too hot to record it. But a compiler gives
 * each synchronized block a handler for any exception, which loads the lock from a local and unlocks it. */
static int local_unlocked_by(const Bytecode *code, const Handler *handler) {
    if (handler->catch_type) return NO_LOCAL;
    Instruction load = instruction_decode(code, handler->target);
    if (load.opcode == OP_astore) load = instruction_decode(code, load.next);
    return load.opcode == OP_aload && code->bytes[load.next] == OP_monitorexit ? load.index : NO_LOCAL;
}

/* Gives the frame the youngest monitor from `*next` on that is `object` or, failing that, an instance of `type`. */
static void claim(HeldMonitors *held, uint32_t *next, const Object *object, const Class *type, int depth) {
    for (uint32_t i = *next; i < held->count; i++) {
        HeldMonitor *monitor = &held->items[i];
        if (monitor->object != object && !(type && object_is_instance(monitor->object, type))) continue;
        monitor->depth = depth;
        *next = i + 1;
        return;
    }
}

static void claim_blocks(HeldMonitors *held, uint32_t *next, const StackWalk *walk, int depth) {
    const Bytecode *code = walk->body->bytecode;
    for (const Handler *handler = bytecode_handlers(code), *end = handler + code->handler_count; handler != end;
         handler++) {
        if (walk->bci < handler->start || walk->bci >= handler->end) continue;
        int local = local_unlocked_by(code, handler);
        if (local != NO_LOCAL) claim(held, next, stack_walk_local(walk, local), NULL, depth);
    }
}

static void find_depths(HeldMonitors *held, const Thread *thread) {
    uint32_t next = 0;
    StackWalk walk = stack_walk_begin(thread);
    for (int depth = 0; next < held->count && stack_walk_next(&walk); depth++) {
        if (walk.body) claim_blocks(held, &next, &walk, depth);
        const Method *method = walk.method;
        bool is_entering = depth == 0 && walk.bci <= 0 && thread->blocked_on;
        if (!(method->access & ACC_SYNCHRONIZED) || is_entering) continue;
        /* Compiled code need not keep the receiver in a local, so its class has to do. */
        if (method_is_static(method))
            claim(held, &next, class_mirror(method->holder), NULL, depth);
        else
            claim(held, &next, NULL, method->holder, depth);
    }
}

HeldMonitors thread_held_monitors(Arena *scratch, const Thread *thread) {
    HeldMonitors held = {0};
    for (const HeldLock *lock = thread->locks_top; lock-- > thread->locks;)
        VECTOR_PUSH_IN(scratch, &held, ((HeldMonitor){ref_decode(lock->object), NO_FRAME}));
    find_depths(&held, thread);
    uint32_t count = 0;
    for (uint32_t i = 0; i < held.count; i++)
        if (held.items[i].object != ref_decode(thread->blocked_on)) held.items[count++] = held.items[i];
    held.count = count;
    return held;
}

/* NULL until it is loaded. */
static const Class *synchronizer_class(void) {
    return class_find_loaded(boot_loader, SYMBOL("java/util/concurrent/locks/AbstractOwnableSynchronizer"));
}

Object *synchronizer_owner(const Object *synchronizer) {
    static uint32_t offset;
    if (!offset) offset = class_known_field(synchronizer_class(), "exclusiveOwnerThread")->offset;
    return object_load_ref(synchronizer, offset);
}

typedef struct {
    Arena *scratch;
    const Class *type;
    ObjectList found;
} Search;

static void collect_if_owned(Object *object, void *argument) {
    Search *search = argument;
    if (!object_is_instance(object, search->type) || !synchronizer_owner(object)) return;
    Ref ref = ref_encode(object);
    VECTOR_PUSH_IN(search->scratch, &search->found, ref_decode(heap_load_weak(&ref)));
}

ObjectList synchronizers_owned(Arena *scratch) {
    Search search = {.scratch = scratch, .type = synchronizer_class()};
    if (search.type) gc_for_each_object(collect_if_owned, &search);
    return search.found;
}

static ThreadStatus status_of(const Thread *thread) { return java_thread_status(java_thread_object(thread)); }

static bool is_parked(const Thread *thread) {
    return status_of(thread) == STATUS_PARKED || status_of(thread) == STATUS_PARKED_TIMED;
}

Object *thread_awaited_lock(const Thread *thread) {
    if (!is_parked(thread)) return ref_decode(thread->blocked_on);
    return object_load_ref(java_thread_object(thread), class_known_field(known.Thread, "parkBlocker")->offset);
}

Object *thread_awaited_owner(const Thread *thread) {
    const Object *lock = TRY(thread_awaited_lock(thread));
    if (!is_parked(thread)) return java_thread_object(TRY(monitor_owner(lock)));
    return object_is_instance(lock, TRY(synchronizer_class())) ? synchronizer_owner(lock) : NULL;
}

/* The living thread without which this one cannot go on, or NULL. */
static const Thread *awaited_thread(const Thread *thread, bool of_synchronizers) {
    if (!java_thread_is_visible(thread)) return NULL;
    if (status_of(thread) != STATUS_BLOCKED && !(of_synchronizers && is_parked(thread))) return NULL;
    return java_thread_record(TRY(thread_awaited_owner(thread)));
}

/* A thread awaits at most one other, so a path that meets itself has found a cycle, and one that meets an earlier path
 * has nothing new to find. */
ObjectList threads_deadlocked(Arena *scratch, bool of_synchronizers) {
    ObjectList deadlocked = {0};
    Table path_starts = {0};
    for (Thread *start = threads; start; start = start->next) {
        const Thread *thread = start;
        for (; thread && !table_get(&path_starts, thread); thread = awaited_thread(thread, of_synchronizers))
            table_put(&path_starts, thread, start);
        if (!thread || table_get(&path_starts, thread) != start) continue;
        const Thread *member = thread;
        do {
            VECTOR_PUSH_IN(scratch, &deadlocked, java_thread_object(member));
            member = awaited_thread(member, of_synchronizers);
        } while (member != thread);
    }
    table_free(&path_starts);
    return deadlocked;
}
