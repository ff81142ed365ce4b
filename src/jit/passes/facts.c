#include "jit/passes/facts.h"

#define MOST_FACTS 16 /* Older ones about the same value are ignored. */

struct Fact {
    Fact *older;
    const Block *block;
    Test test;
    Node *guard;
    uint32_t number; /* How many are older. */
};

Blocks dominator_walk(Graph *g) {
    Blocks walk = {ARENA_ARRAY(g->arena, Block *, g->blocks.count), g->blocks.count, g->blocks.count};
    FOR_EACH (block, g->blocks) walk.items[block->tree_first] = block;
    return walk;
}

bool block_entry_test(const Block *block, Test *test) {
    const Block *source = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    if (!source || source->end->op != IR_IF || source != block->dominator) return false;
    *test = source->successors.items[0] == block ? node_test(source->end) : test_not(node_test(source->end));
    return true;
}

Facts facts_new(Graph *g) { return (Facts){g, NULL, ARENA_ARRAY(g->arena, Fact *, g->node_count + 1), g->node_count}; }

/* A fact from a block that does not dominate this one will never hold again. */
static Fact **facts_about(Facts *facts, Node *value) {
    value = node_origin(value);
    Fact **newest = &facts->about[op_has(value->op, FLOATS) || value->id >= facts->count ? facts->count : value->id];
    while (*newest && !block_dominates((*newest)->block, facts->block)) *newest = (*newest)->older;
    return newest;
}

#define FOR_EACH_FACT(fact, facts, value)                                \
    for (const Fact *fact = *facts_about(facts, value), *newest_ = fact; \
         fact && newest_->number - fact->number < MOST_FACTS; fact = fact->older)

static void add_about(Facts *facts, Node *value, Test test, Node *guard) {
    Fact **newest = facts_about(facts, value), *fact = ARENA_NEW(facts->g->arena, Fact);
    *fact = (Fact){*newest, facts->block, test, guard, *newest ? (*newest)->number + 1 : 0};
    *newest = fact;
}

void facts_add(Facts *facts, Test test, Node *guard) {
    if (test.kind == TEST_COUNTDOWN) return;
    if (!op_has(test.a->op, FLOATS) || op_has(test.b->op, FLOATS)) add_about(facts, test.a, test, guard);
    if (!op_has(test.b->op, FLOATS)) add_about(facts, test.b, test, guard);
}

void facts_enter(Facts *facts, const Block *block) {
    facts->block = block;
    Test test;
    if (block_entry_test(block, &test)) facts_add(facts, test, NULL);
}

Stamp facts_stamp(Facts *facts, Node *value) {
    Stamp stamp = value->stamp;
    if (op_has(value->op, FLOATS) || (value->type != TYPE_INT && value->type != TYPE_REF)) return stamp;
    FOR_EACH_FACT (fact, facts, value) stamp = stamp_given(fact->test, value, stamp);
    return stamp;
}

static bool relates(Test test, TestKind kind, Node *a, Node *b) {
    return test.kind == kind && node_same_value(test.a, a) && node_same_value(test.b, b);
}

static const Fact *find(Facts *facts, TestKind kind, Node *a, Node *b) {
    FOR_EACH_FACT (fact, facts, op_has(a->op, FLOATS) ? b : a)
        if (relates(fact->test, kind, a, b) || (kind == TEST_EQ && relates(fact->test, kind, b, a))) return fact;
    return NULL;
}

static bool is_less(Facts *facts, Node *a, Node *b) {
    const Fact *fact = find(facts, TEST_LT, a, b);
    if (!fact && b->type == TYPE_INT && b->stamp.min >= 0) fact = find(facts, TEST_BELOW, a, b);
    return fact && !fact->test.negated;
}

static bool is_at_most(Facts *facts, Node *a, Node *b) {
    const Fact *fact = find(facts, TEST_LT, b, a);
    return node_same_value(a, b) || (fact && fact->test.negated) || is_less(facts, a, b);
}

/* If `value` is x minus a positive constant, and that cannot wrap, returns x; otherwise NULL. */
static Node *decremented(Facts *facts, Node *value) {
    value = node_origin(value);
    if (value->op != IR_ADD || !is_constant(value->inputs[1]) || value->inputs[1]->bits >= 0) return NULL;
    Node *from = node_current(value->inputs[0]);
    return facts_stamp(facts, from).min + value->inputs[1]->bits >= INT32_MIN ? from : NULL;
}

static bool is_index_of(Facts *facts, Node *index, Node *length) {
    const Node *origin = node_origin(index);
    for (uint32_t i = 0; origin->op == IR_AND && i < 2; i++) {
        Node *size = decremented(facts, origin->inputs[i]), *mask = node_origin(origin->inputs[i]);
        if (size && node_same_value(size, length) && mask->inputs[1]->bits == -1 && facts_stamp(facts, length).min > 0)
            return true;
    }
    Node *from = decremented(facts, index);
    bool is_natural =
        facts_stamp(facts, index).min >= 0 || (from && facts_stamp(facts, from).min + origin->inputs[1]->bits >= 0);
    return is_natural && (is_less(facts, index, length) || (from && is_at_most(facts, from, length)));
}

static Outcome deduce(Facts *facts, Test test) {
    if (test.kind > TEST_BELOW || type_is_float(test.a->type) || test.a->type == TYPE_REF) return OUTCOME_UNKNOWN;
    if (test.kind == TEST_BELOW)
        return test.a->type == TYPE_INT && is_index_of(facts, test.a, test.b) ? OUTCOME_TRUE : OUTCOME_UNKNOWN;
    if (is_less(facts, test.a, test.b)) return test.kind == TEST_LT;
    return is_less(facts, test.b, test.a) ? OUTCOME_FALSE : OUTCOME_UNKNOWN;
}

Outcome facts_decide(Facts *facts, Test test, Node **guard) {
    const Fact *same = find(facts, test.kind, test.a, test.b);
    if (same) {
        *guard = same->guard;
        return same->test.negated == test.negated;
    }
    Outcome outcome = test_outcome_for(test, facts_stamp(facts, test.a), facts_stamp(facts, test.b));
    if (outcome != OUTCOME_UNKNOWN) return outcome;
    outcome = deduce(facts, test);
    return outcome == OUTCOME_UNKNOWN ? outcome : outcome != test.negated;
}
