/* The assembler's bytes, as Zydis reads them. */
#include "../support/unit.h"
#include "arch/x64/assembler.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

static const char *const names[][16] = {
    {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
    {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
    {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d",
     "r15d"},
    {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
};

static Arena arena;
static Assembler *const a = &(Assembler){.arena = &arena};

static ZydisDisassembledInstruction take_instruction(void) {
    ZydisDisassembledInstruction instruction;
    assert_true(ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, a->bytes, a->size, &instruction)));
    assert_int_equal(instruction.info.length, a->size);
    a->size = 0;
    return instruction;
}

#define ASSERT_EMITTED(...)                                            \
    do {                                                               \
        char expected[96];                                             \
        snprintf(expected, sizeof expected, __VA_ARGS__);              \
        ZydisDisassembledInstruction instruction = take_instruction(); \
        assert_string_equal(instruction.text, expected);               \
    } while (0)

TEST(every_pair_of_registers_in_every_width) {
    for (Width width = BYTE; width <= QWORD; width++)
        for (Register r = RAX; r <= R15; r++)
            for (Register s = RAX; s <= R15; s++) {
                asm_op(a, width, X_ADD, r, in_register(s));
                ASSERT_EMITTED("add %s, %s", names[width][r], names[width][s]);
            }
}

static ZydisRegister as_zydis(Register r) { return r == NO_REGISTER ? ZYDIS_REGISTER_NONE : ZYDIS_REGISTER_RAX + r; }

TEST(every_form_of_address) {
    static const int32_t displacements[] = {0, 1, -128, 127, 128, INT32_MIN};
    for (Register base = NO_REGISTER; base <= R15; base++)
        for (Register index = NO_REGISTER; index <= R15; index++)
            for (size_t i = 0; index != RSP && i < COUNT_OF(displacements); i++) {
                int shift = index == NO_REGISTER ? 0 : (int)i % 4;
                asm_load(a, QWORD, R9, at_indexed(base, index, shift, displacements[i]));
                ZydisDecodedOperandMem address = take_instruction().operands[1].mem;
                assert_int_equal(address.base, as_zydis(base));
                assert_int_equal(address.index, as_zydis(index));
                assert_int_equal(address.scale, index == NO_REGISTER ? 0 : 1 << shift);
                assert_int_equal(address.disp.value, displacements[i]);
            }
}

TEST(constants_take_their_shortest_form) {
    asm_load_constant(a, R8, UINT32_MAX);
    ASSERT_EMITTED("mov r8d, 0xFFFFFFFF");
    asm_load_constant(a, RCX, -1);
    assert_int_equal(take_instruction().info.length, 7);
    asm_load_constant(a, RCX, (int64_t)1 << 32);
    ASSERT_EMITTED("mov rcx, 0x100000000");
    asm_immediate(a, DWORD, X_CMP, in_register(RSI), 127);
    assert_int_equal(take_instruction().info.length, 3);
}

TEST(vector_and_float_instructions) {
    asm_scalar(a, true, QWORD, X_FROM_INT, XMM0 + 9, in_register(R10));
    ASSERT_EMITTED("cvtsi2sd xmm9, r10");
    asm_load(a, DWORD, RBX, in_register(XMM15));
    ASSERT_EMITTED("movd ebx, xmm15");
    asm_vex(a, PREFIX_F2 | X_FMUL, false, false, XMM0 + 1, XMM0 + 12, in_register(XMM0 + 3));
    ASSERT_EMITTED("vmulsd xmm1, xmm12, xmm3");
    asm_vex(a, PREFIX_66 | X_FADD, false, true, XMM0 + 8, XMM0, in_register(XMM0 + 13));
    ASSERT_EMITTED("vaddpd ymm8, ymm0, ymm13");
    asm_clear_upper_halves(a);
    ASSERT_EMITTED("vzeroupper");
}

TEST(jumps_reach_their_label_from_both_sides) {
    Label label = {0};
    asm_jump(a, CC_E, &label);
    asm_jump(a, CC_ALWAYS, &label);
    asm_bind(a, &label);
    asm_jump(a, CC_L, &label);
    assert_memory_equal(a->bytes, "\x0f\x84\x05\0\0\0\xe9\0\0\0\0\x7c\xfe", 13);
    a->size = 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_registers_in_every_width),  cmocka_unit_test(every_form_of_address),
        cmocka_unit_test(constants_take_their_shortest_form),      cmocka_unit_test(vector_and_float_instructions),
        cmocka_unit_test(jumps_reach_their_label_from_both_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
