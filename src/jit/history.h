/* What running a method has taught the compiler: counts from profiling code, and the traps that were taken.
 * It lives as long as the method, in the method area, so that compiled code reaches it by a 32-bit address. */
#pragma once

#include "model/code.h"

#define PROFILED_RECEIVERS 4

typedef struct {
    struct {
        MetaRef type;
        uint32_t count;
    } rows[PROFILED_RECEIVERS];
    uint32_t others;
} ReceiverCounts;

static inline uint64_t receivers_total(const ReceiverCounts *counts) {
    uint64_t total = counts->others;
    for (int i = 0; i < PROFILED_RECEIVERS; i++) total += counts->rows[i].count;
    return total;
}

typedef enum {
    NOTE_TRAPS,     /* A bit for each TrapReason: a cell for this run, and one for earlier runs. */
    NOTE_EDGES,     /* A branch's taken and untaken counts; a switch's, one for each distinct target. */
    NOTE_LOOP,      /* How often it was entered, and how often its header ran. */
    NOTE_RECEIVERS, /* A ReceiverCounts. */
} NoteKind;

typedef struct Note {
    struct Note *next;
    uint16_t bci, cell_count;
    uint8_t kind;
    bool is_old; /* Its counts are an earlier run's. */
    uint32_t cells[];
} Note;

/* A hash of an instruction and of the inlined calls that lead to it. It starts as 0, and is extended from the innermost
 * method outwards. Two that collide only share their counts. */
typedef uint32_t Context;
static inline Context context_extend(Context context, const MethodBody *body, int bci) {
    return (Context)((((uint64_t)meta_ref(body) << 32 | context) * 0x9e3779b97f4a7c15u + (uint64_t)bci) *
                         0xbf58476d1ce4e5b9u >>
                     32);
}

/* Code lowers its countdown by this much for a call. A turn of a loop counts 1, where it is counted. */
#define CALL_WEIGHT 8

#define MOST_LOST_CALL_SITES 32 /* After that, a method's code reads the targets each time. */

typedef struct CompileHistory {
    int32_t countdown[MODE_OPTIMIZED + 1]; /* By CompileMode. */
    int32_t thorough_turns; /* Thorough profiling code counts its loops apart, so that it sees whole calls. */
    Note *notes;
    struct ContextNote **context_notes; /* A hash table, or NULL. These are never stored. */
    bool has_blind_calls;               /* See Compilation; of its latest thorough code. */
    uint32_t optimized_bytes;           /* Of its latest optimized code that is not thorough. */
    uint8_t lost_call_sites;            /* How often its code has been dropped because a CallSite got a new target. */
    bool has_new_traps, has_new_counts; /* Since they were last stored. */
    /* The rest is the engine's. */
    uint8_t used_versions[4];  /* Of stored code, a bit for each: the method's, then its loops'. */
    int32_t countdown_reserve; /* What is left of baseline code's countdown after the current slice. */
    Code *osr_code;
    bool is_requested[2]; /* In the queue or being compiled: the method, and one of its loops. */
    uint32_t reminders;   /* Requests since its last compilation. */
    uint8_t recompilations;
    enum __attribute__((packed)) { HEAT_ORDINARY, HEAT_THOROUGH, HEAT_TOO_LARGE } heat; /* How it is to be compiled. */
    uint8_t thorough_profiles;                                                          /* How many it has had. */
    uint8_t modes_over_budget; /* A bit for each CompileMode that is not tried again. */
} CompileHistory;

static inline int32_t *history_loop_countdown(CompileHistory *history, CompileMode mode, bool is_thorough) {
    return is_thorough ? &history->thorough_turns : &history->countdown[mode];
}

#define HISTORY_FOR_EACH_NOTE(body, note)                                                                \
    for (Note *note = LOAD_ACQUIRE((body)->history) ? LOAD_ACQUIRE((body)->history->notes) : NULL; note; \
         note = note->next)

/* All are thread-safe, and never collect. */
CompileHistory *history_of(MethodBody *body);
uint32_t *history_cells(const MethodBody *body, int bci, NoteKind kind); /* NULL if there is no such note. */
/* To count in. An earlier run's counts give way. */
uint32_t *history_make_cells(MethodBody *body, int bci, NoteKind kind, size_t bytes);
/* From an earlier run. Counts are taken only where this run has none. */
void history_add_stored(MethodBody *body, int bci, NoteKind kind, const uint32_t *cells, uint32_t cell_count);
bool history_has_counts(const MethodBody *body);
bool history_has_old_counts(const MethodBody *body);
void history_discard_stored(const MethodBody *body); /* Forgets what earlier runs have added. */

void history_record_trap(MethodBody *body, int bci, TrapReason reason);
bool history_has_trapped(const MethodBody *body, int bci, TrapReason reason);

/* The same for a Context, which ends in `body`. */
uint32_t *history_context_cells(const MethodBody *body, Context context, NoteKind kind, size_t bytes);
uint32_t *history_make_context_cells(MethodBody *body, Context context, NoteKind kind, size_t bytes);
void history_record_trap_in_context(MethodBody *body, Context context, TrapReason reason);
bool history_has_trapped_in_context(const MethodBody *body, Context context, TrapReason reason);

void history_forget_dead_classes(void); /* At a safepoint. */
