#include "engine/continuation.h"

#include "arch/calls.h"
#include "arch/resume_frames.h"
#include "base/events.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "engine/parked_frames.h"
#include "engine/transitions.h"
#include "gc/gc.h"
#include "heap/roots.h"
#include "interp/interpreter.h"
#include "model/agent_notices.h"
#include "model/bindings.h"
#include "runtime/classes.h"
#include "runtime/named_fields.h"
#include "runtime/objects.h"
#include "runtime/virtual_thread.h"
#include "thread/compiled_frame.h"

/* Frames that had all but filled one carrier's stacks may pass the limits of the next by this much. */
#define RESUMING_SLACK_BYTES (32 * KB)
#define INVOKE_BYTES 3 /* In MethodBody.quick, where a longer one is followed by a skip. */

/* Lies in the frame of continuation_enter. What the thread had at that point is the carrier's. */
struct Mount {
    Mount *parent;
    Handle continuation;
    StackMark mark;
    uint32_t vm_calls, parent_pins;
    Frame *parent_base;
    bool is_virtual_thread;
    void *jump[5];
};

/* Puts a segment's frames back, one run of either engine for each level of a recursion, as the engines' calls had
 * nested them. Once all are there, each level finishes its own frames, with the result of the level below. */
typedef struct {
    GC_SAFE("Nothing collects until it has read the last frame.") Unpacker frames;
    Handle continuation;
    Stop stop;
    Waiter *waiter;
    char result_type; /* Of the level that has just finished. */
    Slot result;      /* For the segment's youngest frame, if that is calling. */
} Resumer;

static int64_t stops, resumptions; /* Counted only under stress. */

static bool is_time_for_stress(int64_t *chances) {
    return UNLIKELY(flags.StressContinuations) &&
           __atomic_add_fetch(chances, 1, RELAXED_COUNT) % flags.StressContinuations == 0;
}

static NOINLINE void stress_resumed_frames(Thread *t) {
    for (const Frame *run = t->frame; run != t->mount->mark.frame; run = run->caller) {
        CompiledFrame frame;
        for (bool more = run->kind == FRAME_COMPILED && compiled_frame_first(run, &frame); more;
             more = compiled_frame_next(&frame))
            compiled_frame_deoptimize_later(&frame);
    }
}

/* The JDK takes a continuation with a `tail` to have started, and one whose `tail` is not empty to have frames. */
static Ref *shared_tail;
static uint32_t tail_offset, scope_offset;

MAY_GC static void unmount_at_monitor(Thread *t, bool is_waiting, int64_t millis);

MAY_THROW static bool prepare(Thread *t, const Class *continuation) {
    STORE_ORDERED_BY(start, tail_offset, bound_field(continuation, Continuation_tail)->offset);
    STORE_ORDERED_BY(start, scope_offset, bound_field(continuation, Continuation_scope)->offset);
    STORE_ORDERED_BY(start, hooks.unmount_at_monitor, unmount_at_monitor);
    STORE_ORDERED_BY(start, hooks.expand_parked_frame, parked_frame_expand);
    Class *type = TRY(boot_class(t, "jdk/internal/vm/StackChunk"));
    Object *chunk = TRY(object_new(t, type));
    BOUND_FIELD(chunk, int32_t, StackChunk_bottom) = 1;
    STORE_RELEASE(shared_tail, root_add(&permanent_roots, chunk));
    return true;
}

/* Does the rest of what the youngest frame had stopped for. */
MAY_GC static NOINLINE void finish_stop_at_monitor(Thread *t, Resumer *r) {
    r->result_type = 'V';
    if (r->stop == STOP_WAIT) return monitor_end_unmounted_wait(t, r->waiter);
    Ref object = monitor_end_unmounted_entry(t, r->waiter);
    Frame *frame = t->frame;
    if (r->stop == STOP_METHOD_ENTER) {
        frame->lock = object;
    } else if (frame->kind == FRAME_INTERPRETED) {
        frame->top--;
        frame->pc++;
    }
    NOTIFY(t, MOUNTED);
    notify_about(t, ref_decode(t->locks_top[-1].object), (Notice){.kind = NOTICE_CONTENDED_ENTERED});
}

