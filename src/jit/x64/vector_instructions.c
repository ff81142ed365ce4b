/* One table says both which vector operations x86-64 has and how they are encoded. AVX2 is the least that is used. With
 * AVX-512 masks are still vectors: they pass through k1 only within one node. */
#include "jit/x64/vector_instructions.h"

#include "classfile/descriptor.h"
#include "jit/queries/machine.h"

#include <string.h>

#define K1 RCX /* It has that register's number. */

/* An Encoding, with flags above it. 0 stands for no instruction. */
typedef uint64_t VectorOpcode;
#define AVX512 (1ull << 32)  /* Only AVX-512 has it. */
#define W1 (1ull << 33)      /* Its W bit is set. In AVX-512 it also is for all 64-bit lanes. */
#define W0 (1ull << 34)      /* ... unless it has this flag. */
#define SPECIAL (1ull << 35) /* It is not simply one instruction. */

#define NP(code) (0x0f00 | (code))
#define P(code) (PREFIX_66 | 0x0f00 | (code))
#define P38(code) (PREFIX_66 | 0x0f3800 | (code))
#define P3A(code) (PREFIX_66 | 0x0f3a00 | (code))
#define F2(code) (PREFIX_F2 | 0x0f00 | (code))
#define F3(code) (PREFIX_F3 | 0x0f00 | (code))
#define F338(code) (PREFIX_F3 | 0x0f3800 | (code))
#define FLOAT_PAIR(code) [4] = NP(code), P(code)
#define EVERY_LANE(opcode) opcode, opcode, opcode, opcode, opcode, opcode

static const char lane_letters[] = "BSIJFD";
static int column_of(char lane) { return (int)(strchr(lane_letters, lane) - lane_letters); }

