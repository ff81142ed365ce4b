#include "../support/random.h"
#include "../support/subject.h"
#include "../support/unit.h"
#include "classfile/slot_types.h"

static Arena metadata = {.in_metaspace = true};

typedef struct {
    const Constants *constants;
    const MemberInfo *info;
    const Bytecode *code;
} Parsed;

static Parsed parse(const Subject *subject) {
    ClassError error;
    const ClassFile *file =
        classfile_parse(&metadata, buffer_bytes(subject_write(subject)), &(ParseOptions){0}, &error);
    if (!file) fail_msg("%s", error.message);
    return (Parsed){&file->constants, file->methods, meta_pointer(file->methods->bytecode)};
}

static uint64_t map_at(const Subject *subject, int bci) {
    Parsed method = parse(subject);
    uint64_t bits[1];
    return *frame_maps_at(frame_maps_compute(&metadata, method.constants, method.info, method.code), bci, bits).bits;
}

TEST(a_local_is_mapped_even_if_it_is_never_read_again) {
    Subject subject = {.name = "m", .descriptor = "(J[I)V", .code = BYTES(OP_aconst_null, OP_astore, 5, OP_return)};
    assert_int_equal(map_at(&subject, 1), 1 << 0 | 1 << 3 | 1 << 8);
    assert_int_equal(map_at(&subject, 3), 1 << 0 | 1 << 3 | 1 << 5);
}

TEST(a_local_that_a_later_round_overwrites_is_not_mapped) {
    Subject subject = {.descriptor = "([I[I[I)V", .code = BYTES(OP_nop, OP_lconst_0, OP_lstore_0, OP_goto, U16(-3))};
    assert_int_equal(map_at(&subject, 0), 1 << 2);
}

TEST(a_handler_has_the_locals_that_are_references_all_through_its_range) {
    Subject subject = {.descriptor = "([I[I)V",
                       .code = BYTES(OP_iconst_0, OP_istore_0, OP_aconst_null, OP_astore_0, OP_iconst_0, OP_istore_1,
                                     OP_return, OP_athrow),
                       .handlers = BYTES(U16(0), U16(6), U16(7), U16(0))};
    assert_int_equal(map_at(&subject, 7), 1 << 1 | 1 << 8);
}

TEST(a_store_into_half_of_a_long_unsets_the_other_half) {
    Subject subject = {.descriptor = "(J[I)V", .code = BYTES(OP_fconst_0, OP_fstore_1, OP_return)};
    Parsed method = parse(&subject);
    SCRATCH_ARENA(scratch);
    const char *const *rows = slot_types(&scratch, method.constants, method.code, subject.descriptor, true);
    assert_memory_equal(rows[0], "J-L", 3);
    assert_memory_equal(rows[2], "-FL", 3);
}

TEST(an_operand_on_whose_type_paths_disagree_is_unset) {
    Subject subject = {.descriptor = "(I)V",
                       .code = BYTES(OP_dconst_0, OP_aconst_null, OP_dup_x2, OP_iload_0, OP_ifeq, U16(5), OP_pop,
                                     OP_fconst_0, OP_return)};
    Parsed method = parse(&subject);
    SCRATCH_ARENA(scratch);
    assert_string_equal(operand_types_at(&scratch, method.constants, method.code, 3), "LD-L");
    assert_string_equal(operand_types_at(&scratch, method.constants, method.code, 9), "LD--");
}

/* Subroutines are tested by running code before and after inlining. `sipush n, pop` notes n, with the line;
 * iconst_0 gives a random number; idiv may throw. */

#define MOST_NOTES 200

typedef struct {
    int notes[2 * MOST_NOTES], count;
} Run;

static int handler_for(const Bytecode *code, int bci) {
    for (const Handler *h = bytecode_handlers(code); h < bytecode_handlers(code) + code->handler_count; h++)
        if (bci >= h->start && bci < h->end) return h->target;
    return -1;
}

