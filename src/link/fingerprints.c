#include "link/fingerprints.h"

#include "base/saved.h"

/* From a fingerprint to the classes that have it: their number in the high half, and the sum of their MetaRefs in the
 * low one. So one that dies can be taken out at once, and if one is left the sum names it. */
static FingerprintsLock lock;
SAVED static Table classes;

static const void *as_key(uint64_t fingerprint) {
    return (const void *)(uintptr_t)(fingerprint | 1); /* NOLINT(performance-no-int-to-ptr) */
}

Class *class_with_fingerprint(uint64_t fingerprint) {
    LOCK_SCOPE(&lock);
    uintptr_t entry = (uintptr_t)table_get(&classes, as_key(fingerprint));
    return entry >> 32 == 1 ? meta_pointer((MetaRef)entry) : NULL;
}

static void count(const Class *type, int change) {
    LOCK_SCOPE(&lock);
    const void *key = as_key(type->fingerprint);
    uintptr_t entry = (uintptr_t)table_get(&classes, key), number = (entry >> 32) + (uintptr_t)change;
    MetaRef sum = (MetaRef)entry + (MetaRef)change * meta_ref(type);
    if (number)
        table_put(&classes, key, (void *)(number << 32 | sum)); /* NOLINT(performance-no-int-to-ptr) */
    else
        table_remove(&classes, key);
}

void fingerprints_add(Class *type) { count(type, 1); }

void fingerprints_forget_dead(const Class *type) {
    if (!class_is_array(type)) count(type, -1);
}
