/* The counts of the current instruction: where profiling code adds to them, and which ones a compilation goes by.
 *
 * Ordinary code has one set for each instruction, which all callers share. A thorough compilation keeps a set for each
 * chain of inlined calls too, with the outermost method. It goes by the longest chain that has been counted enough. */
#include "jit/frontend/builder.h"

#define LEAST_SAMPLES 16
#define RECOMPILATIONS_TO_BE_WARY 3 /* After so many, a trap in any context counts for all. */

static uint64_t samples_in(const uint32_t *cells, NoteKind kind, size_t bytes) {
    if (kind == NOTE_RECEIVERS) return receivers_total((const ReceiverCounts *)cells);
    uint64_t total = 0;
    for (size_t i = 0; i < bytes / sizeof *cells; i++) total += cells[i];
    return total;
}

Profile profile_of(Builder *b, NoteKind kind, size_t bytes) {
    const Scope *scope = b->scope;
    if (!follows_profile(b))
        return (Profile){
            .counters = is_profiling(b) ? history_make_cells(scope->body, scope->instruction.bci, kind, bytes) : NULL};
    Profile profile = {.counts = history_cells(scope->body, scope->instruction.bci, kind)};
    if (!is_thorough(b)) return profile;
    Context context = 0;
    for (const Scope *s = scope; s; s = s->caller) {
        context = context_extend(context, s->body, s->instruction.bci);
        const uint32_t *cells = history_context_cells(s->body, context, kind, bytes);
        if (!cells || samples_in(cells, kind, bytes) < LEAST_SAMPLES) continue;
        profile.counts = cells;
        profile.is_of_context = true;
        profile.is_of_whole_context = !s->caller;
    }
    if (is_profiling(b)) profile.counters = history_make_context_cells(b->c->task.body, context, kind, bytes);
    return profile;
}

bool has_misled(const Builder *b, Profile profile, TrapReason reason) {
    bool is_wary = history_of(b->c->task.body)->recompilations >= RECOMPILATIONS_TO_BE_WARY;
    if ((!profile.is_of_context || !b->scope->caller || is_wary) && has_trapped(b, reason)) return true;
    Context context = 0;
    for (const Scope *s = b->scope; s && profile.is_of_context; s = s->caller) {
        context = context_extend(context, s->body, s->instruction.bci);
        if (history_has_trapped_in_context(s->body, context, reason)) return true;
    }
    return false;
}

void add_count(Builder *b, Profile profile, uint32_t index) {
    if (!profile.counters) return;
    b->counting_nodes++;
    add_with_bits(b, node_new(b->g, IR_COUNT, TYPE_VOID, 0, NULL), meta_ref(profile.counters + index));
}

void count_receiver(Builder *b, Profile profile, Node *object) {
    if (profile.counters)
        add_with_bits(b, NODE(b->g, IR_COUNT_RECEIVER, TYPE_VOID, object), meta_ref(profile.counters));
}
