/* What the engine needs to know of the profile after the code has been made. */
#include "jit/compilation.h"

#define CALL_WORK 10

uint32_t weigh(Graph *g) {
    float work = CALL_WORK;
    FOR_EACH (block, g->blocks) {
        uint32_t operations = 1;
        FOR_EACH (node, block->nodes) {
            if (node->op == IR_CALL || node->op == IR_CALL_VM || node->op == IR_POLL) node->reason = block->is_cold;
            operations += node->op == IR_CALL ? CALL_WORK : 1;
        }
        work += block->frequency * (float)operations;
    }
    return work < (float)INT32_MAX ? (uint32_t)work : INT32_MAX;
}
