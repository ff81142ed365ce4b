/* The check of the order of locks. This file compiles the locks itself, so that the check is on in every build. */
#ifndef TENURE_DEBUG_CHECKS
#define TENURE_DEBUG_CHECKS
#endif
#define fatal note_complaint
#include "base/lock.c" // NOLINT(bugprone-suspicious-include)

#include "../support/unit.h"

#include <stdio.h>

static WorldLock world;
static LoaderLock loader, other_loader;
static SymbolLock symbols;
static jmp_buf after_complaint;
static char complaint[200];

void note_complaint(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    longjmp(after_complaint, 1);
}

/* What the check says when the lock is taken now. */
static const char *complaint_about(AnyLock lock) {
    if (setjmp(after_complaint)) return complaint;
    any_lock_release(any_lock_acquire(lock));
    return "";
}

TEST(locks_may_be_taken_in_rising_order) {
    LOCK_SCOPE(&world);
    assert_string_equal(complaint_about(ANY_LOCK(&symbols)), "");
    assert_string_equal(complaint_about(ANY_LOCK(&loader)), "");
}

TEST(an_inversion_is_refused) {
    LOCK_SCOPE(&symbols);
    assert_string_equal(complaint_about(ANY_LOCK(&world)), "lock order: WorldLock is taken while SymbolLock is held");
}

TEST(two_locks_of_one_rank_are_refused) {
    LOCK_SCOPE(&loader);
    assert_contains(complaint_about(ANY_LOCK(&other_loader)), "LoaderLock is taken while LoaderLock is held");
}

TEST(a_lock_may_be_tried_out_of_order_and_then_counts_as_held) {
    lock_acquire(&symbols);
    assert_true(lock_try_acquire(&loader));
    lock_release(&symbols);
    assert_contains(complaint_about(ANY_LOCK(&world)), "while LoaderLock is held");
    lock_release(&loader);
    assert_string_equal(complaint_about(ANY_LOCK(&world)), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locks_may_be_taken_in_rising_order),
        cmocka_unit_test(an_inversion_is_refused),
        cmocka_unit_test(two_locks_of_one_rank_are_refused),
        cmocka_unit_test(a_lock_may_be_tried_out_of_order_and_then_counts_as_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