static const VectorOpcode opcodes[LANES_OP_COUNT][6] = {
    [LANES_BROADCAST] = {P38(0x78), P38(0x79), P38(0x58), P38(0x59), P38(0x58), P38(0x59)},
    [LANES_FILL] = {EVERY_LANE(SPECIAL)},
    [LANES_ADD] = {P(0xfc), P(0xfd), P(0xfe), P(0xd4), FLOAT_PAIR(0x58)},
    [LANES_SUB] = {P(0xf8), P(0xf9), P(0xfa), P(0xfb), FLOAT_PAIR(0x5c)},
    [LANES_MUL] = {0, P(0xd5), P38(0x40), P38(0x40) | AVX512, FLOAT_PAIR(0x59)},
    [LANES_MUL_HALVES] = {[3] = P(0xf4)},
    [LANES_DIV] = {FLOAT_PAIR(0x5e)},
    [LANES_MIN] = {P38(0x38), P(0xea), P38(0x39), P38(0x39) | AVX512},
    [LANES_MAX] = {P38(0x3c), P(0xee), P38(0x3d), P38(0x3d) | AVX512},
    [LANES_LESSER] = {FLOAT_PAIR(0x5d)},
    [LANES_GREATER] = {FLOAT_PAIR(0x5f)},
    [LANES_UNSIGNED_MIN] = {P(0xda), P38(0x3a), P38(0x3b), P38(0x3b) | AVX512},
    [LANES_UNSIGNED_MAX] = {P(0xde), P38(0x3e), P38(0x3f), P38(0x3f) | AVX512},
    [LANES_SATURATING_ADD] = {P(0xec), P(0xed)},
    [LANES_SATURATING_SUB] = {P(0xe8), P(0xe9)},
    [LANES_UNSIGNED_SATURATING_ADD] = {P(0xdc), P(0xdd)},
    [LANES_UNSIGNED_SATURATING_SUB] = {P(0xd8), P(0xd9)},
    [LANES_AND] = {EVERY_LANE(P(0xdb))},
    [LANES_OR] = {EVERY_LANE(P(0xeb))},
    [LANES_XOR] = {EVERY_LANE(P(0xef))},
    [LANES_ABS] = {P38(0x1c), P38(0x1d), P38(0x1e), P38(0x1f) | AVX512},
    [LANES_SQRT] = {FLOAT_PAIR(0x51)},
    [LANES_FMA] = {[4] = P38(0xb8), P38(0xb8) | W1},
    [LANES_ROUND] = {[4] = P3A(0x08), P3A(0x09)},
    [LANES_BIT_COUNT] = {P38(0x54) | AVX512, P38(0x54) | AVX512 | W1, P38(0x55) | AVX512, P38(0x55) | AVX512},
    [LANES_LEADING_ZEROS] = {0, 0, P38(0x44) | AVX512, P38(0x44) | AVX512},
    [LANES_SHL] = {0, P38(0x12) | AVX512 | W1, P38(0x47), P38(0x47) | W1},
    [LANES_SHR] = {0, P38(0x11) | AVX512 | W1, P38(0x46), P38(0x46) | AVX512},
    [LANES_USHR] = {0, P38(0x10) | AVX512 | W1, P38(0x45), P38(0x45) | W1},
    [LANES_ROTATE] = {0, 0, P38(0x15) | AVX512, P38(0x15) | AVX512},
    [LANES_SHL_BY] = {0, P(0x71), P(0x72), P(0x73)},
    [LANES_SHR_BY] = {0, P(0x71), P(0x72), P(0x72) | AVX512},
    [LANES_USHR_BY] = {0, P(0x71), P(0x72), P(0x73)},
    [LANES_EQ] = {P(0x74), P(0x75), P(0x76), P38(0x29), FLOAT_PAIR(0xc2)},
    [LANES_LT] = {P(0x64), P(0x65), P(0x66), P38(0x37), FLOAT_PAIR(0xc2)}, /* For integers these are "greater". */
    [LANES_LE] = {FLOAT_PAIR(0xc2)},
    [LANES_BLEND] = {EVERY_LANE(P3A(0x4c))},
    [LANES_MASK_BITS] = {P(0xd7), SPECIAL | AVX512, NP(0x50), P(0x50), FLOAT_PAIR(0x50)},
    [LANES_COMPARE_BITS] = {EVERY_LANE(SPECIAL | AVX512)},
    [LANES_MASK_OF_BITS] = {F338(0x28) | AVX512, F338(0x28) | AVX512 | W1, F338(0x38) | AVX512, F338(0x38) | AVX512,
                            F338(0x38) | AVX512, F338(0x38) | AVX512},
    [LANES_PACK] = {P(0x67), P38(0x2b), NP(0xc6)},
    [LANES_RESIZE] = {EVERY_LANE(SPECIAL)},
    [LANES_UPPER_HALF] = {EVERY_LANE(SPECIAL)},
    [LANES_JOIN] = {EVERY_LANE(SPECIAL)},
    [LANES_INSERT] = {P3A(0x20), P(0xc4), P3A(0x22), P3A(0x22) | W1},
    [LANES_REPEAT_HALF] = {EVERY_LANE(P3A(0x00) | W1)},
    [LANES_SKIP_BYTES] = {EVERY_LANE(P(0x73))},
    [LANES_FIRST_LANE] = {P(0x7e), P(0x7e), P(0x7e), P(0x7e) | W1, SPECIAL, SPECIAL},
    [LANES_PERMUTE] = {P38(0x8d) | AVX512, P38(0x8d) | AVX512 | W1, P38(0x36), P38(0x36) | AVX512, P38(0x36),
                       P38(0x36) | AVX512},
    [LANES_SHUFFLE_BYTES] = {P38(0x00)},
    [LANES_COMPRESS] = {P38(0x63) | AVX512, P38(0x63) | AVX512 | W1, P38(0x8b) | AVX512, P38(0x8b) | AVX512,
                        P38(0x8b) | AVX512, P38(0x8b) | AVX512},
    [LANES_EXPAND] = {P38(0x62) | AVX512, P38(0x62) | AVX512 | W1, P38(0x89) | AVX512, P38(0x89) | AVX512,
                      P38(0x89) | AVX512, P38(0x89) | AVX512},
};

/* By the source's lane and the result's. Zero extensions come 0x10 after the sign extensions. */
#define WIDEN(code) (P38(code) | W0)
#define NARROW(code) (F338(code) | AVX512 | W0)
static const VectorOpcode conversions[6][6] = {
    {0, WIDEN(0x20), WIDEN(0x21), WIDEN(0x22)},
    {NARROW(0x30), 0, WIDEN(0x23), WIDEN(0x24)},
    {NARROW(0x31), NARROW(0x33), 0, WIDEN(0x25), NP(0x5b), F3(0xe6) | W0},
    {NARROW(0x32), NARROW(0x34), NARROW(0x35), 0, NP(0x5b) | AVX512 | W1, F3(0xe6) | AVX512},
    {0, 0, F3(0x5b), P(0x7a) | AVX512 | W0, 0, NP(0x5a) | W0},
    {0, 0, P(0xe6) | W1, P(0x7a) | AVX512, P(0x5a) | W1, 0},
};

