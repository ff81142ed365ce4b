/* What the assemblers of all processors share. */
#include "arch/assembler.h"

#include "arch/code_sync.h"

#include <stdlib.h>
#include <string.h>

void assembler_grow(Assembler *a) {
    a->capacity = MAX(2 * a->capacity, 2048);
    uint8_t *bytes = arena_allocate(a->arena, a->capacity);
    if (a->size) memcpy(bytes, a->bytes, a->size);
    a->bytes = bytes;
}

Operand asm_literal(Assembler *a, const void *data, uint32_t bytes) {
    uint32_t offset = 0;
    while (offset + bytes <= a->literals.count && memcmp(a->literals.items + offset, data, bytes) != 0) offset += bytes;
    if (offset + bytes > a->literals.count) {
        offset = (uint32_t)align_up(a->literals.count, bytes);
        while (a->literals.count < offset + bytes) VECTOR_PUSH_IN(a->arena, &a->literals, 0);
        memcpy(a->literals.items + offset, data, bytes);
    }
    return at(LITERALS, (int32_t)offset);
}

void assembler_copy_to(const Assembler *a, uint8_t *destination) {
    memcpy(destination, a->bytes, a->size);
    for (uint32_t i = 0; i < a->relocations.count; i++) {
        uint8_t *end = destination + a->relocations.items[i].end;
        intptr_t distance = (intptr_t)a->relocations.items[i].target - (intptr_t)end;
        ASSERT((size_t)labs(distance) < CALL_REACH_BYTES);
        code_field_write(end, FIELD_DISTANCE, (uint64_t)distance);
    }
    arch_code_written(destination, a->size);
}

void asm_label_distance(Assembler *a, Label *label) {
    asm_int32(a, (int32_t)(label->bound ? label->bound - 1 - (a->size + 4) : label->last_use));
    if (!label->bound) label->last_use = a->size;
}
