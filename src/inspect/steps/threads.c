/* The threads that have run the program's own code, from their first step to their end. */
#include "classfile/flow.h"
#include "classfile/slot_types.h"
#include "engine/contexts.h"
#include "gc/slots.h"
#include "heap/roots.h"
#include "inspect/explain/sites.h"
#include "inspect/steps/recording.h"
#include "inspect/thread_locks.h"
#include "model/well_known.h"
#include "runtime/strings.h"
#include "runtime/virtual_thread.h"
#include "thread/stack_walk.h"

#define YOUNGEST_FRAMES 20
#define OLDEST_FRAMES 4
#define MOST_LOCKS 8

typedef struct {
    Ref *slot; /* A weak root with its java.lang.Thread. */
    uint32_t number;
    uint64_t stall; /* A fingerprint of what it was last seen waiting for. */
} RecordedThread;

typedef struct {
    const Frame *frame;
    const Slot *end; /* The operands from here up have become a callee's arguments. */
} OwnFrame;

static RootSet slots = {.is_weak = true};
static VECTOR(RecordedThread) recorded;

bool frame_is_recorded(const Frame *frame) {
    return frame->kind == FRAME_INTERPRETED && !frame->is_entering && classes_have(frame->body->method->holder);
}

/* A reference is read only where the collector's own map has one, as any other would be stale. */
static void write_slots(Json *json, const char *key, const char *types, const Slot *values, size_t count, FrameMap map,
                        size_t first_bit) {
    json_open(json, key, '[');
    for (size_t i = 0, bit = first_bit; i < count && types[i]; i++, bit++) {
        if (types[i] == SLOT_UNSET || (types[i] == 'L' && !(map.bits[bit / 64] >> bit % 64 & 1)))
            json_text(json, NULL, NULL);
        else
            value_write(json, NULL, types[i], values[i]);
    }
    json_close(json, ']');
}

static void write_frame(Json *json, const Frame *frame, const Slot *end, uint32_t depth) {
    const RecordedMethod *method = method_record(frame->body);
    int bci = frame_bci(frame);
    const char *types = method->slot_types && method->slot_types[bci] ? method->slot_types[bci] : "";
    size_t locals = frame->body->max_locals;
    uint64_t bits[(locals + frame->body->bytecode->max_stack) / 64 + 1];
    FrameMap map = *types ? frame_maps_at(method_body_frame_maps(frame->body), bci, bits) : (FrameMap){0};
    json_open(json, NULL, '{');
    json_number(json, "depth", depth);
    json_number(json, "method", method->number);
    json_number(json, "bci", bci);
    write_slots(json, "locals", types, frame->locals, locals, map, 0);
    write_slots(json, "stack", *types ? types + locals : "", frame->operands, (size_t)(end - frame->operands), map,
                locals);
    json_close(json, '}');
}

/* The JDK's own locks, such as that of System.out, would only crowd the picture. */
static bool is_known_lock(const Object *lock) {
    const Class *type = object_class(lock) == known.Class ? mirror_class(lock) : object_class(lock);
    return object_is_followed(lock) || (type && !class_is_of_jdk(type));
}

static void write_locks(Json *json, const ExecutionContext *context, const Object *awaited) {
    if (awaited && is_known_lock(awaited)) json_number(json, "awaits", object_follow(awaited));
    json_open(json, "holds", '[');
    for (const HeldLock *held = context->locks; held < context->locks_top && held < context->locks + MOST_LOCKS; held++)
        if (!held->is_recursive && held->object != context->blocked_on && is_known_lock(ref_decode(held->object)))
            json_number(json, NULL, object_follow(ref_decode(held->object)));
    json_close(json, ']');
}

static const char *state_name(ThreadStatus status) {
    switch (status) {
    case STATUS_NEW:
    case STATUS_RUNNABLE: return "runnable";
    case STATUS_SLEEPING: return "sleeping";
    case STATUS_IN_WAIT:
    case STATUS_PARKED: return "waiting";
    case STATUS_IN_TIMED_WAIT:
    case STATUS_PARKED_TIMED: return "timedWaiting";
    case STATUS_BLOCKED: return "blocked";
    case STATUS_TERMINATED: return "terminated";
    }
    UNREACHABLE();
}

