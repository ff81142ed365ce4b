/* The passes of each mode. */
#include "base/flags.h"
#include "jit/compilation.h"
#include "jit/passes/passes.h"
#include "jit/vector/boxes.h"

#include <string.h>

typedef struct {
    const char *name;
    void (*run)(Graph *g);
    bool is_required;
} Pass;

#define PASS(name) \
    { #name, name, false }
#define REQUIRED_PASS(name) \
    { #name, name, true }

static void number_values_if_loops(Graph *g) {
    if (g->loops.count) number_values(g);
}

static const Pass baseline_passes[] = {
    PASS(number_values), PASS(remove_vector_boxes), REQUIRED_PASS(expand_vector_boxes), {0}};

static const Pass optimizing_passes[] = {
    PASS(simplify_flow),
    PASS(recount_trips),
    PASS(separate_loops),
    PASS(number_values),
    PASS(simplify_flow),
    PASS(duplicate_tails),
    PASS(flatten_loops),
    PASS(remove_allocations), /* Escape analysis and scalar replacement. */
    PASS(delay_allocations),
    PASS(remove_vector_boxes),
    REQUIRED_PASS(expand_boxes),
    PASS(hoist_invariants),
    PASS(number_values),
    PASS(unswitch),
    PASS(peel_loops),
    PASS(normalize_counters),
    PASS(hoist_range_checks),
    PASS(hoist_invariants),
    {.name = "number_values", .run = number_values_if_loops},
    PASS(reduce_strength),
    PASS(merge_range_checks),
    PASS(remove_dead_code),
    PASS(select_values),
    PASS(simplify_flow),
    PASS(skip_empty_loops),
    PASS(vectorize),
    PASS(carry_loads),
    PASS(unroll),
    PASS(shorten_chains),
    PASS(remove_dead_stores),
    PASS(drop_polls),
    PASS(rotate_loops),
    REQUIRED_PASS(expand_vector_boxes),
    PASS(coarsen_locks),
    PASS(weaken_fences),
    PASS(share_indices),
    PASS(sink_values),
    {0},
};

static bool list_has(const char *list, const char *name) {
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && !strncmp(list, name, length)) return true;
        list += length + (list[length] == ',');
    }
    return false;
}

bool are_names_of_passes(const char *list) {
    SCRATCH_ARENA(scratch);
    char *names = arena_copy(&scratch, list, strlen(list) + 1), *rest;
    for (char *name = strtok_r(names, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        const Pass *pass = optimizing_passes;
        while (pass->name && strcmp(pass->name, name) != 0) pass++;
        if (!pass->name || pass->is_required) return false;
    }
    return true;
}

static void inspect(Compilation *c, const char *step, bool prints) {
    if (prints) {
        fprintf(console_errors(), "== %u after %s\n", c->task.id, step);
        graph_print(&c->graph, console_errors());
    }
    const char *fault = flags.VerifyIR ? graph_verify(&c->graph) : NULL;
    if (fault) {
        graph_print(&c->graph, console_errors());
        fatal("compiling %s, after %s: %s", method_external_name(&c->arena, c->task.body->method), step, fault);
    }
}

void optimize(Compilation *c) {
    if (c->is_over_budget) return;
    bool prints = flags.PrintIR && strstr(method_external_name(&c->arena, c->task.body->method), flags.PrintIR);
    inspect(c, "parsing", prints);
    for (const Pass *pass = c->task.mode == MODE_OPTIMIZED ? optimizing_passes : baseline_passes; pass->name; pass++) {
        if (list_has(flags.DisablePasses, pass->name)) continue;
        if (is_over_budget(c)) return;
        pass->run(&c->graph);
        inspect(c, pass->name, prints);
    }
    (c->task.mode == MODE_OPTIMIZED ? lower : lower_quickly)(&c->graph);
    inspect(c, "lower", prints);
}
