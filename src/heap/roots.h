/* Slots outside the heap that hold references for as long as their owner likes.
 *
 * - A slot never moves, and lies in the method area, so its address fits a MetaRef.
 * - The cost of a minor collection follows the number of slots that hold young objects, not the number of slots.
 * - A weak set's slot is cleared once its object is dead, after finalization. Read it with root_get.
 * - The collector finds a Lifetime's set by itself; any other set must be registered.
 * - Callers are running threads, or at a safepoint. Nothing here collects. */
#pragma once

#include "heap/barrier.h"
#include "model/loader.h"

extern RootSet permanent_roots; /* Strong, for the VM's own objects. */

void root_set_register(RootSet *set);
Ref *root_add(RootSet *set, const Object *object);
void root_store(Ref *slot, const Object *object);
void root_remove(RootSet *set, Ref *slot);
/* The set that `slot` belongs to. It is a root slot. */
RootSet *root_set_of(const Ref *slot);
void root_set_free(RootSet *set);

static inline Object *root_get(const Ref *slot) { return ref_decode(heap_load_weak(slot)); }

/* For the collector. It may visit one set while threads run; all else is for a safepoint. */
typedef enum { ROOTS_STRONG, ROOTS_WEAK } RootStrength;

void root_set_visit(const RootSet *set, RefVisitor *visitor);
/* The same in steps. Visits a set's chunk, and returns the next or NULL. No chunk of a living set goes in a cycle. */
RootChunk *root_chunk_visit(RootChunk *chunk, RefVisitor *visitor);
/* The sets that belong to no lifetime, from 0 up; NULL past the last. Threads may be running. */
RootSet *roots_registered_set(uint32_t index);
void roots_visit_registered(RootStrength strength, RefVisitor *visitor);

/* A walk over roots in steps, while threads run. */
typedef struct {
    bool is_only_weak;
    const Lifetime *lifetime; /* The first of those that it is to visit, or NULL. */
    uint32_t next_set;
    RootChunk *chunk;
} RootWalk;

bool roots_walk_step(RootWalk *walk, RefVisitor *visitor); /* True after the last. */
void roots_trim_registered(void);          /* Frees the chunks whose slots have all been removed, unless in a cycle. */
void roots_visit_all(RefVisitor *visitor); /* Of both strengths, and of all lifetimes. */

/* A root is watched if it may refer into a young or tracked region, and such roots are all that a minor pause needs. */
void roots_visit_watched(RootStrength strength, RefVisitor *visitor);
/* The same in parts, for workers to share. */
uint32_t roots_watched_parts(void);
void roots_visit_watched_part(uint32_t part, RootStrength strength, RefVisitor *visitor);
void roots_watch_fewer(void);     /* After objects have left those regions. */
void root_watch(const Ref *slot); /* Its region has become tracked. Thread-safe. */
bool root_is_watched(const Ref *slot);
