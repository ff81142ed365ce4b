#include "inspect/steps/slot_types.h"

#include "base/vector.h"
#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"

#include <string.h>

#define MOST_TABLE_BYTES (4 * MB)

typedef struct {
    Arena *arena;
    char **rows;
    VECTOR(int) pending;
} Flow;

static void flow_to(Flow *flow, int bci, const char *row) {
    bool has_changed = !flow->rows[bci];
    if (has_changed) flow->rows[bci] = arena_copy(flow->arena, row, strlen(row) + 1);
    for (char *type = flow->rows[bci]; *type; type++, row++) {
        if (*type == *row || *type == SLOT_UNSET) continue;
        /* A boolean, byte, char or short is an int as far as the code is concerned. */
        char merged = strchr("ZBCSI", *type) && strchr("ZBCSI", *row) ? 'I' : SLOT_UNSET;
        has_changed |= merged != *type;
        *type = merged;
    }
    if (has_changed) VECTOR_PUSH(&flow->pending, bci);
}

static char *put(char *to, char type) {
    if (type != 'V') *to++ = type;
    if (type_slots(type) == 2) *to++ = SLOT_UNSET;
    return to;
}

static void execute(const MethodBody *body, const Instruction *instruction, char *row) {
    char *top = row + strlen(row);
    uint8_t effects = opcode_info[instruction->opcode].effects;
    if (effects & SHUFFLES) {
        Shuffle shuffle = opcode_shuffle(instruction->opcode);
        char popped[MOST_SHUFFLED];
        memcpy(popped, top -= shuffle.popped, (size_t)shuffle.popped);
        for (int i = 0; i < shuffle.pushed; i++) *top++ = popped[shuffle.from[i]];
    } else {
        StackEffect effect = instruction_effect(&body->pool->file->constants, instruction);
        top -= effect.popped;
        char *local = row + instruction->index;
        if ((effects & STORES) && effect.popped) {
            if (local > row && type_slots(local[-1]) == 2) local[-1] = SLOT_UNSET;
            put(local, *top);
        }
        top = put(top, effect.pushed);
    }
    *top = '\0';
}

const char *const *slot_types(Arena *arena, const MethodBody *body) {
    const Bytecode *code = body->bytecode;
    size_t width = code->max_locals + code->max_stack + 2u;
    if (width * code->length > MOST_TABLE_BYTES) return NULL;
    Flow flow = {.arena = arena, .rows = ARENA_ARRAY(arena, char *, code->length)};
    char *row = memset(arena_allocate(arena, width), SLOT_UNSET, code->max_locals),
         *caught = arena_allocate(arena, width);
    char *next = method_is_static(body->method) ? row : put(row, 'L');
    for (const char *p = body->method->descriptor->text + 1; *p != ')'; p = descriptor_next(p))
        next = put(next, descriptor_type(p));
    flow_to(&flow, 0, row);

    while (flow.pending.count) {
        Instruction instruction = instruction_decode(code, flow.pending.items[--flow.pending.count]);
        memcpy(row, flow.rows[instruction.bci], strlen(flow.rows[instruction.bci]) + 1);
        put(mempcpy(caught, row, code->max_locals), 'L');
        const Handler *handlers = bytecode_handlers(code);
        for (int i = 0; i < code->handler_count; i++)
            if (instruction.bci >= handlers[i].start && instruction.bci < handlers[i].end)
                flow_to(&flow, handlers[i].target, caught);
        execute(body, &instruction, row);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            flow_to(&flow, instruction_target(&instruction, i), row);
        if (!(opcode_info[instruction.opcode].effects & STOPS)) flow_to(&flow, instruction.next, row);
    }
    VECTOR_FREE(&flow.pending);
    return (const char *const *)flow.rows;
}
