/* The current thread, its carrier, and the natives that the JDK calls at each switch of virtual threads. */
#include "jit/intrinsics/intrinsics.h"
#include "model/well_known.h"

static Node *thread_record(Builder *b) { return add(b, node_new(b->g, IR_THREAD, TYPE_LONG, 0, NULL)); }

static Access thread_field(size_t offset, char letter) {
    return (Access){.offset = (int32_t)offset, .alias = ALIAS_UNKNOWN, .base_kind = BASE_ADDRESS, .letter = letter};
}

/* Any call may end on another carrier, so the load stays where it is. */
static Node *load_afresh(Builder *b, size_t offset, char letter) {
    return add_load(b, thread_record(b), constant_int(b->g, 0), thread_field(offset, letter));
}

static void store_in_thread(Builder *b, size_t offset, char letter, Node *value) {
    add_store(b, thread_record(b), constant_int(b->g, 0), value, thread_field(offset, letter));
}

static Node *as_thread(Node *object) {
    object->stamp = stamp_of_class(known.Thread, true);
    return object;
}

/* It stays the same within a method, even across a yield, unless the method says otherwise. */
INTRINSIC(current_thread_object) {
    bool may_change = b->c->task.body->method->annotations & ANNOTATION_CHANGES_THREAD;
    size_t offset = offsetof(Thread, current);
    Node *thread =
        may_change ? load_afresh(b, offset, 'L') : load_metadata(b, thread_record(b), BASE_ADDRESS, offset, 'L');
    return yield(b, call, as_thread(thread));
}

INTRINSIC(set_current_thread) {
    store_in_thread(b, offsetof(Thread, current), 'L', call.args[1]);
    return yield(b, call, NULL);
}

static Node *load_carrier(Builder *b) { return as_thread(load_afresh(b, offsetof(Thread, object), 'L')); }

INTRINSIC(carrier) { return yield(b, call, load_carrier(b)); }

INTRINSIC(scoped_value_cache) {
    Node *cache = load_injected(b, load_carrier(b), offsets.Thread_vm_scoped_value_cache, 'L');
    Class *type = query_array_class(b->c, known.Object);
    if (type) cache->stamp = stamp_of_class(type, false);
    return yield(b, call, cache);
}

INTRINSIC(set_scoped_value_cache) {
    Access access = {.offset = (int32_t)offsets.Thread_vm_scoped_value_cache, .alias = ALIAS_UNKNOWN, .letter = 'L'};
    add_store(b, load_carrier(b), constant_int(b->g, 0), call.args[0], access);
    return yield(b, call, NULL);
}

/* The native method serves a thread that has no continuation, and a count that would leave its range. */
INTRINSIC(add_to_pins) {
    Node *mount = load_afresh(b, offsetof(Thread, mount), 'J');
    call_unless(b, call, (Test){TEST_EQ, true, mount, constant(b->g, TYPE_LONG, 0)}, 0.9f);
    Node *pins = load_afresh(b, offsetof(Thread, pins), 'I');
    call_unless(b, call, (Test){TEST_EQ, true, pins, constant_int(b->g, self->variant > 0 ? -1 : 0)}, 1 - RARE);
    store_in_thread(b, offsetof(Thread, pins), 'I', ADD(b, IR_ADD, TYPE_INT, pins, constant_int(b->g, self->variant)));
    return yield(b, call, NULL);
}

INTRINSIC(for_agents_only) { return !query_agents_follow_virtual_threads() && yield(b, call, NULL); }

#define THREAD "java/lang/Thread"
#define VIRTUAL_THREAD "java/lang/VirtualThread"
#define CONTINUATION "jdk/internal/vm/Continuation"

const Intrinsic thread_intrinsics[] = {
    ROW(THREAD, "currentThread", "()Ljava/lang/Thread;", current_thread_object, 0),
    ROW_IN(FROM_21, THREAD, "setCurrentThread", "(Ljava/lang/Thread;)V", set_current_thread, 0),
    ROW_IN(FROM_21, THREAD, "currentCarrierThread", "()Ljava/lang/Thread;", carrier, 0),
    ROW_IN(FROM_21, THREAD, "scopedValueCache", "()[Ljava/lang/Object;", scoped_value_cache, 0),
    ROW_IN(FROM_21, THREAD, "setScopedValueCache", "([Ljava/lang/Object;)V", set_scoped_value_cache, 0),
    ROW_IN(FROM_21, CONTINUATION, "pin", "()V", add_to_pins, 1),
    ROW_IN(FROM_21, CONTINUATION, "unpin", "()V", add_to_pins, -1),
    ROW_IN(FROM_21, VIRTUAL_THREAD, "notifyJvmtiStart", "()V", for_agents_only, 0),
    ROW_IN(FROM_21, VIRTUAL_THREAD, "notifyJvmtiEnd", "()V", for_agents_only, 0),
    ROW_IN(FROM_21, VIRTUAL_THREAD, "notifyJvmtiMount", "(Z)V", for_agents_only, 0),
    ROW_IN(FROM_21, VIRTUAL_THREAD, "notifyJvmtiUnmount", "(Z)V", for_agents_only, 0),
    ROW_IN(ONLY_21, VIRTUAL_THREAD, "notifyJvmtiHideFrames", "(Z)V", for_agents_only, 0),
    ROW_IN(FROM_25, VIRTUAL_THREAD, "notifyJvmtiDisableSuspend", "(Z)V", for_agents_only, 0),
    {0},
};
