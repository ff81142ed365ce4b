/* What the vectorizer knows about a loop. loop_plan.c finds it out, loop_step.c builds the code that does several turns
 * at once, and passes/vectorize.c builds the loops around that code. */
#pragma once

#include "jit/vector/vector_builder.h"

/* How a value changes from turn to turn. Each kind includes those before it. */
typedef enum {
    UNIFORM,
    LINEAR,      /* By a constant stride, and it may wrap. */
    VARYING,     /* It depends on no earlier turn. */
    ACCUMULATED, /* It depends on a phi that is not linear. */
} Variation;

/* Accesses that lie at constant distances from each other. */
typedef struct {
    Node *first;
    Node *root;    /* Its index, less a constant. */
    Node *address; /* What it reaches in the first turn of a strip. */
} Stream;

typedef struct {
    uint8_t variation;
    bool is_speculative; /* Some turn that starts may not get to it. */
    int32_t stride;      /* Of an access: in elements, whatever the direction. */
    Stream *stream;      /* Of an access. */
    int32_t displacement;
    uint8_t place_in_window; /* In bytes. This and the next four are for loop_strides.c. */
    bool is_left_out;
    int twin_member;
    const Node *twin;
    Node *window;
    const Node *reduces; /* The start of the reduction that it is a part of. */
    Node *at_start;      /* Its value in the first turn of a strip, unless it varies. */
    Node *lanes[4];      /* Its low bits in the current step, by the log2 of a lane's bytes. */
} NodePlan;

/* What goes from one turn to the next: a phi of the header, or a field that each turn loads and then stores. */
typedef struct {
    Node *start, *next; /* Its value when a turn starts, and when it ends. */
    Node *store;        /* NULL for a phi. */
} Variable;

typedef struct {
    Variable variable;
    VectorOp op;
    char lane;
    Node *term; /* Of a sum or product of floats: what each turn puts in. The lanes are taken one by one. */
} Reduction;

/* What must hold for a turn to be done in a vector. Only one operand is not uniform, and that is linear. */
typedef struct {
    enum {
        LIMIT_TEST,
        LIMIT_IN_ARRAY, /* The operands are an index and an array. */
        LIMIT_NO_WRAP,  /* There is one operand. */
    } kind;
    Test test;
} Limit;

typedef struct {
    Graph *g;
    const Loop *loop;
    NodePlan *by_id;
    Blocks blocks; /* In the order of the flow. */
    VECTOR(Limit) limits;
    VECTOR(Variable) variables; /* The phis come first. */
    VECTOR(Reduction) reductions;
    Nodes accesses; /* Apart from the variables'. */
    int members;    /* The elements for each turn, in a loop that is rolled up. The steps count those as turns. */
    int direction;  /* 1 if the accesses go up through memory, and -1 if down. */
    int most_lanes; /* That the distances between the accesses allow. */
    bool has_stores;
    bool exits_early; /* By a test that varies. */

    Block *setup; /* Gets what is computed once for a strip. */
} LoopPlan;

/* loop_plan.c */
bool plan_loop(LoopPlan *plan); /* The first three members are set. */
static inline NodePlan *plan_of(const LoopPlan *plan, Node *node) { return &plan->by_id[node_origin(node)->id]; }
Variation variation_of(const LoopPlan *plan, Node *value);
static inline int32_t stride_of(const LoopPlan *plan, Node *value) {
    return variation_of(plan, value) == LINEAR ? plan_of(plan, value)->stride : 0;
}
static inline int access_bytes(const LoopPlan *plan, Node *access) {
    return MAX(plan_of(plan, access)->stride, 1) << type_shift(access->access.letter);
}
bool accesses_may_conflict(const Node *a, const Node *b);
/* Whether the node is a guard or a branch that can leave the loop. If so, `stays` is the test for going on. */
bool is_loop_exit(const LoopPlan *plan, const Node *node, Test *stays);
bool is_limit(const LoopPlan *plan, Test stays);

/* loop_strides.c */
bool plan_strides(LoopPlan *plan);

/* loop_reductions.c */
bool plan_reductions(LoopPlan *plan);

/* A SELECT, or a phi whose two inputs one test chooses between. */
typedef struct {
    Test test;
    Node *yes, *no;
} Choice;
bool find_choice(Node *node, Choice *choice);
bool is_extreme(Choice choice, VectorOp *op); /* The least or the greatest of the two integers that it compares. */

/* loop_step.c */
Node *value_at_start(LoopPlan *plan, Node *value);
void forget_start_values(LoopPlan *plan);

/* As many turns as there are lanes. They lie in the lanes as their elements do in memory. */
typedef struct {
    LoopPlan *plan;
    VectorBuilder *v;
    int lanes;
    Node *position;      /* A long: the turns of the strip that are done, times the direction. */
    Node *active;        /* A long with a bit for each lane that takes part, or NULL if all do. */
    Node **accumulators; /* One for each reduction. The step replaces them. */
    State *fault_state;
    Block *early_exit; /* Its phi gets the position from which the original loop is to go on. */

    int widest_bytes; /* Of the lanes that it has used. */
    bool has_failed;
    Node *(*predicates)[4]; /* By the index in LoopPlan.blocks, and as NodePlan.lanes. */
} Step;

void build_step(Step *step);
