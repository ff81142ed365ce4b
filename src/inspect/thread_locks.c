#include "inspect/thread_locks.h"

#include "classfile/flow.h"
#include "gc/gc.h"
#include "heap/barrier.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

/* Monitors are given to frames in order, youngest first. A frame's may be missing, if the compiler has removed it. The
 * tables keep such frames from each searching all the rest. */
typedef struct {
    HeldMonitors *held;
    uint32_t next;
    Table ends;          /* From an object to the index after its oldest entry. */
    Table missing_types; /* No monitor from `next` on is an instance of these. */
} Claims;

/* Gives the frame the next monitor that is `object` or an instance of `type`. False if there is none. */
static bool claim(Claims *claims, const Object *object, const Class *type, int depth) {
    for (uint32_t i = claims->next; i < claims->held->count; i++) {
        HeldMonitor *monitor = &claims->held->items[i];
        if (monitor->object != object && !(type && object_is_instance(monitor->object, type))) continue;
        monitor->depth = depth;
        claims->next = i + 1;
        return true;
    }
    return false;
}

static void claim_object(Claims *claims, const Object *object, int depth) {
    if (object && (uintptr_t)table_get(&claims->ends, object) > claims->next) claim(claims, object, NULL, depth);
}

static void claim_instance(Claims *claims, Class *type, int depth) {
    if (!table_get(&claims->missing_types, type) && !claim(claims, NULL, type, depth))
        table_put(&claims->missing_types, type, type);
}

/* The lock stack does not say which frame made an entry, and locking is too hot to record it. But the handler of a
 * synchronized block says which local has its lock. */
static void claim_blocks(Claims *claims, const StackWalk *walk, int depth) {
    const Bytecode *code = walk->body->bytecode;
    for (const Handler *handler = bytecode_handlers(code), *end = handler + code->handler_count; handler != end;
         handler++) {
        if (walk->bci < handler->start || walk->bci >= handler->end) continue;
        int local = handler_as_unlock(code, handler).lock_local;
        if (local != NO_LOCAL) claim_object(claims, stack_walk_local(walk, local), depth);
    }
}

static void find_depths(HeldMonitors *held, const ExecutionContext *thread) {
    Claims claims = {.held = held};
    for (uintptr_t i = 0; i < held->count; i++) table_put(&claims.ends, held->items[i].object, (void *)(i + 1));
    StackWalk walk = stack_walk_of(thread);
    for (int depth = 0; claims.next < held->count && stack_walk_next(&walk); depth++) {
        if (walk.body) claim_blocks(&claims, &walk, depth);
        const Method *method = walk.method;
        bool is_entering = depth == 0 && walk.bci <= 0 && thread->blocked_on;
        if (!(method->access & ACC_SYNCHRONIZED) || is_entering) continue;
        /* Compiled code need not keep the receiver in a local, so its class has to do. */
        if (method_is_static(method))
            claim_object(&claims, class_mirror(method->holder), depth);
        else
            claim_instance(&claims, method->holder, depth);
    }
    table_free(&claims.ends);
    table_free(&claims.missing_types);
}

