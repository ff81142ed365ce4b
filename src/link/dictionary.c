/* The dictionaries of the loaders (HotSpot's SystemDictionary), and loader constraints.
 *
 * Suppose that a class of loader A calls a method m(Foo) of a class of loader B. If A and B meant different classes
 * by "Foo", an object of one could pass for the other. So linking the call constrains the two loaders to agree on
 * that name, without loading it.
 *
 * Agreement is transitive, so the loaders that must agree on a name form a set, and a new constraint merges two
 * sets. The first member that loads the name decides the class for its set. A member that later finds another class,
 * or a constraint between sets that have decided differently, gets a LinkageError. */
#include "link/dictionary.h"

#include "base/os.h"
#include "link/errors.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "thread/safepoint.h"

#include <string.h>

#define RESERVED ((uintptr_t)1) /* Set in the Class pointer of an entry that is not published yet. */

static Condition published; /* Goes with linking_lock. */

/* A set of loaders that must agree on one name, as a node of a union-find forest. */
typedef struct Constraint {
    struct Constraint *merged_into;
    const Class *type; /* In a root: what they agree on, once one of them has loaded it. */
    uint32_t references;
} Constraint;

/* Writers hold linking_lock as well, so either lock is enough for reading. */
static void put(Loader *loader, const Symbol *name, uintptr_t entry) {
    LOCK_SCOPE(&loader->lock);
    table_put(&loader->classes, name, (void *)entry);
}

static Class *entry_class(const void *entry) { return (Class *)((uintptr_t)entry & ~RESERVED); }

static Class *get_with_lock(Loader *loader, const Symbol *name) {
    LOCK_SCOPE(&loader->lock);
    void *entry = table_get(&loader->classes, name);
    return (uintptr_t)entry & RESERVED ? NULL : entry;
}

typedef union {
    struct {
        MetaRef loader, type;
    };
    uint64_t bits;
} Answer;

/* A permanent loader's answer never changes. Recent ones are cached, so that throws and Class.forName take no lock. */
Class *dictionary_get(Loader *loader, const Symbol *name) {
    static Answer recent[512];
    if (!loader->lifetime->is_permanent) return get_with_lock(loader, name);
    Answer *place = &recent[(name->hash ^ meta_ref(loader) / sizeof *loader) % COUNT_OF(recent)];
    Answer answer = {.bits = LOAD_ACQUIRE(place->bits)};
    Class *type = meta_pointer(answer.type);
    if (answer.loader == meta_ref(loader) && type->name == name) return type;
    type = TRY(get_with_lock(loader, name));
    symbol_make_permanent(type->name);
    STORE_RELEASE(place->bits, ((Answer){{meta_ref(loader), meta_ref(type)}}).bits);
    return type;
}

void classes_visit_initiated(Loader *loader, void (*visit)(Class *type, void *context), void *context) {
    LOCK_SCOPE(&loader->lock);
    TABLE_FOR_EACH(&loader->classes, entry) {
        if ((uintptr_t)entry->value & RESERVED) continue;
        for (Class *type = entry->value; type; type = LOAD_ACQUIRE(type->array_class)) visit(type, context);
    }
    for (const char *letter = "ZBCSIJFD"; *letter; letter++)
        for (Class *type = primitive_array_class(*letter); type; type = LOAD_ACQUIRE(type->array_class))
            visit(type, context);
}

static Constraint *constraint_root(Constraint *constraint) {
    while (constraint && constraint->merged_into) constraint = constraint->merged_into;
    return constraint;
}

static void constraint_release(Constraint *constraint) {
    while (constraint && --constraint->references == 0) {
        Constraint *next = constraint->merged_into;
        os_free(constraint);
        constraint = next;
    }
}

/* The loader is about to know the class by its name. Returns NULL, or the class that a constraint demands instead. */
static const Class *settle_constraint(Loader *loader, const Class *type) {
    Constraint *own = table_get(&loader->constraints, type->name), *root = constraint_root(own);
    if (!own) return NULL;
    if (root->type && root->type != type) return root->type;
    root->type = type;
    table_remove(&loader->constraints, type->name);
    symbol_release(type->name);
    constraint_release(own);
    return NULL;
}

MAY_GC_ON_FAILURE static bool throw_violation(Thread *t, const Loader *loader, const Class *type,
                                              const Class *demanded) {
    SCRATCH_ARENA(scratch);
    return throw_new(
        t, LINKAGE_ERROR,
        "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
        "previously loaded by %s. (%s)",
        loader_describe(&scratch, loader), class_describe_kind(type), class_external_name(&scratch, type),
        class_describe_kind(demanded), loader_describe(&scratch, demanded->loader),
        class_describe_place_and_parent(&scratch, demanded));
}

bool dictionary_throw_duplicate(Thread *t, const Loader *loader, const Class *existing) {
    SCRATCH_ARENA(scratch);
    return throw_new(t, LINKAGE_ERROR, "loader %s attempted duplicate %s definition for %s. (%s)",
                     loader_describe(&scratch, loader), class_describe_kind(existing),
                     class_external_name(&scratch, existing), class_describe_place_and_parent(&scratch, existing));
}

