/* Prints, for each use of the AArch64 assembler, its bytes and what a disassembler should make of them. */
#include "jit/aarch64/vector_instructions.h"
#include "jit/ir.h"

#include <stdio.h>

static Arena arena;
static Assembler *a = &(Assembler){.arena = &arena};

/* Instructions are separated by semicolons. A target is its distance from the instruction. */
#define CHECK(statement, ...)                                                   \
    do {                                                                        \
        a->size = 0;                                                            \
        statement;                                                              \
        for (uint32_t at = 0; at < a->size; at++) printf("%02x", a->bytes[at]); \
        printf(" " __VA_ARGS__);                                                \
        putchar('\n');                                                          \
    } while (0)

static void registers(void) {
    for (Register r = X0; r < SP; r++) {
        Register n = (r + 7) % SP, m = (r + 19) % SP;
        CHECK(a64_int(a, QWORD, A_ADD, r, n, m), "add x%d, x%d, x%d", r, n, m);
        CHECK(a64_float(a, DWORD, A_FADD, V0 + r, V0 + n, V0 + m), "fadd s%d, s%d, s%d", r, n, m);
        CHECK(asm_load(a, DWORD, r, at_indexed(n, m, 2, 0)), "ldr w%d, [x%d, x%d, lsl #2]", r, n, m);
        CHECK(asm_store(a, QWORD, at(n, -8), V0 + r), "stur d%d, [x%d, #-8]", r, n);
    }
}

#define INT(width, opcode, m, text) CHECK(a64_int(a, width, opcode, X1, X2, m), text)
#define FLOAT(width, opcode, m, text) CHECK(a64_float(a, width, opcode, X1, X2, m), text)

