/* Unloading classes (JLS 12.7), and the size of the method area that prompts it.
 *
 * A marking of the whole heap also marks each lifetime (model/loader.h) that it reaches, and the others are dead.
 * They go in two steps. First, at the safepoint, all that lives forgets them: compiled code, the class hierarchy,
 * the receiver profiles of call sites, loader constraints and modules. None of those keeps a class alive. Then their
 * arenas are freed, which a concurrent cycle does while threads run. Until then the dead wait in the graveyard. They
 * also wait while the compiler is at work, since that reads classes without stopping at safepoints.
 *
 * A survey comes first, so that the safepoint need not look at what lives. A concurrent marking makes it while threads
 * run, once it has all but ended. The survey takes unreached classes out of the profiles, which does no harm if they
 * are reached after all. And it lists the unreached lifetimes, and the few classes and loaders that may mention them.
 * Nothing can come to mention a dead class after that, since no thread can get at one. */
#include "base/flags.h"
#include "base/os.h"
#include "gc/cycle.h"
#include "gc/gc.h"
#include "heap/roots.h"
#include "link/dictionary.h"
#include "link/fingerprints.h"
#include "link/hierarchy.h"
#include "link/lifetime.h"
#include "link/loading.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/versions.h"
#include "memory/limit.h"
#include "model/hooks.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#define WORTH_COLLECTING_BYTES (2 * MB)
#define RUNNING_EXCESS_BYTES MB /* Over MaxMetaspaceSize, besides a 16th of that. */
#define GRACE_BYTES (128 * KB)  /* After each error, for its handler. */
#define MOST_GRACE_BYTES (512 * KB)
#define SURVEYED_PER_STEP 64
#define FREED_PER_STEP 16
#define FREEING_PATIENCE_NANOS 1000000000

static struct {
    GraveyardLock lock;
    Condition emptied;
    Lifetime *dead; /* Unlinked from all that lives, but not yet freed. */
    uint32_t pauses;
} graveyard;

static size_t threshold;        /* Of the method area's use, above MetaspaceSize; moved by each full collection. */
static size_t mortal_bytes_new; /* Put into lifetimes that can die, since the last full collection. */
static size_t running_grace;

static struct {
    Lifetime *lifetime; /* Where it has come to. */
    Class *type;
    bool is_at_classes;
    size_t living_bytes;
    VECTOR(Lifetime *) unreached;
    VECTOR(Class *) redefined;
    VECTOR(Loader *) mentioning;
} survey;

static bool is_unreached(const Lifetime *lifetime) {
    return !LOAD_HINT(lifetime->is_reached) && !lifetime->is_permanent && !LOAD_WHOLE(lifetime->holds);
}

static bool is_dead_class(MetaRef type) { return type && is_unreached(((const Class *)meta_pointer(type))->lifetime); }

/* The interpreter may be storing to the site too. At worst a receiver that it has seen is lost. */
static void forget_dead_receivers_of(const MethodBody *body) {
    for (int i = 0; body && i < body->site_count; i++) {
        CallSite *site = &body->sites[i];
        SiteKind kind = LOAD_ACQUIRE(site->kind);
        if (kind == SITE_UNLINKED || kind == SITE_ADAPTER) continue;
        if (is_dead_class(LOAD_PUBLISHED_BY(record_receiver, site->receivers[1]))) STORE_HINT(site->receivers[1], 0);
        if (is_dead_class(LOAD_PUBLISHED_BY(record_receiver, site->receivers[0])))
            STORE_HINT(site->receivers[0], __atomic_exchange_n(&site->receivers[1], 0, RELAXED_COUNT));
    }
}

static void forget_dead_receivers(const Class *type) {
    for (int i = 0; i < type->method_count; i++)
        if (type->methods[i].kind == METHOD_BYTECODE) forget_dead_receivers_of(type->methods[i].body);
    for (const Version *version = versions_of(type); version; version = version->older)
        for (int i = 0; i < type->method_count; i++) forget_dead_receivers_of(version->bodies[i]);
}

static bool is_of_loader(const Lifetime *lifetime) { return lifetime->loader->lifetime == lifetime; }

static void survey_lifetime(Lifetime *lifetime) {
    if (is_unreached(lifetime))
        VECTOR_PUSH(&survey.unreached, lifetime);
    else
        survey.living_bytes += LOAD_HINT(lifetime->arena.bytes);
}

static void survey_loader(Loader *loader) {
    LOCK_SCOPE(&linking_lock);
    if (dictionary_mentions_unreached(loader) || modules_have_grants(loader)) VECTOR_PUSH(&survey.mentioning, loader);
}

