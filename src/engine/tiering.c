#include "engine/tiering.h"

#include "base/flags.h"
#include "classfile/opcodes.h"
#include "engine/code_reuse.h"
#include "engine/installed.h"
#include "engine/prelink.h"
#include "engine/queue.h"
#include "jit/compile_commands.h"
#include "jit/history.h"
#include "jit/stored/profiles.h"
#include "runtime/exceptions.h"
#include "thread/compiled_frame.h"

/* Counts after which a method that is waiting asks again. */
#define CALLS_WHILE_WAITING 100
#define LOOPS_WHILE_WAITING 500
#define COUNTDOWN_WHILE_WAITING 4000
/* Stored optimized code may become usable only later, once the classes that it mentions are loaded. While a method
 * has such code, its baseline countdown is handed out in growing slices, and the end of each slice tries that code
 * again. */
#define FIRST_SLICE (50 * CALL_WEIGHT)
#define SLICE_GROWTH 2

#define PROFILING_SHARE 4          /* Profiling lasts for this fraction of OptimizeThreshold. */
#define SMALL_METHOD_BYTES 35      /* A method this small that has no call and no loop gains nothing from a profile. */
#define MOST_OPTIMIZED_BYTES 20000 /* A larger method stays in baseline code, so that it cannot hold up the queue. */
/* The calls that optimized code counts, and then those for which the method is profiled thoroughly. */
#define LEAST_HOT_CALLS 16
#define MOST_HOT_CALLS 1000000
#define THOROUGH_SHARE 8 /* Of ReoptimizeThreshold. */
#define MOST_THOROUGH_CALLS 5000
#define THOROUGH_TURNS 2000000
#define THOROUGH_OSR_TURNS 30000
#define COUNTDOWN_OF_REPLACED 1000000
#define MOST_THOROUGH_PROFILES 5 /* In a row. Each can inline the calls whose receivers the one before has counted. */
#define MOST_DOUBLINGS 16
#define TRAPS_TO_RETIRE 16 /* Code is retired after this many times its limit of traps. */

static bool is_started;

void tiering_start(void) { STORE_RELEASE(is_started, true); }

static int32_t saturate(int64_t count) { return (int32_t)MIN(count, INT32_MAX); }

static bool may_optimize(const MethodBody *body) {
    const CompileHistory *history = LOAD_ACQUIRE(body->history);
    return flags.TieredStopAtLevel > 1 && body->bytecode->length <= MOST_OPTIMIZED_BYTES &&
           !(history && LOAD_HINT(history->modes_over_budget));
}

CompileTask tiering_task(MethodBody *body, int32_t osr_bci, CompileMode mode) {
    if (!may_optimize(body)) return (CompileTask){.body = body, .osr_bci = osr_bci, .mode = MODE_BASELINE};
    int heat = LOAD_HINT(history_of(body)->heat);
    bool may_get_hotter = heat == HEAT_ORDINARY && tiering_gains_from_profile(body);
    return (CompileTask){.body = body,
                         .osr_bci = osr_bci,
                         .mode = mode,
                         .has_countdown = mode != MODE_OPTIMIZED || may_get_hotter,
                         .is_thorough = mode != MODE_BASELINE && heat == HEAT_THOROUGH};
}

/* Code without counters is the last that a method gets, whatever its mode. */
static CompileMode rank(const Code *code) { return code->has_countdown ? code->mode : MODE_OPTIMIZED; }

int32_t tiering_calls_until_hot(void) { return flags.CompileAtOnce ? 0 : saturate(flags.CompileThreshold); }

static int32_t baseline_countdown(void) { return saturate(flags.OptimizeThreshold * CALL_WEIGHT); }

static void start_slice(CompileHistory *history, int64_t slice) {
    history->countdown[MODE_BASELINE] = (int32_t)MIN(slice, history->countdown_reserve);
    history->countdown_reserve -= history->countdown[MODE_BASELINE];
}

