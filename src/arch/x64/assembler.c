#include "arch/x64/assembler.h"

#include "arch/float_mode.h"

#include <string.h>

#define LONGEST_INSTRUCTION 16
#define LITERAL_ALIGNMENT 16

/* Makes room for one instruction, whose bytes `put` then adds unchecked. */
static void begin(Assembler *a) {
    if (UNLIKELY(a->size + LONGEST_INSTRUCTION > a->capacity)) assembler_grow(a);
}

static void put(Assembler *a, int byte) { a->bytes[a->size++] = (uint8_t)byte; }

static void put_bytes(Assembler *a, int64_t value, uint32_t count) {
    memcpy(a->bytes + a->size, &value, count);
    a->size += count;
}

static void patch(uint8_t *field_end, int32_t value) { memcpy(field_end - sizeof value, &value, sizeof value); }

void code_field_write(uint8_t *end, CodeField field, uint64_t value) {
    size_t bytes = field == FIELD_POINTER ? sizeof(void *) : sizeof(uint32_t);
    memcpy(end - bytes, &value, bytes);
}

uint32_t code_field_word(const uint8_t *end) {
    uint32_t value;
    memcpy(&value, end - sizeof value, sizeof value);
    return value;
}

static int32_t field_before(const Assembler *a, uint32_t end) { return (int32_t)code_field_word(a->bytes + end); }

/* No distance can grow, since the trial has the most padding. It shrinks by what the jumps within it save. */
void assembler_end_trial(Assembler *a) {
    for (uint32_t i = a->jumps.count; i--;) {
        ForwardJump *jump = &a->jumps.items[i], *end = a->jumps.items + a->jumps.count;
        int32_t distance = field_before(a, jump->end);
        uint32_t target = jump->end + (uint32_t)distance;
        for (ForwardJump *inner = jump + 1; distance < 3 * INT8_MAX && inner < end && inner->end <= target; inner++)
            distance -= inner->saving;
        if (!fits_int8(distance)) jump->saving = 0;
    }
    a->is_trial = false;
    a->size = a->relocations.count = a->absolute_ends.count = a->literal_ends.count = 0;
}

void assembler_add_literals(Assembler *a) {
    if (!a->literals.count) return;
    while (a->size % LITERAL_ALIGNMENT) asm_breakpoint(a);
    for (uint32_t i = 0; i < a->literal_ends.count; i++) {
        uint32_t end = a->literal_ends.items[i];
        patch(a->bytes + end, (int32_t)(a->size - end) + field_before(a, end));
    }
    for (uint32_t i = 0; i < a->literals.count; i++) asm_byte(a, a->literals.items[i]);
}

void asm_load_bits(Assembler *a, Width width, Register r, int64_t bits) {
    if (!register_is_float(r))
        asm_load_constant(a, r, width == QWORD ? bits : (uint32_t)bits);
    else if (bits)
        asm_load(a, width, r, asm_literal(a, &bits, sizeof bits));
    else
        asm_op(a, DWORD, X_XORPS, r, in_register(r));
}

void asm_byte(Assembler *a, int byte) {
    begin(a);
    put(a, byte);
}

void asm_int32(Assembler *a, int32_t value) {
    begin(a);
    put_bytes(a, value, 4);
}

void asm_nops(Assembler *a, uint32_t bytes) {
    static const char *const nops[] = {"\x90",
                                       "\x66\x90",
                                       "\x0f\x1f\0",
                                       "\x0f\x1f\x40\0",
                                       "\x0f\x1f\x44\0\0",
                                       "\x66\x0f\x1f\x44\0\0",
                                       "\x0f\x1f\x80\0\0\0\0",
                                       "\x0f\x1f\x84\0\0\0\0\0"};
    for (uint32_t missing = bytes; missing;) {
        uint32_t count = MIN(missing, COUNT_OF(nops));
        begin(a);
        memcpy(a->bytes + a->size, nops[count - 1], count);
        a->size += count;
        missing -= count;
    }
}

void asm_align(Assembler *a, uint32_t alignment) {
    asm_nops(a, a->is_trial ? alignment - 1 : -a->size & (alignment - 1));
}

static int high_bit(int r) { return r < 0 ? 0 : r >> 3 & 1; }

/* REX.R, REX.X and REX.B. */
static int extension_bits(int r, Operand operand) {
    return high_bit(r) << 2 | high_bit(operand.index) << 1 | high_bit(operand.base);
}

