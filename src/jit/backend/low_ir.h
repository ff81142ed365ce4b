/* The low IR, which lies between the passes and the machine code, and is the same for every processor.
 *
 * A value is still a Node of the graph. An Instruction says what the code for one node needs: which values it reads
 * and whether they must be in registers, what it overwrites, and which other nodes it has absorbed. The steps are:
 *
 * 1. select.c has the target declare that for each node, and lists the uses of each value.
 * 2. liveness.c finds the blocks in which each value is live.
 * 3. registers.c and edges.c give each input and result a register, and add the moves that this needs.
 * 4. slots.c decides where the spilled values are stored, and gives them their slots.
 * 5. emit.c has the target encode each instruction, and safepoints.c describes the frame wherever it can stop.
 *
 * Instructions are numbered in the order of Graph.flow. A *time* is twice such a position while the instruction reads
 * its inputs, and one more while its frame state is needed. */
#pragma once

#include "jit/backend/convention.h"
#include "jit/compilation.h"

/* Where an instruction can take an input from. Each asks for more than the one before. */
typedef enum {
    FOLDED,              /* The instruction computes the value itself, from that node's inputs. */
    ANYWHERE,            /* A register or a spill slot; a constant may be in neither. */
    IN_REGISTER_OR_SLOT, /* A constant gets a register. */
    IN_REGISTER,
} Need;

typedef struct Input {
    Node *value;
    struct Input *next_use; /* Of the same value. */
    uint32_t position;
    uint8_t need;
    int8_t reg; /* The allocator's answer. It may be NO_REGISTER unless the need is IN_REGISTER. */
} Input;

typedef enum {
    NO_RESULT,
    RESULT_LAST,  /* It may get the register of an input that dies. */
    RESULT_APART, /* It shares no register with an input. */
} ResultKind;

/* What the registers hold at one place. */
typedef struct {
    RegisterSet taken;
    RegisterSet clean; /* Their values are in their slots too. */
    Node *holders[];   /* One for each register that is taken, in their order. */
} Snapshot;

/* The allocator's copy of `source` to `target`, which differ only for a phi. NO_REGISTER stands for the value's slot
 * or, with a constant, for the constant itself. */
typedef struct {
    Node *source, *target;
    int8_t from, to;
    bool is_clean; /* The source is in its slot too. */
} Transfer;

#define MOST_TEMPORARIES 4

typedef struct {
    Node *node; /* NULL if the node at this position needs no code. */
    Input *inputs;
    const Snapshot *registers; /* Those that outlive the inputs, if it can trap or call. */
    RegisterSet clobbers;      /* It may overwrite them once it has read its inputs. */
    uint32_t input_count;
    /* They run one by one before it. Those of a GOTO run as if all at once. */
    uint32_t first_transfer, transfer_count;
    uint8_t result_kind, temporary_count, float_temporaries; /* The last has a bit for each. */
    int8_t result, temporaries[MOST_TEMPORARIES];
    bool has_state;     /* Its own, or that of a folded node. */
    bool calls_runtime; /* From a slow path, through a stub that keeps all registers but no vectors. */
} Instruction;

#define NO_SLOT (-1)
#define LIVES_ON UINT32_MAX /* As a time: beyond the block's end. */
#define NO_CALL UINT32_MAX

typedef struct BlockUse {
    struct BlockUse *next;
    uint32_t block, time; /* The block's number, and the last use in it. */
} BlockUse;

typedef struct {
    Input *uses;           /* Those as an input that are still to come. */
    BlockUse *users;       /* The other blocks that use it. */
    const Node *leader;    /* A phi or a result that it flows into, and whose register it had best get. */
    uint32_t dies_at_home; /* The time of its last use in the block that defines it. */
    uint32_t dies_at;      /* The same for the current block. */
    uint32_t previous_use, last_position;
    int32_t slot;
    float store_cost; /* How often the allocator's stores of it run. */
    int8_t reg, hint, last_reg;
    bool is_used : 1, is_in_state : 1;
    bool is_absorbed : 1;        /* A load that has been folded, and so must not run by itself. */
    bool is_spilled : 1;         /* It needs a slot. */
    bool is_stored_at_once : 1;  /* Its slot is valid from its definition on, so it needs no other store. */
    bool is_defined_in_slot : 1; /* A phi without a register. */
} Value;