MAY_GC static Slot resume_rest(Thread *t, Resumer *r);

typedef struct {
    Resumer *resumer;
    char result_type;
} RunResumer;

MAY_GC static StubReturn fill_run(Thread *t, void **fp, RunResumer *context) {
    Resumer *r = context->resumer;
    Frame *run = t->frame;
    UnpackedRun frames = unpack_run(&r->frames, run, fp);
    context->result_type = frames.oldest->result_type;
    Slot result = resume_rest(t, r);
    return transition_return(t, frames.return_fp, r->result_type, result);
}

MAY_GC static NOINLINE Slot resume_run(Thread *t, Resumer *r) {
    RunResumer context = {.resumer = r};
    Arguments *arguments = ARGUMENTS_FOR(0);
    arguments_add_int(arguments, (uintptr_t)t);
    arguments_add_int(arguments, unpack_run_bytes(&r->frames));
    arguments_add_int(arguments, (uintptr_t)fill_run);
    arguments_add_int(arguments, (uintptr_t)&context);
    Frame *run = unpack_record(&r->frames, t);
    CallResult result = arch_call(arch_resume_frames, arguments, t, NULL);
    r->result_type = context.result_type;
    return compiled_run_finish(t, run, context.result_type, result);
}

static void finish_call(Thread *t, Frame *frame, char result_type, Slot result) {
    if (exception_is_pending(t)) return;
    *frame->top = result;
    frame->top += type_slots(result_type);
    frame->pc += INVOKE_BYTES;
}

MAY_GC static NOINLINE Slot resume_records(Thread *t, Resumer *r) {
    Frame *frame = unpack_record(&r->frames, t);
    if (frame->kind == FRAME_NATIVE) {
        Slot result = resume_rest(t, r);
        t->frame = frame->caller;
        return result;
    }
    char result_type = frame->body->method->result_type;
    while (unpack_next_is_callee(&r->frames)) frame = unpack_record(&r->frames, t);
    bool was_replaced = frame->kind == FRAME_REPLACED;
    bool is_calling = !was_replaced && (r->stop == STOP_YIELD || !unpack_is_done(&r->frames));
    Slot result = resume_rest(t, r);
    if (was_replaced && frame->kind == FRAME_REPLACED) {
        t->frame = frame->caller;
        if (frame->returns_to_c) return result;
        frame = t->frame;
        is_calling = true;
    }
    if (is_calling) finish_call(t, frame, r->result_type, result);
    result = interpreter_resume(t);
    r->result_type = result_type;
    return result;
}

static Slot resume_rest(Thread *t, Resumer *r) {
    if (!unpack_is_done(&r->frames)) return unpack_next_is_run(&r->frames) ? resume_run(t, r) : resume_records(t, r);
    unpack_end(handle_get(r->continuation));
    if (is_time_for_stress(&resumptions)) stress_resumed_frames(t);
    if (UNLIKELY(r->stop != STOP_YIELD)) finish_stop_at_monitor(t, r);
    return r->result;
}

/* Runs the next segment until its oldest frame returns. False if that was the last. Room is kept for the older frames
 * on both stacks, so that a stack overflows at the same depth whether or not it has ever been parked. */
MAY_GC static NOINLINE bool resume_segment(Thread *t, Resumer *r) {
    unpack_begin(&r->frames, t, handle_get(r->continuation));
    Frame *base = t->frame;
    bool has_older = r->frames.older_side_slots != 0;
    if (has_older) parked_frame_push(t, &r->frames, r->continuation, __builtin_alloca(r->frames.older_native_bytes));
    r->result = resume_rest(t, r);
    t->frame = base;
    return has_older;
}

static bool stacks_can_take(const Thread *t, const ParkedStack *stack) {
    return (uintptr_t)__builtin_frame_address(0) + RESUMING_SLACK_BYTES >= t->stack_limit + stack->native_bytes &&
           t->frame->top + stack->side_slots <= t->side_stack_limit + RESUMING_SLACK_BYTES / sizeof(Slot);
}