static VectorOpcode opcode_of(VectorForm form) {
    if (form.op == LANES_CONVERT) return conversions[column_of(form.from)][column_of(form.lane)];
    if (form.op == LANES_ZERO_EXTEND) return conversions[column_of(form.from)][column_of(form.lane)] + 0x10;
    return opcodes[form.op][column_of(form.lane)];
}

int target_vector_bytes(void) {
    return !CPU_HAS(avx2) || !CPU_HAS(fma) || !CPU_HAS(popcnt) ? 0 : CPU_HAS(avx512_vbmi2) ? 64 : 32;
}

bool target_has_vector_form(VectorForm form) {
    VectorOpcode opcode = opcode_of(form);
    int shift = type_shift(form.lane), bytes = form.lanes << shift;
    if (form.op == LANES_PERMUTE && shift >= 2 && bytes <= 16) return false;
    return opcode && bytes <= target_vector_bytes() && (!(opcode & AVX512) || CPU_HAS(avx512_vbmi2));
}

bool target_saturates_floats(void) { return false; }

Masking target_masking(char lane) {
    return CPU_HAS(avx512_vbmi2) ? MASKING_BY_BITS : type_shift(lane) >= 2 ? MASKING_BY_VECTOR : MASKING_NONE;
}

/* What the instructions of one node have in common. */
typedef struct {
    Assembler *a;
    int bytes;
    char lane;
} Encoder;

static void put_masked(Encoder e, VectorOpcode opcode, Register r, Register source, Operand operand, EvexMask mask) {
    Encoding encoding = (Encoding)(uint32_t)opcode;
    if (e.bytes < 64 && !(opcode & AVX512))
        return asm_vex(e.a, encoding, opcode & W1, e.bytes == 32, r, source, operand);
    bool is_wide = opcode & W1 || (type_shift(e.lane) == 3 && !(opcode & W0));
    asm_evex(e.a, encoding, is_wide, e.bytes, mask, r, source, operand);
}

static void put(Encoder e, VectorOpcode opcode, Register r, Register source, Register operand) {
    put_masked(e, opcode, r, source, in_register(operand), EVEX_UNMASKED);
}

static void put_with_byte(Encoder e, VectorOpcode opcode, Register r, Register source, Register operand, int byte) {
    put(e, opcode, r, source, operand);
    asm_byte(e.a, byte);
}

static void copy(Encoder e, Register to, Register from) {
    asm_move_vector(e.a, e.bytes, in_register(to), in_register(from));
}

static void bits_to_k1(Assembler *a, Register bits) {
    asm_vex(a, (Encoding)F2(0x92), true, false, K1, NO_REGISTER, in_register(bits));
}

static void k1_to_bits(Assembler *a, Register bits) {
    asm_vex(a, (Encoding)F2(0x93), true, false, bits, NO_REGISTER, in_register(K1));
}

static VectorOpcode k1_to_vector(char lane) { return opcodes[LANES_MASK_OF_BITS][column_of(lane)]; }

static void encode_broadcast(Encoder e, VectorOpcode opcode, Register r, Register scalar) {
    static const VectorOpcode from_integer[] = {P38(0x7a), P38(0x7b), P38(0x7c), P38(0x7c)};
    if (register_is_float(scalar)) return put(e, opcode, r, NO_REGISTER, scalar);
    if (CPU_HAS(avx512_vbmi2)) return put(e, from_integer[type_shift(e.lane)] | AVX512, r, NO_REGISTER, scalar);
    asm_vex(e.a, X_MOVD_TO_XMM, true, false, r, NO_REGISTER, in_register(scalar));
    put(e, opcode, r, NO_REGISTER, r);
}

enum { TERNARY_LOGIC = P3A(0x25) };

static void encode_fill(Encoder e, Register r, bool is_set) {
    if (!is_set) return put((Encoder){e.a, 16, 'I'}, P(0xef), r, r, r);
    if (e.bytes < 64) return put(e, P(0x76), r, r, r);
    put_with_byte(e, TERNARY_LOGIC, r, r, r, 0xff);
}

