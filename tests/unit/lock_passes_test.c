/* The passes that place locks and fences. A wrong one shows only in a race, so each rule is tested on a graph. */
#include "../support/ir_text.h"
#include "jit/passes/passes.h"

#define TWO_OBJECTS "b0:\n  a0 = parameter\n  a1 = parameter\n"
#define ENTER(object) "  monitor_enter " object " [ ]\n"
#define EXIT(object) "  monitor_exit " object " [ ]\n"
#define PLAIN_STORE "  store a1 0 1 I+8 x\n"

TEST(regions_of_one_monitor_are_joined) {
    assert_pass(coarsen_locks,
                TWO_OBJECTS ENTER("a0") EXIT("a0") PLAIN_STORE ENTER("a0") EXIT("a0") ENTER("a0")
                    EXIT("a0") "  return\n",
                TWO_OBJECTS ENTER("a0") PLAIN_STORE EXIT("a0") "  return\n");
}

TEST(nested_regions_are_joined_from_the_outside_in) {
    assert_pass(coarsen_locks, TWO_OBJECTS EXIT("a1") EXIT("a0") ENTER("a0") ENTER("a1") "  return\n",
                TWO_OBJECTS "  return\n");
}

TEST(regions_stay_apart_if_a_trap_or_another_monitor_lies_between) {
    assert_pass(coarsen_locks, TWO_OBJECTS EXIT("a0") "  guard eq a0 a1 [ ]\n" ENTER("a0") "  return\n", NULL);
    assert_pass(coarsen_locks, TWO_OBJECTS EXIT("a0") ENTER("a1") ENTER("a0") "  return\n", NULL);
    assert_pass(coarsen_locks, TWO_OBJECTS EXIT("a0") "  fence\n" ENTER("a0") "  return\n", NULL);
}

#define VOLATILE_STORE(object) "  store " object " 0 1 I+12 y\n  fence\n"
#define VOLATILE_LOAD "  i9 = load a1 0 I+12 y\n  fence\n"
#define NEW_OBJECT "  a2 = new #Point [ ]\n"

/* The text does not tell fences apart, so the node before each decides. Returns whether the graph's first one stays. */
static bool keeps_first_fence(const char *text) {
    SCRATCH_ARENA(arena);
    Graph g = {.arena = &arena};
    graph_read(&g, text);
    const Node *first = NULL;
    FOR_EACH (block, g.flow) {
        Op before = IR_GOTO;
        FOR_EACH (node, block->nodes) {
            if (node->op == IR_FENCE) {
                node->bits = before == IR_STORE ? FENCE_AFTER_STORE : before == IR_LOAD ? FENCE_COMPILER : FENCE_FULL;
                first = first ?: node;
            }
            before = node->op;
        }
    }
    weaken_fences(&g);
    return first->bits != FENCE_COMPILER;
}

TEST(a_later_fence_or_atomic_update_serves_for_a_volatile_store) {
    assert_false(keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") VOLATILE_STORE("a1") "  return\n"));
    assert_false(keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") "  i2 = load a0 0 I+8 x\n"
                                                                    "  i3 = exchange a1 0 i2 I+8 x\n  return\n"));
}

