/* Conditional branches and switches: how likely each way is, and which ways are left out. */
#include "jit/frontend/builder.h"

#define LEAST_SAMPLES 40          /* For a count of zero to mean never. */
#define LEAST_CONTEXT_SAMPLES 500 /* The same, of a block that has run at other times or for other callers. */
#define GUESSED_EXIT 0.125f

static const BytecodeBlock *block_at(const Builder *b, int bci) { return b->scope->map->starting_at[bci]; }
static bool exits_loop(const Builder *b, int bci) {
    return block_at(b, bci)->loop_depth < b->scope->current->loop_depth;
}

static Evidence evidence_at(const Builder *b, int bci) {
    return hint_has_run(b->scope->body, block_at(b, bci)->start, block_at(b, bci)->end);
}

/* A block that is known to have run is left out only on strong evidence: it might only trap and be compiled again. */
static bool is_left_out(const Builder *b, int bci, Profile profile, uint32_t way, uint64_t total) {
    Evidence evidence = evidence_at(b, bci);
    if (evidence == HAS_NEVER_RUN) return !has_trapped(b, TRAP_UNREACHED);
    if (!is_optimizing(b) || !total || profile.counts[way] || exits_loop(b, bci)) return false;
    bool is_sure = (evidence == MAY_HAVE_RUN && total >= LEAST_SAMPLES) ||
                   (profile.is_of_context && total >= LEAST_CONTEXT_SAMPLES);
    return is_sure && !has_misled(b, profile, TRAP_UNREACHED);
}

static float weight_of(const Builder *b, int bci, const uint32_t *count, uint64_t total) {
    if (total) return *count ? (float)*count : exits_loop(b, bci) ? 1 : MIN(0.2f, RARE * (float)total);
    if (block_at(b, bci)->ends_in_throw || evidence_at(b, bci) == HAS_NEVER_RUN) return RARE;
    return exits_loop(b, bci) ? GUESSED_EXIT : 1;
}

/* What an int's range becomes is left to value numbering, which needs no nodes for it. */
static void take(Builder *b, Test test, int bci, Profile profile, uint32_t way) {
    if (test.a->type == TYPE_REF) refine(b, test, test.a);
    add_count(b, profile, way);
    arrive(b, b->scope, bci, NULL);
}

/* The test may be of an older node for the value than the frame has. */
static Node *in_frame(const Builder *b, Node *value) {
    const Scope *s = b->scope;
    for (int i = 0; value->type == TYPE_REF && i < s->max_locals + s->depth; i++)
        if (s->slots[i] && s->slots[i]->type == TYPE_REF && node_origin(s->slots[i]) == node_origin(value))
            return s->slots[i];
    return value;
}

void build_branch(Builder *b, Test test) {
    Scope *s = b->scope;
    int targets[] = {s->instruction.target, s->instruction.next};
    Profile profile = profile_of(b, NOTE_EDGES, 2 * sizeof(uint32_t));
    const uint32_t *counts = profile.counts;
    uint64_t total = counts ? (uint64_t)counts[0] + counts[1] : 0;
    Outcome outcome = fold_test(b->g, &test);
    Test tests[] = {test, test_not(test)};
    for (uint32_t way = 0; way < 2; way++) {
        if (outcome == OUTCOME_UNKNOWN && is_left_out(b, targets[!way], profile, !way, total))
            guard(b, tests[way], test.a->type == TYPE_REF ? in_frame(b, test.a) : NULL, TRAP_UNREACHED);
        else if (outcome != (way ? OUTCOME_FALSE : OUTCOME_TRUE))
            continue;
        add_count(b, profile, way);
        return arrive(b, s, targets[way], NULL);
    }
    float taken = weight_of(b, targets[0], counts, total),
          untaken = weight_of(b, targets[1], total ? counts + 1 : NULL, total);
    Edge other = fork_path(b, test, taken / (taken + untaken));
    other.depth = s->depth;
    other.slots = arena_copy(b->g->arena, s->slots, (size_t)(s->max_locals + s->depth) * sizeof(Node *));
    tests[0].a = tests[1].a = in_frame(b, test.a);
    take(b, tests[0], targets[0], profile, 0);
    resume(b, other);
    take(b, tests[1], targets[1], profile, 1);
}

void build_switch(Builder *b, Node *key) {
    Scope *s = b->scope;
    const Instruction *instruction = &s->instruction;
    Arena *arena = b->g->arena;
    SwitchTable *table = ARENA_NEW(arena, SwitchTable);
    VECTOR(int) targets = {0};
    uint32_t *successors = ARENA_ARRAY(arena, uint32_t, s->map->blocks.count); /* By order, plus 1. */
    uint32_t decided = 0;
    for (int i = 0; i < instruction_target_count(instruction); i++) {
        int bci = instruction_target(instruction, i);
        uint32_t *successor = &successors[block_at(b, bci)->order];
        if (!*successor) {
            VECTOR_PUSH_IN(arena, &targets, bci);
            *successor = targets.count;
        }
        if (*successor == 1) continue;
        SwitchEntry entry = {instruction_case(instruction, i - 1).key, *successor - 1};
        if (is_constant_equal(key, entry.key)) decided = entry.successor;
        VECTOR_PUSH_IN(arena, table, entry);
    }
    Profile profile = profile_of(b, NOTE_EDGES, targets.count * sizeof(uint32_t));
    const uint32_t *counts = profile.counts;
    if (is_constant(key) || targets.count == 1) {
        add_count(b, profile, decided);
        return arrive(b, s, targets.items[decided], NULL);
    }

    uint64_t total = 0;
    for (uint32_t i = 0; counts && i < targets.count; i++) total += counts[i];
    float *weights = ARENA_ARRAY(arena, float, targets.count), sum = 0;
    FOR_EACH (bci, targets) {
        weights[bci_index] = weight_of(b, bci, total ? &counts[bci_index] : NULL, total);
        sum += weights[bci_index];
    }
    Node *node = NODE(b->g, IR_SWITCH, TYPE_VOID, key);
    node->table = table;
    Edge from = leave(b, NULL);
    block_set_end(from.block, node);
    FOR_EACH (bci, targets) {
        resume(b, (Edge){.block = block_new(b->g, from.block->frequency * weights[bci_index] / sum),
                         .checkpoint = from.checkpoint});
        block_link(b->g, from.block, b->block);
        add_count(b, profile, bci_index);
        arrive(b, s, bci, NULL);
    }
}