bool unloading_survey_step(bool is_first) {
    if (is_first) {
        survey.lifetime = LOAD_ACQUIRE(lifetimes);
        survey.type = NULL;
        survey.is_at_classes = false;
        survey.living_bytes = survey.unreached.count = survey.redefined.count = survey.mentioning.count = 0;
    }
    for (int i = 0; i < SURVEYED_PER_STEP; i++) {
        Lifetime *lifetime = survey.lifetime;
        if (survey.type) {
            forget_dead_receivers(survey.type);
            if (versions_of(survey.type)) VECTOR_PUSH(&survey.redefined, survey.type);
            survey.type = survey.type->next_in_lifetime;
        } else if (lifetime && !survey.is_at_classes) {
            survey_lifetime(lifetime);
            survey.lifetime = lifetime->next;
        } else if (lifetime) {
            if (LOAD_RECHECKED_BY(linking_lock, lifetime->loader) && is_of_loader(lifetime))
                survey_loader(lifetime->loader);
            survey.type = LOAD_ACQUIRE(lifetime->classes);
            survey.lifetime = lifetime->next;
        } else if (!survey.is_at_classes && survey.unreached.count) {
            survey.is_at_classes = true;
            survey.lifetime = LOAD_ACQUIRE(lifetimes);
        } else {
            return true;
        }
    }
    return false;
}

static void unlink_dead(Lifetime *dead) {
    lock_acquire(&hierarchy_lock);
    for (uint32_t i = 0; i < survey.redefined.count; i++) versions_forget_dead(survey.redefined.items[i]);
    for (const Lifetime *lifetime = dead; lifetime; lifetime = lifetime->next)
        for (Class *type = lifetime->classes; type; type = type->next_in_lifetime) hierarchy_forget_dead(type);
    lock_release(&hierarchy_lock);

    for (uint32_t i = 0; i < survey.mentioning.count; i++) {
        if (survey.mentioning.items[i]->lifetime->is_dead) continue;
        dictionary_forget_dead(survey.mentioning.items[i]);
        modules_forget_dead(survey.mentioning.items[i]);
    }
    for (Lifetime *lifetime = dead; lifetime; lifetime = lifetime->next) {
        for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
            fingerprints_forget_dead(type);
            if (type->file) loading_note_unloaded(type);
        }
        if (is_of_loader(lifetime))
            dictionary_drop_constraints(lifetime->loader);
        else
            lifetime->loader = NULL; /* It may be freed first. */
        root_set_free(&lifetime->roots);
    }
}

static void lifetime_free(Lifetime *lifetime) {
    for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
        symbol_release(type->name);
        class_forget_origin(type);
        if (type->file) versions_release(type);
    }
    if (lifetime->version) classfile_release_symbols(lifetime->version);
    if (lifetime->loader) {
        table_free(&lifetime->loader->classes);
        table_free(&lifetime->loader->allowed_uses);
        modules_free(lifetime->loader);
    }
    table_free(&lifetime->kept);
    Arena arena = lifetime->arena;
    arena_free(&arena);
}

/* True if no more can be freed now. */
static bool free_some_dead(void) {
    LOCK_SCOPE(&graveyard.lock);
    if (graveyard.pauses || !graveyard.dead) return true;
    for (int i = 0; i < FREED_PER_STEP && graveyard.dead; i++) {
        Lifetime *lifetime = graveyard.dead;
        graveyard.dead = lifetime->next;
        lifetime_free(lifetime);
    }
    TRY(!graveyard.dead);
    symbols_trim();
    condition_broadcast(&graveyard.emptied);
    return true;
}

void unloading_pause_freeing(Thread *t) {
    safe_region_enter(t);
    lock_acquire(&graveyard.lock);
    while (graveyard.dead && graveyard.pauses) condition_wait(&graveyard.emptied, &graveyard.lock, -1);
    graveyard.pauses++;
    lock_release(&graveyard.lock);
    safe_region_leave(t);
}

void unloading_resume_freeing(Thread *t) {
    lock_acquire(&graveyard.lock);
    graveyard.pauses--;
    lock_release(&graveyard.lock);
    while (!free_some_dead()) safepoint_poll(t);
}

/* Growing in proportion keeps the total cost of these collections linear. */
static void move_threshold(void) { STORE_HINT(threshold, metaspace_used_bytes() + survey.living_bytes / 2); }

