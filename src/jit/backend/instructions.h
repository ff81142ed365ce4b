/* Instruction selection and encoding. Each group of nodes has a select_ function, which declares what its
 * code needs (backend/low_ir.h), and an emit_ function, which finds those things where the allocator has put them.
 * Most groups are written once, in the terms of arch/assembler.h. Each processor has the rest in its own folder. */
#pragma once

#include "jit/backend/target.h"

static inline Width width_of(const Node *node) { return type_is_wide(node->type) ? QWORD : DWORD; }
static inline bool is_immediate(const Node *node) {
    return is_constant(node) && !type_is_float(node->type) && fits_immediate(node->bits);
}

static inline bool has_clear_upper_half(const Node *value) {
    if ((value->op != IR_AND && value->op != IR_USHR) || !is_constant(value->inputs[1])) return false;
    int64_t bits = value->inputs[1]->bits;
    return value->op == IR_AND ? bits == (uint32_t)bits : bits & 32;
}

/* Division by a constant is the multiplication of Granlund and Montgomery. For a dividend of N bits, the product is
 * shifted right by N - 1 + `log`, and 1 is added if it is negative. */
typedef struct {
    int64_t multiplier; /* Unsigned, of N bits. */
    int log;
} Reciprocal;

static inline Reciprocal reciprocal_of(Width width, int64_t divisor) {
    uint64_t size = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    int log = size == 1 ? 1 : 64 - __builtin_clzll(size - 1);
    return (Reciprocal){(int64_t)(((unsigned __int128)1 << ((8 << width) - 1 + log)) / size + 1), log};
}

/* operands.c */
Encoding integer_encoding(Op op); /* Of ADD, SUB, AND, OR and XOR; else 0. */
void select_address(Selector *s, const Node *access);
bool fold_load(Selector *s, Node *value);      /* If it is one of a whole value, and can be a memory operand. */
void select_operand(Selector *s, Node *value); /* A register, or memory of any kind. */
Operand address_of(Emitter *e, const Node *access, Register scratch);
/* For an input of select_operand. It may use SECOND_SCRATCH, and the next instruction must be the one that reads the
 * operand. */
Operand operand_of(Emitter *e, Node *value);
bool operand_reads(const Emitter *e, const Node *value, Register r);
void load_value(Emitter *e, Register r, Node *value);                    /* Any input or constant. Keeps the flags. */
Operand at_object(const Emitter *e, const Node *object, int32_t offset); /* Given its reference or its address. */
/* asm_immediate, for a constant of 32 bits that may be an address. */
void apply_constant(Emitter *e, Width width, Encoding encoding, Operand operand, const Node *value);
void load_class(Emitter *e, Register r, const Node *object);

/* emit_tests.c */
void select_test(Selector *s, const Node *node);
void emit_test(Emitter *e, const Node *node, bool outcome, Label *target); /* Jumps if it has that outcome. */
void select_conditional_move(Selector *s, Node *node);
void emit_conditional_move(Emitter *e, Node *node);
/* The search of the class in SCRATCH for a secondary supertype. The first sets the zero flag if SCRATCH is then its
 * entry; the second goes back unless the search has failed. */
void find_secondary(Emitter *e, const Class *type, Label *again);
void try_next_secondary(Emitter *e, Label *again);

void select_barrier(Selector *s, const Node *node);
void emit_barrier(Emitter *e, const Node *node);
void select_objects(Selector *s, Node *node);
void emit_objects(Emitter *e, Node *node);
void emit_switch(Emitter *e, Node *node);

/* emit_calls.c */
void emit_call(Emitter *e, Node *node);
void emit_runtime_call(Emitter *e, SlowPath *path); /* With the node's inputs as the arguments. */

/* The processor's own. */
void select_arithmetic(Selector *s, Node *node);
void emit_arithmetic(Emitter *e, Node *node);
void emit_choice(Emitter *e, const Node *select, ConditionCode holds); /* The flags have been set. */
bool can_choose(Type type);                                            /* Without a branch. */
void select_memory(Selector *s, Node *node);
void emit_memory(Emitter *e, Node *node);
void emit_vector_operation(Emitter *e, Node *node);
void leave_vector_mode(Emitter *e); /* Before other code runs. */
/* Code that forward_calls may change starts with this, which emits the instruction that it replaces, if need be. */
void prepare_for_forwarding(Emitter *e, bool has_checks);
/* These set a header's lock bit as an acquire, keeping the scratch registers, and clear it as a release. The second
 * fails if the lock is contended. */
void emit_set_lock_bit(Assembler *a, Operand header, Label *failure);
void emit_clear_lock_bit(Assembler *a, Operand header, Label *failure);
