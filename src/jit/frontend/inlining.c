/* Which calls are replaced by the method's body. */
#include "classfile/descriptor.h"
#include "jit/compile_commands.h"
#include "jit/frontend/builder.h"

/* In bytes of bytecode. */
#define TRIVIAL_BYTES 12
#define SMALL_BYTES 35
#define COMMANDED_BYTES 8000
#define BASELINE_BUDGET 1000

/* These two bound even what the JDK asks to have inlined. */
#define DEEPEST_FORCED_LEVEL 80
#define MOST_NODES 20000
#define MOST_INLINED_SLOTS 8192 /* A trap puts them all in the side stack's reserve. */

#define COLD_FREQUENCY 0.01f
#define HOT_FREQUENCY 0.1f
#define PEAK_SHARE 20

typedef struct {
    int hot_bytes, total_bytes; /* Of bytecode: of one method that is called often, and of all. */
    uint32_t code_bytes;        /* Of machine code: a method that compiled to more is better shared. */
    float usual_nodes;
    int deepest_level;
    float fresh_argument_factor; /* By which a call is worth more if inlining may remove an allocation. */
} Limits;

static Limits limits_of(const Builder *b) {
    if (is_thorough(b)) return (Limits){600, 10000, 5000, 1500, 20, 4};
    return (Limits){325, 4000, 2500, 600, 12, 1};
}

static bool is_forced(const Method *method) {
    return method->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM);
}

/* Method handles put several frames between two real methods, and those do not count. */
static bool is_too_deep(const Builder *b, const Method *method) {
    int level = 0, repeats = 0;
    for (const Scope *s = b->scope; s; s = s->caller) {
        level += !is_forced(s->body->method) && !s->body->method->holder->is_hidden;
        repeats += s->body->method == method;
    }
    return level > limits_of(b).deepest_level || repeats > follows_profile(b);
}

static bool frames_fit(const Builder *b, const MethodBody *callee) {
    int slots = callee->max_locals + callee->bytecode->max_stack;
    for (const Scope *s = b->scope; s->caller; s = s->caller) slots += s->max_locals + s->body->bytecode->max_stack;
    return slots <= MOST_INLINED_SLOTS;
}

static bool has_fresh_argument(Call call) {
    for (int i = 0; i < call.count; i++) {
        Op op = node_origin(call.args[i])->op;
        if (op == IR_NEW || op == IR_NEW_ARRAY || op == IR_BOX) return true;
    }
    return false;
}

static bool is_worth_its_size(Builder *b, Call call, MethodBody *body, float frequency) {
    int bytes = body->bytecode->length;
    if (frequency < COLD_FREQUENCY) return false;
    if (!follows_profile(b))
        return bytes <= SMALL_BYTES && b->inlined_bytes < BASELINE_BUDGET && !map_of(b, body)->has_loops;
    Limits limits = limits_of(b);
    float factor = has_fresh_argument(call) ? limits.fresh_argument_factor : 1;
    if (b->inlined_bytes + bytes > limits.total_bytes) return false;
    if (bytes > SMALL_BYTES && (float)history_of(body)->optimized_bytes > factor * (float)limits.code_bytes)
        return false;
    /* The larger the graph, the more a call must be worth; and beside a very hot loop, little is. */
    float size = (float)(b->g->node_count - b->counting_nodes) / limits.usual_nodes,
          worth = factor * frequency / (1 + size * size) / MAX(1, b->peak_frequency / PEAK_SHARE);
    return bytes <= SMALL_BYTES ? worth >= COLD_FREQUENCY : bytes <= limits.hot_bytes && worth >= HOT_FREQUENCY;
}

bool is_worth_inlining(Builder *b, Call call, float share) {
    const Method *method = call.method;
    if (method->kind != METHOD_BYTECODE || method->annotations & (ANNOTATION_DONT_INLINE | ANNOTATION_RESERVED_STACK))
        return false;
    /* Only the compiled method's own annotation tells the compiler to read the current thread afresh. */
    if (method->annotations & ~b->c->task.body->method->annotations & ANNOTATION_CHANGES_THREAD) return false;
    MethodBody *body = hint_body(method);
    if (!body || !is_compilable(body) || b->scope->level >= DEEPEST_FORCED_LEVEL || b->g->node_count > MOST_NODES)
        return false;
    if (method_has_option(method, COMPILE_EXCLUDE) || method_has_option(method, COMPILE_BLACKHOLE)) return false;
    bool is_commanded = method_has_option(method, COMPILE_INLINE);
    if (!is_commanded && method_has_option(method, COMPILE_DONT_INLINE)) return false;
    if (!frames_fit(b, body)) return false;
    if (is_forced(method)) return true;
    if (is_too_deep(b, method)) return false;
    if (is_commanded) return body->bytecode->length <= COMMANDED_BYTES;
    return body->bytecode->length <= TRIVIAL_BYTES || is_worth_its_size(b, call, body, b->block->frequency * share);
}

/* The callee knows its receiver's class, which the caller may have found out in a way that left no stamp. */
static Node *as_instance_of(Builder *b, Node *receiver, Class *holder) {
    if (class_is_interface(holder) || op_has(receiver->op, FLOATS)) return receiver;
    Stamp stamp = stamp_intersection(TYPE_REF, receiver->stamp, stamp_of_class(holder, true));
    if (stamp_equal(stamp, receiver->stamp)) return receiver;
    Node *refined = NODE(b->g, IR_REFINE, TYPE_REF, receiver);
    refined->stamp = stamp;
    return add(b, refined);
}

void inline_call(Builder *b, Call call) {
    MethodBody *body = hint_body(call.method);
    assume_version(b->c, call.method->holder);
    Scope *caller = b->scope, *s = scope_new(b, body, map_of(b, body));
    if (!is_forced(call.method)) b->inlined_bytes += body->bytecode->length;
    s->returns = call.results;
    for (int i = 0, slot = 0; i < call.count; slot += 1 + type_is_wide(call.args[i++]->type))
        s->slots[slot] = call.args[i];
    if (!method_is_static(call.method)) s->receiver = s->slots[0] = as_instance_of(b, s->slots[0], call.method->holder);
    b->scope = s;
    scope_lock(b);
    parse_scope(b, s, 0);
    b->scope = caller;
}