static Run run(const Bytecode *code, Random random) {
    Run result = {0};
    int locals[256] = {0}, stack[8] = {0}, depth = 0;
    for (int bci = 0; bci >= 0 && result.count < 2 * MOST_NOTES;) {
        Instruction at = instruction_decode(code, bci);
        bci = at.next;
        switch (at.opcode) {
        case OP_nop: break;
        case OP_sipush:
            result.notes[result.count++] = stack[depth++] = at.value;
            result.notes[result.count++] = bytecode_line(code, at.bci);
            break;
        case OP_iconst_0: stack[depth++] = (int)random_below(&random, 3); break;
        case OP_aconst_null: stack[depth++] = -1; break;
        case OP_dup: stack[depth] = stack[depth - 1], depth++; break;
        case OP_pop: depth--; break;
        case OP_astore: locals[at.index] = stack[--depth]; break;
        case OP_ifeq: bci = stack[--depth] == 0 ? at.target : bci; break;
        case OP_ifne: bci = stack[--depth] != 0 ? at.target : bci; break;
        case OP_tableswitch: bci = instruction_target(&at, stack[--depth]); break;
        case OP_goto: bci = at.target; break;
        case OP_jsr: stack[depth++] = at.next, bci = at.target; break;
        case OP_ret: bci = locals[at.index]; break;
        case OP_idiv:
            depth = 1;
            if (!stack[1]) bci = handler_for(code, at.bci);
            break;
        case OP_return: bci = -1; break;
        default: fail_msg("unexpected %s", opcode_info[at.opcode].name);
        }
    }
    return result;
}

static const Bytecode *check_inlining(const Subject *subject) {
    Parsed method = parse(subject);
    const Bytecode *inlined = subroutines_inline(&metadata, method.constants, method.code);
    assert_non_null(inlined);
    assert_ptr_equal(subroutines_inline(&metadata, method.constants, inlined), inlined);
    check_frame_maps(method.constants, method.info, inlined);
    for (int seed = 0; seed < 16; seed++) {
        Run before = run(method.code, random_seeded(seed)), after = run(inlined, random_seeded(seed));
        assert_memory_equal(&before, &after, sizeof before);
    }
    return inlined;
}

/* Random nests of loops, switches, try/catch and try/finally, with jumps and returns across levels. */
static struct {
    Random random;
    Buffer code, handlers, lines;
    int loops[8], loop_count;
    int subroutine_depth;
} program;

static int here(void) { return (int)program.code.length; }

static int put_forward(Opcode opcode) {
    PUT(&program.code, opcode, U16(0));
    return here() - 3;
}

static void land(int jump, int offset_end) {
    memcpy(&program.code.bytes[offset_end - 2], BYTES(U16(here() - jump)).data, 2);
}

static void put_note(void) {
    program.lines.bytes[1]++;
    program.lines.bytes[0] += !program.lines.bytes[1];
    PUT(&program.lines, U16(here()), U16(here()));
    PUT(&program.code, OP_sipush, U16(here()), OP_pop);
}

static void put_block(int levels);

static void put_switch(int levels) {
    PUT(&program.code, OP_iconst_0, OP_tableswitch);
    int start = here() - 1;
    while (here() % 4) PUT(&program.code, 0);
    int table = here();
    PUT(&program.code, U32(0), U32(0), U32(1), U32(0), U32(0));
    const int offset_ends[] = {table + 4, table + 16, table + 20};
    for (size_t i = 0; i < COUNT_OF(offset_ends); i++) land(start, offset_ends[i]), put_block(levels / 2);
}

static void put_try(int levels, bool has_finally) {
    int start = here();
    put_block(levels);
    int end = here(), first_call = has_finally ? put_forward(OP_jsr) : 0, leave = put_forward(OP_goto);
    PUT(&program.handlers, U16(start), U16(end), U16(here()), U16(0));
    PUT(&program.code, OP_pop);
    put_note();
    if (has_finally) {
        int second_call = put_forward(OP_jsr), second_leave = put_forward(OP_goto);
        land(first_call, first_call + 3);
        land(second_call, second_call + 3);
        if (random_below(&program.random, 2)) PUT(&program.code, OP_dup, OP_pop);
        PUT(&program.code, OP_astore, program.subroutine_depth);
        program.subroutine_depth++;
        put_block(levels);
        PUT(&program.code, OP_ret, program.subroutine_depth - 1);
        program.subroutine_depth--;
        land(second_leave, second_leave + 3);
    }
    land(leave, leave + 3);
}

