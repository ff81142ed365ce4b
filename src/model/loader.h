/* Who defines classes, and how long they live. */
#pragma once

#include "base/arena.h"
#include "base/symbol.h"
#include "base/table.h"
#include "model/object.h"

typedef struct RootChunk RootChunk;

/* Slots outside the heap that hold references: see heap/roots.h. Zero-filled memory is an empty strong set. */
typedef struct {
    RootChunk *chunks, *with_room;
    bool is_weak, is_registered;
    RootSetLock lock;
} RootSet;

/* What is unloaded together: a loader with its classes, or one hidden class that may die before its loader. HotSpot
 * calls this ClassLoaderData.
 * A collection that unloads traces `roots` only once it has reached the lifetime: through an instance, a mirror or a
 * frame of one of its classes, or through its ClassLoader object. The roots hold the mirrors and that object. */
typedef struct Lifetime {
    struct Lifetime *next;
    Arena arena;
    RootSet roots;
    Class *classes;    /* Linked by next_in_lifetime; array classes are with their element's. */
    bool is_permanent; /* Of the boot, platform and application loaders. */
    bool is_reached;   /* The collector's mark. */
    bool is_dead;
    uint32_t holds; /* Above 0 it counts as reached: while a class is being defined and has no mirror yet. */
    struct Loader *loader;
    size_t wasted_bytes;             /* Of class files whose definition failed. */
    Table kept;                      /* The other lifetimes that `roots` keeps alive. */
    const struct ClassFile *version; /* What it holds for a redefined class, or NULL: see link/versions.h. */
    struct Conflict *conflicts;      /* See conflict_stand_in. */
} Lifetime;

/* All that are not dead. Changed only by a running thread or at a safepoint. */
extern Lifetime *lifetimes;

typedef struct Module Module;
typedef struct Package Package;

typedef struct Loader {
    Lifetime *lifetime;
    Ref *object;                       /* The ClassLoader; NULL for the boot loader. */
    LoaderLock lock;                   /* Guards the tables. */
    Table classes;                     /* Name to Class, for those that this loader defined or initiated. */
    Table packages;                    /* Name to Package. */
    Table constraints;                 /* Name to the loader constraint on it, until the name is in `classes`. */
    Table allowed_uses;                /* See link/package_access.c. */
    struct PendingLoad *pending_loads; /* See link/loader_lock.h. */
    Module *unnamed_module, *named_modules;
    bool is_for_reflection; /* A DelegatingClassLoader: its classes resolve through its parent. */
    bool is_privileged;     /* Boot or platform. */
} Loader;

extern Loader *boot_loader;
