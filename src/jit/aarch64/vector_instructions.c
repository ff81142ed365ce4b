/* One table says both which vector operations AArch64 has and how they are encoded. Each works on all 128 bits. */
#include "jit/aarch64/vector_instructions.h"

#include "classfile/descriptor.h"
#include "jit/backend/convention.h"
#include "jit/ir.h"

enum { B = 1, S = 2, I = 4, J = 8, NARROW = B | S | I, ALL = NARROW | J };
#define SPECIAL 1u /* It is not simply one instruction. */

typedef struct {
    uint32_t for_ints, int_lanes, for_floats;
    bool is_sizeless; /* The opcode has no field for the size of a lane. */
} Row;

static const Row rows[LANES_OP_COUNT] = {
    [LANES_BROADCAST] = {SPECIAL, ALL, .for_floats = SPECIAL},
    [LANES_FILL] = {SPECIAL, ALL, .for_floats = SPECIAL},
    [LANES_ADD] = {0x4e208400, ALL, .for_floats = 0x4e20d400},
    [LANES_SUB] = {0x6e208400, ALL, .for_floats = 0x4ea0d400},
    [LANES_MUL] = {0x4e209c00, NARROW, .for_floats = 0x6e20dc00},
    [LANES_MUL_HALVES] = {0x2ea0c000, J, .is_sizeless = true},
    [LANES_DIV] = {.for_floats = 0x6e20fc00},
    [LANES_MIN] = {0x4e206c00, NARROW, .for_floats = 0x4ea0f400},
    [LANES_MAX] = {0x4e206400, NARROW, .for_floats = 0x4e20f400},
    [LANES_UNSIGNED_MIN] = {0x6e206c00, .int_lanes = NARROW},
    [LANES_UNSIGNED_MAX] = {0x6e206400, .int_lanes = NARROW},
    [LANES_SATURATING_ADD] = {0x4e200c00, .int_lanes = ALL},
    [LANES_SATURATING_SUB] = {0x4e202c00, .int_lanes = ALL},
    [LANES_UNSIGNED_SATURATING_ADD] = {0x6e200c00, .int_lanes = ALL},
    [LANES_UNSIGNED_SATURATING_SUB] = {0x6e202c00, .int_lanes = ALL},
    [LANES_AND] = {0x4e201c00, ALL, 0x4e201c00, true},
    [LANES_OR] = {0x4ea01c00, ALL, 0x4ea01c00, true},
    [LANES_XOR] = {0x6e201c00, ALL, 0x6e201c00, true},
    [LANES_NEG] = {0x6e20b800, ALL, .for_floats = 0x6ea0f800},
    [LANES_ABS] = {0x4e20b800, ALL, .for_floats = 0x4ea0f800},
    [LANES_SQRT] = {.for_floats = 0x6ea1f800},
    [LANES_FMA] = {.for_floats = 0x4e20cc00},
    [LANES_ROUND] = {.for_floats = 0x4e218800},
    [LANES_BIT_COUNT] = {SPECIAL, .int_lanes = ALL},
    [LANES_LEADING_ZEROS] = {0x6e204800, .int_lanes = NARROW},
    [LANES_SHL] = {0x6e204400, .int_lanes = ALL},
    [LANES_SHR] = {0x4e204400, .int_lanes = ALL}, /* These two shift left too, so they get the opposite count. */
    [LANES_USHR] = {0x6e204400, .int_lanes = ALL},
    [LANES_SHL_BY] = {0x4f005400, ALL, .is_sizeless = true},
    [LANES_SHR_BY] = {0x4f000400, ALL, .is_sizeless = true},
    [LANES_USHR_BY] = {0x6f000400, ALL, .is_sizeless = true},
    [LANES_EQ] = {0x6e208c00, ALL, .for_floats = 0x4e20e400},
    [LANES_LT] = {0x4e203400, ALL, .for_floats = 0x6ea0e400}, /* These two are "greater". */
    [LANES_LE] = {0x4e203c00, ALL, .for_floats = 0x6e20e400},
    [LANES_BLEND] = {SPECIAL, ALL, .for_floats = SPECIAL},
    [LANES_MASK_BITS] = {SPECIAL, .int_lanes = B},
    [LANES_INSERT] = {0x4e001c00, ALL, .is_sizeless = true},
    [LANES_SKIP_BYTES] = {0x6e000000, ALL, 0x6e000000, true},
    [LANES_FIRST_LANE] = {SPECIAL, ALL, .for_floats = SPECIAL},
    [LANES_SHUFFLE_BYTES] = {0x4e000000, .int_lanes = B},
};

