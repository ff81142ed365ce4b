#include "inspect/profile/capture.h"

#include "arch/context.h"
#include "engine/parked_frames.h"
#include "interp/interpreter.h"
#include "thread/stack_walk.h"

#include <setjmp.h>
#include <signal.h>

#define MOST_FRAME_BYTES (1 * MB) /* A longer step is taken for a register that holds no frame pointer. */
#define MOST_RECORDS (4 * MOST_CAPTURED_FRAMES)

static __thread sigjmp_buf *recovery;

bool capture_try(void (*work)(void *argument), void *argument) {
    sigjmp_buf here, *outer = recovery;
    if (sigsetjmp(here, false)) {
        recovery = outer;
        return false;
    }
    recovery = &here;
    work(argument);
    recovery = outer;
    return true;
}

void capture_give_up(void) {
    if (recovery) siglongjmp(*recovery, 1);
}

static bool add(CapturedStack *stack, CapturedFrame frame) {
    stack->is_cut = stack->count == stack->capacity;
    if (!stack->is_cut) stack->frames[stack->count] = frame;
    STORE_RELEASE(stack->count, stack->count + !stack->is_cut); /* What it has before a fault stays valid. */
    return !stack->is_cut;
}

static bool add_java(CapturedStack *stack, const MethodBody *body, int bci, Whereabouts whereabouts) {
    return add(stack, (CapturedFrame){{{meta_ref(body->method), meta_ref(body)}}, (uint16_t)bci, whereabouts});
}

static bool add_native(CapturedStack *stack, const Method *method) {
    return add(stack, (CapturedFrame){.method = meta_ref(method), .whereabouts = IN_NATIVE_METHOD});
}

static Whereabouts whereabouts_in(const Code *code, const Position *position) {
    if (position->caller != NO_POSITION) return IN_INLINED_CODE;
    return code->mode == MODE_OPTIMIZED ? IN_OPTIMIZED_CODE : IN_BASELINE_CODE;
}

void capture_stopped(const Thread *t, CapturedStack *stack) {
    for (StackWalk walk = stack_walk_begin(t); !stack->is_cut && stack_walk_next(&walk);)
        if (!walk.body)
            add_native(stack, walk.method);
        else
            add_java(stack, walk.body, walk.bci,
                     walk.position ? whereabouts_in(walk.compiled.code, walk.position) : IN_INTERPRETER);
}

/* A frame on the native stack: where it is running, and its frame pointer. */
typedef struct {
    const uint8_t *pc;
    void **fp;
} Link;

static bool is_above(void **fp, const void *floor) {
    return (uintptr_t)fp - (uintptr_t)floor < MOST_FRAME_BYTES && (uintptr_t)fp % sizeof *fp == 0;
}

static Link link_to(const void *return_address, void **fp) {
    return (Link){return_address == code_lazy_deoptimization_pc ? fp[-1] : return_address, fp};
}

static Link caller_of(void **fp) { return link_to(without_signature(fp[1]), fp[0]); }

static bool add_inlined(CapturedStack *stack, const Code *code, Position position) {
    for (;; position = code->positions[position.caller]) {
        TRY(add_java(stack, meta_pointer(position.body), position.bci, whereabouts_in(code, &position)));
        if (position.caller >= code->position_count) return true;
    }
}

/* From a frame that has made a call, to the end of its run of compiled frames. */
static void add_run(CapturedStack *stack, Link link) {
    for (const Code *code = code_find(link.pc); code; code = code_find(link.pc)) {
        const Safepoint *safepoint = code_safepoint(code, link.pc);
        if (!add_inlined(stack, code,
                         safepoint ? code->positions[safepoint->position] : code_locate(code, link.pc - 1)))
            return;
        link = caller_of(link.fp);
    }
}

#ifdef __aarch64__
/* Until a function has made its frame, and after it has left that, its return address is in the link register. */
static Link first_caller(const ucontext_t *context) {
    void **sp = context_sp(context), **fp = context_fp(context);
    const void *link = context_return_address(context);
    const Code *code = code_find(context_pc(context));
    if (!is_above(fp, sp)) return (Link){0};
    bool is_frameless = code ? !code->frame_bytes || (fp != sp && (char *)fp - code->frame_bytes != (char *)sp)
                             : code_cache_contains(link) && without_signature(fp[1]) != link;
    return is_frameless ? link_to(link, fp) : caller_of(fp);
}
#else
/* The frame pointer is still, or again, the caller's at either end of a function, and all through one that makes no
 * frame. Compiled code then has its stack out of alignment. C code shows it only if compiled code has called it. */
