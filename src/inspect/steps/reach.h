/* Whether the collector would find an object alive, asked at a safepoint. Nothing is collected or moved. */
#pragma once

#include "model/class.h"

/* The strongest kind of path that leads to an object from a root. */
typedef enum { REACH_STRONG, REACH_SOFT, REACH_WEAK, REACH_FINAL, REACH_NONE } Reach;

typedef struct {
    const Object *object;
    Reach reach;
} Reached;

/* Brings each `reach` up to date. One that is REACH_NONE is looked for only where the threads lead, since a thread must
 * fetch an object to revive it. If memory is refused, what is in doubt stays as it was. */
void reach_find(Reached *objects, uint32_t count);
uint64_t reach_work(void); /* How many references all calls have looked at. */
