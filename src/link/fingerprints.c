#include "link/fingerprints.h"

#include "base/saved.h"

static FingerprintsLock lock;
SAVED static Table permanent, mortal; /* Fingerprint to Class, or to `several`. */
static char several;

static const void *as_key(uint64_t fingerprint) {
    return (const void *)(uintptr_t)(fingerprint | 1); /* NOLINT(performance-no-int-to-ptr) */
}

Class *class_with_fingerprint(uint64_t fingerprint) {
    LOCK_SCOPE(&lock);
    void *one = table_get(&permanent, as_key(fingerprint)), *other = table_get(&mortal, as_key(fingerprint));
    return (one && other) || one == &several || other == &several ? NULL : one ?: other;
}

static void add(Class *type) {
    Table *table = type->lifetime->is_permanent ? &permanent : &mortal;
    const void *key = as_key(type->fingerprint);
    table_put(table, key, table_get(table, key) ? (void *)&several : type);
}

void fingerprints_add(Class *type) {
    LOCK_SCOPE(&lock);
    add(type);
}

void fingerprints_forget_dead(void) {
    LOCK_SCOPE(&lock);
    table_free(&mortal);
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        for (Class *type = lifetime->is_permanent ? NULL : lifetime->classes; type; type = type->next_in_lifetime)
            if (!class_is_array(type)) add(type);
}
