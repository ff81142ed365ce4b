/* Vector operations. */
#include "jit/backend/instructions.h"
#include "jit/x64/vector_instructions.h"

void emit_vector_operation(Emitter *e, Node *node) {
    Register inputs[3];
    for (uint32_t i = 0; i < node->input_count; i++) inputs[i] = register_of(e, node->inputs[i]);
    encode_vector_operation(e->a, node, result_of(e), inputs);
}

/* Code without VEX prefixes is slow on some processors while the upper halves of the registers are in use. */
void leave_vector_mode(Emitter *e) {
    if (e->a->uses_vex) asm_clear_upper_halves(e->a);
}
