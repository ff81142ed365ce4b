#include "../support/random.h"
#include "../support/subject.h"
#include "../support/unit.h"

#define FRAMES(count, ...) BYTES(U16(count), __VA_ARGS__)
#define HANDLER(start, end, target, type) U16(start), U16(end), U16(target), U16(type)
enum { TOP, INTEGER, FLOAT, DOUBLE, LONG, NULL_TYPE, UNINITIALIZED_THIS, INSTANCE, UNINITIALIZED };
enum { ONE_OPERAND = 64, CHOP_1 = 250, APPEND_1 = 252, FULL = 255 };

static Arena metadata = {.in_metaspace = true}, messages;

/* "accepted", "host failed", or the exception and its message. */
static const char *verdict_as(const Subject *subject, const Symbol *own_name) {
    ClassError parse_error;
    const ClassFile *file =
        classfile_parse(&metadata, buffer_bytes(subject_write(subject)), &(ParseOptions){0}, &parse_error);
    if (!file) return arena_format(&messages, "%s", parse_error.message);
    VerifierHost host = made_up_host(file);
    if (own_name) host.own_name = own_name;
    VerifierError error;
    if (!classfile_verify(file, &host, &messages, &error))
        return error.exception ? arena_format(&messages, "%s: %s", error.exception, error.message) : "host failed";
    check_all_frame_maps(file);
    return "accepted";
}

#define GIVES(text, ...) assert_contains(verdict_as(&(Subject){__VA_ARGS__}, NULL), text)
#define ACCEPTS(...) GIVES("accepted", __VA_ARGS__)

TEST(an_error_names_the_method_the_offset_and_both_types) {
    GIVES("java/lang/VerifyError: Bad type on operand stack\nException Details:\n  Location:\n"
          "    Subject.m(LSibling;)V @1: invokevirtual\n  Reason:\n"
          "    Type 'Sibling' (current frame, stack[0]) is not assignable to 'java/lang/String'\n",
          .descriptor = "(LSibling;)V", .code = BYTES(OP_aload_0, OP_invokevirtual, U16(LENGTH), OP_return));
}

static void check_assignment(const char *from, const char *to, const char *expected) {
    GIVES(expected, .descriptor = arena_format(&messages, "(%s)%s", from, to), .code = BYTES(OP_aload_0, OP_areturn));
}

TEST(references_are_assigned_by_the_rules_of_classes_and_arrays) {
    static const char *const good[][2] = {
        {"LSubject;", "Lother/Parent;"},    {"[[LSubject;", "[[Lother/Parent;"}, {"Ljava/lang/String;", "LFace;"},
        {"[I", "Ljava/lang/Cloneable;"},    {"[[I", "[Ljava/io/Serializable;"},  {"[[I", "[Ljava/lang/Object;"},
        {"[Ljava/lang/Object;", "[LFace;"},
    };
    static const char *const bad[][2] = {
        {"Lother/Parent;", "LSubject;"},
        {"LSibling;", "LSubject;"},
        {"[I", "LFace;"},
        {"[I", "[Ljava/lang/Object;"},
        {"[B", "[Z"},
        {"Ljava/lang/Object;", "[I"},
        {"[[I", "[I"},
        {"[LSubject;", "[[LSubject;"},
        {"LFace;", "Lother/Parent;"},
        {"LSubject;", "I"},
    };
    for (size_t i = 0; i < COUNT_OF(good); i++) check_assignment(good[i][0], good[i][1], "accepted");
    for (size_t i = 0; i < COUNT_OF(bad); i++) check_assignment(bad[i][0], bad[i][1], "Bad return type");
}

TEST(a_class_is_loaded_only_if_its_name_cannot_decide) {
    check_assignment("LMissing;", "LMissing;", "accepted");
    check_assignment("LMissing;", "Ljava/lang/Object;", "accepted");
    check_assignment("LMissing;", "LFace;", "accepted");
    check_assignment("LMissing;", "Lother/Parent;", "host failed");
    check_assignment("LSubject;", "LMissing;", "host failed");
}

TEST(a_hidden_class_is_not_the_one_that_has_its_name) {
    Subject subject = {.name = "m", .descriptor = "()LSubject;", .code = BYTES(OP_aload_0, OP_areturn)};
    assert_contains(verdict_as(&subject, SYMBOL("Subject.0x1")), "Bad return type");
}

