/* Copies and fills give what the C library's do, at every length, alignment and overlap around their changes of method.
 */
#include "../support/unit.h"
#include "arch/cpu.h"
#include "heap/elements.h"

#include <stdlib.h>
#include <string.h>

#define ROOM 2048
#define LONGEST 700

static uint8_t found[ROOM], expected[ROOM];

static void reset(void) {
    for (size_t i = 0; i < ROOM; i++) found[i] = expected[i] = (uint8_t)(i * 7 + i / 256);
}

static void check_all_lengths(void) {
    static const int distances[] = {-650, -129, -32, -8, -1, 0, 1, 4, 33, 128, 650};
    for (size_t bytes = 0; bytes <= LONGEST - 64; bytes++)
        for (size_t i = 0; i < COUNT_OF(distances); i++) {
            size_t to = LONGEST + (bytes * 5 + i * 3) % 33, from = to + (size_t)distances[i];
            reset();
            elements_copy(found + to, found + from, bytes);
            memmove(expected + to, expected + from, bytes);
            assert_int_equal(memcmp(found, expected, ROOM), 0);
            elements_fill(found + to, 0xa5, bytes);
            memset(expected + to, 0xa5, bytes);
            assert_int_equal(memcmp(found, expected, ROOM), 0);
        }
}

TEST(copies_and_fills_with_and_without_avx2) {
    check_all_lengths();
    cpu_detect(false, true);
    check_all_lengths();
}

TEST(a_copy_past_the_caches) {
    size_t bytes = 25 * MB + 3;
    uint8_t *from = malloc(bytes), *to = calloc(bytes + 6, 1);
    for (size_t i = 0; i < bytes; i++) from[i] = (uint8_t)(i % 251 + 1);
    elements_copy(to + 5, from, bytes);
    assert_int_equal(memcmp(to + 5, from, bytes), 0);
    assert_int_equal(to[4] | to[bytes + 5], 0);
    free(from);
    free(to);
}

TEST(swapping_copies_may_overlap) {
    uint8_t source[64];
    for (size_t unit = 2; unit <= 8; unit *= 2)
        for (size_t to = 0; to <= 32; to++) {
            reset();
            memcpy(source, expected + 16, sizeof source);
            for (size_t i = 0; i < sizeof source; i++) expected[to + i] = source[i ^ (unit - 1)];
            elements_copy_swapping(found + to, found + 16, sizeof source, unit);
            assert_int_equal(memcmp(found, expected, ROOM), 0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_and_fills_with_and_without_avx2),
        cmocka_unit_test(a_copy_past_the_caches),
        cmocka_unit_test(swapping_copies_may_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
