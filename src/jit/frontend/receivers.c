/* Speculating on the classes that an instruction has seen: the receivers of a call, or the operands of a type test. */
#include "jit/frontend/builder.h"

#define LEAST_SHARE 0.15f /* Of a site's calls, for a receiver to get a test of its own. */
#define LEAST_THOROUGH_SHARE 0.05f
#define DOMINANT_SHARE 0.7f /* Such a class is tested for even if others have the same method. */
#define NOTABLE_FREQUENCY 0.1f

typedef struct {
    Class *type; /* NULL if the row stands for all classes that select the target. */
    Method *target;
    float share;
} Receiver;

typedef struct {
    int count;
    Receiver rows[PROFILED_RECEIVERS]; /* The commonest first. */
    bool is_complete;                  /* No other class has been seen. */
} Receivers;

static void add_receiver(Receivers *receivers, Receiver row) {
    int i = receivers->count++;
    for (; i && receivers->rows[i - 1].share < row.share; i--) receivers->rows[i] = receivers->rows[i - 1];
    receivers->rows[i] = row;
}

static Receivers receivers_seen(const Builder *b, Profile profile, const InlineCache *cache) {
    Receivers receivers = {0};
    ReceiverCounts counts = profile.counts ? *(const ReceiverCounts *)profile.counts : (ReceiverCounts){0};
    float total = (float)receivers_total(&counts);
    for (int i = 0; i < PROFILED_RECEIVERS; i++)
        if (counts.rows[i].type && counts.rows[i].count)
            add_receiver(&receivers,
                         (Receiver){meta_pointer(counts.rows[i].type), .share = (float)counts.rows[i].count / total});
    if (total) {
        /* A profile is a short sample, and the interpreter may have seen more. */
        int interpreted =
            cache && !profile.is_of_context ? !!cache->types[0] + !!cache->types[1] + cache->is_megamorphic : 0;
        receivers.is_complete = !counts.others && receivers.count >= interpreted;
    } else if (cache && !cache->is_megamorphic) {
        for (int i = 0; i < 2; i++)
            if (cache->types[i])
                add_receiver(&receivers, (Receiver){cache->types[i], .share = cache->types[1] ? 0.5f : 1});
        receivers.is_complete = true;
    }
    receivers.is_complete &= !has_misled(b, profile, TRAP_RECEIVER) && !(is_thorough(b) && is_profiling(b));
    return receivers;
}

/* Leaves out the classes that cannot occur here, and makes one row of those that have the same method. */
static Receivers with_targets(Builder *b, Call call, const Receivers *seen) {
    Receivers possible = {0}, merged = {.is_complete = seen->is_complete};
    float lost = 0;
    for (const Receiver *row = seen->rows; row < seen->rows + seen->count; row++) {
        Test matches = {TEST_EXACT, false, call.args[0], constant_class(b->g, row->type)};
        if (class_is_subtype(row->type, call.method->holder) && fold_test(b->g, &matches) != OUTCOME_FALSE)
            add_receiver(&possible, (Receiver){row->type, method_select(call.method, row->type), row->share});
        else
            lost += row->share;
    }
    for (int i = 0; i < possible.count; i++) {
        Receiver row = possible.rows[i];
        for (int j = i + 1; row.target && j < possible.count && possible.rows[i].share < DOMINANT_SHARE; j++) {
            if (possible.rows[j].target != row.target || !follows_profile(b)) continue;
            row.type = NULL;
            row.share += possible.rows[j].share;
            possible.rows[j].target = NULL;
        }
        row.share /= MAX(1 - lost, row.share);
        if (row.target) add_receiver(&merged, row);
    }
    return merged;
}