MAY_GC static void start(Thread *t, Handle continuation) {
    static Method *enter;
    if (!LOAD_ACQUIRE(enter)) {
        if (!prepare(t, t->frame->native->holder)) return;
        STORE_RELEASE(enter, bound_method(t->frame->native->holder, Continuation_enter));
    }
    Slot *args = thread_free_slots(t);
    args[0] = slot_object(handle_get(continuation));
    args[1] = slot_int(false);
    interpreter_call(t, enter, args);
}

MAY_GC static NOINLINE void run(Thread *t, Handle continuation) {
    const ParkedStack *stack = parked_stack_of(handle_get(continuation));
    if (!stack) return start(t, continuation);
    if (!stacks_can_take(t, stack)) {
        throw_stack_overflow(t);
        return;
    }
    Resumer r = {.continuation = continuation, .stop = stack->stop, .result_type = 'I', .result.i = NOT_PINNED};
    if (r.stop != STOP_YIELD) r.waiter = parked_stack_waiter(stack);
    if (r.waiter && !monitor_enter_unmounted(t, r.waiter)) return;
    heap_clear(&FIELD(handle_get(continuation), Ref, tail_offset)); /* What it held is a root. */
    if (UNLIKELY(LOAD_HINT(events_want_mounts))) EMIT(MOUNTING, .mounting = {handle_get(continuation), false});
    while (resume_segment(t, &r)) r.stop = STOP_YIELD;
}

/* True if it has stopped to enter a monitor, which it has yet to try. */
MAY_GC static bool after_stop(Thread *t, const Mount *mount) {
    t->frame = (Frame *)mount->mark.frame;
    t->locks_top = t->locks + mount->mark.lock_count;
    if (is_time_for_stress(&stops)) gc_collect_for_stress(t);
    return parked_stack_of(handle_get(mount->continuation))->stop >= STOP_MONITOR_ENTER;
}

/* Compiled code takes the object on top of the lock stack for its own, so an empty entry covers the carrier's. */
static NOINLINE void hide_carrier_monitors(Thread *t) {
    monitor_push(t, (HeldLock){.is_recursive = true});
    t->carrier_locks = (uint32_t)(t->locks_top - t->locks);
}

/* A virtual thread that has ended may have left monitors of JNI above the empty entry. */
static NOINLINE void reveal_carrier_monitors(Thread *t) {
    thread_drop_lock_index(t);
    for (HeldLock *held = t->locks + t->carrier_locks; held < t->locks_top; held++) held[-1] = *held;
    t->locks_top--;
    t->carrier_locks = 0;
}

/* A switch puts the processor's stack of return addresses out of step, so each return through the C frames below would
 * be mispredicted. They have nothing left to do but pop enterSpecial's frame. */
static void return_to_compiled_caller(Thread *t) {
    Frame *caller = t->frame->caller;
    if (!caller || caller->kind != FRAME_COMPILED || exception_is_pending(t)) return;
    t->frame = caller;
    arch_leave_stub(t, caller->exit_fp);
}

void continuation_enter(Thread *t, Handle continuation, bool is_virtual_thread) {
    bool hides_monitors = is_virtual_thread && t->locks_top != t->locks && virtual_thread_carries_monitors(t);
    if (UNLIKELY(hides_monitors)) hide_carrier_monitors(t);
    Mount mount = {.parent = t->mount,
                   .continuation = continuation,
                   .mark = {t->frame, (uintptr_t)__builtin_frame_address(0), (uint32_t)(t->locks_top - t->locks)},
                   .vm_calls = t->vm_calls,
                   .parent_pins = t->pins,
                   .parent_base = t->virtual_base,
                   .is_virtual_thread = is_virtual_thread};
    t->mount = &mount;
    t->pins = 0;
    if (is_virtual_thread) t->virtual_base = t->frame;
    if (!__builtin_setjmp(mount.jump) || after_stop(t, &mount)) run(t, mount.continuation);
    t->virtual_base = mount.parent_base;
    t->pins = mount.parent_pins;
    t->mount = mount.parent;
    if (UNLIKELY(hides_monitors)) reveal_carrier_monitors(t);
    return_to_compiled_caller(t);
}

/* The interpreter notes such a frame's monitors by its address: see interp/monitors.c. */
static bool has_unpaired_monitors(const Frame *frame, const Mount *mount) {
    for (; frame != mount->mark.frame; frame = frame->caller)
        if (frame->kind == FRAME_INTERPRETED && frame->body->has_unpaired_monitors) return true;
    return false;
}