static void put_sometimes_leave(void) {
    PUT(&program.code, OP_iconst_0);
    if (program.subroutine_depth && random_below(&program.random, 2)) {
        uint8_t level = random_below(&program.random, program.subroutine_depth);
        PUT(&program.code, OP_ifne, U16(5), OP_ret, level);
    } else {
        int offset = program.loops[random_below(&program.random, program.loop_count)] - here();
        PUT(&program.code, OP_ifeq, U16(offset));
    }
}

static void put_block(int levels) {
    program.loops[program.loop_count++] = here();
    put_note();
    for (int i = 0; i < 2; i++) {
        switch (random_below(&program.random, levels ? 6 : 2)) {
        case 0: put_sometimes_leave(); break;
        case 1: PUT(&program.code, OP_iconst_0, OP_iconst_0, OP_idiv, OP_pop); break;
        case 2: put_switch(levels - 1); break;
        case 3: put_try(levels - 1, false); break;
        default: put_try(levels - 1, true); break;
        }
    }
    program.loop_count--;
}

static void begin_program(void) {
    program.code.length = program.handlers.length = program.lines.length = 0;
    PUT(&program.lines, U16(0));
}

static Subject end_program(void) {
    PUT(&program.code, OP_return);
    return (Subject){.major = JAVA_5,
                     .max_locals = 32,
                     .code = buffer_bytes(&program.code),
                     .handlers = buffer_bytes(&program.handlers),
                     .lines = buffer_bytes(&program.lines)};
}

TEST(inlined_code_does_what_the_subroutines_did) {
    for (int seed = 0; seed < 200; seed++) {
        program.random = random_seeded(seed);
        begin_program();
        put_block(3);
        Subject subject = end_program();
        check_inlining(&subject);
    }
}

TEST(leaving_a_subroutine_by_a_jump_does_not_copy_the_rest_of_the_method) {
    begin_program();
    for (int i = 0; i < 100; i++) {
        PUT(&program.code, OP_jsr, U16(6), OP_goto, U16(10), OP_astore_0, OP_iconst_0, OP_ifeq, U16(5), OP_ret, 0);
        put_note();
    }
    Subject subject = end_program();
    assert_in_range(check_inlining(&subject)->length, 1, 2 * subject.code.length);
}

static Subject with_calls_of_long_subroutine(int calls) {
    begin_program();
    PUT(&program.code, OP_iconst_0, OP_ifeq, U16(3 + 3 * calls));
    for (int i = calls; i > 0; i--) PUT(&program.code, OP_jsr, U16(3 * i + 1));
    PUT(&program.code, OP_return, OP_astore_0, OP_iconst_0, OP_ifeq, U16(-3));
    for (int i = 0; i < 10000; i++) PUT(&program.code, OP_nop);
    put_note();
    PUT(&program.code, OP_ret, 0);
    return end_program();
}

TEST(jumps_grow_when_the_copies_are_far_apart) {
    Subject subject = with_calls_of_long_subroutine(6);
    assert_in_range(check_inlining(&subject)->length, 60000, UINT16_MAX);
}

TEST(code_that_would_outgrow_a_method_is_refused) {
    Subject subject = with_calls_of_long_subroutine(7);
    Parsed method = parse(&subject);
    assert_null(subroutines_inline(&metadata, method.constants, method.code));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_local_is_mapped_even_if_it_is_never_read_again),
        cmocka_unit_test(a_local_that_a_later_round_overwrites_is_not_mapped),
        cmocka_unit_test(a_handler_has_the_locals_that_are_references_all_through_its_range),
        cmocka_unit_test(a_store_into_half_of_a_long_unsets_the_other_half),
        cmocka_unit_test(an_operand_on_whose_type_paths_disagree_is_unset),
        cmocka_unit_test(inlined_code_does_what_the_subroutines_did),
        cmocka_unit_test(leaving_a_subroutine_by_a_jump_does_not_copy_the_rest_of_the_method),
        cmocka_unit_test(jumps_grow_when_the_copies_are_far_apart),
        cmocka_unit_test(code_that_would_outgrow_a_method_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
