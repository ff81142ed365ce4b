#include "link/package_access.h"

#include "heap/barrier.h"
#include "link/build.h"
#include "link/dictionary.h"
#include "runtime/calls.h"

bool has_security_manager(void) {
    const Field *field = LOAD_ACQUIRE(bound_members[System_security]);
    if (!field) {
        if (!binding_exists(System_security)) return false;
        field = bound_field(TRY(dictionary_get(boot_loader, SYMBOL("java/lang/System"))), System_security);
    }
    return object_load_ref(class_mirror(field->holder), field->offset) != NULL;
}

Object *class_protection_domain(const Class *type) {
    return object_load_ref(class_mirror(type), offsets.Class_vm_protection_domain);
}

/* Names a domain without keeping it alive. */
static uint32_t domain_number(Object *domain) {
    static uint32_t last;
    uint32_t *number = &FIELD(domain, uint32_t, offsets.ProtectionDomain_vm_number);
    if (!LOAD_WHOLE(*number)) COMPARE_AND_SET(*number, 0, __atomic_add_fetch(&last, 1, RELAXED_WHOLE));
    return LOAD_WHOLE(*number);
}

/* The loader keeps the class alive, so its address is not used again. */
static const void *use_key(Object *domain, const Class *element) {
    return (const void *)((uintptr_t)domain_number(domain) << 32 | meta_ref(element));
}

/* The application's loader lasts, so a small cache of its answers can spare Class.forName the lock. */
static bool was_allowed(Loader *loader, const void *key) {
    static const void *recent[251];
    const void **place = &recent[(uintptr_t)key % COUNT_OF(recent)];
    bool is_cached = loader->lifetime->is_permanent && !loader->is_privileged;
    if (is_cached && LOAD_WHOLE(*place) == key) return true;
    LOCK_SCOPE(&loader->lock);
    TRY(table_get(&loader->allowed_uses, key));
    if (is_cached) STORE_WHOLE(*place, key);
    return true;
}

/* The JDK's own modules lie in packages that the default manager forbids, and they may use themselves. */
static bool is_settled(Loader *loader, const Class *element, Object *domain) {
    if (!domain || loader == boot_loader || element->primitive || class_protection_domain(element) == domain)
        return true;
    return was_allowed(loader, use_key(domain, element));
}

bool package_access_is_settled(const Class *accessor, const Class *type) {
    return is_settled(loader_for_resolving(accessor->loader), class_element(type), class_protection_domain(accessor));
}

typedef struct PackageCheck {
    const Class *type;
    struct PackageCheck *outer;
} PackageCheck;

bool class_check_package_access(Thread *t, Loader *loader, Class *type, Object *domain) {
    /* A program's own manager may need the very class that it is asked about. */
    static __thread PackageCheck *checks;
    const Class *element = class_element(type);
    loader = loader_for_resolving(loader);
    if (is_settled(loader, element, domain)) return true;
    const void *key = use_key(domain, element);
    if (has_security_manager()) {
        for (const PackageCheck *check = checks; check; check = check->outer)
            if (check->type == element) return true;
        PackageCheck own = {element, checks};
        checks = &own;
        bool is_allowed = call_bound_virtual(
            t, known.ClassLoader, ClassLoader_checkPackageAccess,
            ARGS(slot_object(loader_object(loader)), slot_object(class_mirror(element)), slot_object(domain)), NULL);
        checks = own.outer;
        if (!is_allowed) return false;
    }
    LOCK_SCOPE(&loader->lock);
    table_put(&loader->allowed_uses, key, type);
    return true;
}