/* The result is k1 if the flags or the size call for AVX-512. */
static void encode_comparison(Encoder e, VectorOp op, VectorOpcode flags, Register r, const Register *in) {
    enum { EQUAL = 0, LESS = 0x11, LESS_OR_EQUAL = 0x12 };
    VectorOpcode opcode = opcodes[op][column_of(e.lane)] | flags;
    if (e.lane != 'F' && e.lane != 'D') return put(e, opcode, r, in[1], in[0]);
    put_with_byte(e, opcode, r, in[0], in[1], op == LANES_EQ ? EQUAL : op == LANES_LT ? LESS : LESS_OR_EQUAL);
}

/* The byte after a ternary logic instruction is the truth table for its three operands. */
static void encode_blend(Encoder e, VectorOpcode opcode, Register r, Register mask, Register yes, Register no) {
    if (e.bytes < 64) return put_with_byte(e, opcode, r, no, yes, (mask - XMM0) << 4);
    if (r == yes) return put_with_byte(e, TERNARY_LOGIC, r, mask, no, 0xe2);
    if (r == no) return put_with_byte(e, TERNARY_LOGIC, r, mask, yes, 0xb8);
    copy(e, r, mask);
    put_with_byte(e, TERNARY_LOGIC, r, yes, no, 0xca);
}

/* The table has the form that overwrites the addend. The one that overwrites a factor comes 0x10 before it. */
static void encode_fma(Encoder e, VectorOpcode opcode, Register r, const Register *in) {
    if (r != in[2] && (r == in[0] || r == in[1])) return put(e, opcode - 0x10, r, in[r == in[0]], in[2]);
    copy(e, r, in[2]);
    put(e, opcode, r, in[0], in[1]);
}

static void encode_mask_bits(Encoder e, VectorOpcode opcode, Register r, Register mask) {
    if (e.bytes < 64 && !(opcode & AVX512)) return put(e, opcode, r, NO_REGISTER, mask);
    put(e, k1_to_vector(e.lane) + 1, K1, NO_REGISTER, mask); /* The opposite move has the next opcode. */
    k1_to_bits(e.a, r);
}

/* That of the widest vector among the result and the inputs. */
static int instruction_bytes(const Node *node) {
    int bytes = type_bytes(node->type);
    for (uint32_t i = 0; i < node->input_count; i++) bytes = MAX(bytes, type_bytes(node->inputs[i]->type));
    return bytes;
}