/* Tests for the classes that the site has seen, where that leads to inlining or spares the search of a table. */
MAY_GC static void call_by_receiver(Builder *b, Call call, const Receivers *receivers, Profile profile) {
    Node *receiver = call.args[0], *selected = NULL;
    float remaining = 1;
    bool has_skipped = false;
    b->scope->is_forked |= receivers->count > 1 || !receivers->is_complete;
    for (int i = 0; i < receivers->count && !b->is_dead; i++) {
        Receiver row = receivers->rows[i];
        bool is_last = i == receivers->count - 1 && receivers->is_complete && !has_skipped;
        bool spares_table =
            (class_is_interface(call.method->holder) && row.share > 0.45f) || (is_last && (i || is_optimizing(b)));
        bool pays = has_intrinsic(row.target) ||
                    is_worth_inlining(b, with_receiver(b, call, receiver, row.target), row.share) ||
                    (row.type && spares_table);
        if (!pays || (row.share < (is_thorough(b) ? LEAST_THOROUGH_SHARE : LEAST_SHARE) && !is_last)) {
            has_skipped = true;
            continue;
        }
        mention_class(b->c, row.type ?: row.target->holder);
        if (!row.type && !selected) selected = select_by_table(b, &call);
        Test matches = row.type
                           ? (Test){TEST_EXACT, false, receiver, constant_class(b->g, row.type)}
                           : (Test){TEST_EQ, false, selected, constant_address(b->g, ADDRESS_OF_METHOD, row.target)};
        if (is_last)
            return call_known(b, with_receiver(b, call,
                                               guard(b, matches, row.type ? receiver : NULL, TRAP_RECEIVER) ?: receiver,
                                               row.target));
        b->scope->is_forked = true;
        Edge other = fork_path(b, matches, MIN(row.share / remaining, 0.99f));
        remaining = MAX(remaining - row.share, 0.01f);
        call_known(b, with_receiver(b, call, refine(b, matches, receiver), row.target));
        resume(b, other);
    }
    if (!b->is_dead && !profile.is_of_whole_context && b->block->frequency >= NOTABLE_FREQUENCY)
        b->c->has_blind_calls = true;
    if (!selected) selected = select_by_table(b, &call);
    call_through(b, call, selected);
}

/* If all classes that implement the interface extend one class, hierarchy analysis can go on from there. The guard
 * makes up for a later class that does not. */
MAY_GC static bool call_by_implementor(Builder *b, Call call) {
    Class *base = call.interface && !has_trapped(b, TRAP_RECEIVER) ? hint_implementor(call.interface) : NULL;
    Method *target = base ? assume_single_target(b->c, base, call.method) : NULL;
    if (!target) return false;
    Test extends = {TEST_INSTANCE, false, call.args[0], constant_class(b->g, base)};
    call_known(b, with_receiver(b, call, guard(b, extends, call.args[0], TRAP_RECEIVER), target));
    return true;
}

void call_by_profile(Builder *b, Call call, const InlineCache *cache) {
    Profile profile = profile_of(b, NOTE_RECEIVERS, sizeof(ReceiverCounts));
    count_receiver(b, profile, call.args[0]);
    Receivers seen = receivers_seen(b, profile, cache);
    bool is_monomorphic = seen.count == 1 && seen.is_complete;
    if (!is_monomorphic && class_is_interface(call.method->holder) && call_by_implementor(b, call)) return;
    Receivers receivers = with_targets(b, call, &seen);
    call_by_receiver(b, call, &receivers, profile);
}

/* A test for one class is cheaper than one for a supertype, and decides all later tests and calls. Nulls are counted as
 * an edge, and as many as make a profile are enough to rule this out. */
Node *speculate_on_class(Builder *b, Node *object, const Class *tested) {
    Test asked = {TEST_CASTABLE, false, object, constant_class(b->g, tested)},
         is_null = {TEST_EQ, false, object, constant_null(b->g)};
    if (!is_thorough(b) || class_is_exact(tested) || op_has(object->op, FLOATS) ||
        fold_test(b->g, &asked) != OUTCOME_UNKNOWN)
        return object;
    Profile nulls = profile_of(b, NOTE_EDGES, sizeof(uint32_t)),
            classes = profile_of(b, NOTE_RECEIVERS, sizeof(ReceiverCounts));
    if (is_profiling(b)) {
        Edges ways = {0};
        Edge other = fork_path(b, is_null, RARE);
        add_count(b, nulls, 0);
        leave_to(b, &ways, NULL);
        resume(b, other);
        count_receiver(b, classes, object);
        leave_to(b, &ways, NULL);
        join(b, &ways);
        return object;
    }
    Receivers seen = receivers_seen(b, classes, NULL);
    if (seen.count != 1 || !seen.is_complete || nulls.counts) return object;
    mention_class(b->c, seen.rows[0].type);
    object = guard(b, test_not(is_null), object, TRAP_RECEIVER);
    return guard(b, (Test){TEST_EXACT, false, object, constant_class(b->g, seen.rows[0].type)}, object, TRAP_RECEIVER);
}