/* Returns false if the whole countdown has run out, so that it is time for the next mode. */
MAY_GC static bool start_next_slice(Thread *t, const Code *code) {
    CompileHistory *history = code->body->history;
    if (code->mode != MODE_BASELINE || history->countdown_reserve <= 0) return false;
    start_slice(history, SLICE_GROWTH * (int64_t)(baseline_countdown() - history->countdown_reserve));
    reuse_stored_code(t, code->body, NO_OSR, MODE_OPTIMIZED);
    return true;
}

static bool wants_another_profile(const CompileHistory *history) {
    return history->has_blind_calls && history->thorough_profiles < MOST_THOROUGH_PROFILES;
}

/* The countdown that lasts for this share of ReoptimizeThreshold. */
static int32_t countdown_for_work(const Code *code, int share, int32_t most_calls) {
    int64_t calls = saturate(flags.ReoptimizeThreshold) * (int64_t)1000 / share / MAX(code->work, 1);
    return (int32_t)MIN(MAX(calls, LEAST_HOT_CALLS), most_calls) * CALL_WEIGHT;
}

static void prepare_thorough_counters(const Code *code) {
    CompileHistory *history = code->body->history;
    if (code->osr_bci == NO_OSR)
        history->thorough_turns = THOROUGH_TURNS;
    else /* A frame that waits for optimized code moves at once. */
        history->thorough_turns = code->mode == MODE_PROFILING ? THOROUGH_OSR_TURNS : 0;
    history->thorough_profiles = code->mode == MODE_PROFILING ? history->thorough_profiles + 1 : 0;
    if (code->mode == MODE_PROFILING)
        history->countdown[MODE_PROFILING] = countdown_for_work(code, THOROUGH_SHARE, MOST_THOROUGH_CALLS);
}

/* An earlier run's counts spare a method its profiling. */
static CompileMode next_mode(const Code *code) {
    const CompileHistory *history = code->body->history;
    if (code->mode == MODE_OPTIMIZED || (code->is_thorough && wants_another_profile(history))) return MODE_PROFILING;
    return code->mode == MODE_BASELINE && profile_has_stored_counts(code->body) ? MODE_OPTIMIZED : code->mode + 1;
}

void tiering_prepare_counter(const Code *code) {
    CompileHistory *history = code->body->history;
    history->countdown_reserve = 0;
    if (code->is_thorough) {
        prepare_thorough_counters(code);
    } else if (code->has_countdown && code->mode == MODE_OPTIMIZED) {
        history->countdown[MODE_OPTIMIZED] = countdown_for_work(code, 1, MOST_HOT_CALLS);
    } else if (code->has_countdown && code->mode == MODE_BASELINE) {
        history->countdown_reserve = baseline_countdown();
        start_slice(history, reuse_awaits_optimized(code->body) ? FIRST_SLICE : INT32_MAX);
    } else if (code->has_countdown) {
        history->countdown[code->mode] = baseline_countdown() / PROFILING_SHARE;
    }
    if (code->mode == MODE_OPTIMIZED && code->osr_bci == NO_OSR && !code->is_thorough)
        history->optimized_bytes = code->bytes;
    if (code->osr_bci != NO_OSR) code->body->loops_left = 0;
}

static bool is_trivial(const MethodBody *body) {
    const Bytecode *code = body->bytecode;
    if (body->site_count || code->length > SMALL_METHOD_BYTES) return false;
    for (int bci = 0; bci < code->length;) {
        Instruction instruction = instruction_decode(code, bci);
        if (instruction_target_count(&instruction)) return false;
        bci = instruction.next;
    }
    return true;
}

bool tiering_gains_from_profile(const MethodBody *body) { return !is_trivial(body); }
bool tiering_needs_own_profile(const MethodBody *body) { return body->bytecode->length > SMALL_METHOD_BYTES; }

static CompileMode first_mode(const MethodBody *body) {
    if (!may_optimize(body)) return MODE_BASELINE;
    return !flags.OptimizeThreshold || is_trivial(body) ? MODE_OPTIMIZED : MODE_BASELINE;
}

