/* The back end. It allocates registers and emits code in one pass over the blocks.
 *
 * There is no separate register allocator. First liveness.c lists the uses of each value. Then each node's emitter
 * asks for what it needs: use() for an input's register, loading the value if it has none, and define() for the
 * result's. When no register is free, registers.c spills the value whose next use is farthest away, preferring one
 * that is in its slot already. Between blocks, moves.c brings the values to where the next block expects them.
 *
 * - A live value is in a register, in its spill slot, or in both. It is stored only on the paths that need it to be.
 * - The first predecessor to reach a block decides where the values are on entry, and the others move them there. A
 *   loop's header instead gets the values that the loop uses most.
 * - A node first asks for all its registers, which may emit loads and stores. Only then does it record a safepoint
 *   or emit a jump. */
#pragma once

#include "jit/compilation.h"
#include "jit/x64/convention.h"
#include "jit/x64/stubs.h"

/* Nodes are numbered in the order of their code. */
typedef struct Use {
    struct Use *next;
    uint32_t position;
} Use;

#define NO_SLOT (-1)
#define LIVES_ON UINT32_MAX

typedef struct {
    int8_t reg, hint;
    int32_t slot;
    /* In the current block: twice the position of its last use, plus 1 if that is by a state; or LIVES_ON. */
    uint32_t dies_at;
    uint32_t last_position; /* At which it is live at all. */
    uint32_t previous_use;
    Use *uses;              /* Those as an input that are still to come. */
    Use *users;             /* Liveness only: the numbers of the other blocks that use it. */
    const Node *phi;        /* One that it flows into. */
    const Block *stored_in; /* Where it first went to its slot. */
} Value;

typedef struct {
    Node *holders[REGISTER_COUNT];
    RegisterSet taken;
    RegisterSet clean; /* Their values are in their slots too. */
} Assignment;

typedef struct {
    Label start, poll, hot; /* The last two are the slow paths of a loop's header. */
    Nodes live_in;
    Assignment *entry;
    uint32_t first_position, last_position;
    const Node *last_marked;
    bool is_skipped; /* It is empty, and its predecessor jumps past it. */
} BlockInfo;

typedef struct {
    Safepoint safepoint; /* Until the end, `data` is the offset of the state. */
    const Label *landing_pad;
    RegisterSet references;
    uint32_t slot_bytes;
    uint8_t *slot_bits;
    Numbers plain_slots; /* The end of the call's record. */
} PendingSafepoint;

typedef struct {
    uint32_t busy_until;
    uint8_t type; /* Of the value that has it. */
} SpillSlot;

typedef struct Emitter Emitter;

/* Code that is emitted after all the blocks. */
typedef struct SlowPath {
    Label *entry, own_entry, exit;
    void (*emit)(Emitter *e, struct SlowPath *path);
    const Node *node;
    PendingSafepoint safepoint;
    RuntimeCall call;
    Register result, first, second;
    Label *failure;
} SlowPath;

typedef struct {
    Operand to, from;
    Node *value; /* For its width, or as the source if it is a constant. */
} Move;

struct Emitter {
    Compilation *c;
    Graph *g;
    Assembler *a;
    Value *values;       /* By id. */
    BlockInfo *blocks;   /* By number. */
    uint32_t *loop_ends; /* By number: the last position of the loop's blocks that lie together. */
    bool makes_calls;

    const Block *block;
    uint32_t position;
    Assignment now;
    RegisterSet locked; /* By the current node. */
    Register result;    /* Its register, or NO_REGISTER. */
    Nodes references;   /* Those that may be live here. */
    VECTOR(SpillSlot) slots;
    uint32_t slot_cursor, stack_argument_count;
    VECTOR(Move) moves;
    VECTOR(SlowPath *) slow_paths;

    VECTOR(PendingSafepoint) safepoints;
    VECTOR(Position) positions;
    Numbers data;
};

static inline Value *value_of(const Emitter *e, const Node *node) { return &e->values[node->id]; }
static inline BlockInfo *info_of(const Emitter *e, const Block *block) { return &e->blocks[block->number]; }
static inline Width width_of(const Node *node) { return type_is_wide(node->type) ? QWORD : DWORD; }
static inline bool is_immediate(const Node *node) {
    return is_constant(node) && !type_is_float(node->type) && fits_int32(node->bits);
}
static inline bool outlives_inputs(const Emitter *e, const Node *node) {
    return value_of(e, node)->dies_at > 2 * e->position;
}
static inline bool outlives_node(const Emitter *e, const Node *node) {
    return value_of(e, node)->dies_at > 2 * e->position + 1;
}