static void opcodes(void) {
    INT(DWORD, A_AND, X3, "and w1, w2, w3");
    INT(QWORD, A_ORR | with_shift(SHIFT_SHR, 63), X3, "orr x1, x2, x3, lsr #63");
    INT(DWORD, A_EOR | with_shift(SHIFT_SAR, 5), X3, "eor w1, w2, w3, asr #5");
    INT(QWORD, A_SUB | with_shift(SHIFT_SHL, 4), X3, "sub x1, x2, x3, lsl #4");
    INT(QWORD, A_ADD | with_extension(true, 0), X3, "add x1, x2, w3, sxtw");
    INT(QWORD, A_SUB | with_extension(false, LONGEST_EXTENDED_SHIFT), X3, "sub x1, x2, w3, uxtw #4");
    INT(DWORD, A_AND | A_INVERTS, X3, "bic w1, w2, w3");
    INT(QWORD, A_ORR | A_INVERTS, X3, "orn x1, x2, x3");
    INT(DWORD, A_EOR | A_INVERTS, X3, "eon w1, w2, w3");
    INT(QWORD, A_CSINC | with_condition(CC_B), X3, "csinc x1, x2, x3, cc");
    FLOAT(QWORD, A_FCSEL | with_condition(CC_G), X3, "fcsel d1, d2, d3, gt");
    INT(DWORD, A_ADDS, X3, "adds w1, w2, w3");
    INT(QWORD, A_SUBS, X3, "subs x1, x2, x3");
    INT(DWORD, A_ANDS, X3, "ands w1, w2, w3");
    INT(DWORD, A_CSINV | with_condition(CC_NS), X3, "csinv w1, w2, w3, pl");
    INT(QWORD, A_SDIV, X3, "sdiv x1, x2, x3");
    INT(DWORD, A_SHIFT | SHIFT_SHL << 10, X3, "lsl w1, w2, w3");
    INT(DWORD, A_SHIFT | SHIFT_SHR << 10, X3, "lsr w1, w2, w3");
    INT(QWORD, A_SHIFT | SHIFT_SAR << 10, X3, "asr x1, x2, x3");
    INT(QWORD, A_SHIFT | SHIFT_ROR << 10, X3, "ror x1, x2, x3");
    INT(DWORD, A_MADD | with_addend(X4), X3, "madd w1, w2, w3, w4");
    INT(QWORD, A_MSUB | with_addend(X4), X3, "msub x1, x2, x3, x4");
    INT(QWORD, A_SMADDL | with_addend(ZERO_REGISTER), X3, "smull x1, w2, w3");
    INT(QWORD, A_SMULH, X3, "smulh x1, x2, x3");
    INT(DWORD, A_RBIT, X0, "rbit w1, w2");
    INT(QWORD, A_CLZ, X0, "clz x1, x2");
    INT(DWORD, A_REV, X0, "rev w1, w2");
    INT(QWORD, A_REV64, X0, "rev x1, x2");
    FLOAT(QWORD, A_FMUL, X3, "fmul d1, d2, d3");
    FLOAT(DWORD, A_FDIV, X3, "fdiv s1, s2, s3");
    FLOAT(QWORD, A_FSUB, X3, "fsub d1, d2, d3");
    FLOAT(DWORD, A_FMAX, X3, "fmax s1, s2, s3");
    FLOAT(QWORD, A_FMIN, X3, "fmin d1, d2, d3");
    FLOAT(QWORD, A_FMADD | with_addend(V0 + 4), X3, "fmadd d1, d2, d3, d4");
    FLOAT(DWORD, A_FABS, X0, "fabs s1, s2");
    FLOAT(QWORD, A_FNEG, X0, "fneg d1, d2");
    FLOAT(QWORD, A_FSQRT, X0, "fsqrt d1, d2");
    FLOAT(QWORD, A_FRINTN, X0, "frintn d1, d2");
    FLOAT(QWORD, A_FRINTP, X0, "frintp d1, d2");
    FLOAT(QWORD, A_FRINTM, X0, "frintm d1, d2");
    FLOAT(QWORD, A_TO_FLOAT, X0, "fcvt s1, d2");
    FLOAT(DWORD, A_TO_DOUBLE, X0, "fcvt d1, s2");
    FLOAT(DWORD, A_TO_HALF, X0, "fcvt h1, s2");
    FLOAT(DWORD, A_FROM_HALF, X0, "fcvt s1, h2");
    FLOAT(DWORD, A_SCVTF | A_WIDE, X0, "scvtf s1, x2");
    FLOAT(QWORD, A_FCVTZS, X0, "fcvtzs w1, d2");
    FLOAT(DWORD, A_CNT, X0, "cnt v1.8b, v2.8b");
    FLOAT(DWORD, A_ADDV, X0, "addv b1, v2.8b");
}

/* Every pattern that a logical instruction can hold. */
static void bit_patterns(void) {
    for (int period = 2; period <= 64; period *= 2)
        for (int ones = 1; ones < period; ones++)
            for (int start = 0; start < period; start++) {
                uint64_t value = 0;
                for (int bit = 0; bit < 64; bit++) value |= (uint64_t)((bit + 64 - start) % period < ones) << bit;
                CHECK(a64_immediate(a, QWORD, X_XOR, X1, X2, (int64_t)value), "eor x1, x2, #%#lx", value);
                if (period < 64)
                    CHECK(a64_immediate(a, DWORD, X_AND, X1, X2, (int32_t)value), "and w1, w2, #%#x", (uint32_t)value);
            }
}

