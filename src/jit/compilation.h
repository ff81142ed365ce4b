/* One run of the compiler. What it may ask about the rest of the VM is in jit/queries/queries.h. */
#pragma once

#include "base/ledger.h"
#include "jit/compiler.h"
#include "jit/ir.h"
#include "jit/numbers.h"

/* A field of machine code whose value is of this run alone. */
typedef enum {
    FIXUP_CLASS,
    FIXUP_CLASS_HASH,
    FIXUP_METHOD,
    FIXUP_DATA,     /* An address below 2 GB: of a root slot, a counter or a card. */
    FIXUP_STUB,     /* The distance to it. */
    FIXUP_FUNCTION, /* 64 bits. */
} FixupKind;

typedef struct {
    uint32_t end;
    FixupKind kind;
    const void *target;
} Fixup;

typedef struct {
    CompileTask task;
    Thread *thread;
    Arena arena;
    Graph graph;
    VECTOR(Dependent) assumptions;
    VECTOR(Class *) classes; /* One of each lifetime that the code mentions and that can end. */
    Nodes objects;           /* Every OBJECT node; no two have the same object. */
    bool has_failed;         /* A class died meanwhile. What is read from the heap is null from then on. */
    bool is_over_budget;     /* The graph may be incomplete, and no code is made. */
    bool lacks_memory;       /* It is over budget only because the ledger has refused. */
    Promise work_space;      /* What it may take before it next asks. */
    int64_t deadline;        /* In the thread's processor time; set once the compilation is large. */
    int64_t next_look;       /* By the monotonic clock, which is cheaper: the deadline cannot come before it. */
    bool has_old_profile;
    bool has_program_numbers; /* And would have been stored otherwise. */
    bool has_blind_calls;     /* It dispatches a frequent call whose receivers have not been counted in this context. */
    VECTOR(MethodBody *) bodies; /* The method's, and then each that is inlined. */
    VECTOR(Fixup) fixups, referents;
    struct Transcript *transcript; /* NULL unless the code is to be stored. */
} Compilation;

/* budget.c: the steps ask as they go, and stop early. */
#define UNBUDGETED_BYTES MB
bool promise_work_space(Compilation *c);
bool check_budget(Compilation *c);
static inline bool is_over_budget(Compilation *c) {
    return UNLIKELY(c->arena.bytes > UNBUDGETED_BYTES) && check_budget(c);
}

/* The steps, in order. */
MAY_GC void build_graph(Compilation *c);
void optimize(Compilation *c);
uint32_t weigh(Compilation *c); /* Marks the rare calls and the counted loops, and returns Code.work. */
Code *generate_code(Compilation *c);
