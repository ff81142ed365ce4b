/* The front end: from bytecode to the graph, by abstract interpretation. It runs each instruction once on nodes
 * instead of values: a Scope's slots hold the node for each local and operand, so SSA form arises by itself, with a
 * phi where paths that disagree meet. An inlined call is a nested Scope. A path that the profile has never seen ends
 * in a trap. */
#pragma once

#include "jit/compilation.h"
#include "jit/fold.h"
#include "jit/frontend/block_map.h"
#include "jit/history.h"
#include "jit/queries/queries.h"
#include "jit/runtime_calls.h"

/* A path that has been left open. Its block is NULL if it cannot be taken. */
typedef struct {
    Block *block;
    State *checkpoint;
    Node *value;  /* A result that it carries, or NULL. */
    Node **slots; /* Only on the way to a bytecode block. */
    int depth;
} Edge;
typedef VECTOR(Edge) Edges;

typedef struct {
    Edges pending;
    Block *header; /* Of a loop, once it has been parsed. */
    Node **phis;   /* The header's, by slot. */
} Arrivals;

/* A method that is being parsed: the compiled one, or one that is inlined. */
typedef struct Scope {
    struct Scope *caller;
    MethodBody *body;
    const BlockMap *map;
    int level, max_locals;
    /* Locals, then operands. A dead local and the second half of a long or a double are NULL. */
    Node **slots;
    int depth, depth_before; /* Of the operand stack: now, and when the instruction began. */
    Node *lock;
    Node *receiver; /* Of an inlined method, or NULL. */
    bool is_forked; /* The instruction has several paths, so what one of them learns must stay out of `slots`. */
    Instruction instruction;
    const BytecodeBlock *current;
    Place *place;        /* Of the instruction, made on demand. */
    State *caller_state; /* Made on demand. */
    Arrivals *arrivals;  /* By BytecodeBlock.order. */
    uint32_t first_pending;
    Edges *returns; /* NULL for the compiled method. */
} Scope;

typedef struct {
    Compilation *c;
    Graph *g;
    Scope *scope;
    Block *block;
    bool is_dead; /* Nothing reaches `block`. Nodes may still be added, to no effect. */
    /* A state from which the interpreter can reach the present by repeating only what has no effect; or NULL. */
    State *checkpoint;
    Block *nowhere; /* Stands in for `block` then. */
    Table maps;     /* MethodBody to BlockMap. */
    bool has_allocations;
    const Block *marked; /* Has a CHECKPOINT that no effect follows. */
    int inlined_bytes;
    uint32_t counting_nodes; /* Counters and checkpoints, which the optimized code will not have. */
    float peak_frequency;    /* Of the loops so far. */
} Builder;

static inline bool is_optimizing(const Builder *b) { return b->c->task.mode == MODE_OPTIMIZED; }
static inline bool is_profiling(const Builder *b) { return b->c->task.mode == MODE_PROFILING; }
static inline bool is_thorough(const Builder *b) { return b->c->task.is_thorough; }
static inline bool follows_profile(const Builder *b) { return is_optimizing(b) || is_thorough(b); }

#define RARE 0.001f /* The probability of a path that throws or that is otherwise slow. */

/* values.c: operands, nodes and states. */
void push(Builder *b, Node *value); /* Nothing for NULL. */
Node *pop(Builder *b, Type type);
Node *add(Builder *b, Node *node); /* Returns what it folds to. */
Node *add_effect(Builder *b, Node *node);
#define ADD(b, op, type, ...) add(b, NODE((b)->g, op, type, __VA_ARGS__))
Node *add_with_bits(Builder *b, Node *node, int64_t bits);
Node *add_select(Builder *b, Test test, Node *if_true, Node *if_false);
Node *add_boolean(Builder *b, Test test);
Node *narrow(Builder *b, char letter, Node *value); /* An int to what a field of that type holds. */
Place *place_of(Builder *b, Scope *scope);
/* The scope's locals and its first `depth` operands. */
State *state_new(Builder *b, Scope *scope, Resumption resumption, int depth);
State *state_throwing(Builder *b, Scope *scope, Node *exception);
State *checkpoint(Builder *b);
State *checkpoint_here(Builder *b); /* One that is at the current instruction. */
void mark_checkpoint(Builder *b);   /* Before an instruction. */
bool has_trapped(const Builder *b, TrapReason reason);

/* profile.c */
typedef struct {
    const uint32_t *counts;                  /* To go by, or NULL. */
    uint32_t *counters;                      /* To add to, or NULL. */
    bool is_of_context, is_of_whole_context; /* The counts are for some of the inlined calls that lead here, or all. */
} Profile;

Profile profile_of(Builder *b, NoteKind kind, size_t bytes);
bool has_misled(const Builder *b, Profile profile, TrapReason reason); /* Code that trusted it has trapped. */
void add_count(Builder *b, Profile profile, uint32_t index);
void count_receiver(Builder *b, Profile profile, Node *object); /* It is not null. */

