/* What the steps of the back end ask of instruction selection and encoding, which instructions.h divides up. */
#pragma once

#include "jit/backend/emitter.h"

/* Whether an instruction can name an object's memory by its reference: see passes/decode_references.c. */
bool target_addresses_by_reference(void);

/* Declares the instruction for a node other than a parameter or a call of a method or a leaf function. */
void target_select(Selector *s, Node *node);
/* Encodes the current instruction. A call's arguments are in their places by then. */
void target_emit(Emitter *e, Node *node);

void target_emit_prologue(Emitter *e);
/* Both may be in memory. It keeps the scratch registers that break cycles: see scratch_for. */
void target_move(Emitter *e, Type type, Operand to, Operand from);
void target_move_constant(Emitter *e, Operand to, Node *value); /* May change the flags. */
/* A back edge: goes to the header, or to one of its slow paths. */
void target_emit_poll(Emitter *e, const Node *poll, BlockLabels *header);
void target_jump(Emitter *e, Label *label);
void target_call_stub(Emitter *e, const void *stub); /* No register holds a vector that is still needed. */