/* What a continuation has on top of its mount: the thread's own state, or that at which a child was entered. */
typedef struct {
    const Frame *frame;
    uint32_t pins, vm_calls, lock_count;
} Extent;

static Extent thread_extent(const Thread *t) {
    return (Extent){t->frame, t->pins, t->vm_calls, (uint32_t)(t->locks_top - t->locks)};
}

static Pinning pinning_of(const Thread *t, const Mount *mount, Extent extent) {
    if (extent.pins) return PINNED_BY_COUNT;
    if (extent.vm_calls != mount->vm_calls || t->is_in_reserve || t->owes_stack_overflow) return PINNED_BY_NATIVE;
    if (extent.lock_count == mount->mark.lock_count) return NOT_PINNED;
    bool can_move =
        mount->is_virtual_thread && virtual_thread_carries_monitors(t) && !has_unpaired_monitors(extent.frame, mount);
    return can_move ? NOT_PINNED : PINNED_BY_MONITOR;
}

static bool has_scope(const Mount *mount, const Object *scope) {
    return object_load_ref(handle_get(mount->continuation), scope_offset) == scope;
}

Pinning continuation_pinning(const Thread *t, const Object *scope) {
    Extent extent = thread_extent(t);
    for (const Mount *mount = t->mount; mount; mount = mount->parent) {
        Pinning pinning = pinning_of(t, mount, extent);
        if (pinning || has_scope(mount, scope)) return pinning;
        extent = (Extent){mount->mark.frame, mount->parent_pins, mount->vm_calls, mount->mark.lock_count};
    }
    return NOT_PINNED;
}

MAY_GC static bool save(Thread *t, const Mount *mount, Stop stop) {
    TRY(parked_stack_save(t, mount->continuation, &mount->mark, stop));
    Object *continuation = handle_get(mount->continuation);
    object_store_ref(continuation, tail_offset, root_get(shared_tail));
    if (UNLIKELY(LOAD_HINT(events_want_mounts)) && mount->is_virtual_thread)
        EMIT(UNMOUNTING, .unmounting = {continuation, stop >= STOP_MONITOR_ENTER});
    return true;
}

/* A virtual thread for whose frames the heap has no room blocks its carrier, as a pinned one does. */
Pinning continuation_yield(Thread *t) {
    Mount *mount = t->mount;
    Pinning pinning = pinning_of(t, mount, thread_extent(t));
    if (pinning) return pinning;
    if (save(t, mount, STOP_YIELD)) __builtin_longjmp(mount->jump, 1);
    if (!mount->is_virtual_thread) throw_out_of_memory(t, "Java heap space");
    return PINNED_BY_NATIVE;
}

static void unmount_at_monitor(Thread *t, bool is_waiting, int64_t millis) {
    Mount *mount = t->mount;
    if (!mount->is_virtual_thread || !virtual_thread_can_unmount(t) || pinning_of(t, mount, thread_extent(t))) return;
    bool is_entering_method = t->frame->kind == FRAME_INTERPRETED && t->frame->is_entering;
    if (!save(t, mount, is_waiting ? STOP_WAIT : is_entering_method ? STOP_METHOD_ENTER : STOP_MONITOR_ENTER)) return;
    Waiter *waiter = is_waiting ? monitor_begin_unmounted_wait(t, millis) : monitor_begin_unmounted_entry(t);
    parked_stack_set_waiter(parked_stack_of(handle_get(mount->continuation)), waiter);
    NOTIFY(t, UNMOUNTING);
    __builtin_longjmp(mount->jump, 1);
}

const Frame *continuation_base(const Thread *t, const Object *scope) {
    for (const Mount *mount = t->mount; mount; mount = mount->parent)
        if (has_scope(mount, scope)) return mount->mark.frame;
    return NULL;
}

HeldLock *continuation_first_virtual_lock(const Thread *t) {
    const Mount *mount = t->mount;
    while (!mount->is_virtual_thread) mount = mount->parent;
    return MIN(t->locks + mount->mark.lock_count, t->locks_top);
}