TEST(the_stack_and_the_locals_have_limits) {
    GIVES("underflow", .code = BYTES(OP_iconst_0, OP_iadd, OP_return));
    GIVES("overflow", .max_stack = 2, .code = BYTES(OP_iconst_0, OP_lconst_0, OP_return));
    GIVES("overflow", .max_stack = 3, .code = BYTES(OP_lconst_0, OP_dup2, OP_return));
    GIVES("Illegal local", .code = BYTES(OP_lconst_0, OP_lstore, 7, OP_return));
    GIVES("Illegal local", .code = BYTES(OP_wide, OP_iinc, U16(8), U16(1), OP_return));
    GIVES("falls through", .code = BYTES(OP_nop));
}

TEST(a_long_is_never_taken_apart) {
    static const uint8_t splitting[] = {OP_pop, OP_dup, OP_dup_x1, OP_dup_x2, OP_swap, OP_istore_0, OP_astore_0};
    for (size_t i = 0; i < COUNT_OF(splitting); i++)
        GIVES("Bad type", .code = BYTES(OP_iconst_0, OP_lconst_0, splitting[i], OP_return));
    static const uint8_t splitting_below[] = {OP_pop2, OP_dup_x1, OP_dup2, OP_dup2_x1, OP_dup2_x2, OP_swap};
    for (size_t i = 0; i < COUNT_OF(splitting_below); i++)
        GIVES("Bad type", .code = BYTES(OP_iconst_0, OP_lconst_0, OP_iconst_0, splitting_below[i], OP_return));
    ACCEPTS(.code = BYTES(OP_lconst_0, OP_dconst_0, OP_dup2_x2, OP_dstore_0, OP_lstore_0, OP_dneg, OP_return));
    GIVES("Bad local", .descriptor = "(J)V", .code = BYTES(OP_iconst_0, OP_istore_1, OP_lload_0, OP_return));
    GIVES("Inconsistent", .descriptor = "(J)V", .code = BYTES(OP_iconst_0, OP_istore_1, OP_goto, U16(3), OP_return),
          .frames = FRAMES(1, 5));
}

TEST(array_instructions_need_their_own_kind_of_array) {
    ACCEPTS(.descriptor = "([Z)V", .code = BYTES(OP_aload_0, OP_iconst_0, OP_baload, OP_return));
    ACCEPTS(.descriptor = "([[I)[I", .code = BYTES(OP_aload_0, OP_iconst_0, OP_aaload, OP_areturn));
    ACCEPTS(.descriptor = "()[I", .code = BYTES(OP_aconst_null, OP_iconst_0, OP_aaload, OP_areturn));
    GIVES("in aaload", .descriptor = "([I)V", .code = BYTES(OP_aload_0, OP_iconst_0, OP_aaload, OP_return));
    GIVES("in iaload", .descriptor = "([[I)V", .code = BYTES(OP_aload_0, OP_iconst_0, OP_iaload, OP_return));
    GIVES("in arraylength", .descriptor = "(LFace;)V", .code = BYTES(OP_aload_0, OP_arraylength, OP_return));
    GIVES("dimension", .code = BYTES(OP_multianewarray, U16(INT_GRID), 3, OP_return));
    GIVES("primitive array", .code = BYTES(OP_iconst_0, OP_newarray, 12, OP_return));
    GIVES("Illegal new", .code = BYTES(OP_new, U16(INT_GRID), OP_return));
}

TEST(an_object_is_used_only_after_its_own_constructor) {
    ACCEPTS(.code = BYTES(OP_new, U16(STRING), OP_dup, OP_astore_0, OP_invokespecial, U16(STRING_INIT), OP_aload_0,
                          OP_invokevirtual, U16(LENGTH), OP_return));
    GIVES("uninitialized 0", .code = BYTES(OP_new, U16(STRING), OP_checkcast, U16(STRING), OP_return));
    GIVES("wrong <init>", .code = BYTES(OP_new, U16(SUBJECT), OP_invokespecial, U16(PARENT_INIT), OP_return));
    GIVES("when invoking <init>", .code = BYTES(OP_aconst_null, OP_invokespecial, U16(STRING_INIT), OP_return));
    GIVES("internal method", .code = BYTES(OP_new, U16(STRING), OP_invokevirtual, U16(STRING_INIT), OP_return));
}