/* A displacement of one byte counts in units of that many bytes. */
static ALWAYS_INLINE void put_scaled_operand(Assembler *a, int r, Operand operand, int unit) {
    int reg = (r & 7) << 3, base = operand.base & 7;
    if (!operand.is_memory) return put(a, 0xc0 | reg | base);
    if (operand.base == LITERALS) {
        put(a, reg | RBP);
        put_bytes(a, operand.displacement, 4);
        VECTOR_PUSH_IN(a->arena, &a->literal_ends, a->size);
        return;
    }
    int index = operand.shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7) << 3;
    if (operand.base == NO_REGISTER) {
        put(a, reg | RSP);
        put(a, index | RBP);
        put_bytes(a, operand.displacement, 4);
        if (operand.index == NO_REGISTER) VECTOR_PUSH_IN(a->arena, &a->absolute_ends, a->size);
        return;
    }
    bool is_short = !(operand.displacement & (unit - 1)) && fits_int8(operand.displacement / unit);
    int mode = !operand.displacement && base != RBP ? 0 : is_short ? 0x40 : 0x80;
    if (operand.index != NO_REGISTER || base == RSP) {
        put(a, mode | reg | RSP);
        put(a, index | base);
    } else {
        put(a, mode | reg | base);
    }
    if (mode == 0x40) put(a, operand.displacement / unit);
    if (mode == 0x80) put_bytes(a, operand.displacement, 4);
}

static void put_operand(Assembler *a, int r, Operand operand) { put_scaled_operand(a, r, operand, 1); }

/* Without a REX prefix, these numbers would name ah to bh. */
static bool needs_rex_as_byte(int r) { return r >= RSP && r <= RDI; }

/* Returns false if it is no SSE instruction. Those that compute keep the rest of their register, as in SSE. */
static bool encode_as_vex(Assembler *a, Width width, uint32_t encoding, int r, Operand operand) {
    uint32_t opcode = encoding & 0xffffff;
    bool computes = (opcode >= X_SQRT && opcode <= X_FMAX) || opcode == X_FROM_INT || encoding == X_ROUNDSD;
    bool moves = opcode == X_FLOAD || opcode == X_FSTORE || (opcode >= X_MOVAPS && opcode <= X_UCOMISS) ||
                 encoding == X_MOVD_TO_XMM || encoding == X_MOVD_FROM_XMM;
    if (computes || moves) asm_vex(a, encoding, width == QWORD, false, r, computes ? r : NO_REGISTER, operand);
    return computes || moves;
}

static void encode(Assembler *a, Width width, uint32_t encoding, int r, Operand operand, bool force_rex) {
    if (UNLIKELY(a->uses_vex) && encode_as_vex(a, width, encoding, r, operand)) return;
    begin(a);
    if (width == WORD) put(a, 0x66);
    uint32_t prefix = encoding & 0xff000000;
    if (prefix) put(a, (int)(prefix >> 24) | (prefix == PREFIX_66 ? 0 : 0x80));
    int rex = (width == QWORD) << 3 | extension_bits(r, operand);
    if (rex || force_rex) put(a, 0x40 | rex);
    if (encoding & 0xff0000) put(a, (int)(encoding >> 16));
    if (encoding & 0xff00) put(a, (int)(encoding >> 8));
    put(a, (int)encoding - (width == BYTE)); /* Each byte form comes just before the wider one. */
    put_operand(a, r, operand);
}

static bool operand_needs_rex_as_byte(Operand operand) { return !operand.is_memory && needs_rex_as_byte(operand.base); }

void asm_op(Assembler *a, Width width, Encoding encoding, Register r, Operand operand) {
    bool byte_operand = width == BYTE || encoding == X_MOVZX8 || encoding == X_MOVSX8;
    bool force_rex = (width == BYTE && needs_rex_as_byte(r)) || (byte_operand && operand_needs_rex_as_byte(operand));
    encode(a, width, encoding, r, operand, force_rex);
}

/* For instructions whose register field extends the opcode. */
static void encode_extended(Assembler *a, Width width, uint32_t encoding, int extension, Operand operand) {
    encode(a, width, encoding, extension, operand, width == BYTE && operand_needs_rex_as_byte(operand));
}

void asm_scalar(Assembler *a, bool is_double, Width int_width, Encoding encoding, Register r, Operand operand) {
    encode(a, int_width, (is_double ? PREFIX_F2 : PREFIX_F3) | encoding, r, operand, false);
}

static int opcode_map(Encoding encoding) {
    uint32_t escape = encoding >> 8 & 0xff;
    return escape == 0x38 ? 2 : escape == 0x3a ? 3 : 1;
}

