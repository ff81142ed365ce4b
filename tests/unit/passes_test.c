/* Each pass of the compiler, as a graph in and a graph out. */
#include "../support/ir_text.h"
#include "arch/cpu.h"
#include "jit/passes/passes.h"

TEST(a_phi_with_one_value_goes_and_blocks_join) {
    assert_pass(simplify_flow,
                "b0:\n"
                "  i0 = parameter\n"
                "  goto b1\n"
                "b1:\n"
                "  goto b2\n"
                "b2: b1 b3\n"
                "  i1 = phi i0 i1\n"
                "  if lt i1 9 b3 b4\n"
                "b3:\n"
                "  goto b2\n"
                "b4:\n"
                "  return i1\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  goto b1\n"
                "b1: b0 b2\n"
                "  if lt i0 9 b2 b3\n"
                "b2:\n"
                "  goto b1\n"
                "b3:\n"
                "  return i0\n");
}

TEST(unused_values_go_but_what_a_state_needs_stays) {
    assert_pass(remove_dead_code,
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = add i0 1\n"
                "  i2 = mul i1 i1\n"
                "  i3 = neg i0\n"
                "  guard lt i0 5 [ i3 ]\n"
                "  return\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = neg i0\n"
                "  guard lt i0 5 [ i1 ]\n"
                "  return\n");
}

TEST(equal_values_are_shared_and_constants_folded) {
    assert_pass(number_values,
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = add i0 1\n"
                "  i2 = add i1 2\n"
                "  i3 = add 3 i0\n"
                "  i4 = sub i2 i3\n"
                "  i5 = mul i0 8\n"
                "  i6 = add i5 i4\n"
                "  return i6\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = add i0 1\n"
                "  i2 = add i0 3\n"
                "  i3 = shl i0 3\n"
                "  return i3\n");
}

TEST(a_branch_decides_a_later_guard) {
    assert_pass(number_values,
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 5 b1 b2\n"
                "b1:\n"
                "  guard lt i0 7 [ ]\n"
                "  return\n"
                "b2:\n"
                "  guard lt i0 3 [ i0 ]\n"
                "  return\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 5 b1 b2\n"
                "b1:\n"
                "  return\n"
                "b2: cold\n"
                "  trap [ i0 ]\n");
}

TEST(a_load_is_served_until_a_store_may_overlap_it) {
    assert_pass(number_values,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = parameter\n"
                "  store a0 0 7 I+8 x\n"
                "  store a1 0 8 I+12 y\n"
                "  i2 = load a0 0 I+8 x\n"
                "  store a1 0 i2 I+8 x\n"
                "  i3 = load a0 0 I+8 x\n"
                "  return i3\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = parameter\n"
                "  store a0 0 7 I+8 x\n"
                "  store a1 0 8 I+12 y\n"
                "  store a1 0 7 I+8 x\n"
                "  i2 = load a0 0 I+8 x\n"
                "  return i2\n");
}

TEST(an_index_below_the_length_needs_no_check) {
    assert_pass(number_values,
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = length a0\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i3 = phi 0 i5\n"
                "  poll [ i3 ]\n"
                "  if lt i3 i2 b2 b3\n"
                "b2: x98\n"
                "  i4 = guard below i3 i2 i3 [ i3 ]\n"
                "  store a0 i4 0 I+12\n"
                "  i5 = add i3 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = length a0\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i3 = phi 0 i5\n"
                "  poll [ i3 ]\n"
                "  if lt i3 i2 b2 b3\n"
                "b2: x98\n"
                "  i4 = refine i3\n"
                "  store a0 i4 0 I+12\n"
                "  i5 = add i3 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return\n");
}

TEST(an_index_that_may_start_below_zero_keeps_its_check) {
    assert_pass(number_values,
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = length a0\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i3 = phi i1 i5\n"
                "  poll [ i3 ]\n"
                "  if lt i3 i2 b2 b3\n"
                "b2: x98\n"
                "  i4 = guard below i3 i2 i3 [ i3 ]\n"
                "  store a0 i4 0 I+12\n"
                "  i5 = add i3 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return\n",
                NULL);
}