#define DUP_FLOAT 0x4e000400u
#define DUP_INT 0x4e000c00u
#define UMOV 0x0e003c00u
#define MOVI_ZEROS 0x6f00e400u
#define MOVI_ONES 0x6f07e7e0u
#define MOVI_FIFTEENS 0x4f00e5e0u
#define BSL 0x6e601c00u
#define BIT 0x6ea01c00u
#define BIF 0x6ee01c00u
#define CNT 0x4e205800u
#define UADDLP 0x6e202800u
#define USRA 0x6f001400u
#define XTN 0x0e212800u
#define SXTL 0x0f00a400u
#define UXTL 0x2f00a400u
#define SCVTF 0x4e21d800u
#define SQXTN 0x0e214800u
#define FCVTZS 0x4ea1b800u
#define FCVTL 0x0e617800u
#define FCVTN 0x0e616800u
#define ROUNDS_DOWN 0x1000u
#define ROUNDS_UP 0x800000u

static bool is_float(char lane) { return lane == 'F' || lane == 'D'; }

static uint32_t opcode_of(VectorOp op, char lane) {
    const Row *row = &rows[op];
    uint32_t size = is_float(lane) ? lane == 'D' : (uint32_t)type_shift(lane);
    uint32_t opcode = is_float(lane) ? row->for_floats : row->int_lanes >> size & 1 ? row->for_ints : 0;
    return !opcode || row->is_sizeless ? opcode : opcode | size << 22;
}

int target_vector_bytes(void) { return 16; }

bool target_saturates_floats(void) { return true; }

/* A long would become a float only by way of a double, and so be rounded twice. */
static bool can_convert(char from, char to) {
    return is_float(to) ? from != 'J' || to == 'D' : !is_float(from) || to == 'I' || to == 'J';
}

bool target_has_vector_form(VectorForm form) {
    if (form.lanes << type_shift(form.lane) > target_vector_bytes()) return false;
    if (form.op != LANES_CONVERT && form.op != LANES_ZERO_EXTEND) return opcode_of(form.op, form.lane) != 0;
    return can_convert(form.from, form.lane);
}

Masking target_masking(UNUSED char lane) { return MASKING_NONE; }

static void put(Assembler *a, uint32_t opcode, Register r, Register first, Register second) {
    a64_int(a, DWORD, opcode, r, first, second);
}

static void copy(Assembler *a, Register to, Register from) {
    asm_move_vector(a, 16, in_register(to), in_register(from));
}

/* A field that names both the size of a lane and one lane of that size. */
static uint32_t lane_number(int shift, int index) { return (uint32_t)(2 * index + 1) << shift << 16; }
static uint32_t leftwards(int shift, int count) { return (uint32_t)((8 << shift) + count) << 16; }
static uint32_t rightwards(int shift, int count) { return (uint32_t)((16 << shift) - count) << 16; }

/* The processor converts between lanes of one size. */
static void encode_truncation(Assembler *a, VectorForm form, Register r, Register value) {
    bool widens = form.from == 'F' && form.lane == 'J';
    if (widens) put(a, FCVTL, r, value, X0);
    put(a, FCVTZS | (uint32_t)(widens || form.from == 'D') << 22, r, widens ? r : value, X0);
    if (form.from == 'D' && form.lane == 'I') put(a, SQXTN | 2 << 22, r, r, X0);
}

static void encode_conversion(Assembler *a, VectorForm form, Register r, Register value) {
    if (is_float(form.from) && !is_float(form.lane)) return encode_truncation(a, form, r, value);
    if (is_float(form.from)) return put(a, form.lane == 'D' ? FCVTL : FCVTN, r, value, X0);
    for (int shift = type_shift(form.from), last = type_shift(form.lane); shift != last; value = r)
        if (shift < last)
            put(a, (form.op == LANES_CONVERT ? SXTL : UXTL) | leftwards(shift++, 0), r, value, X0);
        else
            put(a, XTN | (uint32_t)--shift << 22, r, value, X0);
    if (is_float(form.lane)) put(a, SCVTF | (uint32_t)(form.lane == 'D') << 22, r, value, X0);
}

static void encode_blend(Assembler *a, Register r, Register mask, Register yes, Register no) {
    if (r == yes) return put(a, BIF, r, no, mask);
    if (r == no) return put(a, BIT, r, yes, mask);
    copy(a, r, mask);
    put(a, BSL, r, yes, no);
}

