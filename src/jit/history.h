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

/* Code that is not yet optimized lowers its countdown by this much for a call and by 1 for a turn of a loop. */
#define CALL_WEIGHT 8

#define MOST_LOST_CALL_SITES 32 /* After that, a method's code reads the targets each time. */

typedef struct CompileHistory {
    int32_t countdown[MODE_OPTIMIZED]; /* By CompileMode. */
    Note *notes;
    uint32_t optimized_bytes;           /* Of its latest optimized code. */
    uint8_t lost_call_sites;            /* How often its code has been dropped because a CallSite got a new target. */
    bool has_new_traps, has_new_counts; /* Since they were last stored. */
    /* The rest is the engine's. */
    uint8_t used_versions[4];  /* Of stored code, a bit for each: the method's, then its loops'. */
    int32_t countdown_reserve; /* What is left of baseline code's countdown after the current slice. */
    Code *osr_code;
    bool is_requested[2]; /* In the queue or being compiled: the method, and one of its loops. */
    uint32_t reminders;   /* Requests since its last compilation. */
    uint8_t recompilations;
    uint8_t modes_over_budget; /* A bit for each CompileMode that is not tried again. */
} CompileHistory;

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

void history_forget_dead_classes(void); /* At a safepoint. */