TEST(a_range_check_moves_before_its_loop) {
    assert_pass(hoist_range_checks,
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = length a0\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i3 = phi 0 i5\n"
                "  poll [ i3 ]\n"
                "  if lt i3 i1 b2 b3\n"
                "b2: x98\n"
                "  i4 = guard below i3 i2 i3 [ i3 ]\n"
                "  store a0 i4 0 I+12\n"
                "  i5 = add i3 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = length a0\n"
                "  j3 = convert i1\n"
                "  j4 = add j3 -1J\n"
                "  j5 = convert i2\n"
                "  guard lt j4 j5 [ 0 ]\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i6 = phi 0 i8\n"
                "  poll [ i6 ]\n"
                "  if lt i6 i1 b2 b3\n"
                "b2: x98\n"
                "  i7 = refine i6\n"
                "  store a0 i7 0 I+12\n"
                "  i8 = add i6 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return\n");
}

TEST(a_guard_and_its_load_leave_a_loop_but_a_stored_field_stays) {
    assert_pass(hoist_invariants,
                "b0:\n"
                "  a0 = parameter #Point\n"
                "  goto b1\n"
                "b1: b0 b1 x9\n"
                "  poll [ a0 ]\n"
                "  a1 = guard !eq a0 null a0 [ ]\n"
                "  i2 = load a1 0 I+8 x\n"
                "  i3 = load a1 0 I+12 y\n"
                "  i4 = add i2 i3\n"
                "  store a1 0 i4 I+12 y\n"
                "  goto b1\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = guard !eq a0 null a0 [ a0 ]\n"
                "  i2 = load a1 0 I+8 x\n"
                "  goto b1\n"
                "b1: b0 b1 x9\n"
                "  poll [ a0 ]\n"
                "  i3 = load a1 0 I+12 y\n"
                "  i4 = add i2 i3\n"
                "  store a1 0 i4 I+12 y\n"
                "  goto b1\n");
}

TEST(a_load_from_what_may_be_null_stays_in_its_loop) {
    assert_pass(hoist_invariants,
                "b0:\n"
                "  a0 = parameter\n"
                "  goto b1\n"
                "b1: b0 b1 x9\n"
                "  poll [ ]\n"
                "  i1 = load a0 0 I+8 x\n"
                "  store a0 0 i1 I+12 y\n"
                "  goto b1\n",
                NULL);
}

TEST(a_load_from_another_kind_of_array_stays_in_its_loop) {
    assert_pass(hoist_invariants,
                "b0:\n"
                "  a0 = parameter #[I non_null\n"
                "  i1 = length a0\n"
                "  i2 = guard below 0 i1 0 [ ]\n"
                "  goto b1\n"
                "b1: b0 b1 x9\n"
                "  poll [ ]\n"
                "  i3 = load a0 i2 I+12\n"
                "  j4 = load a0 i2 J+16\n"
                "  goto b1\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  i1 = length a0\n"
                "  i2 = guard below 0 i1 0 [ ]\n"
                "  i3 = load a0 i2 I+12\n"
                "  goto b1\n"
                "b1: b0 b1 x9\n"
                "  poll [ ]\n"
                "  j4 = load a0 i2 J+16\n"
                "  goto b1\n");
}

TEST(a_local_object_becomes_values_and_a_description) {
    assert_pass(remove_allocations,
                "b0:\n"
                "  i0 = parameter\n"
                "  a1 = new #Point [ ]\n"
                "  monitor_enter a1 [ a1 ]\n"
                "  if lt i0 0 b1 b2\n"
                "b1:\n"
                "  store a1 0 i0 I+8 x\n"
                "  goto b3\n"
                "b2:\n"
                "  goto b3\n"
                "b3: b1 b2\n"
                "  guard lt i0 9 [ a1 ]\n"
                "  monitor_exit a1 [ a1 ]\n"
                "  i2 = load a1 0 I+8 x\n"
                "  return i2\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 0 b1 b2\n"
                "b1:\n"
                "  goto b3\n"
                "b2:\n"
                "  goto b3\n"
                "b3: b1 b2\n"
                "  i1 = phi i0 0\n"
                "  guard lt i0 9 [ { 1 i1 } ]\n"
                "  return i1\n");
}

TEST(an_object_that_is_stored_stays) {
    assert_pass(remove_allocations,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = new #Point [ ]\n"
                "  store a0 0 a1 L+16 next\n"
                "  return\n",
                NULL);
}

