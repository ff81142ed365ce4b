/* A jsr becomes aconst_null, which stands for the return address, and a jump; a ret becomes a jump. Copies are laid
 * out by context and then in their old order, so the code outside subroutines keeps its shape.
 *
 * A jump's offset depends on the sizes of the instructions in between, and a jump that is too far for 16 bits grows.
 * So the code is written again and again, with the positions of the pass before, until none moves. A jump that has
 * become far stays so, which makes the passes end. */
#include "classfile/flow.h"
#include "classfile/subroutines.h"

#include <stdlib.h>
#include <string.h>

typedef VECTOR(uint8_t) Output;

typedef struct {
    Arena *scratch;
    const Bytecode *code;
    Copies copies;
    Output out;
    bool is_settled; /* No copy has moved or grown in this pass. */
} Emitter;

static void put(Emitter *e, Output *out, int bytes, int32_t value) {
    while (bytes--) VECTOR_PUSH_IN(e->scratch, out, (uint8_t)(value >> 8 * bytes));
}

static void put_near_jump(Emitter *e, Copy *copy, Opcode opcode, const Copy *target) {
    int offset = target->new_bci - (int)e->out.count;
    put(e, &e->out, 1, opcode);
    put(e, &e->out, 2, offset);
    if (target->new_end && offset != (int16_t)offset) {
        copy->is_far = true;
        e->is_settled = false;
    }
}

static void put_far_goto(Emitter *e, const Copy *target) {
    int offset = target->new_bci - (int)e->out.count;
    put(e, &e->out, 1, OP_goto_w);
    put(e, &e->out, 4, offset);
}

static Opcode opposite(Opcode branch) { return branch >= OP_ifnull ? branch ^ 1 : ((branch + 1) ^ 1) - 1; }

static void put_branch(Emitter *e, Copy *copy, Opcode opcode) {
    if (copy->is_far) {
        put(e, &e->out, 1, opposite(opcode));
        put(e, &e->out, 2, opcode_info[opcode].bytes + opcode_info[OP_goto_w].bytes);
        put_far_goto(e, copy->targets[0]);
    } else {
        put_near_jump(e, copy, opcode, copy->targets[0]);
    }
}

static void put_switch(Emitter *e, const Copy *copy, const Instruction *instruction) {
    bool is_table = instruction->opcode == OP_tableswitch;
    put(e, &e->out, 1, instruction->opcode);
    put(e, &e->out, (int)(-e->out.count & 3), 0);
    put(e, &e->out, 4, copy->targets[0]->new_bci - copy->new_bci);
    if (is_table) put(e, &e->out, 4, instruction_case(instruction, 0).key);
    put(e, &e->out, 4, is_table ? instruction_case(instruction, instruction->value - 1).key : instruction->value);
    for (int i = 0; i < instruction->value; i++) {
        if (!is_table) put(e, &e->out, 4, instruction_case(instruction, i).key);
        put(e, &e->out, 4, copy->targets[i + 1]->new_bci - copy->new_bci);
    }
}

static void put_copy(Emitter *e, Copy *copy, const Copy *following) {
    Instruction instruction = instruction_decode(e->code, copy->bci);
    uint8_t effects = opcode_info[instruction.opcode].effects;
    bool only_jumps = instruction.opcode == OP_goto || instruction.opcode == OP_ret;
    if (copy->new_bci != (int)e->out.count) e->is_settled = false;
    copy->new_bci = (int)e->out.count;
    if (instruction.opcode == OP_jsr)
        put(e, &e->out, 1, OP_aconst_null);
    else if (effects & SWITCHES)
        put_switch(e, copy, &instruction);
    else if (effects & BRANCHES && !only_jumps)
        put_branch(e, copy, instruction.opcode);
    else if (!only_jumps)
        for (int bci = instruction.bci; bci < instruction.next; bci++) put(e, &e->out, 1, e->code->bytes[bci]);

    bool jumps = copy->next && (copy->next != following || only_jumps);
    if (jumps && copy->is_far)
        put_far_goto(e, copy->next);
    else if (jumps)
        put_near_jump(e, copy, OP_goto, copy->next);
    copy->new_end = (int)e->out.count;
}

static bool put_instructions(Emitter *e) {
    while (!e->is_settled) {
        e->is_settled = true;
        e->out.count = 0;
        for (uint32_t i = 0; i < e->copies.count; i++) {
            put_copy(e, e->copies.items[i], i + 1 < e->copies.count ? e->copies.items[i + 1] : NULL);
            if (e->out.count > UINT16_MAX) return false;
        }
    }
    return true;
}

/* A jump that was added after a store is left out: the handler may count on the local as it was before. */
static int covered_end(const Emitter *e, const Copy *copy) {
    Instruction instruction = instruction_decode(e->code, copy->bci);
    return opcode_info[instruction.opcode].effects & STORES ? copy->new_bci + instruction.next - instruction.bci
                                                            : copy->new_end;
}