/* paths.c: forks and joins. */
void end_path(Builder *b, Node *end);
void trap_with(Builder *b, TrapReason reason, State *state);
void trap(Builder *b, TrapReason reason);
/* Traps unless the test holds. Returns `value`, which may be NULL, with what the test shows. */
Node *guard(Builder *b, Test test, Node *value, TrapReason reason);
/* Goes on where the test holds, and returns the other path. */
Edge fork_path(Builder *b, Test test, float probability);
Node *refine(Builder *b, Test test, Node *value); /* The test is known to hold. */
Edge leave(Builder *b, Node *value);
void leave_to(Builder *b, Edges *edges, Node *value);
void resume(Builder *b, Edge edge);
Node *join(Builder *b, const Edges *edges); /* Goes on after all of them, and returns their value. */

/* control.c */
MAY_GC void parse_scope(Builder *b, Scope *scope, int bci);
Scope *scope_new(Builder *b, MethodBody *body, const BlockMap *map);
MAY_GC void scope_lock(Builder *b);
void scope_freeze(Builder *b, Scope *scope); /* Its method ends here, by a return or by an exception. */
void scope_unlock(Builder *b, const Scope *scope, State *state);
const BlockMap *map_of(Builder *b, MethodBody *body);
void arrive(Builder *b, Scope *scope, int bci, Node *exception); /* A handler gets the exception; else NULL. */
void build_return(Builder *b, Node *value);

/* branches.c */
void build_branch(Builder *b, Test test);
void build_switch(Builder *b, Node *key);

/* throwing.c */
SafepointKind exception_route(const Builder *b, bool can_land);
void add_call(Builder *b, Node *call); /* Gives it its state and its landing pad. */
Node *call_vm(Builder *b, RuntimeCall call, Type type, Node *first, Node *second);
void build_throw(Builder *b, Node *exception);
/* A guard or, where that has trapped, a path that throws by `thrower`. */
Node *check(Builder *b, Test test, Node *value, TrapReason reason, RuntimeCall thrower, Node *first, Node *second);
Node *check_null(Builder *b, Node *object);

/* memory.c */
Node *add_load(Builder *b, Node *base, Node *index, Access access);
void add_store(Builder *b, Node *base, Node *index, Node *value, Access access);
void add_fence(Builder *b, Fence fence);
Access field_access(const Field *field);
Node *load_metadata(Builder *b, Node *base, BaseKind kind, size_t offset, char letter); /* It never changes. */
Node *load_injected(Builder *b, Node *object, uint32_t offset, char letter);
MAY_GC Node *load_field(Builder *b, Node *object, const Field *field);
MAY_GC Node *length_of(Builder *b, Node *array);
void require_ready(Builder *b, Class *type);
Node *add_allocation(Builder *b, Node *node); /* Its first input is the class. */
Node *new_object(Builder *b, Class *type);
Node *new_array(Builder *b, Node *type, int element_shift, Node *length);
MAY_GC void build_field_access(Builder *b);
MAY_GC void build_array_load(Builder *b, char letter);
MAY_GC void build_array_store(Builder *b, char letter);
void build_allocation(Builder *b);

/* multi_arrays.c */
Node *new_multi_array(Builder *b, Class *type, int rank); /* It pops the lengths. */

/* instructions.c */
MAY_GC void build_instruction(Builder *b);

/* calls.c, inlining.c */
typedef struct {
    Method *method;
    Node **args; /* One for each parameter, the receiver first. */
    int count;
    Type result_type;
    Class *interface; /* What the receiver has yet to be checked against, or NULL. */
    Edges *results;
} Call;

MAY_GC void build_invoke(Builder *b);
void call_plainly(Builder *b, Call call);      /* Neither inlined nor an intrinsic. */
MAY_GC void call_known(Builder *b, Call call); /* The receiver has been checked for null. */
void call_through(Builder *b, Call call, Node *target);
Node *select_by_table(Builder *b, Call *call); /* The Method that the receiver has for the call. */
Call with_receiver(Builder *b, Call call, Node *receiver, Method *method);
bool is_worth_inlining(Builder *b, Call call, float share); /* Of the calls that get here. */
MAY_GC void inline_call(Builder *b, Call call);

/* receivers.c */
MAY_GC void call_by_profile(Builder *b, Call call, const InlineCache *cache);
Node *speculate_on_class(Builder *b, Node *object, const Class *tested); /* Before a cast or an instanceof. */

/* boxing.c */
MAY_GC bool build_boxing(Builder *b, Call call); /* False if the call is not one of those. */
Node *unboxed(Node *object, const Field *field); /* NULL unless the field is the value of a BOX. */

/* intrinsics/lookup.c. Returns false, having added nothing that has an effect, if the call must be made after all. */
MAY_GC bool build_intrinsic(Builder *b, Call call);
bool has_intrinsic(const Method *method);