/* The fields that VEX and EVEX have in the same places. */
static int source_and_prefix(Encoding encoding, Register source) {
    uint32_t prefix = encoding & 0xff000000;
    int implied = prefix == PREFIX_66 ? 1 : prefix == PREFIX_F3 ? 2 : prefix == PREFIX_F2 ? 3 : 0;
    return (source == NO_REGISTER ? 15 : ~source & 15) << 3 | implied;
}

void asm_vex(Assembler *a, Encoding encoding, bool wide, bool is_256, Register r, Register source, Operand operand) {
    int map = opcode_map(encoding), extension = extension_bits(r, operand);
    int tail = source_and_prefix(encoding, source) | is_256 << 2;
    begin(a);
    if (map == 1 && !wide && !(extension & 3)) {
        put(a, 0xc5);
        put(a, (~extension & 4) << 5 | tail);
    } else {
        put(a, 0xc4);
        put(a, (~extension & 7) << 5 | map);
        put(a, wide << 7 | tail);
    }
    put(a, (int)encoding);
    put_operand(a, r, operand);
}

/* The constant bits say that no register is beyond the sixteenth. */
void asm_evex(Assembler *a, Encoding encoding, bool wide, int bytes, EvexMask mask, Register r, Register source,
              Operand operand) {
    begin(a);
    put(a, 0x62);
    put(a, (~extension_bits(r, operand) & 7) << 5 | 0x10 | opcode_map(encoding));
    put(a, wide << 7 | source_and_prefix(encoding, source) | 0x04);
    put(a, (int)mask | bytes / 32 << 5 | 0x08);
    put(a, (int)encoding);
    put_scaled_operand(a, r, operand, bytes);
}

void asm_move_vector(Assembler *a, int bytes, Operand to, Operand from) {
    if (!to.is_memory && operand_is(from, to.base)) return;
    Encoding move = to.is_memory ? X_FSTORE : X_FLOAD; /* Without a prefix they move whole vectors. */
    Register r = to.is_memory ? from.base : to.base;
    if (bytes == 64)
        asm_evex(a, move, false, bytes, EVEX_UNMASKED, r, NO_REGISTER, to.is_memory ? to : from);
    else
        asm_vex(a, move, false, bytes == 32, r, NO_REGISTER, to.is_memory ? to : from);
}

void asm_immediate(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value) {
    uint32_t bytes = 1u << MIN(width, DWORD);
    if (encoding == X_TEST || encoding == X_STORE) {
        encode_extended(a, width, encoding == X_TEST ? 0xf7 : 0xc7, 0, operand);
    } else if (width != BYTE && fits_int8(value)) {
        encode_extended(a, width, 0x83, (int)encoding >> 3, operand);
        bytes = 1;
    } else if (width == DWORD && operand_is(operand, RAX)) {
        asm_byte(a, (int)encoding + 2);
    } else {
        encode_extended(a, width, 0x81, (int)encoding >> 3, operand);
    }
    put_bytes(a, value, bytes);
}

void asm_multiply_immediate(Assembler *a, Width width, Register r, Operand operand, int32_t value) {
    encode(a, width, fits_int8(value) ? 0x6b : 0x69, r, operand, false);
    put_bytes(a, value, fits_int8(value) ? 1 : 4);
}

void asm_shift(Assembler *a, Width width, Shift shift, Register r, int count) {
    encode_extended(a, width, count == 1 ? 0xd1 : 0xc1, shift, in_register(r));
    if (count != 1) put(a, count);
}

void asm_load_shifted(Assembler *a, Shift shift, Register to, Register from, int count) {
    asm_load(a, QWORD, to, in_register(from));
    asm_shift(a, QWORD, shift, to, count);
}

void asm_shift_and_test(Assembler *a, Shift shift, Register r, int count) { asm_shift(a, QWORD, shift, r, count); }

void asm_shift_by_cl(Assembler *a, Width width, Shift shift, Register r) {
    encode_extended(a, width, 0xd3, shift, in_register(r));
}

void asm_unary(Assembler *a, Width width, Unary unary, Operand operand) {
    encode_extended(a, width, 0xf7, unary, operand);
}

/* For instructions that hold their register, if any, in the opcode. */
static void put_rex(Assembler *a, Width width, Register r) {
    begin(a);
    if (width == QWORD || high_bit(r)) put(a, 0x40 | (width == QWORD) << 3 | high_bit(r));
}

