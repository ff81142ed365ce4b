/* The compiler, as the engine sees it. */
#pragma once

#include "model/code.h"
#include "model/thread.h"

typedef struct {
    MethodBody *body;
    int32_t osr_bci;
    CompileMode mode;
    uint32_t id;
    bool has_countdown; /* The code tells the engine when it has run enough for the next mode. */
    bool is_thorough;   /* For the hottest methods: it inlines more, and has a profile for each calling context. */
    int8_t version;     /* As which it is to be stored, or NO_VERSION: see jit/stored/stored.h. */
    bool is_for_store;  /* It is only stored, in place of code that holds numbers of the program. It folds none. */
} CompileTask;

/* False for Object.<init>, which the compiler knows by heart, and for code that only throws a linkage error. */
bool is_compilable(const MethodBody *body);

/* Whether the class's static finals are constants whatever a program does. They describe the VM, nearly all code counts
 * on them, and libraries ask for their offsets just to read them. */
bool finals_are_trusted(const Class *type);

typedef enum { COMPILED, CLASS_HAS_DIED, CACHE_IS_FULL, OVER_BUDGET, LACKS_MEMORY } CompileOutcome;

/* The freeing of unloaded classes is paused. `t` works in a safe region, and is running again on return: it must
 * install or free the code before its next safepoint. */
MAY_GC CompileOutcome compile(Thread *t, const CompileTask *task, Code **code);

/* Copies the draft with its tables, and gives it room for its instructions. NULL if the code cache is full, or
 * the ledger refuses. */
Code *code_new(const Code *draft);
/* By a running thread or at a safepoint. The code is in no list and on no stack. */
void code_free(Code *code);
void code_release_roots(const Code *code);

/* Checks a class assumption against the whole hierarchy, under hierarchy_lock, or against one new subtype. */
bool assumption_holds(const Dependent *assumption);
bool assumption_allows(const Dependent *assumption, const Class *subtype);
/* By a running thread. */
bool call_site_assumption_holds(const Dependent *assumption);

/* Whether code has an ASSUMES_VERSION for each class that it inlines. Set by the first redefinition. */
extern bool compiler_lists_inlined_classes;

bool are_names_of_passes(const char *list); /* For DisablePasses: they are separated by commas. */

/* DeoptimizeAtRandom: compiled code counts it down, and traps when it is negative. */
extern int32_t *random_trap_countdown;