static void immediates(void) {
    CHECK(a64_immediate(a, DWORD, X_OR, X1, X2, 5), "mov w15, #0x5; orr w1, w2, w15");
    CHECK(a64_immediate(a, DWORD, X_ADD, X1, X2, 4095), "add w1, w2, #0xfff");
    CHECK(a64_immediate(a, QWORD, X_ADD, X1, X2, -0x3000), "sub x1, x2, #0x3, lsl #12");
    CHECK(a64_immediate(a, QWORD, X_SUB, SP, SP, 4112), "mov w15, #0x1010; sub sp, sp, x15");
    CHECK(asm_immediate(a, DWORD, X_CMP, in_register(X1), -1), "cmn w1, #0x1");
    CHECK(asm_immediate(a, DWORD, X_CMP, in_register(X1), INT32_MIN), "mov w15, #0x80000000; cmp w1, w15");
    CHECK(asm_immediate(a, BYTE, X_CMP, at(X1, 3), -1), "ldrb w17, [x1, #3]; cmp w17, #0xff");
    CHECK(asm_immediate(a, BYTE, X_TEST, in_register(X1), 0x80), "tst w1, #0x80");
    CHECK(asm_immediate(a, DWORD, X_SUB, at(X1, 4), 1), "ldr w17, [x1, #4]; subs w17, w17, #0x1; str w17, [x1, #4]");
    CHECK(asm_immediate(a, WORD, X_STORE, at(X1, 2), 0), "strh wzr, [x1, #2]");
    CHECK(asm_load_constant(a, X1, 0), "mov w1, #0x0");
    CHECK(asm_load_constant(a, X1, -1), "mov x1, #0xffffffffffffffff");
    CHECK(asm_load_constant(a, X1, UINT32_MAX), "mov w1, #0xffffffff");
    CHECK(asm_load_constant(a, X1, 0x5555555555555555), "mov x1, #0x5555555555555555");
    CHECK(asm_load_constant(a, X1, 0x1234000000005678), "mov x1, #0x1234000000000000; movk x1, #0x5678");
    CHECK(asm_load_constant(a, X1, ~0x123400005678), "mov x1, #0xffffedcbffffffff; movk x1, #0xa987");
    CHECK(asm_load_shifted(a, SHIFT_SHR, X1, X2, 3), "lsr x1, x2, #3");
    CHECK(a64_extract(a, DWORD, X1, X2, 8, 5), "ubfx w1, w2, #8, #5");
    CHECK(a64_extract(a, QWORD, X1, X2, 31, 32), "ubfx x1, x2, #31, #32");
    for (int count = 1; count < 32; count++) {
        CHECK(a64_shift(a, DWORD, SHIFT_SHL, X1, X2, count), "lsl w1, w2, #%d", count);
        CHECK(a64_shift(a, QWORD, SHIFT_SHR, X1, X2, count + 32), "lsr x1, x2, #%d", count + 32);
        CHECK(a64_shift(a, DWORD, SHIFT_SAR, X1, X2, count + 32), "asr w1, w2, #%d", count);
        CHECK(a64_shift(a, QWORD, SHIFT_ROR, X1, X2, -count), "ror x1, x2, #%d", 64 - count);
    }
}

/* Each literal here reads as two instructions. */
static void load_literals(void) {
    asm_load_bits(a, QWORD, X1, (int64_t)0xd65f03c0d503201f);
    asm_load_bits(a, DWORD, V0, 0x52800000);
    asm_load_bits(a, QWORD, V0, (int64_t)0xd65f03c0d503201f);
    assembler_add_literals(a);
}

static void constants(void) {
    for (int exponent = -3; exponent <= 4; exponent++)
        for (int sixteenths = 16; sixteenths < 32; sixteenths++) {
            double value = sixteenths * (1 << (exponent + 3)) / 128.0;
            CHECK(asm_load_bits(a, QWORD, V0 + 1, (Slot){.d = value}.l), "fmov d1, #%.18e", value);
            CHECK(asm_load_bits(a, DWORD, V0 + 1, (Slot){.f = (float)-value}.i), "fmov s1, #%.18e", -value);
        }
    CHECK(asm_load_bits(a, QWORD, V0, 0), "movi d0, #0x0");
    CHECK(asm_load_bits(a, DWORD, X1, -2), "mov w1, #0xfffffffe");
    CHECK(load_literals(), "ldr x1, +16; ldr s0, +20; ldr d0, +8; brk #0x0; nop; ret; mov w0, #0x0; udf #0");
    /* Just beyond what an fmov holds. */
    CHECK(asm_load_bits(a, QWORD, V0, (Slot){.d = 32}.l), "ldr d0, +16");
    CHECK(asm_load_bits(a, QWORD, V0, (Slot){.d = 0.0625}.l), "ldr d0, +24");
    CHECK(asm_load_bits(a, DWORD, V0, (Slot){.f = 1.03125f}.i), "ldr s0, +32");
    CHECK(asm_load_bits(a, DWORD, V0, (Slot){.f = -0.0f}.i), "ldr s0, +40");
}

