/* Vector operations. */
#include "jit/x64/emitter.h"
#include "jit/x64/vector_instructions.h"

void emit_vector_operation(Emitter *e, Node *node) {
    Register inputs[3];
    for (uint32_t i = 0; i < node->input_count; i++) inputs[i] = register_of(e, node->inputs[i]);
    encode_vector_operation(e->a, node, result_of(e), inputs);
}
