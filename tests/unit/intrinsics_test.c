/* The rows of the tables of intrinsics. */
#include "../support/unit.h"
#include "jit/intrinsics/intrinsics.h"

TEST(a_row_without_its_whole_descriptor_is_refused) {
    const char *const partial[] = {NULL, "", "(II", "(II)", "I"};
    for (size_t i = 0; i < COUNT_OF(partial); i++)
        assert_false(intrinsic_has_full_descriptor(&(Intrinsic){.descriptor = partial[i]}));
}

TEST(each_row_has_its_whole_descriptor) {
    const Intrinsic *const tables[] = {number_intrinsics, object_intrinsics, thread_intrinsics, array_intrinsics};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Intrinsic *row = tables[i]; row->name; row++) assert_true(intrinsic_has_full_descriptor(row));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_without_its_whole_descriptor_is_refused),
        cmocka_unit_test(each_row_has_its_whole_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