static ThreadStatus status_of(const Object *thread, const ExecutionContext *context) {
    if (context->carrier) return java_thread_status(java_thread_object(context->carrier));
    return virtual_thread_continuation(thread) ? virtual_thread_status(thread) : STATUS_TERMINATED;
}

/* False once the thread has ended. */
static bool record_thread(RecordedThread *entry, const Object *thread, LockOwners *owners) {
    SCRATCH_ARENA(scratch);
    ExecutionContext context;
    if (!context_find(&scratch, thread, &context)) context = (ExecutionContext){0};
    ThreadStatus status = status_of(thread, &context);
    const Object *awaited = context.carrier ? thread_awaited_lock(context.carrier) : ref_decode(context.blocked_on);
    const Object *owner = context.carrier ? thread_awaited_owner(owners, context.carrier) : NULL;
    uint64_t stall = fingerprint_add(fingerprint_add(status, (uintptr_t)awaited), (uintptr_t)owner);
    if (status != STATUS_RUNNABLE && stall == entry->stall) return true;
    entry->stall = stall;

    /* The walk also brings back the frames that a virtual thread has left in the heap. */
    for (StackWalk walk = stack_walk_of(&context); stack_walk_next(&walk);) {
    }
    VECTOR(OwnFrame) frames = {0};
    const Slot *end = context.frame ? context.frame->top : NULL;
    for (const Frame *frame = context.frame; frame != context.base; end = frame->locals, frame = frame->caller) {
        if (!frame_is_recorded(frame)) continue;
        method_record(frame->body); /* Entries cannot nest. */
        VECTOR_PUSH_IN(&scratch, &frames, ((OwnFrame){frame, end}));
    }

    Json *json = entry_begin();
    json_text(json, "name", string_to_utf8(&scratch, java_thread_name(thread)));
    json_text(json, "state", state_name(status));
    json_open(json, "frames", '[');
    for (uint32_t i = 0; i < frames.count; i++)
        if (i < YOUNGEST_FRAMES || frames.count - i <= OLDEST_FRAMES)
            write_frame(json, frames.items[i].frame, frames.items[i].end, frames.count - i);
    json_close(json, ']');
    write_locks(json, &context, awaited);
    /* A thread that waits to be notified does not wait for the monitor's owner. */
    if (owner && (status == STATUS_BLOCKED || !context.blocked_on))
        json_text(json, "owner", string_to_utf8(&scratch, java_thread_name(owner)));
    entry_end('t', entry->number);
    return status != STATUS_TERMINATED;
}

static uint32_t number_of(Ref thread) {
    static uint32_t last_number;
    for (uint32_t i = 0; i < recorded.count; i++)
        if (*recorded.items[i].slot == thread) return recorded.items[i].number;
    if (!last_number++) root_set_register(&slots);
    VECTOR_PUSH(&recorded, ((RecordedThread){root_add(&slots, ref_decode(thread)), last_number, 0}));
    return last_number;
}

/* For a thread that has been collected since the step before. The page has its name from then. */
static void record_end(uint32_t number) {
    json_text(entry_begin(), "state", state_name(STATUS_TERMINATED));
    entry_end('t', number);
}

uint32_t threads_record(const Thread *running) {
    uint32_t number = running ? number_of(context_running_on(running).thread) : 0, kept = 0;
    LockOwners owners = {0};
    for (uint32_t i = 0; i < recorded.count; i++) {
        RecordedThread entry = recorded.items[i];
        Object *thread = ref_decode(peek_weak(entry.slot));
        if (!thread) record_end(entry.number);
        if (thread && record_thread(&entry, thread, &owners))
            recorded.items[kept++] = entry;
        else
            root_remove(&slots, entry.slot);
    }
    recorded.count = kept;
    lock_owners_free(&owners);
    return number;
}