static bool may_compile(MethodBody *body) {
    if (is_compilable(body) && compile_commands_allow(body->method)) return LOAD_ACQUIRE(is_started);
    tiering_give_up(body);
    return false;
}

void tiering_method_is_hot(Thread *t, MethodBody *body) {
    body->calls_left = flags.CompileAtOnce ? 0 : CALLS_WHILE_WAITING;
    if (!may_compile(body) || LOAD_ACQUIRE(body->compiled) || reuse_try_early(t, body)) return;
    if (flags.CompileAtOnce) prelink(t, body);
    queue_request(t, body, NO_OSR, first_mode(body));
}

void tiering_start_over(MethodBody *body) { body->calls_left = tiering_calls_until_hot(); }
void tiering_give_up(MethodBody *body) { body->calls_left = body->loops_left = INT32_MAX; }

void tiering_back_off(MethodBody *body) {
    uint8_t *count = &body->history->recompilations;
    body->calls_left = *count < 4 ? 0 : saturate((int64_t)CALLS_WHILE_WAITING << (*count - 4));
    if (*count < MOST_DOUBLINGS) ++*count;
}

/* On-stack replacement (OSR): the interpreter calls this at a hot loop's back edge. The method as a whole is
 * compiled first, which is enough for most loops. If the frame is still in its loop after that, the loop gets OSR
 * code, which starts at the loop's header. A later back edge finds that code and calls it, and it runs the rest of
 * the method. */
LoopOutcome tiering_loop_is_hot(Thread *t, Slot *result) {
    Frame *frame = t->frame;
    MethodBody *body = frame->body;
    int bci = frame_bci(frame);
    body->loops_left = LOOPS_WHILE_WAITING;
    if (!may_compile(body) || t->owes_stack_overflow) return LOOP_CONTINUES;
    const Code *code = LOAD_ACQUIRE(body->compiled);
    if (!code) {
        queue_request(t, body, NO_OSR, first_mode(body));
        return LOOP_CONTINUES;
    }
    if (!code_for_loop(body, bci)) queue_request(t, body, bci, code->mode);
    code = code_for_loop(body, bci);
    if (!code || (uintptr_t)__builtin_frame_address(0) - code->frame_bytes < t->stack_limit) return LOOP_CONTINUES;
    body->loops_left = 0; /* The next frame that reaches a back edge need not wait. */
    *result = compiled_call_osr(t, code);
    if (frame->kind == FRAME_REPLACED) return LOOP_RETURNED;
    body->loops_left = MAX(body->loops_left, 1);
    return LOOP_CONTINUES;
}

/* The countdown of optimized code has run out. Returns false if that code is to stay. */
static bool make_thorough(MethodBody *body) {
    if (!flags.ReoptimizeThreshold || body->history->heat == HEAT_TOO_LARGE || !may_optimize(body)) {
        body->history->countdown[MODE_OPTIMIZED] = INT32_MAX;
        return false;
    }
    STORE_HINT(body->history->heat, HEAT_THOROUGH);
    reuse_only_thorough(body);
    reuse_no_more_loops(body);
    return true;
}

void tiering_renew(MethodBody *body) {
    reuse_no_more(body);
    if (make_thorough(body)) queue_add(body, NO_OSR, MODE_PROFILING);
}

void tiering_code_is_hot(Thread *t, MethodBody *body) {
    const Code *code = LOAD_ACQUIRE(body->compiled);
    if (!code || !code->has_countdown || body->history->countdown[code->mode] >= 0 || start_next_slice(t, code)) return;
    if (code->mode == MODE_OPTIMIZED && !make_thorough(body)) return;
    body->history->countdown[code->mode] = COUNTDOWN_WHILE_WAITING;
    queue_request(t, body, NO_OSR, next_mode(code));
}

static bool is_better(const Code *other, const Code *code) {
    return other && (rank(other) > code->mode || (other->is_thorough && other->id > code->id));
}

/* There is no direct OSR from compiled code. Once better code for the loop is ready, the frame is deoptimized, and the
 * interpreter enters that code at the next back edge. */