void asm_sign_extend_rax(Assembler *a, Width width) {
    put_rex(a, width, RAX);
    put(a, 0x99);
}

void asm_byte_swap(Assembler *a, Width width, Register r) {
    put_rex(a, width, r);
    put(a, 0x0f);
    put(a, 0xc8 | (r & 7));
}

void asm_set(Assembler *a, ConditionCode cc, Register r) {
    encode(a, DWORD, 0x0f90 | cc, 0, in_register(r), needs_rex_as_byte(r));
}

void asm_bit_test_and_set(Assembler *a, Operand operand, int bit) {
    encode_extended(a, DWORD, 0x0fba, 5, operand);
    put(a, bit);
}

void asm_load_sse_mode(Assembler *a, Operand from) { encode_extended(a, DWORD, 0x0fae, 2, from); }
void asm_store_x87_mode(Assembler *a, Operand to) { encode_extended(a, DWORD, 0xd9, 7, to); }

void asm_lock(Assembler *a) { asm_byte(a, 0xf0); }

void asm_clear_upper_halves(Assembler *a) {
    asm_byte(a, 0xc5);
    put(a, 0xf8);
    put(a, 0x77);
}

void asm_pause(Assembler *a) {
    asm_byte(a, 0xf3);
    put(a, 0x90);
}

void asm_load(Assembler *a, Width width, Register r, Operand from) {
    if (operand_is(from, r)) return;
    if (from.is_memory && register_is_float(r))
        asm_scalar(a, width == QWORD, DWORD, X_FLOAD, r, from);
    else if (from.is_memory || (!register_is_float(r) && !register_is_float(from.base)))
        asm_op(a, width, X_LOAD, r, from);
    else if (!register_is_float(r))
        asm_op(a, width, X_MOVD_FROM_XMM, from.base, in_register(r));
    else if (!register_is_float(from.base))
        asm_op(a, width, X_MOVD_TO_XMM, r, from);
    else
        asm_op(a, DWORD, X_MOVAPS, r, from);
}

void asm_store(Assembler *a, Width width, Operand to, Register r) {
    if (!to.is_memory)
        asm_load(a, width, to.base, in_register(r));
    else if (register_is_float(r))
        asm_scalar(a, width == QWORD, DWORD, X_FSTORE, r, to);
    else
        asm_op(a, width, X_STORE, r, to);
}

void asm_load_constant(Assembler *a, Register r, int64_t value) {
    if (value < 0 && fits_int32(value)) return asm_immediate(a, QWORD, X_STORE, in_register(r), (int32_t)value);
    bool is_narrow = value == (uint32_t)value;
    put_rex(a, is_narrow ? DWORD : QWORD, r);
    put(a, 0xb8 | (r & 7));
    put_bytes(a, value, is_narrow ? 4 : 8);
}

void asm_load_field(Assembler *a, Register r, UNUSED CodeField field, uint64_t value) {
    asm_load_constant(a, r, (int64_t)value);
    a->field_end = a->size;
}

void asm_immediate_field(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value) {
    asm_immediate(a, width, encoding, operand, value);
    a->field_end = a->size;
}

/* The processor keeps every order but that of a store and a later load. */
void asm_acquire(UNUSED Assembler *a) {}
void asm_publish(UNUSED Assembler *a) {}
void asm_store_release(Assembler *a, Operand to, int32_t value) { asm_immediate(a, DWORD, X_STORE, to, value); }
void asm_store_fenced(Assembler *a, Operand to, Register r) { asm_op(a, DWORD, X_XCHG, r, to); }

/* float_mode_reset_quickly */
void asm_check_float_mode(Assembler *a, Register scratch, Operand spare, Label *failure) {
    asm_load_constant(a, scratch, (intptr_t)&sse_mode_after_calls);
    asm_load_sse_mode(a, at(scratch, 0));
    asm_store_x87_mode(a, spare);
    asm_op(a, DWORD, X_MOVZX16, scratch, spare);
    asm_immediate(a, DWORD, X_CMP, in_register(scratch), X87_STANDARD_MODE);
    asm_jump(a, CC_NE, failure);
}

void asm_push(Assembler *a, Operand operand) {
    if (operand.is_memory) return encode_extended(a, DWORD, 0xff, 6, operand);
    put_rex(a, DWORD, operand.base);
    put(a, 0x50 | (operand.base & 7));
}

void asm_pop(Assembler *a, Register r) {
    put_rex(a, DWORD, r);
    put(a, 0x58 | (r & 7));
}

