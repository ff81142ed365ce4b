/* What one compilation may take. tests/launcher/test_compiler.py shows what becomes of a method that takes more. */
#include "../support/ir_text.h"
#include "base/processor_time.h"
#include "jit/compilation.h"

static void work_for(int64_t nanos) {
    for (int64_t end = processor_nanos() + nanos; processor_nanos() <= end;) continue;
}

TEST(memory_is_limited) {
    Compilation c = {0};
    arena_allocate(&c.arena, 30 * MB);
    assert_false(is_over_budget(&c));
    arena_allocate(&c.arena, 3 * MB);
    assert_true(is_over_budget(&c));
    arena_free(&c.arena);
}

/* The sum is there until a pass removes it. */
static bool is_optimized(Compilation *c) {
    c->graph = (Graph){.arena = &c->arena};
    graph_read(&c->graph, "b0:\n"
                          "  i0 = parameter\n"
                          "  i1 = add i0 1\n"
                          "  return i0\n");
    optimize(c);
    return c->graph.entry->nodes.count == 1;
}

TEST(no_pass_runs_after_a_second_of_processor_time) {
    Compilation c = {.task = {.mode = MODE_OPTIMIZED}};
    arena_allocate(&c.arena, 2 * UNBUDGETED_BYTES);
    assert_true(is_optimized(&c));
    work_for(NANOS_PER_SECOND / 2);
    assert_true(is_optimized(&c));
    work_for(NANOS_PER_SECOND / 2);
    assert_false(is_optimized(&c));
    assert_true(c.is_over_budget);
    arena_free(&c.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_limited),
        cmocka_unit_test(no_pass_runs_after_a_second_of_processor_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
