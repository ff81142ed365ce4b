/* The rows of the tables of intrinsics. */
#include "../support/unit.h"
#include "classfile/classfile.h"
#include "classfile/jimage.h"
#include "jit/intrinsics/intrinsics.h"

static const Intrinsic *const tables[] = {number_intrinsics, object_intrinsics, thread_intrinsics, array_intrinsics};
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
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Intrinsic *row = tables[i]; row->name; row++) assert_true(intrinsic_has_full_descriptor(row));
}

/* A method whose contract has changed has a row for each contract. */
static bool has_row_in_release(const Intrinsic *table, const Intrinsic *method) {
    for (const Intrinsic *row = table; row->name; row++)
        if (intrinsic_is_in_release(row) && strcmp(row->holder, method->holder) == 0 &&
            strcmp(row->name, method->name) == 0 && strcmp(row->descriptor, method->descriptor) == 0)
            return true;
    return false;
}

/* A method that the JDK has must have a row here, or a set of releases would be turning a good intrinsic off. */
TEST(a_row_names_a_method_exactly_in_its_releases) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Intrinsic *row = tables[i]; row->name; row++)
            if (is_in_jdk(row) != has_row_in_release(tables[i], row))
                fail_msg("JDK %d %s %s.%s%s", jdk_release.number, is_in_jdk(row) ? "also has" : "has no", row->holder,
                         row->name, row->descriptor);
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
    const char *problem = release_learn(JDK_HOME);
    if (!problem) image = jimage_open(JDK_HOME "/lib/modules", &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_without_its_whole_descriptor_is_refused),
        cmocka_unit_test(each_row_has_its_whole_descriptor),
        cmocka_unit_test(a_row_names_a_method_exactly_in_its_releases),
        cmocka_unit_test(a_wrong_row_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
