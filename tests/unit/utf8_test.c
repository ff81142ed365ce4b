#include "../support/unit.h"
#include "base/utf8.h"
#include "classfile/names.h"

TEST(every_code_point_is_read_as_it_was_written) {
    for (uint32_t point = 0; point <= LAST_CODE_POINT; point++) {
        char text[4];
        const char *cursor = text, *end = text + utf8_put(text, point);
        assert_int_equal(utf8_next(&cursor, end), point);
        assert_ptr_equal(cursor, end);
        assert_int_equal(utf8_is_valid((const uint8_t *)text, (size_t)(end - text), false),
                         point < FIRST_SUPPLEMENTARY);
    }
}

TEST(a_sequence_that_is_cut_short_is_not_read_past_its_end) {
    const char *text = "\xe4\xb8\xad", *cursor = text;
    assert_int_equal(utf8_next(&cursor, text + 2), UTF8_MALFORMED);
    assert_ptr_equal(cursor, text + 2);
    cursor = text = "\xe4\xb8";
    assert_int_equal(utf8_next(&cursor, NULL), UTF8_MALFORMED);
    assert_ptr_equal(cursor, text + 2);
}

TEST(only_old_class_files_may_have_overlong_forms_and_none_a_zero_byte) {
    assert_true(utf8_is_valid((const uint8_t *)"\xc1\x81", 2, true));
    assert_false(utf8_is_valid((const uint8_t *)"\xc1\x81", 2, false));
    assert_false(utf8_is_valid((const uint8_t *)"a\0b", 3, true));
    assert_false(utf8_is_valid((const uint8_t *)"\x80", 1, true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_point_is_read_as_it_was_written),
        cmocka_unit_test(a_sequence_that_is_cut_short_is_not_read_past_its_end),
        cmocka_unit_test(only_old_class_files_may_have_overlong_forms_and_none_a_zero_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