/* No Java code runs between reserving and publishing, so the wait is short. */
MAY_GC static void await_publication(Thread *t, Loader *loader, const Symbol *name) {
    safe_region_enter(t);
    lock_acquire(&linking_lock);
    while ((uintptr_t)table_get(&loader->classes, name) & RESERVED) condition_wait(&published, &linking_lock, -1);
    lock_release(&linking_lock);
    safe_region_leave(t);
}

/* Returns the class that has the name afterwards. */
static MAY_THROW Class *enter(Thread *t, Loader *loader, Class *type, uintptr_t mark) {
    lock_acquire(&linking_lock);
    void *existing = table_get(&loader->classes, type->name);
    const Class *demanded = existing ? NULL : settle_constraint(loader, type);
    if (!existing && !demanded) put(loader, type->name, (uintptr_t)type | mark);
    lock_release(&linking_lock);

    if (demanded) {
        throw_violation(t, loader, type, demanded);
        return NULL;
    }
    if ((uintptr_t)existing & RESERVED && entry_class(existing) != type) await_publication(t, loader, type->name);
    return existing ? entry_class(existing) : type;
}

Class *dictionary_reserve(Thread *t, Class *type) { return enter(t, type->loader, type, RESERVED); }

void dictionary_publish(Class *type) {
    LOCK_SCOPE(&linking_lock);
    put(type->loader, type->name, (uintptr_t)type);
    condition_broadcast(&published);
}

bool dictionary_record(Thread *t, Loader *loader, Class *type) {
    lifetime_keep_class(loader->lifetime, type);
    const Class *known_as = TRY(enter(t, loader, type, 0));
    return known_as == type || dictionary_throw_duplicate(t, loader, known_as);
}

static void join(Loader *loader, Symbol *name, Constraint *constraint) {
    constraint->references++;
    table_put(&loader->constraints, symbol_retain(name), constraint);
}

static bool constrain_name(Loader *const loaders[2], Symbol *name) {
    LOCK_SCOPE(&linking_lock);
    const Class *loaded[2], *meant[2];
    Constraint *roots[2];
    for (int i = 0; i < 2; i++) {
        loaded[i] = entry_class(table_get(&loaders[i]->classes, name));
        roots[i] = constraint_root(table_get(&loaders[i]->constraints, name));
        meant[i] = roots[i] ? roots[i]->type : loaded[i];
    }
    if (meant[0] && meant[1] && meant[0] != meant[1]) return false;
    if (loaded[0] && loaded[1]) return true;

    Constraint *root = !roots[0] || (roots[1] && roots[1]->references > roots[0]->references) ? roots[1] : roots[0];
    if (!root) root = os_allocate(sizeof *root);
    root->type = meant[0] ? meant[0] : meant[1];
    for (int i = 0; i < 2; i++) {
        if (!loaded[i] && !roots[i]) {
            join(loaders[i], name, root);
        } else if (roots[i] && roots[i] != root) {
            roots[i]->merged_into = root;
            root->references++;
        }
    }
    return true;
}

/* The next class name in a descriptor on which two loaders could differ. Only the JDK's own loaders define classes
 * under java/, and each name once. */
static const char *next_open_name(const char *p) {
    p = strchr(p, 'L');
    while (p && strncmp(p + 1, "java/", strlen("java/")) == 0) p = strchr(strchr(p, ';'), 'L');
    return p;
}

bool dictionary_agrees(Loader *first, Loader *second, const Symbol *descriptor) {
    if (first == second) return true;
    for (const char *p = next_open_name(descriptor->text); p; p = next_open_name(strchr(p, ';'))) {
        const Symbol *name = TRY(symbol_find(p + 1, strcspn(p + 1, ";")));
        if (TRY(dictionary_get(first, name)) != dictionary_get(second, name)) return false;
    }
    return true;
}

const char *dictionary_constrain(Arena *scratch, Loader *first, Loader *second, const Symbol *descriptor) {
    if (first == second) return NULL;
    for (const char *p = next_open_name(descriptor->text); p; p = next_open_name(strchr(p, ';'))) {
        SCOPED_SYMBOL *name = symbol_intern(p + 1, strcspn(p + 1, ";"));
        if (constrain_name((Loader *[]){first, second}, name)) continue;
        const char *start = p;
        while (start != descriptor->text && start[-1] == '[') start--;
        const char *dotted = name_with_dots(scratch, name);
        return start == p ? dotted : arena_format(scratch, "%.*sL%s;", (int)(p - start), start, dotted);
    }
    return NULL;
}

bool dictionary_mentions_unreached(const Loader *loader) {
    TABLE_FOR_EACH(&loader->constraints, entry) {
        const Class *type = constraint_root(entry->value)->type;
        if (type && !LOAD_WHOLE(type->lifetime->is_reached)) return true;
    }
    return false;
}

void dictionary_forget_dead(Loader *loader) {
    TABLE_FOR_EACH(&loader->constraints, entry) {
        Constraint *root = constraint_root(entry->value);
        if (root->type && root->type->lifetime->is_dead) root->type = NULL;
    }
}

void dictionary_drop_constraints(Loader *loader) {
    TABLE_FOR_EACH(&loader->constraints, entry) {
        symbol_release((Symbol *)entry->key);
        constraint_release(entry->value);
    }
    table_free(&loader->constraints);
}
