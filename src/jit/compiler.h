/* The compiler, as the engine sees it. */
#pragma once

#include "model/code.h"
#include "model/thread.h"

typedef struct {
    MethodBody *body;
    int32_t osr_bci;
    CompileMode mode;
    uint32_t id;
    bool counts_heat; /* The code tells the engine when it has run enough for the next mode. */
} CompileTask;

/* False for Object.<init>, which the compiler knows by heart, and for code that only throws a linkage error. */
bool is_compilable(const MethodBody *body);

/* `t` is in a safe region, which it leaves only for moments, and the freeing of unloaded classes is paused.
 * Returns code in the cache that is not yet installed; NULL if the cache is full or a class that it needs has died. */
Code *compile(Thread *t, const CompileTask *task);

/* By a running thread or at a safepoint. The code is in no list and on no stack. */
void code_free(Code *code);

/* Checks a class assumption against the whole hierarchy, under hierarchy_lock, or against one new subtype. */
bool assumption_holds(const Dependent *assumption);
bool assumption_allows(const Dependent *assumption, const Class *subtype);
/* By a running thread. */
bool call_site_assumption_holds(const Dependent *assumption);

/* DeoptimizeAtRandom: compiled code counts it down, and traps when it is negative. */
extern int32_t *random_trap_countdown;