TEST(a_constructor_calls_another_first) {
    ACCEPTS(.name = "<init>", .code = BYTES(OP_aload_0, OP_iconst_0, OP_putfield, U16(OWN_FIELD), OP_aload_0,
                                            OP_invokespecial, U16(PARENT_INIT), OP_return));
    GIVES("must call super", .name = "<init>", .code = BYTES(OP_return));
    GIVES("Bad <init>", .name = "<init>", .code = BYTES(OP_aload_0, OP_invokespecial, U16(STRING_INIT), OP_return));
    GIVES("uninitializedThis", .name = "<init>",
          .code = BYTES(OP_aload_0, OP_aconst_null, OP_putfield, U16(NEXT_FIELD), OP_return));
    GIVES("flags", .name = "<init>", .code = BYTES(OP_goto, U16(3), OP_return), .frames = FRAMES(1, CHOP_1, U16(3)));
    GIVES("exception handler", .name = "<init>",
          .code = BYTES(OP_aload_0, OP_invokespecial, U16(PARENT_INIT), OP_return, OP_athrow),
          .handlers = BYTES(HANDLER(1, 4, 5, 0)), .frames = FRAMES(1, ONE_OPERAND + 5, INSTANCE, U16(THROWABLE)));
}

TEST(protected_members_are_reached_through_the_own_class) {
    const Bytes read = BYTES(OP_aload_0, OP_getfield, U16(PROTECTED_FIELD), OP_return);
    ACCEPTS(.descriptor = "(LSubject;)V", .code = read);
    GIVES("protected data in getfield", .descriptor = "(LSibling;)V", .code = read);
    const Bytes clone = BYTES(OP_aload_0, OP_invokevirtual, U16(CLONE), OP_return);
    ACCEPTS(.descriptor = "([I)V", .code = clone);
    GIVES("protected data in invokevirtual", .descriptor = "(Ljava/lang/Object;)V", .code = clone);
    ACCEPTS(.name = "<init>", .code = BYTES(OP_aload_0, OP_lconst_0, OP_invokespecial, U16(PROTECTED_INIT), OP_return));
    GIVES("protected <init>",
          .code = BYTES(OP_new, U16(PARENT), OP_lconst_0, OP_invokespecial, U16(PROTECTED_INIT), OP_return));
    GIVES("Bad invokespecial", .name = "m", .code = BYTES(OP_aload_0, OP_invokespecial, U16(LENGTH), OP_return));
    GIVES("Bad type", .descriptor = "(LSibling;)V", .code = BYTES(OP_aload_0, OP_invokespecial, U16(CLONE), OP_return));
}

TEST(every_jump_agrees_with_a_frame) {
    const Bytes skip = BYTES(OP_iconst_0, OP_istore_0, OP_goto, U16(3), OP_return);
    ACCEPTS(.code = skip, .frames = FRAMES(1, APPEND_1, U16(5), INTEGER));
    GIVES("integer (current frame, locals[0]) is not assignable to float", .code = skip,
          .frames = FRAMES(1, APPEND_1, U16(5), FLOAT));
    GIVES("stack size", .code = skip, .frames = FRAMES(1, ONE_OPERAND + 5, INTEGER));
    GIVES("at branch target 5", .code = skip);
    GIVES("Expecting a stack map frame", .code = BYTES(OP_return, OP_return));
    GIVES("does not match stack map", .code = BYTES(OP_nop, OP_return), .frames = FRAMES(1, APPEND_1, U16(1), LONG));
    GIVES("keys", .code = BYTES(OP_iconst_0, OP_lookupswitch, 0, 0, U32(0), U32(2), U32(5), U32(0), U32(5), U32(0)));
    GIVES("subroutines", .code = BYTES(OP_jsr, U16(3), OP_return));
}