TEST(a_fence_stays_before_what_may_observe_the_order) {
    assert_true(keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") "  return\n"));
    assert_true(keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") VOLATILE_LOAD VOLATILE_STORE("a1") "  return\n"));
    assert_true(
        keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") "  call a0 [ ]\n" VOLATILE_STORE("a1") "  return\n"));
    assert_true(keeps_first_fence(TWO_OBJECTS VOLATILE_STORE("a0") ENTER("a0") EXIT("a0") "  return\n"));
}

#define FINAL_STORE(object, value) "  store " object " 0 " value " L+16 next\n"
#define REFERENCE_STORE(object, value) "  store " object " 0 " value " L+12 y\n"

/* The graph's stores, allocations and fences after add_barriers, by their first letters. Only `next` is final. */
static void assert_publication(const char *text, const char *expected) {
    SCRATCH_ARENA(arena);
    Graph g = {.arena = &arena};
    text_class("Point")->fields[2].access = ACC_FINAL;
    graph_read(&g, text);
    add_barriers(&g);
    const char *found = "";
    FOR_EACH (node, g.entry->nodes)
        if (node->op != IR_PARAMETER && node->op != IR_BARRIER)
            found = arena_format(&arena, "%s%c", found, op_names[node->op][0]);
    assert_string_equal(found, expected);
}

TEST(one_fence_publishes_new_objects_and_final_fields) {
    assert_publication(TWO_OBJECTS NEW_OBJECT FINAL_STORE("a2", "a0") REFERENCE_STORE("a1", "a2") "  return\n", "NSFS");
    assert_publication(TWO_OBJECTS NEW_OBJECT "  a3 = new #Point [ ]\n" FINAL_STORE("a3", "a2") "  return\n", "NNSF");
    assert_publication(TWO_OBJECTS FINAL_STORE("a0", "a1") FINAL_STORE("a0", "a1") "  return\n", "SSF");
}

TEST(a_store_into_the_youngest_object_publishes_once_that_is_shared) {
    assert_publication(TWO_OBJECTS NEW_OBJECT REFERENCE_STORE("a1", "a2") FINAL_STORE("a0", "a1")
                           REFERENCE_STORE("a2", "a0") "  a3 = new #Point [ ]\n  return\n",
                       "NFSSFSNF");
}

TEST(a_constructor_publishes_what_it_writes_behind_a_final_field) {
    assert_publication(TWO_OBJECTS FINAL_STORE("a0", "a1") PLAIN_STORE "  freeze a0\n  return\n", "SSF");
    assert_publication(TWO_OBJECTS FINAL_STORE("a0", "a1") REFERENCE_STORE("a1", "a1") "  freeze\n  return\n", "SFSF");
}

TEST(a_removed_object_needs_no_freeze) {
    assert_pass(remove_allocations, TWO_OBJECTS NEW_OBJECT FINAL_STORE("a2", "a0") "  freeze a2\n  return\n",
                TWO_OBJECTS "  return\n");
}

TEST(an_explicit_fence_stays) {
    assert_true(keeps_first_fence(TWO_OBJECTS "  fence\n" VOLATILE_STORE("a1") "  return\n"));
}

TEST(every_path_needs_a_fence) {
#define BRANCH(otherwise) \
    TWO_OBJECTS VOLATILE_STORE("a0") "  if eq a0 a1 b1 b2\nb1:\n" VOLATILE_STORE("a1") "  return\nb2:\n" otherwise
    assert_true(keeps_first_fence(BRANCH("  return\n")));
    assert_false(keeps_first_fence(BRANCH(VOLATILE_STORE("a0") "  return\n")));
    assert_true(keeps_first_fence(TWO_OBJECTS "  goto b1\nb1: b0 b1\n  poll [ ]\n" VOLATILE_STORE("a0") "  goto b1\n"));
}

TEST(a_new_object_needs_no_fence_until_it_is_published) {
    assert_false(keeps_first_fence(TWO_OBJECTS NEW_OBJECT VOLATILE_STORE("a2") "  return a2\n"));
    assert_true(
        keeps_first_fence(TWO_OBJECTS NEW_OBJECT "  store a0 0 a2 L+16 next\n" VOLATILE_STORE("a2") "  return\n"));
    assert_true(keeps_first_fence(TWO_OBJECTS NEW_OBJECT "  call a2 [ ]\n" VOLATILE_STORE("a2") "  return\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_of_one_monitor_are_joined),
        cmocka_unit_test(nested_regions_are_joined_from_the_outside_in),
        cmocka_unit_test(regions_stay_apart_if_a_trap_or_another_monitor_lies_between),
        cmocka_unit_test(a_later_fence_or_atomic_update_serves_for_a_volatile_store),
        cmocka_unit_test(a_fence_stays_before_what_may_observe_the_order),
        cmocka_unit_test(one_fence_publishes_new_objects_and_final_fields),
        cmocka_unit_test(a_store_into_the_youngest_object_publishes_once_that_is_shared),
        cmocka_unit_test(a_constructor_publishes_what_it_writes_behind_a_final_field),
        cmocka_unit_test(a_removed_object_needs_no_freeze),
        cmocka_unit_test(an_explicit_fence_stays),
        cmocka_unit_test(every_path_needs_a_fence),
        cmocka_unit_test(a_new_object_needs_no_fence_until_it_is_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
