/* Vector operations. */
#include "jit/aarch64/vector_instructions.h"
#include "jit/backend/instructions.h"

void emit_vector_operation(Emitter *e, Node *node) {
    Register inputs[3];
    for (uint32_t i = 0; i < node->input_count; i++) inputs[i] = register_of(e, node->inputs[i]);
    encode_vector_operation(e->a, node->vector, result_of(e), inputs);
}

void leave_vector_mode(UNUSED Emitter *e) {}

/* JDK 17 has no library of mathematical functions on vectors for this processor. */
bool target_load_vector_math(void) { return false; }
const void *target_vector_math(UNUSED const char *function, UNUSED char lane, UNUSED int bytes) { return NULL; }