TEST(an_allocation_waits_for_the_references_that_fill_it) {
    assert_pass(delay_allocations,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = new #Point [ ]\n"
                "  call a0 [ a1 ]\n"
                "  store a1 0 a0 L+16 next\n"
                "  checkpoint [ a1 ]\n"
                "  return a1\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  call a0 [ { 0 null } ]\n"
                "  checkpoint [ { 0 a0 } ]\n"
                "  a1 = new #Point [ { 0 a0 } ]\n"
                "  store a1 0 a0 L+16 next\n"
                "  return a1\n");
}

TEST(an_allocation_that_is_filled_at_once_stays) {
    assert_pass(delay_allocations,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = new #Point [ ]\n"
                "  store a1 0 a0 L+16 next\n"
                "  call a0 [ a1 ]\n"
                "  checkpoint [ a1 ]\n"
                "  return a1\n",
                NULL);
}

TEST(an_even_choice_becomes_a_conditional_move) {
    assert_pass(select_values,
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 0 b1 b2\n"
                "b1: x0.5\n"
                "  i1 = neg i0\n"
                "  goto b3\n"
                "b2: x0.5\n"
                "  goto b3\n"
                "b3: b1 b2\n"
                "  i2 = phi i1 i0\n"
                "  return i2\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = neg i0\n"
                "  i2 = select lt i0 0 i1 i0\n"
                "  return i2\n");
}

TEST(a_predictable_choice_stays_a_branch) {
    assert_pass(select_values,
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 0 b1 b2\n"
                "b1: x0.95\n"
                "  i1 = neg i0\n"
                "  goto b3\n"
                "b2: x0.05\n"
                "  goto b3\n"
                "b3: b1 b2\n"
                "  i2 = phi i1 i0\n"
                "  return i2\n",
                NULL);
}

TEST(the_choice_of_a_switch_key_stays_a_branch) {
    assert_pass(select_values,
                "b0:\n"
                "  i0 = parameter\n"
                "  if lt i0 0 b1 b2\n"
                "b1: x0.5\n"
                "  goto b3\n"
                "b2: x0.5\n"
                "  goto b3\n"
                "b3: b1 b2\n"
                "  i1 = phi 1 2\n"
                "  switch i1 b4 b5\n"
                "b4: x0.5\n"
                "  return i0\n"
                "b5: x0.5\n"
                "  return i1\n",
                NULL);
}

TEST(a_sum_of_floats_keeps_its_order) {
    assert_pass(vectorize,
                "b0:\n"
                "  f0 = parameter\n"
                "  i1 = parameter\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i2 = phi 0 i6\n"
                "  f3 = phi f0 f5\n"
                "  poll [ ]\n"
                "  if lt i2 i1 b2 b3\n"
                "b2: x98\n"
                "  f4 = load null i2 F+12\n"
                "  f5 = add f3 f4\n"
                "  i6 = add i2 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return f3\n",
                NULL);
}

TEST(an_empty_loop_starts_at_its_limit) {
    assert_pass(skip_empty_loops,
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = parameter\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i2 = phi i0 i3\n"
                "  poll [ i2 ]\n"
                "  if lt i2 i1 b2 b3\n"
                "b2: x98\n"
                "  i3 = add i2 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return i2\n",
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = parameter\n"
                "  i2 = select lt i0 i1 i1 i0\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i3 = phi i2 i4\n"
                "  poll [ i3 ]\n"
                "  if lt i3 i1 b2 b3\n"
                "b2: x98\n"
                "  i4 = add i3 1\n"
                "  goto b1\n"
                "b3:\n"
                "  return i3\n");
}

TEST(an_empty_loop_that_may_step_over_its_limit_stays) {
    assert_pass(skip_empty_loops,
                "b0:\n"
                "  i0 = parameter\n"
                "  i1 = parameter\n"
                "  goto b1\n"
                "b1: b0 b2 x99\n"
                "  i2 = phi i0 i3\n"
                "  poll [ i2 ]\n"
                "  if lt i2 i1 b2 b3\n"
                "b2: x98\n"
                "  i3 = add i2 2\n"
                "  goto b1\n"
                "b3:\n"
                "  return i2\n",
                NULL);
}