static Link first_caller(const ucontext_t *context) {
    enum { PUSH_RBP = 0x55, RETURN = 0xc3 };
    const uint8_t *pc = context_pc(context);
    void **sp = context_sp(context), **fp = context_fp(context);
    bool is_frameless =
        code_find(pc) ? (uintptr_t)sp % 16 != 0 : *pc == PUSH_RBP || *pc == RETURN || code_cache_contains(*sp);
    if (is_frameless) return link_to(*sp, fp);
    if (*sp == fp && pc[-1] == PUSH_RBP) return link_to(sp[1], fp);
    return is_above(fp, sp) ? caller_of(fp) : (Link){0};
}
#endif

/* Adds the C frames above the youngest Java frame, and returns the first other link; its pc is NULL if there is none.
 */
static Link add_c_frames(CapturedStack *stack, const ucontext_t *context) {
    const uint8_t *pc = context_pc(context);
    if (interpreter_contains(pc)) return (Link){0};
    add(stack, (CapturedFrame){.pc = pc, .whereabouts = IN_C});
    if (sigismember(&context->uc_sigmask, SIGSEGV)) return (Link){0}; /* A fault would be fatal. */
    const void *floor = context_sp(context);
    Link link = first_caller(context);
    for (int steps = 0; link.pc && !code_find(link.pc); steps++) {
        if (steps == MOST_C_FRAMES - 1 || interpreter_contains(link.pc)) return (Link){0};
        if (!code_cache_contains(link.pc)) add(stack, (CapturedFrame){.pc = link.pc - 1, .whereabouts = IN_C});
        if (!is_above(link.fp, floor)) return (Link){0};
        floor = link.fp + 1;
        link = caller_of(link.fp);
    }
    return link;
}

/* The interpreter saves its pc only before a call. Meanwhile it is in a register, beside its method's start. */
static int running_bci(const Frame *frame, const ucontext_t *context) {
    const uint8_t *start = frame->body->quick, *latest = NULL;
    for (size_t i = 0; context_register(context, i).name; i++) {
        ContextRegister r = context_register(context, i);
        const uint8_t *value = (const uint8_t *)r.value;
        if (r.is_general && (size_t)(value - start) < frame->body->bytecode->length) latest = MAX(latest, value);
    }
    return latest ? (int)(latest - start) : frame_bci(frame);
}

static void add_records(CapturedStack *stack, const Frame *frame, const Frame *end) {
    for (int steps = 0; frame && frame != end && !stack->is_cut && steps < MOST_RECORDS; frame = frame->caller, steps++)
        if (frame->kind == FRAME_INTERPRETED)
            add_java(stack, frame->body, frame_bci(frame), IN_INTERPRETER);
        else if (frame->kind == FRAME_NATIVE && frame->native->kind == METHOD_NATIVE)
            add_native(stack, frame->native);
        else if (frame->kind == FRAME_COMPILED && frame->exit_fp)
            add_run(stack, caller_of(frame->exit_fp));
        else if (frame->kind == FRAME_PARKED)
            stack->is_cut = !parked_frame_expand_in_handler(current_thread, (Frame *)frame);
}

void capture_interrupted(const ucontext_t *context, CapturedStack *stack) {
    const Thread *t = current_thread;
    const uint8_t *pc = context_pc(context);
    const Code *code = code_find(pc);
    if (code) add_inlined(stack, code, code_locate(code, pc));
    Link link = code ? first_caller(context) : add_c_frames(stack, context);
    const Frame *top = t ? t->frame : NULL;
    if (!top || sigismember(&context->uc_sigmask, SIGSEGV)) return;
    if (top->kind == FRAME_COMPILED && link.pc) {
        /* The record still has the exit of an earlier call, unless the run is calling the VM right now. */
        add_run(stack, link);
        top = top->caller;
    } else if (top->kind == FRAME_COMPILED && !is_above(top->exit_fp, context_sp(context))) {
        top = top->caller;
    } else if (top->kind == FRAME_INTERPRETED && interpreter_contains(pc)) {
        add_java(stack, top->body, running_bci(top, context), IN_INTERPRETER);
        top = top->caller;
    }
    add_records(stack, top, t->virtual_base);
}