TEST(a_handler_sees_every_state_of_the_locals_in_its_range) {
    const Bytes code = BYTES(OP_fconst_0, OP_fstore_0, OP_return, OP_athrow);
    const Bytes frames = FRAMES(1, ONE_OPERAND + 3, INSTANCE, U16(THROWABLE));
    ACCEPTS(.descriptor = "(I)V", .code = code, .frames = frames, .handlers = BYTES(HANDLER(0, 2, 3, 0)));
    GIVES("handler 3", .descriptor = "(I)V", .code = code, .frames = frames, .handlers = BYTES(HANDLER(0, 3, 3, 0)));
    GIVES("Catch type", .descriptor = "(I)V", .code = code, .frames = frames,
          .handlers = BYTES(HANDLER(0, 1, 3, STRING)));
}

TEST(ill_formed_code_and_frames_are_refused) {
    const Bytes code = BYTES(OP_bipush, 1, OP_return);
    GIVES("ClassFormatError: StackMapTable format error: bad chop", .code = code, .frames = FRAMES(1, CHOP_1, U16(0)));
    GIVES("reserved frame type", .code = code, .frames = FRAMES(1, 128));
    GIVES("beyond the end", .code = code, .frames = FRAMES(2, 0));
    GIVES("wrong attribute size", .code = code, .frames = FRAMES(1, 0, 0));
    GIVES("bad offset", .code = code, .frames = FRAMES(1, 1));
    GIVES("for Uninitialized", .code = code, .frames = FRAMES(1, ONE_OPERAND, UNINITIALIZED, U16(0)));
    GIVES("array size", .max_locals = 1, .code = code, .frames = FRAMES(1, FULL, U16(0), U16(1), DOUBLE, U16(0)));
    GIVES("exception table range", .code = code, .handlers = BYTES(HANDLER(1, 2, 2, 0)));
    GIVES("Bad instruction", .code = BYTES(OP_return, OP_sipush, 0));
    GIVES("Illegal type at constant pool entry", .code = BYTES(OP_ldc, A_LONG, OP_return));
    GIVES("Illegal constant pool index", .code = BYTES(OP_getstatic, U16(999), OP_return));
    GIVES("args count", .code = BYTES(OP_aconst_null, OP_dconst_0, OP_invokeinterface, U16(FACE_METHOD), 2, 0));
}

/* Random instructions are kept if the method still verifies, so it grows long. */
TEST(whatever_is_accepted_has_sound_frame_maps) {
    Random random = random_seeded(1);
    static Buffer code;
    int accepted = 0;
    for (int attempt = 0; attempt < 20000; attempt++) {
        if (attempt % 500 == 0) code.length = 0;
        uint32_t kept = code.length;
        uint8_t opcode = random_below(&random, OPCODE_COUNT), operand = random_below(&random, FIRST_SPARE);
        int bytes = opcode_info[opcode].bytes;
        if (bytes == 1) PUT(&code, opcode);
        if (bytes == 2) PUT(&code, opcode, operand);
        if (bytes == 3) PUT(&code, opcode, U16(operand));
        PUT(&code, OP_return);
        Subject subject = {.name = "m", .descriptor = "(J[[I)V", .code = buffer_bytes(&code)};
        bool is_verified = try_class(buffer_bytes(subject_write(&subject)));
        code.length = is_verified ? code.length - 1 : kept;
        accepted += is_verified;
    }
    assert_in_range(accepted, 1000, 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_names_the_method_the_offset_and_both_types),
        cmocka_unit_test(references_are_assigned_by_the_rules_of_classes_and_arrays),
        cmocka_unit_test(a_class_is_loaded_only_if_its_name_cannot_decide),
        cmocka_unit_test(a_hidden_class_is_not_the_one_that_has_its_name),
        cmocka_unit_test(the_stack_and_the_locals_have_limits),
        cmocka_unit_test(a_long_is_never_taken_apart),
        cmocka_unit_test(array_instructions_need_their_own_kind_of_array),
        cmocka_unit_test(an_object_is_used_only_after_its_own_constructor),
        cmocka_unit_test(a_constructor_calls_another_first),
        cmocka_unit_test(protected_members_are_reached_through_the_own_class),
        cmocka_unit_test(every_jump_agrees_with_a_frame),
        cmocka_unit_test(a_handler_sees_every_state_of_the_locals_in_its_range),
        cmocka_unit_test(ill_formed_code_and_frames_are_refused),
        cmocka_unit_test(whatever_is_accepted_has_sound_frame_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
