/* The collectors' barriers (heap/barrier.h), described as data. passes/add_barriers.c makes a BARRIER node wherever a
 * row asks for one, and a target has code for each row. A new barrier needs only a row and that code. */
#pragma once

#include "base/base.h"

typedef enum {
    BEFORE_STORE = 1 << 0,
    AFTER_STORE = 1 << 1,
    BEFORE_EXCHANGE = 1 << 2, /* An atomic update of a reference. */
    AFTER_EXCHANGE = 1 << 3,
    BEFORE_WEAK_LOAD = 1 << 4,
    BEFORE_FLEETING_LOAD = 1 << 5, /* Of a referent that is only compared. */
} BarrierMoment;

typedef struct {
    const char *name;
    const bool *is_in_use; /* NULL if it always is. */
    uint8_t moments;
    /* Its one input is what the access has read, or its base. Else it has the access's base, index and Access. */
    bool takes_result, takes_base;
    bool skips_young; /* An object that was allocated since the last safepoint needs none. */
    bool skips_null;  /* Nor does a store of null. */
    /* Until the next safepoint, it also stands for later ones in the same aligned run of so many bytes. */
    uint8_t covered_bytes;
} Barrier;

typedef enum {
    BARRIER_SATB,
    BARRIER_CARD,
    BARRIER_KEEP_ALIVE,
    BARRIER_FIELD_LOG,
    BARRIER_REFERENT,
    BARRIER_REFERS_TO,
    BARRIER_COUNT
} BarrierKind;

extern const Barrier barriers[BARRIER_COUNT];
