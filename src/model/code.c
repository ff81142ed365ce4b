#include "model/code.h"

#include <string.h>

const Safepoint *code_safepoint(const Code *code, const void *pc) {
    uint32_t offset = (uint32_t)((const uint8_t *)pc - code->start);
    const Safepoint *low = code->safepoints;
    if (!code->safepoint_count) return NULL;
    for (uint32_t count = code->safepoint_count; count > 1;) {
        uint32_t half = count / 2;
        low += low[half].pc <= offset ? half : 0;
        count -= half;
    }
    return low->pc == offset ? low : NULL;
}

Position code_locate(const Code *code, const void *pc) {
    uint32_t start;
    const uint8_t *end = code->data + code->data_bytes - sizeof start, *at = code->start;
    memcpy(&start, end, sizeof start);
    Position position = {meta_ref(code->body), 0, NO_POSITION};
    for (const uint8_t *cursor = code->data + start; cursor < end;) {
        uint64_t step = read_number(&cursor);
        at += step / 2;
        if (at > (const uint8_t *)pc) break;
        if (step % 2) position = code->positions[read_number(&cursor)];
        position.bci = (uint16_t)read_number(&cursor);
    }
    return position;
}

SafepointRecord code_record(const Code *code, const Safepoint *safepoint) {
    const uint8_t *cursor = code->data + safepoint->data;
    if (safepoint->kind == SAFEPOINT_TRAP) return (SafepointRecord){.state = cursor};
    SafepointRecord record = {.state = code->data + read_number(&cursor)};
    if (safepoint->kind == SAFEPOINT_LANDS) record.landing_pad = code->start + read_number(&cursor);
    record.register_mask = (uint32_t)read_number(&cursor);
    record.slot_bytes = (uint32_t)read_number(&cursor);
    record.slot_bits = cursor;
    return record;
}

StateValue code_read_value(const uint8_t **cursor) {
    uint64_t number = read_number(cursor);
    ValueTag tag = number & 3;
    return (StateValue){tag, tag == VALUE_BITS && number >> 2 ? read_number(cursor) : number >> 2};
}

StateRecord code_read_state(const Code *code, const uint8_t *state) {
    StateRecord record;
    uint64_t caller = read_number(&state);
    record.caller = caller ? code->data + caller - 1 : NULL;
    record.position = &code->positions[read_number(&state)];
    record.resumption = (Resumption)read_number(&state);
    record.operand_count = (uint32_t)read_number(&state);
    record.lock = code_read_value(&state);
    record.value_count = (uint32_t)read_number(&state);
    record.values = state;
    return record;
}
