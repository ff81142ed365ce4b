/* Writing the code of the low IR. The allocator has decided where everything is, and an emitter only looks that up.
 * Optimized code is emitted twice: the first time is a trial, which shows the assembler which jumps can be short. */
#pragma once

#include "jit/backend/low_ir.h"
#include "jit/backend/stubs.h"

typedef struct {
    Label start, poll, hot; /* The last two are the slow paths of a loop's header. */
} BlockLabels;

typedef struct {
    Safepoint safepoint; /* Until the end, `data` is the offset of the state. */
    const Label *landing_pad;
    RegisterSet references;
    uint32_t slot_bytes;
    uint8_t *slot_bits;
    Numbers plain_slots; /* The end of the call's record. */
} PendingSafepoint;

typedef struct Emitter Emitter;

/* Code that is emitted after all the blocks. Its instruction is the current one again then. */
typedef struct SlowPath {
    Label *entry, own_entry, exit;
    void (*emit)(Emitter *e, struct SlowPath *path);
    const Instruction *instruction;
    const Node *node;
    PendingSafepoint safepoint;
    RuntimeCall call;
    Label *failure;
} SlowPath;

typedef struct {
    Operand to, from;
    Node *value; /* For its type, or as the source if `from` is no place. */
} Move;

struct Emitter {
    LowIr *ir;
    Compilation *c;
    Graph *g;
    Assembler *a;
    uint32_t frame_bytes; /* Below the frame pointer; 0 if the code makes no frame. */
    bool is_trial;
    BlockLabels *labels;        /* By number. */
    const Block **destinations; /* By number: the block itself or, if it has no code, where it leads. */

    const Block *block;
    const Instruction *instruction;
    Nodes spilled; /* Those that may be live here. */
    VECTOR(Move) moves;
    VECTOR(SlowPath *) slow_paths;

    VECTOR(PendingSafepoint) safepoints;
    VECTOR(Position) positions;
    Numbers data, locations;
    const Place *located; /* That of the last entry in `locations`. */
    uint32_t located_pc;
};

static inline const Input *input_of(const Emitter *e, const Node *value) {
    FOR_EACH_INPUT (input, e->instruction)
        if (input->value == value) return input;
    return NULL;
}
static inline bool is_folded(const Emitter *e, const Node *value) {
    const Input *input = input_of(e, value);
    return input && input->need == FOLDED;
}
/* NO_REGISTER if the input is in none. */
static inline Register register_of(const Emitter *e, const Node *value) {
    const Input *input = input_of(e, value);
    return input ? input->reg : NO_REGISTER;
}
static inline Operand slot_of(const Emitter *e, const Node *value) {
    DEBUG_ASSERT(value_of(e->ir, value)->is_spilled);
    return at(FRAME_POINTER, spill_slot_offset((uint32_t)value_of(e->ir, value)->slot));
}
/* The register or slot of an input. A constant must be in a register. */
static inline Operand location_of(const Emitter *e, const Node *value) {
    Register r = register_of(e, value);
    return r == NO_REGISTER ? slot_of(e, value) : in_register(r);
}
static inline Register result_of(const Emitter *e) { return e->instruction->result; }
static inline Register temporary_of(const Emitter *e, int index) { return e->instruction->temporaries[index]; }

/* The target loads the Method of such a call itself. */
static inline bool is_linkable(const Emitter *e, const Node *call) {
    return e->c->task.mode == MODE_OPTIMIZED && call->op == IR_CALL &&
           call->inputs[argument_count(call)]->address_kind == ADDRESS_OF_METHOD;
}

/* The assembler's latest field is one that another run must fill in anew. */
static inline void note_fixup(Emitter *e, FixupKind kind, const void *target) {
    if (!e->is_trial) VECTOR_PUSH_IN(e->g->arena, &e->c->fixups, ((Fixup){e->a->field_end, kind, target}));
}
/* That field holds this constant. */
static inline void note_constant(Emitter *e, const Node *value) {
    static const FixupKind kinds[] = {
        [ADDRESS_OF_CLASS] = FIXUP_CLASS, [ADDRESS_OF_METHOD] = FIXUP_METHOD, [ADDRESS_OF_OTHER] = FIXUP_DATA};
    if (value->address_kind) note_fixup(e, kinds[value->address_kind], node_address(value));
}

/* emit.c */
Label *label_of(Emitter *e, const Block *block);
bool comes_next(const Emitter *e, const Block *block);
void jump_to(Emitter *e, const Block *block);
SlowPath *slow_path(Emitter *e, const Node *node, void (*emit)(Emitter *e, SlowPath *path));

/* moves.c */
void add_move(Emitter *e, Operand to, Node *input);
void emit_moves(Emitter *e); /* As if all at once. */
bool transfer_has_code(const Emitter *e, const Transfer *transfer);
void emit_transfers(Emitter *e); /* Of the current instruction. */
void pass_arguments(Emitter *e, const Node *call);
/* Around a slow path's call of a stub, which would lose them. */
void save_vectors(Emitter *e);
void restore_vectors(Emitter *e);

/* locations.c */
void note_location(Emitter *e, const Node *node, uint32_t start); /* The code from `start` on is for that node. */
void write_locations(Emitter *e);

/* safepoints.c */
uint16_t position_of(Emitter *e, Place *place);
PendingSafepoint describe_call(Emitter *e, const Node *node);
void add_safepoint(Emitter *e, PendingSafepoint safepoint); /* At the end of the code so far. */
void emit_trap(Emitter *e, const Node *node);
Label *trap_label(Emitter *e, const Node *node);
void expect_fault(Emitter *e, const Node *node); /* In the next instruction, if the node can have one. */
Code *assemble_code(Emitter *e);                 /* NULL if the cache is full. */
