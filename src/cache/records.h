/* The start-up cache's store: byte strings that outlive the process, under 64-bit keys. See docs/startup.md.
 *
 * - A key says what a record is about, but only its reader can tell whether it still holds: it may come from a run
 *   with other classes, flags or hardware. The store promises only the same build of the VM and the same JDK.
 * - Any record may be absent, even one that was just written.
 * - Any thread may call these, attached or not. Only record_read waits for the disk. */
#pragma once

#include "base/hash.h"
#include "classfile/classfile.h"

#define RECORD_KINDS(X)       \
    X(FOOTPRINT, "footprint") \
    X(ORDER, "order")         \
    X(INFLATED, "inflated")   \
    X(WELL_FORMED, "checked") \
    X(VERIFIED, "verified")   \
    X(GENERATED, "generated") \
    X(PROFILE, "profile")     \
    X(CODE, "code")

#define AS_KIND(name, label) RECORD_##name,
typedef enum { RECORD_NONE, RECORD_KINDS(AS_KIND) RECORD_KIND_COUNT } RecordKind;
#undef AS_KIND

#define RECORD_KIND_MASK ((uint64_t)15)
_Static_assert(RECORD_KIND_COUNT <= RECORD_KIND_MASK + 1, "a kind fits the low bits of a key");

static inline uint64_t record_key(RecordKind kind, uint64_t hash) { return (hash & ~RECORD_KIND_MASK) | kind; }

/* Both look in the application's part, then in the JDK's, and keep the record from being dropped as unused. */
bool record_exists(uint64_t key);
Bytes record_read(Arena *arena, uint64_t key); /* Aligned to 8; data is NULL if the record is absent or damaged. */
void record_refuse(uint64_t key);              /* Only counts: the record that was read does not hold in this run. */

/* Whether writing is of any use. It can turn false during a run. */
bool records_are_written(void);
/* Whether this is the training run, whose records become the JDK's part. */
bool records_are_for_jdk(void);
void record_write(uint64_t key, Bytes content); /* Replaces an older record, and hides the JDK's. */
void record_drop(uint64_t key);                 /* Also hides the JDK's, from this application. */

bool records_have_room_for_large(void); /* Copies of classes get only half of the room. */
/* For large records that take long to make: the thread that writes the file calls `make` with a copy of `context`,
 * unless the run ends first. */
typedef void RecordMaker(const void *context);
void record_make_later(RecordMaker *make, const void *context, size_t bytes);