void encode_vector_operation(Assembler *a, const Node *node, Register r, const Register *in) {
    VectorForm form = node->vector;
    Encoder e = {a, instruction_bytes(node), form.lane};
    VectorOpcode opcode = opcode_of(form);
    ASSERT(target_has_vector_form(form));
    /* In the shifts, a number takes the place of the first register and extends the opcode. */
    switch ((VectorOp)form.op) {
    case LANES_BROADCAST: return encode_broadcast(e, opcode, r, in[0]);
    case LANES_FILL: return encode_fill(e, r, form.immediate);
    case LANES_FMA: return encode_fma(e, opcode, r, in);
    case LANES_ROUND: return put_with_byte(e, opcode, r, NO_REGISTER, in[0], form.immediate);
    case LANES_SHL_BY: return put_with_byte(e, opcode, 6, r, in[0], form.immediate);
    case LANES_SHR_BY: return put_with_byte(e, opcode, 4, r, in[0], form.immediate);
    case LANES_USHR_BY: return put_with_byte(e, opcode, 2, r, in[0], form.immediate);
    case LANES_SKIP_BYTES: return put_with_byte(e, opcode, 3, r, in[0], form.immediate);
    case LANES_EQ:
    case LANES_LT:
    case LANES_LE:
        encode_comparison(e, form.op, 0, e.bytes < 64 ? r : K1, in);
        if (e.bytes == 64) put(e, k1_to_vector(e.lane), r, NO_REGISTER, K1);
        return;
    case LANES_COMPARE_BITS: encode_comparison(e, (VectorOp)form.immediate, AVX512, K1, in); return k1_to_bits(a, r);
    case LANES_BLEND: return encode_blend(e, opcode, r, in[0], in[1], in[2]);
    case LANES_MASK_BITS: return encode_mask_bits(e, opcode, r, in[0]);
    case LANES_MASK_OF_BITS: bits_to_k1(a, in[0]); return put(e, opcode, r, NO_REGISTER, K1);
    case LANES_CONVERT:
        if ((opcode & ~0xffull) == NARROW(0)) return put(e, opcode, in[0], NO_REGISTER, r);
        return put(e, opcode, r, NO_REGISTER, in[0]);
    case LANES_PACK:
        put(e, opcode, r, in[0], in[1]);
        if (e.lane == 'I') asm_byte(a, 0x88); /* The even lanes of each. */
        return;
    case LANES_RESIZE:
        return copy((Encoder){a, MIN(type_bytes(node->type), type_bytes(node->inputs[0]->type)), 0}, r, in[0]);
    case LANES_UPPER_HALF: return put_with_byte(e, e.bytes < 64 ? P3A(0x39) : P3A(0x3b) | W1, in[0], NO_REGISTER, r, 1);
    case LANES_JOIN: return put_with_byte(e, e.bytes < 64 ? P3A(0x38) : P3A(0x3a) | W1, r, in[0], in[1], 1);
    case LANES_INSERT: return put_with_byte(e, opcode, r, in[0], in[1], form.immediate);
    case LANES_REPEAT_HALF: return put_with_byte(e, opcode, r, NO_REGISTER, in[0], form.immediate ? 0xee : 0x44);
    case LANES_FIRST_LANE: return opcode == SPECIAL ? copy(e, r, in[0]) : put(e, opcode, in[0], NO_REGISTER, r);
    case LANES_PERMUTE: return put(e, opcode, r, in[1], in[0]);
    case LANES_COMPRESS:
    case LANES_EXPAND:
        if (r != in[0]) encode_fill(e, r, false); /* Zen processors would wait for its old value. */
        bits_to_k1(a, in[1]);
        if (form.op == LANES_COMPRESS) return put_masked(e, opcode, in[0], NO_REGISTER, in_register(r), EVEX_ZEROING);
        return put_masked(e, opcode, r, NO_REGISTER, in_register(in[0]), EVEX_ZEROING);
    default:
        if (node->input_count == 1) return put(e, opcode, r, NO_REGISTER, in[0]);
        return put(e, opcode, r, in[0], in[1]);
    }
}

void encode_vector_access_mask(Assembler *a, const Node *node, Register mask) {
    if (vector_access_mask(node) && !register_is_float(mask)) bits_to_k1(a, mask);
}

/* Of less than 128 bits. */
static void encode_partial_access(Encoder e, int shift, bool stores, Operand address, Register value) {
    static const VectorOpcode loading[] = {P3A(0x20), P(0xc4), P(0x6e), F3(0x7e)};
    static const VectorOpcode storing[] = {P3A(0x14), P3A(0x15), P(0x7e), P(0xd6)};
    Register source = !stores && shift < 2 ? value : NO_REGISTER;
    put_masked(e, stores ? storing[shift] : loading[shift], value, source, address, EVEX_UNMASKED);
    if (shift < 2) asm_byte(e.a, 0);
}

void encode_vector_access(Assembler *a, const Node *node, Operand address, Register value, Register mask) {
    bool stores = node->op == IR_VECTOR_STORE;
    int shift = type_shift(node->access.letter), bytes = node->access.lanes << shift;
    Encoder e = {a, MAX(bytes, 16), node->access.letter};
    if (!vector_access_mask(node)) {
        if (bytes < 16) return encode_partial_access(e, __builtin_ctz((unsigned)bytes), stores, address, value);
        if (stores) return asm_move_vector(a, bytes, address, in_register(value));
        return asm_move_vector(a, bytes, in_register(value), address);
    }
    if (register_is_float(mask))
        return put_masked(e, P38(stores ? 0x8e : 0x8c) | (shift == 3 ? W1 : 0), value, mask, address, EVEX_UNMASKED);
    VectorOpcode move = (shift < 2 ? F2(0x6f) : F3(0x6f)) | (shift & 1 ? W1 : 0) | AVX512;
    put_masked(e, stores ? move + 0x10 : move, value, NO_REGISTER, address, stores ? EVEX_MERGING : EVEX_ZEROING);
}
