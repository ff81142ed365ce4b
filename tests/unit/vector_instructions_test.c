/* The instructions for vector nodes, as Zydis reads them. Their results are checked by the probes VectorIntrinsics and
 * VectorLoops, but only for the processor that runs those. */
#include "../support/unit.h"
#include "arch/cpu.h"
#include "jit/vector/vector_builder.h"
#include "jit/x64/vector_instructions.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>

static Arena arena;
static Graph graph = {.arena = &arena};
static Assembler *const a = &(Assembler){.arena = &arena};
static const char lane_letters[] = "BSIJFD";
static char text[256];
static ZydisDisassembledInstruction last;

static VectorBuilder builder_for(bool has_avx512) {
    cpu = (CpuFeatures){.avx2 = true, .fma = true, .popcnt = true, .avx512_vbmi2 = has_avx512};
    return (VectorBuilder){.g = &graph, .block = block_new(&graph, 1)};
}

static Node *value_of_type(Type type) { return node_new(&graph, IR_PARAMETER, type, 0, NULL); }

/* Fills `text` and `last`. */
static void read_instructions(void) {
    size_t length = 0;
    text[0] = 0;
    for (uint32_t at = 0; at < a->size; at += last.info.length) {
        assert_true(
            ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, a->bytes + at, a->size - at, &last)));
        assert_true(cpu.avx512_vbmi2 || (last.info.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX && last.text[0] == 'v'));
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", at ? "; " : "", last.text);
    }
    a->size = 0;
}

/* The result is in register 1, and the inputs are in 2, 10 and 3. */
static const char *encoded(const Node *node) {
    static const int numbers[] = {2, 10, 3};
    Register inputs[3];
    for (uint32_t i = 0; i < node->input_count; i++) {
        Type type = node->inputs[i]->type;
        inputs[i] = numbers[i] + (type_is_vector(type) || type_is_float(type) ? XMM0 : RAX);
    }
    encode_vector_operation(a, node, type_is_vector(node->type) || type_is_float(node->type) ? XMM0 + 1 : RCX, inputs);
    read_instructions();
    return text;
}

static void build_everything(VectorBuilder *v, VectorShape s) {
    Node *x = value_of_type(shape_type(s)), *y = value_of_type(shape_type(s));
    for (VectorOp op = LANES_ADD; op <= LANES_ROTATE; op++) {
        bool is_unary = op >= LANES_NEG && op <= LANES_REVERSE_BYTES;
        bool needs_integers = op >= LANES_UNSIGNED_MIN && op != LANES_NEG && op != LANES_ABS;
        bool is_only_primitive =
            op == LANES_MUL_HALVES || op == LANES_LESSER || op == LANES_GREATER || op == LANES_SQRT;
        if (op == LANES_FMA || op == LANES_ROUND) continue;
        if (!vector_has(op, s) && (is_only_primitive || (needs_integers && lane_is_float(s.lane)))) continue;
        Node *result = is_unary ? vector_unary(v, op, s, x) : vector_binary(v, op, s, x, y);
        if (!vector_has(op, s) || (op >= LANES_AND && op <= LANES_XOR) || op == LANES_MUL_HALVES) continue;
        encoded(result);
        assert_int_equal(last.operands[0].size, type_bytes(result->type) * 8);
        char suffix = last.text[strcspn(last.text, " ") - 1];
        assert_int_equal(suffix, "bwdqsd"[strchr(lane_letters, s.lane) - lane_letters]);
    }
    for (const char *lane = lane_letters; *lane; lane++)
        if (shape_bytes(shape_with_lane(s, *lane)) <= target_vector_bytes()) vector_convert(v, s, *lane, x);
    vector_blend(v, s, vector_mask_of_bits(v, s, vector_mask_bits(v, s, vector_compare(v, TEST_LE, s, x, y))), x, y);
    vector_mask_bits(v, s, x);
    vector_permute(v, s, x, vector_iota(v, s));
    vector_broadcast(v, s, vector_reduce(v, LANES_ADD, s, x));
}

TEST(every_operation_of_every_shape_is_made_of_instructions_that_the_processor_has) {
    for (int has_avx512 = 0; has_avx512 < 2; has_avx512++) {
        VectorBuilder v = builder_for(has_avx512);
        for (const char *lane = lane_letters; *lane; lane++)
            for (int bytes = 8; bytes <= target_vector_bytes(); bytes *= 2)
                build_everything(&v, (VectorShape){*lane, bytes >> type_shift(*lane)});
        assert_true(v.block->nodes.count > 1000);
        FOR_EACH (node, v.block->nodes)
            if (node->op == IR_VECTOR) encoded(node);
    }
}

TEST(operands_are_in_their_places) {
    VectorBuilder v = builder_for(true);
    VectorShape ints = {'I', 16}, doubles = {'D', 4};
    Node *z = value_of_type(TYPE_VECTOR512), *y = value_of_type(TYPE_VECTOR256), *other = value_of_type(TYPE_VECTOR256);
    assert_string_equal(encoded(vector_binary(&v, LANES_SUB, ints, z, z)), "vpsubd zmm1, zmm2, zmm10");
    assert_string_equal(encoded(vector_compare(&v, TEST_LT, ints, z, z)),
                        "vpcmpgtd k1, zmm10, zmm2; vpmovm2d zmm1, k1");
    assert_string_equal(encoded(vector_convert(&v, ints, 'B', z)), "vpmovdb xmm1, zmm2");
    assert_string_equal(encoded(vector_permute(&v, ints, z, z)), "vpermd zmm1, zmm10, zmm2");
    assert_string_equal(encoded(vector_fma(&v, doubles, y, y, y)), "vmovups ymm1, ymm3; vfmadd231pd ymm1, ymm2, ymm10");
    assert_string_equal(encoded(vector_blend(&v, doubles, y, y, other)), "vpblendvb ymm1, ymm3, ymm10, ymm2");
}

TEST(a_short_displacement_counts_in_whole_vectors) {
    VectorBuilder v = builder_for(true);
    Node *address = value_of_type(TYPE_LONG);
    Node *load = vector_access(&v, (VectorShape){'S', 32}, (Access){0}, address, address, NULL, address);
    for (int32_t displacement = -8300; displacement < 8300; displacement += 4) {
        encode_vector_access(a, load, at_indexed(R13, R9, 1, displacement), XMM0 + 9, RAX);
        read_instructions();
        assert_int_equal(last.info.mnemonic, ZYDIS_MNEMONIC_VMOVDQU16);
        assert_int_equal(last.operands[2].mem.disp.value, displacement);
        assert_true(last.operands[2].mem.base == ZYDIS_REGISTER_R13 && last.operands[2].mem.index == ZYDIS_REGISTER_R9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_of_every_shape_is_made_of_instructions_that_the_processor_has),
        cmocka_unit_test(operands_are_in_their_places),
        cmocka_unit_test(a_short_displacement_counts_in_whole_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
