/* The rows of the tables of intrinsics. */
#include "../support/unit.h"
#include "classfile/classfile.h"
#include "classfile/jimage.h"
#include "jit/intrinsics/intrinsics.h"

static Jimage *image;
static Arena metadata = {.in_metaspace = true};

static bool is_in_jdk(const Intrinsic *row) {
    SCRATCH_ARENA(scratch);
    const char *problem;
    Bytes bytes = jimage_read(image, &scratch, "java.base", arena_format(&scratch, "%s.class", row->holder), &problem);
    if (!bytes.data) return false;
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, bytes, &(ParseOptions){0}, &error);
    assert_non_null(file);
    for (int i = 0; i < file->method_count; i++) {
        const MemberInfo *method = &file->methods[i];
        if (strcmp(constant_utf8(&file->constants, method->name)->text, row->name) == 0 &&
            strcmp(constant_utf8(&file->constants, method->descriptor)->text, row->descriptor) == 0)
            return true;
    }
    return false;
}

TEST(a_row_without_its_whole_descriptor_is_refused) {
    const char *const partial[] = {NULL, "", "(II", "(II)", "I"};
    for (size_t i = 0; i < COUNT_OF(partial); i++)
        assert_false(intrinsic_has_full_descriptor(&(Intrinsic){.descriptor = partial[i]}));
}

TEST(each_row_has_its_whole_descriptor) {
    for (size_t i = 0; intrinsic_tables[i]; i++)
        for (const Intrinsic *row = intrinsic_tables[i]; row->name; row++)
            assert_true(intrinsic_has_full_descriptor(row));
}

/* A row for other releases may match here too, since a method can keep its name and change its contract. */
TEST(each_row_of_this_release_names_a_method) {
    for (size_t i = 0; intrinsic_tables[i]; i++)
        for (const Intrinsic *row = intrinsic_tables[i]; row->name; row++)
            if (intrinsic_is_in_release(row) && !is_in_jdk(row))
                fail_msg("JDK %d has no %s.%s%s", jdk_release.number, row->holder, row->name, row->descriptor);
}

TEST(a_wrong_row_is_found) {
    assert_true(is_in_jdk(&(Intrinsic)ROW("java/lang/Math", "sqrt", "(D)D", NULL, 0)));
    const Intrinsic wrong[] = {
        ROW("java/lang/Math", "sqrt", "(F)F", NULL, 0),
        ROW("java/lang/Math", "sqr", "(D)D", NULL, 0),
        ROW("java/lang/Maths", "sqrt", "(D)D", NULL, 0),
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(is_in_jdk(&wrong[i]));
}

int main(void) {
    const char *home = getenv("JAVA_HOME") ?: JDK_HOME, *problem = release_learn(home);
    if (!problem) image = jimage_open(arena_format(&metadata, "%s/lib/modules", home), &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_without_its_whole_descriptor_is_refused),
        cmocka_unit_test(each_row_has_its_whole_descriptor),
        cmocka_unit_test(each_row_of_this_release_names_a_method),
        cmocka_unit_test(a_wrong_row_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