HeldMonitors thread_held_monitors(Arena *scratch, const ExecutionContext *thread) {
    HeldMonitors held = {0};
    for (const HeldLock *lock = thread->locks_top; lock-- > thread->locks;)
        if (lock->object) VECTOR_PUSH_IN(scratch, &held, ((HeldMonitor){ref_decode(lock->object), NO_FRAME}));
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

static Object *synchronizer_owner(const Object *synchronizer) {
    static uint32_t offset;
    if (!offset) offset = bound_field(synchronizer_class(), AbstractOwnableSynchronizer_exclusiveOwnerThread)->offset;
    return object_load_ref(synchronizer, offset);
}

typedef struct {
    Arena *scratch;
    const Class *type;
    Table *by_owner;
} Search;

static void collect_if_owned(Object *object, void *argument) {
    Search *search = argument;
    if (!object_is_instance(object, search->type) || !synchronizer_owner(object)) return;
    ObjectList *owned = table_get(search->by_owner, synchronizer_owner(object));
    if (!owned) {
        owned = ARENA_ARRAY(search->scratch, ObjectList, 1);
        table_put(search->by_owner, synchronizer_owner(object), owned);
    }
    Ref ref = ref_encode(object);
    VECTOR_PUSH_IN(search->scratch, owned, ref_decode(heap_load_weak(&ref)));
}

void lock_owners_find_synchronizers(LockOwners *owners, Arena *scratch) {
    Search search = {scratch, synchronizer_class(), &owners->synchronizers};
    if (search.type) gc_for_each_object(collect_if_owned, &search);
}

ObjectList thread_owned_synchronizers(const LockOwners *owners, const Thread *thread) {
    const ObjectList *owned = table_get(&owners->synchronizers, java_thread_object(thread));
    return owned ? *owned : (ObjectList){0};
}

/* A waiting thread keeps its entries of the monitor that it has given up. */
static Thread *monitor_owner(LockOwners *owners, const Object *object) {
    if (!(object->header & HEADER_LOCKED)) return NULL;
    for (Thread *thread = owners->monitors.count ? NULL : threads; thread; thread = thread->next)
        for (const HeldLock *held = thread->locks; held < thread->locks_top; held++)
            if (held->object && held->object != thread->blocked_on)
                table_put(&owners->monitors, ref_decode(held->object), thread);
    return table_get(&owners->monitors, object);
}

void lock_owners_free(LockOwners *owners) {
    table_free(&owners->monitors);
    table_free(&owners->synchronizers);
}

static ThreadStatus status_of(const Thread *thread) { return java_thread_status(java_thread_object(thread)); }

static bool is_parked(const Thread *thread) {
    return status_of(thread) == STATUS_PARKED || status_of(thread) == STATUS_PARKED_TIMED;
}

Object *thread_awaited_lock(const Thread *thread) {
    if (!is_parked(thread)) return ref_decode(thread->blocked_on);
    return object_load_ref(java_thread_object(thread), bound_field(known.Thread, Thread_parkBlocker)->offset);
}

Object *thread_awaited_owner(LockOwners *owners, const Thread *thread) {
    const Object *lock = TRY(thread_awaited_lock(thread));
    if (!is_parked(thread)) return java_thread_object(TRY(monitor_owner(owners, lock)));
    return object_is_instance(lock, TRY(synchronizer_class())) ? synchronizer_owner(lock) : NULL;
}

/* The living thread without which this one cannot go on, or NULL. ThreadMXBean promises to find no cycle that has a
 * virtual thread, so a carrier does not stand in for one. */
static const Thread *awaited_thread(LockOwners *owners, const Thread *thread, bool of_synchronizers) {
    if (!java_thread_is_visible(thread) || thread->current != thread->object) return NULL;
    if (status_of(thread) != STATUS_BLOCKED && !(of_synchronizers && is_parked(thread))) return NULL;
    return java_thread_record(TRY(thread_awaited_owner(owners, thread)));
}

/* A thread awaits at most one other, so a path that meets itself has found a cycle, and one that meets an earlier path
 * has nothing new to find. */
ObjectList threads_deadlocked(LockOwners *owners, Arena *scratch, bool of_synchronizers) {
    ObjectList deadlocked = {0};
    Table path_starts = {0};
    for (Thread *start = threads; start; start = start->next) {
        const Thread *thread = start;
        for (; thread && !table_get(&path_starts, thread); thread = awaited_thread(owners, thread, of_synchronizers))
            table_put(&path_starts, thread, start);
        if (!thread || table_get(&path_starts, thread) != start) continue;
        const Thread *member = thread;
        do {
            VECTOR_PUSH_IN(scratch, &deadlocked, java_thread_object(member));
            member = awaited_thread(owners, member, of_synchronizers);
        } while (member != thread);
    }
    table_free(&path_starts);
    return deadlocked;
}
