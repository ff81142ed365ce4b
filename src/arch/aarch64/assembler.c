#include "arch/aarch64/assembler.h"

#include <string.h>

#define A_MOVN 0x12800000u
#define A_MOVZ 0x52800000u
#define A_MOVK 0x72800000u
#define A_SBFM 0x13000000u
#define A_UBFM 0x53000000u
#define A_EXTR 0x13800000u
#define A_BRANCH_IF 0x54000000u
#define A_CBZ 0x34000000u
#define A_CBNZ 0x35000000u
#define A_TBNZ 0x37000000u
#define A_ADR 0x10000000u
#define A_MOVE_VECTOR 0x4ea01c00u
#define A_LOAD_LITERAL 0x18000000u
#define A_FMOV_IMMEDIATE 0x1e201000u
#define A_BR 0xd61f0000u
#define PUSH_LINK 0xa9bf7bfdu      /* stp x29, x30, [sp, -16]! */
#define OPERATION_BITS 0x60000000u /* The same in the forms with a register and with an immediate. */
#define SUBTRACTS 0x40000000u
#define NO_PATTERN UINT32_MAX

static uint32_t number(Register r) { return (uint32_t)r & 31; }

static uint32_t word_at(const uint8_t *place) {
    uint32_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

static void set_bits(uint8_t *place, int first, int count, uint64_t value) {
    uint32_t mask = (uint32_t)((1ull << count) - 1) << first;
    uint32_t word = (word_at(place) & ~mask) | ((uint32_t)value << first & mask);
    memcpy(place, &word, sizeof word);
}

static void put(Assembler *a, uint32_t instruction) {
    if (UNLIKELY(a->size + INSTRUCTION_SIZE > a->capacity)) assembler_grow(a);
    memcpy(a->bytes + a->size, &instruction, INSTRUCTION_SIZE);
    a->size += INSTRUCTION_SIZE;
}

void asm_int32(Assembler *a, int32_t value) { put(a, (uint32_t)value); }

void asm_nops(Assembler *a, uint32_t bytes) {
    for (uint32_t done = 0; done < bytes; done += INSTRUCTION_SIZE) put(a, A_NOP);
}

void asm_align(Assembler *a, uint32_t alignment) { asm_nops(a, -a->size & (alignment - 1)); }

/* Arithmetic. */

void a64_int(Assembler *a, Width width, uint32_t opcode, Register d, Register n, Register m) {
    put(a, opcode | wide_if(width) | number(m) << 16 | number(n) << 5 | number(d));
}

void a64_float(Assembler *a, Width width, uint32_t opcode, Register d, Register n, Register m) {
    a64_int(a, DWORD, opcode | (uint32_t)(width == QWORD) << 22, d, n, m);
}

static uint64_t rotate_right(uint64_t value, int count) { return value >> count | value << (-count & 63); }

/* A logical instruction holds a rotated run of ones that repeats every 2, 4 and so on to 64 bits. */
static uint32_t bit_pattern(Width width, uint64_t value) {
    if (width != QWORD) value = (uint32_t)value * 0x100000001ull;
    if (!value || !~value) return NO_PATTERN;
    int period = 64;
    while (period > 2 && rotate_right(value, period / 2) == value) period /= 2;
    int start = __builtin_ctzll(value & ~rotate_right(value, 63));
    uint64_t upright = rotate_right(value, start) & UINT64_MAX >> (64 - period);
    if (upright & (upright + 1)) return NO_PATTERN;
    int ones = __builtin_popcountll(upright);
    return (uint32_t)((period == 64) << 12 | (-start & (period - 1)) << 6 | ((-2 * period | (ones - 1)) & 63)) << 10;
}

uint32_t a64_opcode_of(Encoding encoding) {
    static const uint32_t opcodes[] = {[X_ADD] = A_ADD, [X_SUB] = A_SUB, [X_CMP] = A_SUBS, [X_AND] = A_AND,
                                       [X_OR] = A_ORR,  [X_XOR] = A_EOR, [X_TEST] = A_ANDS};
    ASSERT(encoding <= X_TEST);
    return opcodes[encoding];
}

static bool is_sum(Encoding encoding) { return encoding <= X_CMP; }

/* 0 if no instruction holds the value. */
static uint32_t opcode_with_immediate(Width width, Encoding encoding, int64_t value) {
    uint32_t operation = a64_opcode_of(encoding) & OPERATION_BITS;
    if (!is_sum(encoding)) {
        uint32_t pattern = bit_pattern(width, (uint64_t)value);
        return pattern == NO_PATTERN ? 0 : 0x12000000 | operation | pattern;
    }
    if (width != QWORD) value = (int32_t)value;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    uint32_t opcode = 0x11000000 | (value < 0 ? operation ^ SUBTRACTS : operation);
    if (size < 1 << 12) return opcode | (uint32_t)size << 10;
    return size & ~0xfff000ull ? 0 : opcode | 1 << 22 | (uint32_t)size >> 2;
}

bool a64_holds_immediate(Width width, Encoding encoding, int64_t value) {
    return opcode_with_immediate(width, encoding, value) != 0;
}

/* Only the form that extends its operand can name the stack pointer. */
static void with_register(Assembler *a, Width width, Encoding encoding, Register d, Register n, Register m) {
    a64_int(a, width, a64_opcode_of(encoding) | (n == SP && is_sum(encoding) ? 0x206000 : 0), d, n, m);
}

void a64_immediate(Assembler *a, Width width, Encoding encoding, Register d, Register n, int64_t value) {
    uint32_t opcode = opcode_with_immediate(width, encoding, value);
    if (opcode) return a64_int(a, width, opcode, d, n, X0);
    asm_load_constant(a, CONSTANT_TEMPORARY, width == QWORD ? value : (uint32_t)value);
    with_register(a, width, encoding, d, n, CONSTANT_TEMPORARY);
}

static void move_bit_field(Assembler *a, Width width, uint32_t opcode, Register d, Register n, int rotation, int last) {
    a64_int(a, width, opcode | (uint32_t)((width == QWORD) << 22 | rotation << 16 | last << 10), d, n, X0);
}

void a64_shift(Assembler *a, Width width, Shift shift, Register d, Register n, int count) {
    int last = width == QWORD ? 63 : 31;
    count &= last;
    if (shift == SHIFT_ROR) return move_bit_field(a, width, A_EXTR, d, n, (int)number(n), count);
    if (shift == SHIFT_SHL) return move_bit_field(a, width, A_UBFM, d, n, -count & last, last - count);
    move_bit_field(a, width, shift == SHIFT_SAR ? A_SBFM : A_UBFM, d, n, count, last);
}

void asm_shift(Assembler *a, Width width, Shift shift, Register r, int count) {
    a64_shift(a, width, shift, r, r, count);
}

void asm_load_shifted(Assembler *a, Shift shift, Register to, Register from, int count) {
    a64_shift(a, QWORD, shift, to, from, count);
}

void a64_extract(Assembler *a, Width width, Register d, Register n, int first, int count) {
    move_bit_field(a, width, A_UBFM, d, n, first, first + count - 1);
}

void asm_shift_and_test(Assembler *a, Shift shift, Register r, int count) {
    a64_int(a, QWORD, A_ADDS | with_shift(shift, count), r, ZERO_REGISTER, r);
}

void asm_set(Assembler *a, ConditionCode cc, Register r) {
    a64_int(a, DWORD, A_CSINC | with_condition(cc ^ 1), r, ZERO_REGISTER, ZERO_REGISTER);
}

/* Constants. */

static void move_half(Assembler *a, Width width, uint32_t opcode, Register r, int half, uint64_t value) {
    put(a, opcode | wide_if(width) | (uint32_t)half << 21 | (uint32_t)(uint16_t)(value >> 16 * half) << 5 | number(r));
}

void asm_load_constant(Assembler *a, Register r, int64_t value) {
    uint64_t bits = (uint64_t)value;
    Width width = bits >> 32 ? QWORD : DWORD;
    int halves = width == QWORD ? 4 : 2, zeros = 0, ones = 0;
    for (int half = 0; half < halves; half++) {
        zeros += !(uint16_t)(bits >> 16 * half);
        ones += !(uint16_t)(~bits >> 16 * half);
    }
    uint32_t logical = opcode_with_immediate(width, X_OR, value);
    if (MAX(zeros, ones) < halves - 1 && logical) return a64_int(a, width, logical, r, ZERO_REGISTER, X0);
    uint64_t differing = ones > zeros ? ~bits : bits;
    bool is_first = true;
    for (int half = halves; half--;) {
        if (!(uint16_t)(differing >> 16 * half) && (half || !is_first)) continue;
        move_half(a, width, !is_first ? A_MOVK : ones > zeros ? A_MOVN : A_MOVZ, r, half, is_first ? differing : bits);
        is_first = false;
    }
}

static int halves_in(CodeField field) { return field == FIELD_POINTER ? 4 : 2; }

void asm_load_field(Assembler *a, Register r, CodeField field, uint64_t value) {
    for (int half = 0; half < halves_in(field); half++) move_half(a, QWORD, half ? A_MOVK : A_MOVZ, r, half, value);
    a->field_end = a->size;
}

void code_field_write(uint8_t *end, CodeField field, uint64_t value) {
    if (field == FIELD_DISTANCE) return set_bits(end - INSTRUCTION_SIZE, 0, 26, value / INSTRUCTION_SIZE + 1);
    for (int half = 0; half < halves_in(field); half++)
        set_bits(end - INSTRUCTION_SIZE * (ptrdiff_t)(halves_in(field) - half), 5, 16, value >> 16 * half);
}

uint32_t code_field_word(const uint8_t *end) {
    const uint8_t *high = end - INSTRUCTION_SIZE;
    return (word_at(high) >> 5 & UINT16_MAX) << 16 | (word_at(high - INSTRUCTION_SIZE) >> 5 & UINT16_MAX);
}

/* Until assembler_add_literals, the instruction holds the literal's offset. */
static void load_literal(Assembler *a, Width width, Register r, Operand literal) {
    put(a, A_LOAD_LITERAL | (uint32_t)(width == QWORD) << 30 | (uint32_t)register_is_float(r) << 26 | number(r));
    set_bits(a->bytes + a->size - INSTRUCTION_SIZE, 5, 19, (uint32_t)literal.displacement / INSTRUCTION_SIZE);
    VECTOR_PUSH_IN(a->arena, &a->literal_ends, a->size);
}

void assembler_add_literals(Assembler *a) {
    if (!a->literals.count) return;
    if (a->size % sizeof(int64_t)) asm_breakpoint(a);
    for (uint32_t i = 0; i < a->literal_ends.count; i++) {
        uint32_t start = a->literal_ends.items[i] - INSTRUCTION_SIZE;
        set_bits(a->bytes + start, 5, 19, (word_at(a->bytes + start) >> 5) + (a->size - start) / INSTRUCTION_SIZE);
    }
    for (uint32_t i = 0; i < a->literals.count; i += INSTRUCTION_SIZE) put(a, word_at(a->literals.items + i));
}

/* An fmov holds a float's sign, an exponent from -3 to 4, and four bits of fraction. */
static uint32_t float_pattern(Width width, uint64_t bits) {
    int fraction_bits = width == QWORD ? 52 : 23, exponent_bits = width == QWORD ? 11 : 8;
    int bias = (1 << (exponent_bits - 1)) - 1, exponent = (int)(bits >> fraction_bits) & ((1 << exponent_bits) - 1);
    if (__builtin_ctzll(bits) < fraction_bits - 4 || exponent < bias - 3 || exponent > bias + 4) return NO_PATTERN;
    return (uint32_t)(bits >> (fraction_bits + exponent_bits) << 7 | (bits >> (fraction_bits - 4) & 0x7f)) << 13;
}

/* A literal and its load take the room of three instructions. */
void asm_load_bits(Assembler *a, Width width, Register r, int64_t bits) {
    if (width != QWORD) bits = (uint32_t)bits;
    if (!register_is_float(r)) {
        uint32_t start = a->size;
        asm_load_constant(a, r, bits);
        if (a->size - start <= 3 * INSTRUCTION_SIZE) return;
        a->size = start;
    } else if (!bits) {
        return asm_op(a, DWORD, X_XORPS, r, in_register(r));
    } else if (float_pattern(width, (uint64_t)bits) != NO_PATTERN) {
        return a64_float(a, width, A_FMOV_IMMEDIATE | float_pattern(width, (uint64_t)bits), r, X0, X0);
    }
    load_literal(a, width, r, asm_literal(a, &bits, sizeof bits));
}

/* Memory. */

static bool is_scaled_offset(Width width, int32_t offset) {
    return offset >= 0 && !(offset & ((1 << width) - 1)) && offset >> width < 1 << 12;
}

static bool is_direct(Width width, Operand operand) {
    int32_t offset = operand.displacement;
    if (operand.base == NO_REGISTER) return false;
    if (operand.index != NO_REGISTER) return !offset && (!operand.shift || operand.shift == width);
    return (offset >= -256 && offset < 256) || is_scaled_offset(width, offset);
}

static void load_address(Assembler *a, Width width, Register r, Operand operand) {
    if (operand.index == NO_REGISTER && operand.base == NO_REGISTER) {
        asm_load_field(a, r, FIELD_WORD, (uint32_t)operand.displacement);
        VECTOR_PUSH_IN(a->arena, &a->absolute_ends, a->size);
        return;
    }
    if (operand.index == NO_REGISTER) return a64_immediate(a, width, X_ADD, r, operand.base, operand.displacement);
    if (operand.base == NO_REGISTER)
        a64_shift(a, width, SHIFT_SHL, r, operand.index, operand.shift);
    else
        a64_int(a, width, A_ADD | with_shift(SHIFT_SHL, operand.shift), r, operand.base, operand.index);
    if (operand.displacement) a64_immediate(a, width, X_ADD, r, r, operand.displacement);
}

Register a64_address(Assembler *a, Operand operand) {
    if (operand.base != NO_REGISTER && operand.index == NO_REGISTER && !operand.displacement) return operand.base;
    load_address(a, QWORD, ADDRESS_TEMPORARY, operand);
    return ADDRESS_TEMPORARY;
}

/* Offsets reach much further up than down, so a far part of the frame is named from the stack pointer. */
Operand a64_reach(Assembler *a, Width width, Operand operand) {
    if (is_direct(width, operand)) return operand;
    int32_t offset = operand.displacement;
    if (operand.index == NO_REGISTER && operand.base != NO_REGISTER) {
        Operand from_top = at(SP, a->frame_bytes + offset);
        if (operand.base == X29 && is_direct(width, from_top)) return from_top;
        asm_load_constant(a, ADDRESS_TEMPORARY, offset);
        return at_indexed(operand.base, ADDRESS_TEMPORARY, 0, 0);
    }
    if (operand.index == NO_REGISTER || !is_direct(width, at(ADDRESS_TEMPORARY, offset))) offset = 0;
    operand.displacement -= offset;
    return at(a64_address(a, operand), offset);
}

typedef enum { STORES, LOADS, LOADS_SIGNED_LONG, LOADS_SIGNED_INT } Direction;

static void transfer(Assembler *a, Width width, Direction direction, Register r, Operand operand) {
    operand = a64_reach(a, width, operand);
    uint32_t opcode = 0x38000000 | (uint32_t)width << 30 | (uint32_t)register_is_float(r) << 26 | direction << 22;
    if (width == WHOLE_VECTOR) opcode |= 1 << 23;
    uint32_t offset = (uint32_t)operand.displacement;
    if (operand.index != NO_REGISTER)
        opcode |= 0x206800 | number(operand.index) << 16 | (uint32_t)(operand.shift != 0) << 12;
    else if (is_scaled_offset(width, operand.displacement))
        opcode |= 0x1000000 | offset >> width << 10;
    else
        opcode |= (offset & 0x1ff) << 12;
    a64_int(a, DWORD, opcode, r, operand.base, X0);
}

static void move(Assembler *a, Width width, Register to, Register from) {
    if (width == WHOLE_VECTOR)
        a64_int(a, DWORD, A_MOVE_VECTOR, to, from, from);
    else if (register_is_float(to) && register_is_float(from))
        a64_float(a, width, A_FMOV, to, from, X0);
    else if (register_is_float(to) || register_is_float(from))
        a64_float(a, width, (register_is_float(to) ? A_FMOV_FROM_INT : A_FMOV_TO_INT) | wide_if(width), to, from, X0);
    else if (to == SP || from == SP)
        a64_immediate(a, QWORD, X_ADD, to, from, 0);
    else
        a64_int(a, width, A_ORR, to, ZERO_REGISTER, from);
}

void asm_load(Assembler *a, Width width, Register r, Operand from) {
    if (from.base == LITERALS)
        load_literal(a, width, r, from);
    else if (from.is_memory)
        transfer(a, width, LOADS, r, from);
    else if (from.base != r)
        move(a, width, r, from.base);
}

void asm_store(Assembler *a, Width width, Operand to, Register r) {
    if (to.is_memory)
        transfer(a, width, STORES, r, to);
    else
        asm_load(a, width, to.base, in_register(r));
}

void asm_move_vector(Assembler *a, int bytes, Operand to, Operand from) {
    ASSERT(bytes == 1 << WHOLE_VECTOR);
    if (to.is_memory) return asm_store(a, WHOLE_VECTOR, to, from.base);
    asm_load(a, WHOLE_VECTOR, to.base, from);
}

static void extend(Assembler *a, Width from, bool is_signed, Register r, Operand operand) {
    Width to = from == DWORD ? QWORD : DWORD;
    if (!operand.is_memory)
        return move_bit_field(a, to, is_signed ? A_SBFM : A_UBFM, r, operand.base, 0, (8 << from) - 1);
    transfer(a, from, !is_signed ? LOADS : to == QWORD ? LOADS_SIGNED_LONG : LOADS_SIGNED_INT, r, operand);
}

/* A byte is extended with zeros, and so can be compared only for equality. */
static Register value_in(Assembler *a, Width width, Operand operand) {
    if (width < DWORD)
        extend(a, width, false, VALUE_TEMPORARY, operand);
    else if (operand.is_memory)
        asm_load(a, width, VALUE_TEMPORARY, operand);
    else
        return operand.base;
    return VALUE_TEMPORARY;
}

static bool only_sets_flags(Encoding encoding) { return encoding == X_CMP || encoding == X_TEST; }

static void compare_floats(Assembler *a, Width width, Register r, Operand operand) {
    Register other = operand.is_memory ? FLOAT_TEMPORARY : operand.base;
    asm_load(a, width, other, operand);
    a64_float(a, width, A_FCMP, X0, r, other);
}

void asm_op(Assembler *a, Width width, Encoding encoding, Register r, Operand operand) {
    if (encoding & X_CMOV)
        return a64_int(a, width, A_CSEL | with_condition(encoding & 15), r, value_in(a, width, operand), r);
    if (encoding == X_XOR && operand_is(operand, r)) return asm_load_constant(a, r, 0);
    /* It stands for a comparison with 0, after which an unsigned condition must hold too. `tst` clears the carry. */
    if (encoding == X_TEST && operand_is(operand, r)) return asm_immediate(a, width, X_CMP, operand, 0);
    switch (encoding) {
    case X_LOAD: return operand.is_memory ? asm_load(a, width, r, operand) : move(a, width, r, operand.base);
    case X_STORE: return asm_store(a, width, operand, r);
    case X_LEA: return load_address(a, width, r, operand);
    case X_MOVZX8: return extend(a, BYTE, false, r, operand);
    case X_MOVZX16: return extend(a, WORD, false, r, operand);
    case X_MOVSX8: return extend(a, BYTE, true, r, operand);
    case X_MOVSX16: return extend(a, WORD, true, r, operand);
    case X_MOVSXD: return extend(a, DWORD, true, r, operand);
    case X_XORPS: ASSERT(operand_is(operand, r)); return put(a, 0x2f00e400 | number(r)); /* movi */
    case X_UCOMISS: return compare_floats(a, DWORD, r, operand);
    case X_UCOMISD: return compare_floats(a, QWORD, r, operand);
    default:
        with_register(a, width, encoding, only_sets_flags(encoding) ? ZERO_REGISTER : r, r,
                      value_in(a, width, operand));
    }
}

static Register constant_in(Assembler *a, Width width, int32_t value) {
    if (value) asm_load_constant(a, VALUE_TEMPORARY, width == QWORD ? value : (int64_t)(uint32_t)value);
    return value ? VALUE_TEMPORARY : ZERO_REGISTER;
}

void asm_immediate(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value) {
    if (encoding == X_STORE) {
        ASSERT(operand.is_memory);
        return asm_store(a, width, operand, constant_in(a, width, value));
    }
    if (width == BYTE) value = (uint8_t)value;
    if (encoding == X_TEST && !operand.is_memory) width = MAX(width, DWORD);
    if (only_sets_flags(encoding))
        return a64_immediate(a, width, encoding, ZERO_REGISTER, value_in(a, width, operand), value);
    if (!operand.is_memory) return a64_immediate(a, width, encoding, operand.base, operand.base, value);
    operand = a64_reach(a, width, operand);
    a64_immediate(a, width, encoding == X_SUB ? X_CMP : encoding, VALUE_TEMPORARY, value_in(a, width, operand), value);
    asm_store(a, width, operand, VALUE_TEMPORARY);
}

void asm_immediate_field(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value) {
    ASSERT(encoding == X_STORE || encoding == X_CMP);
    if (operand.is_memory) operand = a64_reach(a, width, operand);
    asm_load_field(a, CONSTANT_TEMPORARY, FIELD_WORD, (uint32_t)value);
    if (encoding == X_STORE) return asm_store(a, width, operand, CONSTANT_TEMPORARY);
    with_register(a, width, encoding, ZERO_REGISTER, value_in(a, width, operand), CONSTANT_TEMPORARY);
}

/* Memory order. */

void a64_fence(Assembler *a, DataBarrier barrier) { put(a, 0xd50330bf | (uint32_t)barrier << 8); }
void a64_pause(Assembler *a) { put(a, 0xd5033fdf); } /* As arch_spin_pause. */

static void ordered(Assembler *a, Width width, uint32_t opcode, Register t, Register address, Register s) {
    a64_int(a, DWORD, opcode | (uint32_t)width << 30, t, address, s);
}

void a64_load_acquire(Assembler *a, Width width, Register r, Register address) {
    ordered(a, width, 0x08dffc00, r, address, X0);
}

void a64_store_release(Assembler *a, Width width, Register r, Register address) {
    ordered(a, width, 0x089ffc00, r, address, X0);
}

/* Each load acquires and each store releases. */
static void retry_exclusively(Assembler *a, Atomic atomic) {
    Label again = {0}, done = {0};
    Register stored = atomic.value, has_failed = SAVED_LINK;
    asm_bind(a, &again);
    ordered(a, atomic.width, 0x085ffc00, atomic.found, atomic.address, X0);
    if (atomic.kind == ATOMIC_COMPARE_EXCHANGE) {
        asm_op(a, atomic.width, X_CMP, atomic.found, in_register(atomic.expected));
        asm_jump(a, CC_NE, &done);
    } else if (atomic.kind != ATOMIC_EXCHANGE) {
        stored = CONSTANT_TEMPORARY;
        a64_int(a, atomic.width, atomic.kind == ATOMIC_ADD ? A_ADD : A_ORR, stored, atomic.found, atomic.value);
    }
    ordered(a, atomic.width, 0x0800fc00, stored, atomic.address, has_failed);
    asm_jump_if_zero(a, DWORD, in_register(has_failed), false, &again);
    asm_bind(a, &done);
}

void a64_atomic(Assembler *a, Atomic atomic) {
    static const uint32_t opcodes[] = {
        [ATOMIC_ADD] = 0x38e00000, [ATOMIC_OR] = 0x38e03000, [ATOMIC_EXCHANGE] = 0x38e08000};
    if (!atomic.uses_lse)
        retry_exclusively(a, atomic);
    else if (atomic.kind == ATOMIC_COMPARE_EXCHANGE)
        ordered(a, atomic.width, 0x08e0fc00, atomic.value, atomic.address, atomic.found);
    else
        ordered(a, atomic.width, opcodes[atomic.kind], atomic.found, atomic.address, atomic.value);
}

void asm_acquire(Assembler *a) { a64_fence(a, DMB_LOADS); }
void asm_publish(Assembler *a) { a64_fence(a, DMB_STORES); }

void asm_store_release(Assembler *a, Operand to, int32_t value) {
    Register address = a64_address(a, to);
    a64_store_release(a, DWORD, constant_in(a, DWORD, value), address);
}

void asm_store_fenced(Assembler *a, Operand to, Register r) {
    a64_store_release(a, DWORD, r, a64_address(a, to));
    a64_fence(a, DMB_ALL);
}

void asm_check_float_mode(Assembler *a, Register scratch, UNUSED Operand spare, Label *failure) {
    put(a, 0xd53b4400 | number(scratch)); /* mrs fpcr */
    asm_jump_if_zero(a, QWORD, in_register(scratch), false, failure);
}

/* Frames. The stack pointer is always a multiple of 16. */

void asm_push(Assembler *a, Operand operand) { put(a, 0xf81f0fe0 | number(value_in(a, QWORD, operand))); }
void asm_pop(Assembler *a, Register r) { put(a, 0xf84107e0 | number(r)); }

void asm_enter(Assembler *a, int32_t frame_bytes) {
    ASSERT(frame_bytes % 16 == 0); /* A processor would fault, but qemu does not. */
    put(a, PUSH_LINK);
    move(a, QWORD, X29, SP);
    if (frame_bytes) a64_immediate(a, QWORD, X_SUB, SP, SP, frame_bytes);
    a->frame_bytes = frame_bytes;
}

void asm_set_return_address(Assembler *a, Operand from) { asm_load(a, QWORD, LINK_REGISTER, from); }

void asm_leave(Assembler *a) {
    move(a, QWORD, SP, X29);
    put(a, 0xa8c17bfd); /* ldp x29, x30, [sp], 16 */
}

void asm_return(Assembler *a) { put(a, 0xd65f03c0); }
void asm_breakpoint(Assembler *a) { put(a, 0xd4200000); }

/* Jumps. Each that waits for a label holds its distance from the one before. */

static bool is_unconditional(const uint8_t *jump) { return (word_at(jump) & 0xfc000000) == A_B; }

static void set_distance(Assembler *a, uint32_t end, int64_t bytes) {
    uint8_t *jump = a->bytes + end - INSTRUCTION_SIZE;
    set_bits(jump, is_unconditional(jump) ? 0 : 5, is_unconditional(jump) ? 26 : 19,
             (uint64_t)(bytes / INSTRUCTION_SIZE));
}

void asm_land(Assembler *a, uint32_t skip) { set_distance(a, skip, a->size - skip + INSTRUCTION_SIZE); }

/* Code that is too long is given up, and its distances may have overflowed. */
void asm_bind(Assembler *a, Label *label) {
    label->bound = a->size + 1;
    if (a->size >= LONGEST_CODE_BYTES) return;
    for (uint32_t end = label->last_use, previous; end; end = previous) {
        previous = word_at(a->bytes + end - sizeof previous);
        set_bits(a->bytes + end - sizeof previous, 0, 32, a->size - end);
    }
    for (uint32_t end = label->last_short_use, back; end; end = back ? end - back : 0) {
        const uint8_t *jump = a->bytes + end - INSTRUCTION_SIZE;
        back = (word_at(jump) >> (is_unconditional(jump) ? 0 : 5) & 0x7ffff) * INSTRUCTION_SIZE;
        asm_land(a, end);
    }
}

static void put_with_label(Assembler *a, uint32_t instruction, Label *label) {
    put(a, instruction);
    if (label->bound) return set_distance(a, a->size, (int64_t)label->bound - 1 - a->size + INSTRUCTION_SIZE);
    set_distance(a, a->size, label->last_short_use ? a->size - label->last_short_use : 0);
    label->last_short_use = a->size;
}

static uint32_t jump_if(ConditionCode cc) { return cc == CC_ALWAYS ? A_B : A_BRANCH_IF | cc; }

void asm_jump(Assembler *a, ConditionCode cc, Label *label) { put_with_label(a, jump_if(cc), label); }

static uint32_t jump_if_zero(Assembler *a, Width width, Operand operand, bool is_zero) {
    return (is_zero ? A_CBZ : A_CBNZ) | wide_if(width) | number(value_in(a, width, operand));
}

void asm_jump_if_zero(Assembler *a, Width width, Operand operand, bool is_zero, Label *label) {
    put_with_label(a, jump_if_zero(a, width, operand, is_zero), label);
}

uint32_t asm_skip_if_zero(Assembler *a, Width width, Operand operand, bool is_zero) {
    put(a, jump_if_zero(a, width, operand, is_zero));
    return a->size;
}

void asm_label_address(Assembler *a, Register r, Label *label) { put_with_label(a, A_ADR | number(r), label); }

uint32_t asm_skip(Assembler *a, ConditionCode cc) {
    put(a, jump_if(cc));
    return a->size;
}

/* Only bit 0 can be tested so: asm_land writes zeros where the instruction has the bit's number. */
uint32_t a64_skip_if_odd(Assembler *a, Register r) {
    put(a, A_TBNZ | number(r));
    return a->size;
}

static void put_relocated(Assembler *a, uint32_t instruction, const void *target) {
    put(a, instruction);
    VECTOR_PUSH_IN(a->arena, &a->relocations, ((Relocation){a->size, target}));
}

void asm_jump_to(Assembler *a, ConditionCode cc, const void *target) {
    uint32_t stays = cc == CC_ALWAYS ? 0 : asm_skip(a, cc ^ 1);
    put_relocated(a, A_B, target);
    if (stays) asm_land(a, stays);
}

/* Code without a frame calls only stubs that call nothing. */
void asm_call_to(Assembler *a, const void *target) {
    if (!a->frame_bytes) move(a, QWORD, SAVED_LINK, LINK_REGISTER);
    put_relocated(a, A_BL, target);
    if (!a->frame_bytes) move(a, QWORD, LINK_REGISTER, SAVED_LINK);
}

void asm_jump_indirect(Assembler *a, Operand operand) { a64_int(a, DWORD, A_BR, X0, value_in(a, QWORD, operand), X0); }
void asm_call_indirect(Assembler *a, Operand operand) { a64_int(a, DWORD, A_BLR, X0, value_in(a, QWORD, operand), X0); }

void asm_call_pushing(Assembler *a, Register target) {
    Label after = {0};
    asm_label_address(a, LINK_REGISTER, &after);
    put(a, PUSH_LINK);
    asm_call_indirect(a, in_register(target));
    a64_immediate(a, QWORD, X_ADD, SP, SP, 2 * sizeof(void *));
    asm_bind(a, &after);
}
