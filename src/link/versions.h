/* The versions of a class that agents change.
 *
 * - A retransformation starts from the class's base: the bytes that were defined or redefined, as the agents that
 *   cannot retransform left them. While the base is the first version, it is written from that, and no bytes are kept.
 * - The first version lasts as long as the class. Each later one lies in the lifetime of its keeper: an empty hidden
 *   class, which keeps the redefined class alive. The class keeps the current version's keeper; frames, compiled code,
 *   stack traces and pool_hold keep those of the versions that they refer to. So an old version is unloaded as a
 *   hidden class is. Until then it is used again if an agent makes it again.
 * - A reflection object parses its annotations late, against the class's constants at that time. So the annotations of
 *   all versions refer to the first version's constants, which only ever get longer. */
#pragma once

#include "classfile/revise.h"
#include "link/loading.h"

/* One class file on its way through the agents. */
typedef struct Transformation {
    Arena *scratch;     /* Holds what the agents return. */
    const Symbol *name; /* May be NULL. */
    Loader *loader;
    Handle protection_domain; /* Its slot may be NULL. */
    Class *redefined;         /* NULL for a definition. */
    bool is_retransformation;
    Bytes bytes; /* Replaced by each agent that changes them. */
    Bytes base;  /* If an agent that can retransform has changed them: what the first of those was given. */
    bool is_changed;
} Transformation;

typedef struct Version {
    struct Version *older;
    ConstantPool *pool;
    MethodBody *bodies[]; /* Parallel to the methods; NULL for one that never ran, and while the version is current. */
} Version;

const Version *versions_of(const Class *type); /* The current one first. NULL unless an agent has changed the class. */
void versions_forget_dead(Class *type);        /* Of a class that lives, when others have been unloaded. */
void versions_release(const Class *type);      /* What a dead class has outside its arena and its keepers. */
ConstantPool *versions_first_pool(const Class *type);
/* A class keeps the fingerprint of its first version, so the cache knows the code of no other. */
static inline bool pool_is_first_version(const ConstantPool *pool) { return pool == versions_first_pool(pool->holder); }
const Constants *versions_reflected_constants(const Class *type);
Bytes versions_base(Arena *scratch, const Class *type);

/* The class is being built from bytes that agents have changed. */
void versions_note_transformation(Class *type, const Transformation *transformation);
/* Code that an agent has put into a named module may call the agent's own classes. */
MAY_GC void versions_let_module_read_agents(Thread *t, const Class *type);

/* Parses and, unless `change` gets a difference in shape, verifies a new version. It keeps nothing. */
MAY_THROW bool version_check(Thread *t, Class *type, Bytes bytes, ShapeChange *change);

typedef struct {
    Version *record; /* It may be an old version, or the current one. Its lifetime has a hold. */
    ConstantPool *pool;
    Bytes base; /* Without data if the base stays. */
    Arena base_arena;
} NewVersion;

static inline bool version_is_current(const NewVersion *version) {
    return version->pool == version->pool->holder->pool;
}

/* For bytes that have passed version_check. The caller alone may change the class until it has installed the result. */
MAY_THROW bool version_make(Thread *t, const Transformation *transformation, NewVersion *version);
/* At a safepoint, when no code is being compiled and, unless it is current, none is left of the class. */
void version_install(NewVersion *version);
void version_discard(NewVersion *version);
