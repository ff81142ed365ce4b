/* Rows flow forward along every path, and are kept at chosen instructions, among them all where paths meet. Where two
 * rows disagree, the slot becomes SLOT_UNSET and the code after it is followed again. A slot can change only twice
 * (byte to int to unset, say), so this ends. */
#include "classfile/slot_types.h"

#include "base/vector.h"
#include "classfile/abstract_step.h"

#include <string.h>

#define MOST_TABLE_BYTES (4 * MB)

typedef struct {
    Arena *arena;
    const Constants *constants;
    const Bytecode *code;
    int locals;            /* How many a row has: all or none. */
    const bool *keeps_row; /* By bci. NULL if every instruction does. */
    char **rows;
    VECTOR(int) pending;
    char *row, *top; /* The row at the instruction that is being followed, and its end. */
    char *caught;    /* Room for the row that a handler gets. */
} Flow;

static int pop(void *state) {
    Flow *flow = state;
    return *--flow->top;
}

static void push(void *state, int type) {
    Flow *flow = state;
    *flow->top++ = (char)type;
}

/* Writing over the second half of a long or double destroys the first. */
static void store(void *state, int local, int type) {
    Flow *flow = state;
    if (!flow->locals) return;
    if (local > 0 && type_slots(flow->row[local - 1]) == 2) flow->row[local - 1] = SLOT_UNSET;
    flow->row[local] = (char)type;
}

static int result(UNUSED void *state, UNUSED const Instruction *instruction, char type, int half) {
    return half ? SLOT_UNSET : type;
}

static const Domain types = {pop, push, store, result};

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

static void flow_to_handlers(Flow *flow, int bci) {
    const Handler *handlers = bytecode_handlers(flow->code);
    for (int i = 0; i < flow->code->handler_count; i++) {
        if (bci < handlers[i].start || bci >= handlers[i].end) continue;
        *(char *)mempcpy(flow->caught, flow->row, (size_t)flow->locals) = 'L';
        flow_to(flow, handlers[i].target, flow->caught);
    }
}

/* From a kept row to the next. */
static void follow(Flow *flow, int bci) {
    flow->top = stpcpy(flow->row, flow->rows[bci]);
    do {
        Instruction instruction = instruction_decode(flow->code, bci);
        flow_to_handlers(flow, bci);
        abstract_step(&types, flow, flow->constants, &instruction);
        *flow->top = '\0';
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            flow_to(flow, instruction_target(&instruction, i), flow->row);
        if (opcode_info[instruction.opcode].effects & STOPS) return;
        bci = instruction.next;
    } while (flow->keeps_row && !flow->keeps_row[bci]);
    flow_to(flow, bci, flow->row);
}

/* Its row has no operands, and locals that are all unset. */
static Flow flow_new(Arena *arena, const Constants *constants, const Bytecode *code, int locals) {
    Flow flow = {.arena = arena, .constants = constants, .code = code, .locals = locals};
    flow.rows = ARENA_ARRAY(arena, char *, code->length);
    flow.row = memset(arena_allocate(arena, locals + code->max_stack + 1u), SLOT_UNSET, (size_t)locals);
    flow.caught = arena_allocate(arena, locals + 2u);
    return flow;
}

static void follow_from_entry(Flow *flow) {
    flow_to(flow, 0, flow->row);
    while (flow->pending.count) follow(flow, flow->pending.items[--flow->pending.count]);
    VECTOR_FREE(&flow->pending);
}

const char *const *slot_types(Arena *arena, const Constants *constants, const Bytecode *code, const char *descriptor,
                              bool is_static) {
    if ((code->max_locals + code->max_stack + (size_t)2) * code->length > MOST_TABLE_BYTES) return NULL;
    Flow flow = flow_new(arena, constants, code, code->max_locals);
    int local = 0;
    if (!is_static) flow.row[local++] = 'L';
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
        flow.row[local] = descriptor_type(p);
        local += type_slots(*p);
    }
    follow_from_entry(&flow);
    return (const char *const *)flow.rows;
}

const char *operand_types_at(Arena *arena, const Constants *constants, const Bytecode *code, int bci) {
    Flow flow = flow_new(arena, constants, code, 0);
    bool *keeps_row = bytecode_jump_targets(arena, code);
    keeps_row[bci] = true;
    flow.keeps_row = keeps_row;
    follow_from_entry(&flow);
    return flow.rows[bci];
}