MAY_GC static void move_frame_on(Thread *t, const CompiledFrame *frame) {
    const Code *code = frame->code;
    StateRecord state = code_read_state(code, code_record(code, frame->safepoint).state);
    if (state.caller && !code->is_thorough) return;
    /* A loop in an inlined method gets a frame and code of its own. */
    int32_t bci = state.caller ? code->osr_bci : state.position->bci;
    if (bci != NO_OSR && !is_better(code_for_loop(code->body, bci), code)) {
        bool is_profiled = code->is_thorough && code->osr_bci == NO_OSR;
        return queue_request(t, code->body, bci, is_profiled ? MODE_OPTIMIZED : next_mode(code));
    }
    code->body->loops_left = 0;
    compiled_frame_deoptimize_later(frame);
}

uint32_t tiering_compiled_loop_is_hot(Thread *t, UNUSED uint32_t first, UNUSED uint32_t second) {
    CompiledFrame frame;
    compiled_frame_first(t->frame, &frame);
    const Code *code = frame.code, *regular = LOAD_ACQUIRE(code->body->compiled);
    MethodBody *body = code->body;
    if (start_next_slice(t, code) || (code->mode == MODE_OPTIMIZED && !make_thorough(body))) return 0;
    int32_t *countdown = history_loop_countdown(body->history, code->mode, code->is_thorough);
    *countdown = COUNTDOWN_WHILE_WAITING;
    if (code->osr_bci != NO_OSR) {
        move_frame_on(t, &frame);
    } else if (code->mode == MODE_OPTIMIZED) { /* The frame stays, since OSR code might be worse. */
        if (regular == code)
            queue_request(t, body, NO_OSR, MODE_PROFILING);
        else
            *countdown = COUNTDOWN_OF_REPLACED;
    } else if (!regular || rank(regular) <= code->mode) {
        queue_request(t, body, NO_OSR, regular && regular->mode < code->mode ? code->mode : next_mode(code));
    } else {
        move_frame_on(t, &frame);
    }
    return 0;
}

#define AS_IS_AVOIDABLE(name, is_avoidable) is_avoidable,
static const bool is_avoidable[] = {TRAP_REASONS(AS_IS_AVOIDABLE)};

/* How many traps make a method be compiled again. It doubles each time, so that no method is compiled without end. */
static uint32_t trap_limit(const Code *code) {
    uint32_t first_limit = code->mode == MODE_OPTIMIZED ? 8 : 3;
    return (flags.CompileAtOnce ? 1 : first_limit) << code->body->history->recompilations;
}

static Context context_of(const Code *code, const Position *position) {
    Context context = context_extend(0, meta_pointer(position->body), position->bci);
    while (position->caller != NO_POSITION) {
        position = &code->positions[position->caller];
        context = context_extend(context, meta_pointer(position->body), position->bci);
    }
    return context;
}

/* Code goes on being used while it is compiled again, unless it traps far more often. */
bool tiering_note_trap(Code *code, const Position *position, TrapReason reason, CompileMode *mode) {
    if (!is_avoidable[reason]) return false;
    history_record_trap(meta_pointer(position->body), position->bci, reason);
    if (code->is_thorough) history_record_trap_in_context(code->body, context_of(code, position), reason);
    CompileHistory *history = code->body->history;
    uint32_t traps = ++code->traps, enough = trap_limit(code);
    if (code->state != CODE_INSTALLED || traps < enough) return false;
    bool is_first = !code->is_outdated;
    code->is_outdated = true;
    if (is_first && history->recompilations < MOST_DOUBLINGS) history->recompilations++;
    if (flags.CompileAtOnce || code->osr_bci != NO_OSR || traps >= TRAPS_TO_RETIRE * enough) {
        code_retire(code, "too many traps");
        code->body->calls_left = 0;
    }
    bool needs_profile = reason == TRAP_UNREACHED || reason == TRAP_RECEIVER;
    *mode = code->mode == MODE_OPTIMIZED && needs_profile && flags.OptimizeThreshold ? MODE_PROFILING : code->mode;
    return !flags.CompileAtOnce && code->osr_bci == NO_OSR;
}