static void encode_fma(Assembler *a, uint32_t opcode, Register r, const Register *in) {
    Register sum = r != in[2] && (r == in[0] || r == in[1]) ? FLOAT_SCRATCH : r;
    copy(a, sum, in[2]);
    put(a, opcode, sum, in[0], in[1]);
    copy(a, r, sum);
}

/* Each step gathers the bits of two neighbours in the lower one, until each half has eight in its first byte. */
static void encode_mask_bits(Assembler *a, Register r, Register mask) {
    put(a, opcode_of(LANES_USHR_BY, 'B') | rightwards(0, 7), FLOAT_SCRATCH, mask, X0);
    for (int shift = 1; shift <= 3; shift++)
        put(a, USRA | rightwards(shift, 7 << (shift - 1)), FLOAT_SCRATCH, FLOAT_SCRATCH, X0);
    put(a, UMOV | lane_number(0, 0), r, FLOAT_SCRATCH, X0);
    put(a, UMOV | lane_number(0, 8), SCRATCH, FLOAT_SCRATCH, X0);
    a64_int(a, DWORD, A_ORR | with_shift(SHIFT_SHL, 8), r, r, SCRATCH);
}

void encode_vector_operation(Assembler *a, VectorForm form, Register r, const Register *in) {
    ASSERT(target_has_vector_form(form));
    uint32_t opcode = opcode_of(form.op, form.lane);
    int shift = type_shift(form.lane);
    switch ((VectorOp)form.op) {
    case LANES_BROADCAST:
        return put(a, (register_is_float(in[0]) ? DUP_FLOAT : DUP_INT) | lane_number(shift, 0), r, in[0], X0);
    case LANES_FILL: return put(a, form.immediate ? MOVI_ONES : MOVI_ZEROS, r, X0, X0);
    case LANES_MUL_HALVES:
        put(a, XTN | 2 << 22, FLOAT_SCRATCH, in[0], X0);
        put(a, XTN | 2 << 22, FLOAT_TEMPORARY, in[1], X0);
        return put(a, opcode, r, FLOAT_SCRATCH, FLOAT_TEMPORARY);
    case LANES_NEG:
    case LANES_ABS:
    case LANES_SQRT:
    case LANES_LEADING_ZEROS: return put(a, opcode, r, in[0], X0);
    case LANES_FMA: return encode_fma(a, opcode, r, in);
    case LANES_ROUND:
        opcode |= form.immediate == ROUND_DOWN ? ROUNDS_DOWN : form.immediate == ROUND_UP ? ROUNDS_UP : 0;
        return put(a, opcode, r, in[0], X0);
    case LANES_BIT_COUNT:
        put(a, CNT, r, in[0], X0);
        for (int size = 0; size < shift; size++) put(a, UADDLP | (uint32_t)size << 22, r, r, X0);
        return;
    case LANES_SHR:
    case LANES_USHR:
        put(a, opcode_of(LANES_NEG, form.lane), FLOAT_SCRATCH, in[1], X0);
        return put(a, opcode, r, in[0], FLOAT_SCRATCH);
    case LANES_SHL_BY: return put(a, opcode | leftwards(shift, form.immediate), r, in[0], X0);
    case LANES_SHR_BY:
    case LANES_USHR_BY: return put(a, opcode | rightwards(shift, form.immediate), r, in[0], X0);
    case LANES_LT:
    case LANES_LE: return put(a, opcode, r, in[1], in[0]);
    case LANES_BLEND: return encode_blend(a, r, in[0], in[1], in[2]);
    case LANES_MASK_BITS: return encode_mask_bits(a, r, in[0]);
    case LANES_CONVERT:
    case LANES_ZERO_EXTEND: return encode_conversion(a, form, r, in[0]);
    case LANES_INSERT: copy(a, r, in[0]); return put(a, opcode | lane_number(shift, form.immediate), r, in[1], X0);
    case LANES_SKIP_BYTES:
        put(a, MOVI_ZEROS, FLOAT_SCRATCH, X0, X0);
        return put(a, opcode | (uint32_t)form.immediate << 11, r, in[0], FLOAT_SCRATCH);
    case LANES_FIRST_LANE: return asm_load(a, shift == QWORD ? QWORD : DWORD, r, in_register(in[0]));
    case LANES_SHUFFLE_BYTES:
        put(a, MOVI_FIFTEENS, FLOAT_SCRATCH, X0, X0);
        put(a, opcode_of(LANES_AND, 'B'), FLOAT_SCRATCH, FLOAT_SCRATCH, in[1]);
        return put(a, opcode, r, in[0], FLOAT_SCRATCH);
    default: return put(a, opcode, r, in[0], in[1]);
    }
}