typedef VECTOR(Handler) Handlers;

static bool make_handlers(Emitter *e, Handlers *handlers) {
    for (int index = 0; index < e->code->handler_count; index++) {
        uint32_t first = handlers->count;
        for (uint32_t i = 0; i < e->copies.count; i++) {
            Copy *copy = e->copies.items[i];
            if (!copy->catches.count || copy->catches.items[copy->catches.count - 1].handler != index) continue;
            const Copy *target = copy->catches.items[--copy->catches.count].target;
            Handler handler = {copy->new_bci, covered_end(e, copy), target->new_bci,
                               bytecode_handlers(e->code)[index].catch_type};
            Handler *last = handlers->count > first ? &handlers->items[handlers->count - 1] : NULL;
            if (last && last->end == handler.start && last->target == handler.target)
                last->end = handler.end;
            else
                VECTOR_PUSH_IN(e->scratch, handlers, handler);
        }
        if (handlers->count > UINT16_MAX) return false;
    }
    return true;
}

static Bytes finish_table(Output *table, int entry_bytes) {
    uint32_t count = MIN((table->count - 2) / entry_bytes, UINT16_MAX);
    table->items[0] = (uint8_t)(count >> 8);
    table->items[1] = (uint8_t)count;
    return (Bytes){table->items, 2 + count * entry_bytes};
}

static Bytes make_lines(Emitter *e) {
    Output table = {0};
    put(e, &table, 2, 0);
    int last = -1;
    for (uint32_t i = 0; i < e->copies.count; i++) {
        int line = bytecode_line(e->code, e->copies.items[i]->bci);
        if (line == last || line < 0) continue;
        put(e, &table, 2, e->copies.items[i]->new_bci);
        put(e, &table, 2, last = line);
    }
    return finish_table(&table, LINE_ENTRY_BYTES);
}

static bool is_in_scope(const Copy *copy, const uint8_t *variable) {
    return copy->bci >= read_u16(variable) && copy->bci < read_u16(variable) + read_u16(variable + 2);
}

static Bytes make_variables(Emitter *e) {
    Bytes old = attribute_find(e->code->attributes, ATTRIBUTE_LocalVariableTable);
    Output table = {0};
    put(e, &table, 2, 0);
    Copy **copies = e->copies.items;
    for (uint32_t at = 2; at < old.length && table.count / VARIABLE_ENTRY_BYTES < UINT16_MAX;
         at += VARIABLE_ENTRY_BYTES) {
        const uint8_t *variable = old.data + at;
        for (uint32_t i = 0; i < e->copies.count; i++) {
            if (!is_in_scope(copies[i], variable)) continue;
            int start = copies[i]->new_bci;
            while (i + 1 < e->copies.count && is_in_scope(copies[i + 1], variable)) i++;
            put(e, &table, 2, start);
            put(e, &table, 2, copies[i]->new_end - start);
            for (int byte = 4; byte < VARIABLE_ENTRY_BYTES; byte++) put(e, &table, 1, variable[byte]);
        }
    }
    return finish_table(&table, VARIABLE_ENTRY_BYTES);
}

static int compare_places(const void *left, const void *right) {
    const Copy *a = *(Copy *const *)left, *b = *(Copy *const *)right;
    return a->rank != b->rank ? a->rank - b->rank : a->bci - b->bci;
}

static bool has_subroutine(const Bytecode *code) {
    for (int bci = 0; bci < code->length; bci += instruction_checked_length(code, bci))
        if (code->bytes[bci] == OP_jsr || code->bytes[bci] == OP_jsr_w) return true;
    return false;
}

const Bytecode *subroutines_inline(Arena *arena, const Constants *constants, const Bytecode *code) {
    if (!has_subroutine(code)) return code;
    SCRATCH_ARENA(scratch);
    Emitter e = {.scratch = &scratch, .code = code};
    TRY(subroutines_trace(&scratch, constants, code, &e.copies));
    qsort(e.copies.items, e.copies.count, sizeof *e.copies.items, compare_places);
    Handlers handlers = {0};
    TRY(put_instructions(&e) && make_handlers(&e, &handlers));

    Attribute tables[] = {{ATTRIBUTE_LineNumberTable, make_lines(&e)},
                          {ATTRIBUTE_LocalVariableTable, make_variables(&e)}};
    Bytecode *result = bytecode_new(arena, &(Bytecode){.attributes = attributes_store(arena, tables, COUNT_OF(tables)),
                                                       .max_stack = code->max_stack,
                                                       .max_locals = code->max_locals,
                                                       .length = (uint16_t)e.out.count,
                                                       .handler_count = (uint16_t)handlers.count});
    memcpy(result->bytes, e.out.items, e.out.count);
    for (uint32_t i = 0; i < handlers.count; i++) ((Handler *)bytecode_handlers(result))[i] = handlers.items[i];
    return result;
}