static void operands(void) {
    CHECK(asm_load(a, QWORD, X1, at(X2, 32760)), "ldr x1, [x2, #32760]");
    CHECK(asm_load(a, QWORD, X1, at(X2, 32768)), "mov w16, #0x8000; ldr x1, [x2, x16]");
    CHECK(asm_load(a, QWORD, X1, at(X2, 12)), "ldur x1, [x2, #12]");
    CHECK(asm_load(a, DWORD, X1, at_indexed(X2, X3, 2, 12)), "add x16, x2, x3, lsl #2; ldr w1, [x16, #12]");
    CHECK(asm_load(a, DWORD, X1, at_indexed(NO_REGISTER, X3, 3, 0x7000)),
          "lsl x16, x3, #3; add x16, x16, #0x7, lsl #12; ldr w1, [x16]");
    CHECK(asm_load(a, DWORD, X1, at_address((void *)0x12345678)),
          "mov x16, #0x5678; movk x16, #0x1234, lsl #16; ldr w1, [x16]");
    CHECK(asm_op(a, DWORD, X_MOVSX8, X1, at(X2, 0)), "ldrsb w1, [x2]");
    CHECK(asm_op(a, DWORD, X_MOVSX16, X1, in_register(X2)), "sxth w1, w2");
    CHECK(asm_op(a, DWORD, X_MOVZX16, X1, in_register(X2)), "uxth w1, w2");
    CHECK(asm_op(a, QWORD, X_MOVSXD, X1, at(X2, -4)), "ldursw x1, [x2, #-4]");
    CHECK(asm_op(a, QWORD, X_MOVSXD, X1, in_register(X2)), "sxtw x1, w2");
    CHECK(asm_op(a, DWORD, X_LOAD, X1, in_register(X1)), "mov w1, w1");
    CHECK(asm_op(a, QWORD, X_CMP, SP, at(X28, 8)), "ldr x17, [x28, #8]; cmp sp, x17");
    CHECK(asm_op(a, QWORD, X_CMOV | CC_A, X1, in_register(X2)), "csel x1, x2, x1, hi");
    CHECK(asm_op(a, DWORD, X_UCOMISD, V0, at(X1, 8)), "ldr d31, [x1, #8]; fcmp d0, d31");
    CHECK(asm_op(a, DWORD, X_XORPS, V30, in_register(V30)), "movi d30, #0x0");
    CHECK(asm_load(a, QWORD, X1, in_register(V30)), "fmov x1, d30");
    CHECK(asm_load(a, QWORD, V0, in_register(V30)), "fmov d0, d30");
    CHECK(asm_op(a, DWORD, X_TEST, X1, in_register(X1)), "cmp w1, #0x0");
    CHECK(asm_set(a, CC_L, X1), "cset w1, lt");
    CHECK(asm_shift_and_test(a, SHIFT_SHL, X1, 4), "adds x1, xzr, x1, lsl #4");
}

static void fields(void) {
    CHECK(asm_load_field(a, X1, FIELD_WORD, 0); code_field_write(a->bytes + a->field_end, FIELD_WORD, 0x7fff0040),
                                                "mov x1, #0x40; movk x1, #0x7fff, lsl #16");
    CHECK(asm_load_field(a, X1, FIELD_POINTER, 1);
          code_field_write(a->bytes + a->field_end, FIELD_POINTER, 2ull << 32),
          "mov x1, #0x0; movk x1, #0x0, lsl #16; movk x1, #0x2, lsl #32; movk x1, #0x0, lsl #48");
    CHECK(asm_jump_to(a, CC_S, NULL);
          code_field_write(a->bytes + a->size, FIELD_DISTANCE, (uint64_t)-12), "b.pl +8; b -8");
}