TEST(accesses_take_over_null_checks_and_constant_indices) {
    assert_pass(lower,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = guard !eq a0 null a0 [ a0 ]\n"
                "  a2 = load a1 0 L+16 next\n"
                "  a3 = new #Point [ ]\n"
                "  store a3 0 a2 L+16 next\n"
                "  store a2 3 a3 L+12\n"
                "  return\n",
                "b0:\n"
                "  a0 = parameter\n"
#ifdef __aarch64__ /* Its instructions cannot address memory by a reference. */
                "  j1 = decode a0\n"
                "  a2 = load j1 0 L+16 next checks_null [ a0 ]\n"
                "  j3 = new #Point [ ]\n"
                "  a4 = encode j3\n"
                "  fence\n"
                "  store j3 0 a2 L+16 next\n"
                "  j5 = decode a2\n"
                "  store j5 0 a4 L+24\n"
                "  barrier a2 0 card+24\n"
#else
                "  a1 = load a0 0 L+16 next checks_null [ a0 ]\n"
                "  a2 = new #Point [ ]\n"
                "  fence\n"
                "  store a2 0 a1 L+16 next\n"
                "  store a1 0 a2 L+24\n"
                "  barrier a1 0 card+24\n"
#endif
                "  return\n");
}

static void lower_for_a_high_heap(Graph *g) {
    RefEncoding usual = ref_encoding;
    ref_encoding = (RefEncoding){.base = (uintptr_t)1 << 40, .shift = 4};
    lower(g);
    ref_encoding = usual;
}

TEST(an_address_is_shared_until_a_safepoint) {
    assert_pass(lower_for_a_high_heap,
                "b0:\n"
                "  a0 = parameter\n"
                "  a1 = guard !eq a0 null a0 [ a0 ]\n"
                "  a2 = load a1 0 L+16 next\n"
                "  a3 = load a1 0 L+20\n"
                "  a4 = new #Point [ ]\n"
                "  store a4 0 a2 L+16 next\n"
                "  store a1 0 a3 L+16 next\n"
                "  return a4\n",
                "b0:\n"
                "  a0 = parameter\n"
                "  j1 = decode a0\n"
                "  a2 = load j1 0 L+16 next checks_null [ a0 ]\n"
                "  a3 = load j1 0 L+20\n"
                "  j4 = new #Point [ ]\n"
                "  a5 = encode j4\n"
                "  fence\n"
                "  store j4 0 a2 L+16 next\n"
                "  j6 = decode a0\n"
                "  store j6 0 a3 L+16 next\n"
                "  barrier a0 0 card+16\n"
                "  return a5\n");
}

int main(void) {
    cpu.avx2 = cpu.fma = cpu.popcnt = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phi_with_one_value_goes_and_blocks_join),
        cmocka_unit_test(unused_values_go_but_what_a_state_needs_stays),
        cmocka_unit_test(equal_values_are_shared_and_constants_folded),
        cmocka_unit_test(a_branch_decides_a_later_guard),
        cmocka_unit_test(a_load_is_served_until_a_store_may_overlap_it),
        cmocka_unit_test(an_index_below_the_length_needs_no_check),
        cmocka_unit_test(an_index_that_may_start_below_zero_keeps_its_check),
        cmocka_unit_test(a_range_check_moves_before_its_loop),
        cmocka_unit_test(a_guard_and_its_load_leave_a_loop_but_a_stored_field_stays),
        cmocka_unit_test(a_load_from_what_may_be_null_stays_in_its_loop),
        cmocka_unit_test(a_load_from_another_kind_of_array_stays_in_its_loop),
        cmocka_unit_test(a_local_object_becomes_values_and_a_description),
        cmocka_unit_test(an_object_that_is_stored_stays),
        cmocka_unit_test(an_allocation_waits_for_the_references_that_fill_it),
        cmocka_unit_test(an_allocation_that_is_filled_at_once_stays),
        cmocka_unit_test(an_even_choice_becomes_a_conditional_move),
        cmocka_unit_test(a_predictable_choice_stays_a_branch),
        cmocka_unit_test(the_choice_of_a_switch_key_stays_a_branch),
        cmocka_unit_test(a_sum_of_floats_keeps_its_order),
        cmocka_unit_test(an_empty_loop_starts_at_its_limit),
        cmocka_unit_test(an_empty_loop_that_may_step_over_its_limit_stays),
        cmocka_unit_test(accesses_take_over_null_checks_and_constant_indices),
        cmocka_unit_test(an_address_is_shared_until_a_safepoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
