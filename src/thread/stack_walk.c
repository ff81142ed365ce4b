/* A thread has two stacks. Its side stack holds a chain of Frame records, youngest first. An interpreted or native
 * method has a record of its own. Compiled methods have their frames on the native stack, and each unbroken run of
 * them has a single FRAME_COMPILED record, which points to the youngest frame of the run.
 *
 * So a walk has three levels. It follows the records; within a compiled run, it follows the frame pointers; and
 * within one compiled frame, it follows the positions of the inlined methods, from the innermost outwards.
 *
 * The collector finds the references in a frame by a map, which HotSpot calls an OopMap. That of an interpreted
 * frame is computed from the bytecode (classfile/frame_maps.h). That of a compiled frame was recorded by the
 * compiler, and is found by the return address (thread/compiled_frame.c). */
#include "thread/stack_walk.h"

#include "classfile/descriptor.h"
#include "heap/sampling.h"
#include "model/hooks.h"

#define RESERVED_STACK_FRAMES 16

static bool walk_at_position(StackWalk *walk, const Position *position) {
    walk->position = position;
    walk->body = meta_pointer(position->body);
    walk->method = walk->body->method;
    walk->bci = position->bci;
    return true;
}

static bool walk_within_compiled_run(StackWalk *walk) {
    const Position *caller = compiled_frame_caller_position(&walk->compiled, walk->position);
    if (caller) return walk_at_position(walk, caller);
    return compiled_frame_next(&walk->compiled) && walk_at_position(walk, compiled_frame_position(&walk->compiled));
}

/* The JDK's tools take this one for a part of the VM, and expect no trace to have it. */
static bool enters_continuation(const Method *method) {
    return method->name == SYMBOL("enterSpecial") && method->holder->name == SYMBOL("jdk/internal/vm/Continuation");
}

/* The compiler may have moved an allocation, whose safepoint is then at another instruction. No locals go with this. */
static const Position *allocation_site(const CompiledFrame *frame) {
    static __thread Position site;
    site = code_locate(frame->code, frame->code->start + frame->safepoint->pc - 1);
    return &site;
}

static bool walk_into_compiled_run(StackWalk *walk, const Frame *run) {
    TRY(compiled_frame_first(run, &walk->compiled));
    bool allocates = is_reporting_allocation && run == current_thread->frame;
    return walk_at_position(walk, (allocates ? allocation_site : compiled_frame_position)(&walk->compiled));
}

/* False if the record shows no frame. */
static bool walk_into_record(StackWalk *walk, const Frame *frame) {
    switch (frame->kind) {
    case FRAME_INTERPRETED:
        walk->body = frame->body;
        walk->method = frame->body->method;
        walk->bci = frame_bci(frame);
        return true;
    case FRAME_NATIVE:
        walk->body = NULL;
        walk->method = frame->native;
        walk->bci = 0;
        /* A method that the VM has made up is a jump or a stand-in, whose frame only protects the arguments. */
        return frame->native->info && frame->native->kind == METHOD_NATIVE && !enters_continuation(frame->native);
    case FRAME_COMPILED: return walk_into_compiled_run(walk, frame);
    case FRAME_PARKED: hooks.expand_parked_frame((Frame *)frame); return false;
    default: return false;
    }
}

bool stack_walk_next(StackWalk *walk) {
    if (walk->position && walk_within_compiled_run(walk)) return true;
    walk->position = NULL;
    if (walk->started && walk->frame != walk->end) walk->frame = walk->frame->caller;
    walk->started = true;
    while (walk->frame != walk->end && !walk_into_record(walk, walk->frame)) walk->frame = walk->frame->caller;
    return walk->frame != walk->end;
}

bool stack_walk_to_reserved_method(StackWalk *walk) {
    for (int i = 0; i < RESERVED_STACK_FRAMES && stack_walk_next(walk); i++)
        if (walk->body && walk->method->annotations & ANNOTATION_RESERVED_STACK) return true;
    return false;
}

static size_t map_words(const MethodBody *body) { return (body->max_locals + body->bytecode->max_stack) / 64u + 1; }

Object *stack_walk_local(const StackWalk *walk, int index) {
    if (walk->position) return compiled_frame_local(&walk->compiled, walk->position, index);
    const Frame *frame = walk->frame;
    if (walk->body && !frame->is_entering) {
        uint64_t bits[map_words(walk->body)];
        FrameMap map = frame_maps_at(method_body_frame_maps(walk->body), walk->bci, bits);
        if (!(map.bits[index / 64] >> (index % 64) & 1)) return NULL;
    }
    return ref_decode(frame->locals[index].ref);
}

static void visit_arguments(const Method *method, Slot *slot, RefVisitor *visitor) {
    if (!method_is_static(method)) visitor->visit(visitor, &slot++->ref);
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        char type = descriptor_type(p);
        if (type == 'L') visitor->visit(visitor, &slot->ref);
        slot += type_slots(type);
    }
}

/* The operands from `end` up are the callee's, or gone. */
static void visit_slots(Frame *frame, const Slot *end, FrameMap map, RefVisitor *visitor) {
    size_t locals = frame->body->max_locals;
    size_t count = locals + (size_t)MIN((ptrdiff_t)map.stack_depth, end - frame->operands);
    for (size_t word = 0; word * 64 < count; word++)
        for (uint64_t bits = map.bits[word]; bits; bits &= bits - 1) {
            size_t i = word * 64 + (size_t)__builtin_ctzll(bits);
            if (i >= count) return;
            visitor->visit(visitor, i < locals ? &frame->locals[i].ref : &frame->operands[i - locals].ref);
        }
}

static bool is_mapped(const Frame *frame) { return frame->kind == FRAME_INTERPRETED && !frame->is_entering; }

/* Visits the frame and, as they share its map, the callers that recursion has left at the same instruction.
 * Returns the last of them. */
static Frame *visit_interpreted(Frame *frame, const Slot *end, RefVisitor *visitor) {
    uint64_t bits[map_words(frame->body)];
    FrameMap map = frame_maps_at(method_body_frame_maps(frame->body), frame_bci(frame), bits);
    for (;; frame = frame->caller) {
        visit_slots(frame, end, map, visitor);
        if (frame->lock) visitor->visit(visitor, &frame->lock);
        if (!frame->caller || !is_mapped(frame->caller) || frame->caller->pc != frame->pc) return frame;
        end = frame->locals;
    }
}

void frames_visit(Frame *youngest, const Frame *base, RefVisitor *visitor, void (*reach_class)(Class *type)) {
    const Slot *end = youngest ? youngest->top : NULL;
    for (Frame *frame = youngest; frame != base; end = frame->locals, frame = frame->caller) {
        if (frame->kind == FRAME_REPLACED || frame->kind == FRAME_PARKED) continue;
        if (frame->kind == FRAME_COMPILED) {
            compiled_frames_visit(frame, visitor, reach_class);
            continue;
        }
        const Method *method = frame->kind == FRAME_NATIVE ? frame->native : frame->body->method;
        if (reach_class) reach_class(frame->kind == FRAME_NATIVE ? method->holder : pool_keeper(frame->body->pool));
        if (is_mapped(frame)) {
            frame = visit_interpreted(frame, end, visitor);
        } else {
            visit_arguments(method, frame->locals, visitor);
            if (frame->lock) visitor->visit(visitor, &frame->lock);
        }
    }
}