static void memory_order(void) {
    CHECK(a64_load_acquire(a, BYTE, X1, X2), "ldarb w1, [x2]");
    CHECK(a64_store_release(a, QWORD, X1, X2), "stlr x1, [x2]");
    CHECK(asm_acquire(a), "dmb ishld");
    CHECK(asm_publish(a), "dmb ishst");
    CHECK(asm_store_release(a, at(X28, 8), 2), "add x16, x28, #0x8; mov w17, #0x2; stlr w17, [x16]");
    CHECK(asm_store_fenced(a, at(X28, 0), X9), "stlr w9, [x28]; dmb ish");
    CHECK(a64_pause(a), "isb");
#define ATOMIC(kind, width, has_lse, text) CHECK(a64_atomic(a, (Atomic){kind, width, X1, X2, X3, X4, has_lse}), text)
    ATOMIC(ATOMIC_ADD, DWORD, true, "ldaddal w2, w4, [x1]");
    ATOMIC(ATOMIC_OR, DWORD, true, "ldsetal w2, w4, [x1]");
    ATOMIC(ATOMIC_EXCHANGE, QWORD, true, "swpal x2, x4, [x1]");
    ATOMIC(ATOMIC_COMPARE_EXCHANGE, QWORD, true, "casal x4, x2, [x1]");
    ATOMIC(ATOMIC_ADD, QWORD, false, "ldaxr x4, [x1]; add x15, x4, x2; stlxr w18, x15, [x1]; cbnz w18, -12");
    ATOMIC(ATOMIC_EXCHANGE, DWORD, false, "ldaxr w4, [x1]; stlxr w18, w2, [x1]; cbnz w18, -8");
    ATOMIC(ATOMIC_COMPARE_EXCHANGE, DWORD, false,
           "ldaxr w4, [x1]; cmp w4, w3; b.ne +12; stlxr w18, w2, [x1]; cbnz w18, -16");
}

static void jump_to_one_label(void) {
    Label label = {0};
    asm_jump(a, CC_BE, &label);
    asm_jump(a, CC_ALWAYS, &label);
    asm_label_address(a, X1, &label);
    asm_jump_if_zero(a, QWORD, in_register(X2), true, &label);
    asm_bind(a, &label);
    asm_breakpoint(a);
    asm_jump(a, CC_ALWAYS, &label);
}

static void control(void) {
    CHECK(jump_to_one_label(), "b.ls +16; b +12; adr x1, +8; cbz x2, +4; brk #0x0; b -4");
    CHECK(asm_land(a, asm_skip_if_zero(a, BYTE, at(X1, 4), false)), "ldrb w17, [x1, #4]; cbnz w17, +4");
    CHECK(asm_land(a, a64_skip_if_odd(a, X3)), "tbnz w3, #0, +4");
    CHECK(asm_call_to(a, NULL), "mov x18, x30; bl +0; mov x30, x18");
    CHECK(asm_enter(a, 512), "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #0x200");
    CHECK(asm_load(a, QWORD, X1, at(X29, -264)), "ldr x1, [sp, #248]");
    CHECK(asm_call_to(a, NULL), "bl +0");
    CHECK(asm_call_pushing(a, X9), "adr x30, +16; stp x29, x30, [sp, #-16]!; blr x9; add sp, sp, #0x10");
    CHECK(asm_jump_indirect(a, at(X9, 0)), "ldr x17, [x9]; br x17");
    CHECK(asm_push(a, in_register(X3)); asm_pop(a, X3), "str x3, [sp, #-16]!; ldr x3, [sp], #16");
    CHECK(asm_leave(a); asm_return(a), "mov sp, x29; ldp x29, x30, [sp], #16; ret");
    CHECK(asm_check_float_mode(a, X9, at(SP, 0), &(Label){0}), "mrs x9, fpcr; cbnz x9, +0");
    CHECK(asm_nops(a, 4); asm_align(a, 8), "nop; nop");
}

static void lanes(VectorOp op, char lane, char from, int immediate, Register r, Register first, Register second) {
    encode_vector_operation(a, (VectorForm){op, lane, from, 2, immediate}, r, (Register[]){first, second, V0 + 4});
}