void unloading_unload_unreached(void) {
    Lifetime *dead = NULL, **dead_end = &dead;
    uint32_t count = 0;
    for (uint32_t i = 0; i < survey.unreached.count; i++) {
        Lifetime *lifetime = survey.unreached.items[i];
        lifetime->is_dead = is_unreached(lifetime);
        count += lifetime->is_dead;
    }
    for (Lifetime **link = &lifetimes; count;) { /* The newest are at the front, and are the likeliest to die. */
        Lifetime *lifetime = *link;
        if (!lifetime->is_dead) {
            link = &lifetime->next;
            continue;
        }
        count--;
        *link = lifetime->next;
        lifetime->next = NULL;
        *dead_end = lifetime;
        dead_end = &lifetime->next;
    }
    if (dead) {
        if (hooks.drop_dead_code) hooks.drop_dead_code();
        unlink_dead(dead);
        LOCK_SCOPE(&graveyard.lock);
        *dead_end = graveyard.dead;
        graveyard.dead = dead;
    }
    while (!cycle_is_under_way() && !free_some_dead()) continue;
    string_table_shrink();
    move_threshold();
    mortal_bytes_new = 0;
}

bool unloading_finish_step(void) {
    TRY(free_some_dead() && string_table_tidy_step());
    move_threshold();
    return true;
}

MAY_GC static void await_freeing(Thread *t) {
    safe_region_enter(t);
    lock_acquire(&graveyard.lock);
    int64_t deadline = os_nanos() + FREEING_PATIENCE_NANOS;
    for (int64_t left = FREEING_PATIENCE_NANOS; graveyard.dead && left > 0; left = deadline - os_nanos())
        condition_wait(&graveyard.emptied, &graveyard.lock, left);
    lock_release(&graveyard.lock);
    safe_region_leave(t);
}

/* The message for the limit that one more class would pass; NULL if there is room. A part of the range is left for what
 * classes take as they run. */
static const char *limit_in_the_way(size_t bytes) {
    if (metaspace_committed_bytes() + bytes > metaspace_reserved_bytes() / 4 * 3) return "Metaspace";
    if (flags.MaxMetaspaceSize && metaspace_used_bytes() + bytes > flags.MaxMetaspaceSize) return "Metaspace";
    ClassCounts counts = class_counts();
    return (counts.loaded - counts.unloaded + 1) * sizeof(Class) > flags.CompressedClassSpaceSize
               ? "Compressed class space"
               : NULL;
}

static const char *running_limit_in_the_way(size_t bytes) {
    size_t grace = LOAD_HINT(running_grace), most = flags.MaxMetaspaceSize;
    bool is_full = metaspace_committed_bytes() + bytes > metaspace_full_bytes() + grace ||
                   (most && metaspace_used_bytes() + bytes > most + most / 16 + RUNNING_EXCESS_BYTES + grace);
    return is_full ? "Metaspace" : NULL;
}

/* Returns what is still in the way after all that can be has been unloaded. */
MAY_GC static const char *unload_for(Thread *t, size_t bytes, const char *(*in_the_way)(size_t bytes)) {
    gc_collect_full(t, GC_METADATA);
    await_freeing(t);
    TRY(in_the_way(bytes));
    gc_collect_full(t, GC_METADATA_LAST);
    await_freeing(t);
    return in_the_way(bytes);
}

const char *lifetime_make_running_room(Thread *t, size_t bytes) {
    const char *limit =
        UNLIKELY(running_limit_in_the_way(bytes)) ? unload_for(t, bytes, running_limit_in_the_way) : NULL;
    if (limit) STORE_HINT(running_grace, MIN(LOAD_HINT(running_grace) + GRACE_BYTES, MOST_GRACE_BYTES));
    return limit ?: !bytes || limit_make_running_room(t, bytes) ? NULL : "Metaspace: " LIMIT_MESSAGE;
}

bool lifetime_make_room(Thread *t, bool is_permanent, size_t bytes) {
    if (!is_permanent) __atomic_fetch_add(&mortal_bytes_new, bytes, RELAXED_COUNT);
    if (!limit_make_room(t, bytes)) return throw_out_of_memory(t, "Metaspace: " LIMIT_MESSAGE);
    if (limit_in_the_way(bytes)) {
        const char *limit = unload_for(t, bytes, limit_in_the_way);
        return !limit || throw_out_of_memory(t, limit);
    }
    STORE_HINT(running_grace, 0);
    if (metaspace_used_bytes() + bytes > MAX(LOAD_HINT(threshold), flags.MetaspaceSize) &&
        (flags_given.MetaspaceSize || LOAD_HINT(mortal_bytes_new) > WORTH_COLLECTING_BYTES))
        gc_collect_full(t, GC_METADATA);
    return true;
}