typedef struct {
    Node *value;
    uint32_t dies_at;
} Live;

typedef struct {
    VECTOR(Live) live_in;
    Nodes arrivals; /* Defined on entry: the phis, or the parameters that come in registers. */
    const Snapshot *entry, *exit;
    uint32_t first_position, last_position; /* The first has no instruction, and the last has the block's end. */
    uint32_t next_call; /* The position of the first call on the likeliest way from the block's start, or NO_CALL. */
    float calls;        /* How many it has itself. */
} LowBlock;

typedef struct {
    Compilation *c;
    Graph *g;
    Value *values;             /* By id. */
    LowBlock *blocks;          /* By number. */
    Instruction *instructions; /* By position. */
    Nodes shared;              /* The values that are used outside their blocks. */
    Nodes constants;           /* Those that some instruction needs in a register. */
    VECTOR(Transfer) transfers;
    uint32_t slot_count, stack_argument_count; /* In words. */
    uint32_t widest_value;                     /* In bytes. */
    bool makes_calls;                          /* Of Java methods. */
    bool needs_frame;                          /* It can trap or call something. */
} LowIr;

static inline Value *value_of(const LowIr *ir, const Node *node) { return &ir->values[node->id]; }
static inline LowBlock *low_block(const LowIr *ir, const Block *block) { return &ir->blocks[block->number]; }
/* It needs no slot, since it can be loaded anew. */
static inline bool is_rematerialized(const Node *value) { return value->op == IR_CONSTANT || value->op == IR_OBJECT; }

#define FOR_EACH_INPUT(input, instruction)                                                                             \
    for (Input *input = (instruction)->inputs, *input##_end = input + (instruction)->input_count; input < input##_end; \
         input++)

static inline bool has_register(RegisterSet set, Register r) { return r != NO_REGISTER && set >> r & 1; }
static inline RegisterSet only_register(Register r) { return (RegisterSet)1 << r; }
static inline Register first_register(RegisterSet set) { return (Register)__builtin_ctzll(set); }
static inline RegisterSet registers_for(Type type) {
    return type_is_float(type) || type_is_vector(type) ? ALLOCATABLE_FLOATS : ALLOCATABLE_INTS;
}

static inline Register snapshot_find(const Snapshot *snapshot, const Node *value) {
    Node *const *holder = snapshot->holders;
    for (RegisterSet rest = snapshot->taken; rest; rest &= rest - 1)
        if (*holder++ == value) return first_register(rest);
    return NO_REGISTER;
}

/* The steps. Each stops early if the compilation is over its budget. */
void select_instructions(LowIr *ir);
void find_liveness(LowIr *ir);
void allocate_registers(LowIr *ir);
void assign_slots(LowIr *ir);
Code *emit_code(LowIr *ir); /* NULL if the cache is full. */

/* select.c: what a target calls to declare the instruction for one node. Inputs that it leaves out are ANYWHERE. */
typedef struct Selector Selector;

void need(Selector *s, Node *value, Need where);
void need_temporary(Selector *s, Type type);
void need_result(Selector *s, ResultKind kind);
void need_runtime(Selector *s); /* A slow path calls a quiet runtime function. */
void clobber(Selector *s, RegisterSet set);
/* Whether nothing else uses the input, and the instruction may compute it in its own place. */
bool can_fold(const Selector *s, const Node *input);
bool can_fold_through(const Selector *s, const Node *user, const Node *input); /* With its user, an input too. */
void fold_input(Selector *s, Node *input);                                     /* It is pure, or can_fold holds. */

Operand argument_location(Type type, ArgumentCounts *counts, bool is_incoming);
static inline uint32_t argument_count(const Node *call) { return call->input_count - (call->op == IR_CALL); }