#define LANES(op, lane, immediate, ...) \
    CHECK(lanes(LANES_##op, lane, 0, immediate, V0 + 1, V0 + 2, V0 + 3), __VA_ARGS__)
#define BINARY(op, name) LANES(op, lane, 0, name " v1.%1$s, v2.%1$s, v3.%1$s", shape)
#define SWAPPED(op, name) LANES(op, lane, 0, name " v1.%1$s, v3.%1$s, v2.%1$s", shape)
#define UNARY(op, immediate, name) LANES(op, lane, immediate, name " v1.%1$s, v2.%1$s", shape)
#define CONVERSION(op, from, to, text) CHECK(lanes(LANES_##op, to, from, 0, V0 + 1, V0 + 2, X0), text)

static void int_lanes(char lane, const char *shape) {
    BINARY(ADD, "add");
    BINARY(SUB, "sub");
    BINARY(SATURATING_ADD, "sqadd");
    BINARY(SATURATING_SUB, "sqsub");
    BINARY(UNSIGNED_SATURATING_ADD, "uqadd");
    BINARY(UNSIGNED_SATURATING_SUB, "uqsub");
    BINARY(SHL, "ushl");
    BINARY(EQ, "cmeq");
    SWAPPED(LT, "cmgt");
    SWAPPED(LE, "cmge");
    UNARY(NEG, 0, "neg");
    UNARY(ABS, 0, "abs");
    LANES(SHR, lane, 0, "neg v30.%1$s, v3.%1$s; sshl v1.%1$s, v2.%1$s, v30.%1$s", shape);
    LANES(USHR, lane, 0, "neg v30.%1$s, v3.%1$s; ushl v1.%1$s, v2.%1$s, v30.%1$s", shape);
    LANES(SHL_BY, lane, 3, "shl v1.%1$s, v2.%1$s, #3", shape);
    LANES(SHR_BY, lane, 7, "sshr v1.%1$s, v2.%1$s, #7", shape);
    LANES(USHR_BY, lane, 1, "ushr v1.%1$s, v2.%1$s, #1", shape);
    CHECK(lanes(LANES_BROADCAST, lane, 0, 0, V0, X2, X0), "dup v0.%s, %c2", shape, lane == 'J' ? 'x' : 'w');
    if (lane == 'J') return;
    BINARY(MUL, "mul");
    BINARY(MIN, "smin");
    BINARY(MAX, "smax");
    BINARY(UNSIGNED_MIN, "umin");
    BINARY(UNSIGNED_MAX, "umax");
    UNARY(LEADING_ZEROS, 0, "clz");
}

static void float_lanes(char lane, const char *shape) {
    BINARY(ADD, "fadd");
    BINARY(SUB, "fsub");
    BINARY(MUL, "fmul");
    BINARY(DIV, "fdiv");
    BINARY(MIN, "fmin");
    BINARY(MAX, "fmax");
    BINARY(EQ, "fcmeq");
    SWAPPED(LT, "fcmgt");
    SWAPPED(LE, "fcmge");
    UNARY(NEG, 0, "fneg");
    UNARY(ABS, 0, "fabs");
    UNARY(SQRT, 0, "fsqrt");
    UNARY(ROUND, ROUND_NEAREST, "frintn");
    UNARY(ROUND, ROUND_DOWN, "frintm");
    UNARY(ROUND, ROUND_UP, "frintp");
    LANES(FMA, lane, 0, "mov v1.16b, v4.16b; fmla v1.%1$s, v2.%1$s, v3.%1$s", shape);
    LANES(BROADCAST, lane, 0, "dup v1.%s, v2.%s[0]", shape, shape + 1);
}

static void vectors(void) {
    int_lanes('B', "16b");
    int_lanes('S', "8h");
    int_lanes('I', "4s");
    int_lanes('J', "2d");
    float_lanes('F', "4s");
    float_lanes('D', "2d");
    LANES(AND, 'D', 0, "and v1.16b, v2.16b, v3.16b");
    LANES(OR, 'J', 0, "orr v1.16b, v2.16b, v3.16b");
    LANES(XOR, 'I', 0, "eor v1.16b, v2.16b, v3.16b");
    LANES(FILL, 'I', -1, "movi v1.2d, #0xffffffffffffffff");
    LANES(MUL_HALVES, 'J', 0, "xtn v30.2s, v2.2d; xtn v31.2s, v3.2d; umull v1.2d, v30.2s, v31.2s");
    LANES(BIT_COUNT, 'I', 0, "cnt v1.16b, v2.16b; uaddlp v1.8h, v1.16b; uaddlp v1.4s, v1.8h");
    LANES(BLEND, 'I', 0, "mov v1.16b, v2.16b; bsl v1.16b, v3.16b, v4.16b");
    CHECK(lanes(LANES_BLEND, 'I', 0, 0, V0 + 3, V0 + 2, V0 + 3), "bif v3.16b, v4.16b, v2.16b");
    CHECK(lanes(LANES_BLEND, 'I', 0, 0, V0 + 4, V0 + 2, V0 + 3), "bit v4.16b, v3.16b, v2.16b");
    LANES(SKIP_BYTES, 'I', 4, "movi v30.2d, #0x0; ext v1.16b, v2.16b, v30.16b, #4");
    LANES(SHUFFLE_BYTES, 'B', 0, "movi v30.16b, #0xf; and v30.16b, v30.16b, v3.16b; tbl v1.16b, {v2.16b}, v30.16b");
    CHECK(lanes(LANES_INSERT, 'S', 0, 5, V0, V0, X3), "mov v0.h[5], w3");
    CHECK(lanes(LANES_MASK_BITS, 'B', 0, 0, X1, V0, X0),
          "ushr v30.16b, v0.16b, #7; usra v30.8h, v30.8h, #7; usra v30.4s, v30.4s, #14; usra v30.2d, v30.2d, #28; "
          "umov w1, v30.b[0]; umov w9, v30.b[8]; orr w1, w1, w9, lsl #8");
    CONVERSION(CONVERT, 'B', 'I', "sxtl v1.8h, v2.8b; sxtl v1.4s, v1.4h");
    CONVERSION(ZERO_EXTEND, 'I', 'J', "uxtl v1.2d, v2.2s");
    CONVERSION(CONVERT, 'J', 'S', "xtn v1.2s, v2.2d; xtn v1.4h, v1.4s");
    CONVERSION(CONVERT, 'I', 'F', "scvtf v1.4s, v2.4s");
    CONVERSION(CONVERT, 'I', 'D', "sxtl v1.2d, v2.2s; scvtf v1.2d, v1.2d");
    CONVERSION(CONVERT, 'F', 'I', "fcvtzs v1.4s, v2.4s");
    CONVERSION(CONVERT, 'D', 'J', "fcvtzs v1.2d, v2.2d");
    CONVERSION(CONVERT, 'F', 'J', "fcvtl v1.2d, v2.2s; fcvtzs v1.2d, v1.2d");
    CONVERSION(CONVERT, 'D', 'I', "fcvtzs v1.2d, v2.2d; sqxtn v1.2s, v1.2d");
    CONVERSION(CONVERT, 'F', 'D', "fcvtl v1.2d, v2.2s");
    CONVERSION(CONVERT, 'D', 'F', "fcvtn v1.2s, v2.2d");
    CHECK(asm_move_vector(a, 16, at(X1, 32), in_register(V0)), "str q0, [x1, #32]");
    CHECK(asm_move_vector(a, 16, in_register(V0), at(X1, 12)), "ldur q0, [x1, #12]");
    CHECK(asm_load(a, WORD, V0, at_indexed(X1, X2, 1, 0)), "ldr h0, [x1, x2, lsl #1]");
}

int main(void) {
    registers();
    opcodes();
    bit_patterns();
    immediates();
    constants();
    operands();
    fields();
    memory_order();
    control();
    vectors();
}