/* The code so far ends with a field that another run must fill in anew. */
static inline void note_fixup(Emitter *e, FixupKind kind, const void *target) {
    VECTOR_PUSH_IN(e->g->arena, &e->c->fixups, ((Fixup){e->a->size, kind, target}));
}
/* The code so far ends with this constant. */
static inline void note_constant(Emitter *e, const Node *value) {
    static const FixupKind kinds[] = {
        [ADDRESS_OF_CLASS] = FIXUP_CLASS, [ADDRESS_OF_METHOD] = FIXUP_METHOD, [ADDRESS_OF_OTHER] = FIXUP_DATA};
    if (value->address_kind) note_fixup(e, kinds[value->address_kind], node_address(value));
}

/* liveness.c */
void find_liveness(Emitter *e);
void find_last_uses(Emitter *e, const Block *block);

/* registers.c */
void registers_enter_block(Emitter *e, const Block *block);
void registers_finish_node(Emitter *e, Node *node);
void assign(Assignment *assignment, Register r, Node *value, bool is_clean);
RegisterSet registers_for(Type type);
uint32_t next_use(Emitter *e, const Node *value);
Operand slot_of(Emitter *e, const Node *value);
Operand location_of(Emitter *e, const Node *value);          /* It is not a constant. */
void load_constant(Emitter *e, Register r, Node *value);     /* Keeps the flags. */
void load_value(Emitter *e, Register r, Node *value);        /* Wherever it is, without giving it a register. */
Register preferred_for(const Emitter *e, const Node *value); /* May be NO_REGISTER. */
Register use(Emitter *e, Node *value);
Operand use_anywhere(Emitter *e, Node *value);
Register temporary(Emitter *e, Type type);
Register define(Emitter *e, const Node *node); /* May be the register of an input that dies. */
Register define_apart(Emitter *e, const Node *node);
void lock_inputs(Emitter *e, const Node *node);
/* For a node that overwrites the registers in `set`: before it moves its inputs, and after. */
void store_survivors(Emitter *e, RegisterSet set);
void release_registers(Emitter *e, RegisterSet set);

/* moves.c */
void add_move(Emitter *e, Operand to, Node *value);
void emit_moves(Emitter *e);                                    /* As if all at once. */
void plan_edge(Emitter *e, const Block *from, const Block *to); /* Adds its moves. */
void inherit_registers(Emitter *e, const Block *successor);

/* safepoints.c */
PendingSafepoint describe_call(Emitter *e, const Node *node);
void add_safepoint(Emitter *e, PendingSafepoint safepoint); /* At the end of the code so far. */
void emit_trap(Emitter *e, const Node *node);
Label *trap_label(Emitter *e, const Node *node);
void expect_fault(Emitter *e, const Node *node); /* In the next instruction, if the node can have one. */
SlowPath *slow_path(Emitter *e, const Node *node, void (*emit)(Emitter *e, SlowPath *path));
Code *assemble_code(Emitter *e); /* NULL if the cache is full. */

/* emit_tests.c */
typedef struct {
    Test test;
    const Node *node;
    Operand a, b;
} ReadyTest;

ReadyTest prepare_test(Emitter *e, const Node *node);
void emit_test(Emitter *e, ReadyTest ready, bool outcome, Label *target); /* Jumps if it has that outcome. */
void emit_select(Emitter *e, Node *node);
void load_class(Emitter *e, Register r, Register object);
/* The search of the class in rax for a secondary supertype. The first sets the zero flag if rax is then its entry; the
 * second goes back unless the search has failed. */
void find_secondary(Emitter *e, const Class *type, Label *again);
void try_next_secondary(Emitter *e, Label *again);

void emit_arithmetic(Emitter *e, Node *node);
void emit_memory(Emitter *e, Node *node);
void emit_objects(Emitter *e, Node *node);
void emit_switch(Emitter *e, Node *node);
void emit_vector_operation(Emitter *e, Node *node);
void emit_vector_loop(Emitter *e, Node *node);

/* emit_calls.c */
Operand argument_location(Type type, ArgumentCounts *counts, bool is_incoming);
void emit_call(Emitter *e, Node *node);
void emit_runtime_call(Emitter *e, SlowPath *path); /* With `first` and `second` as the arguments. */