void asm_enter(Assembler *a, int32_t frame_bytes) {
    asm_push(a, in_register(RBP));
    asm_load(a, QWORD, RBP, in_register(RSP));
    if (frame_bytes) asm_immediate(a, QWORD, X_SUB, in_register(RSP), frame_bytes);
}

void asm_set_return_address(Assembler *a, Operand from) { asm_push(a, from); }
void asm_leave(Assembler *a) { asm_byte(a, 0xc9); }
void asm_return(Assembler *a) { asm_byte(a, 0xc3); }
void asm_breakpoint(Assembler *a) { asm_byte(a, 0xcc); }

void asm_bind(Assembler *a, Label *label) {
    label->bound = a->size + 1;
    for (uint32_t end = label->last_use, previous; end; end = previous) {
        previous = (uint32_t)field_before(a, end);
        patch(a->bytes + end, (int32_t)(a->size - end));
    }
    for (uint32_t end = label->last_short_use, back; end; end = back ? end - back : 0) {
        back = a->bytes[end - 1];
        asm_land(a, end);
    }
}

static void put_near_jump(Assembler *a, ConditionCode cc) {
    if (cc != CC_ALWAYS) asm_byte(a, 0x0f);
    asm_byte(a, cc == CC_ALWAYS ? 0xe9 : 0x80 | (int)cc);
}

uint32_t asm_skip(Assembler *a, ConditionCode cc) {
    asm_byte(a, cc == CC_ALWAYS ? 0xeb : 0x70 | (int)cc);
    put(a, 0);
    return a->size;
}

static void set_short_distance(Assembler *a, uint32_t end, int64_t distance) {
    ASSERT(fits_int8(distance));
    a->bytes[end - 1] = (uint8_t)distance;
}

void asm_land(Assembler *a, uint32_t skip) { set_short_distance(a, skip, a->size - skip); }

void asm_jump(Assembler *a, ConditionCode cc, Label *label) {
    int64_t short_distance = (int64_t)label->bound - 1 - (a->size + 2);
    if (label->bound && fits_int8(short_distance)) return set_short_distance(a, asm_skip(a, cc), short_distance);
    if (!label->bound && !a->is_trial && a->jumps.count && a->jumps.items[a->jumps_made++].saving) {
        uint32_t end = asm_skip(a, cc);
        a->bytes[end - 1] = (uint8_t)(label->last_short_use ? end - label->last_short_use : 0);
        label->last_short_use = end;
        return;
    }
    put_near_jump(a, cc);
    asm_label_distance(a, label);
    if (!label->bound && a->is_trial)
        VECTOR_PUSH_IN(a->arena, &a->jumps, ((ForwardJump){a->size, cc == CC_ALWAYS ? 3 : 4}));
}

static ConditionCode test_for_zero(Assembler *a, Width width, Operand operand, bool is_zero) {
    if (operand.is_memory)
        asm_immediate(a, width, X_CMP, operand, 0);
    else
        asm_op(a, width, X_TEST, operand.base, operand);
    return is_zero ? CC_E : CC_NE;
}

void asm_jump_if_zero(Assembler *a, Width width, Operand operand, bool is_zero, Label *label) {
    asm_jump(a, test_for_zero(a, width, operand, is_zero), label);
}

uint32_t asm_skip_if_zero(Assembler *a, Width width, Operand operand, bool is_zero) {
    return asm_skip(a, test_for_zero(a, width, operand, is_zero));
}

void asm_label_address(Assembler *a, Register r, Label *label) {
    asm_byte(a, 0x48 | high_bit(r) << 2);
    put(a, X_LEA);
    put(a, (r & 7) << 3 | RBP);
    asm_label_distance(a, label);
}

static void put_relocation(Assembler *a, const void *target) {
    asm_int32(a, 0);
    VECTOR_PUSH_IN(a->arena, &a->relocations, ((Relocation){a->size, target}));
}

void asm_jump_to(Assembler *a, ConditionCode cc, const void *target) {
    put_near_jump(a, cc);
    put_relocation(a, target);
}

void asm_call_to(Assembler *a, const void *target) {
    asm_byte(a, 0xe8);
    put_relocation(a, target);
}

void asm_jump_indirect(Assembler *a, Operand operand) { encode_extended(a, DWORD, 0xff, 4, operand); }
void asm_call_indirect(Assembler *a, Operand operand) { encode_extended(a, DWORD, 0xff, 2, operand); }
void asm_call_pushing(Assembler *a, Register target) { asm_call_indirect(a, in_register(target)); }
