/* Making Loaders and Lifetimes, and tying lifetimes together. Each record lies in its own arena. */
#include "link/lifetime.h"

#include "heap/barrier.h"
#include "heap/roots.h"
#include "link/modules.h"
#include "model/well_known.h"

#include <string.h>

LinkingLock linking_lock;

/* The caller holds linking_lock. */
static Lifetime *lifetime_new(void) {
    Arena arena = {.in_metaspace = true};
    Lifetime *lifetime = ARENA_NEW(&arena, Lifetime);
    lifetime->arena = arena;
    lifetime->is_reached = barrier_is_marking(); /* The barrier keeps alive what is put in its roots. */
    lifetime->next = lifetimes;
    STORE_RELEASE(lifetimes, lifetime);
    return lifetime;
}

Lifetime *lifetime_create(Loader *loader) {
    LOCK_SCOPE(&linking_lock);
    Lifetime *lifetime = lifetime_new();
    lifetime->loader = loader;
    lifetime->holds = 1;
    root_add(&lifetime->roots, loader_object(loader));
    return lifetime;
}

static void keep_root(UNUSED RefVisitor *self, Ref *slot) { barrier_keep_alive(LOAD_REF(*slot)); }

/* A concurrent marking looks at the holds only once. */
void lifetime_change_holds(Lifetime *lifetime, int change) {
    if (barrier_is_marking() && !__atomic_exchange_n(&lifetime->is_reached, true, RELAXED_WHOLE))
        root_set_visit(&lifetime->roots, &(RefVisitor){keep_root});
    __atomic_add_fetch(&lifetime->holds, change, RELAXED_WHOLE);
}

static Loader *loader_new(void) {
    Lifetime *lifetime = lifetime_new();
    Loader *loader = lifetime->loader = ARENA_NEW(&lifetime->arena, Loader);
    loader->lifetime = lifetime;
    loader->unnamed_module = ARENA_NEW(&lifetime->arena, Module);
    loader->unnamed_module->loader = loader;
    return loader;
}

void boot_loader_create(void) {
    LOCK_SCOPE(&linking_lock);
    boot_loader = loader_new();
    boot_loader->is_privileged = boot_loader->lifetime->is_permanent = true;
    java_base_module = ARENA_NEW(&boot_loader->lifetime->arena, Module);
    *java_base_module = (Module){.loader = boot_loader, .name = "java.base"};
}

static bool has_boot_class(const Object *object, const char *name) {
    const Class *type = object_class(object);
    return type->loader == boot_loader && strcmp(type->name->text, name) == 0;
}

Loader *loader_of(Object *class_loader) {
    if (!class_loader) return boot_loader;
    MetaRef *record = &FIELD(class_loader, MetaRef, offsets.ClassLoader_vm_loader);
    if (LIKELY(LOAD_ACQUIRE(*record))) return meta_pointer(*record);
    Object *unnamed = object_load_ref(class_loader, offsets.ClassLoader_unnamedModule);

    LOCK_SCOPE(&linking_lock);
    if (*record) return meta_pointer(*record);
    Loader *loader = loader_new();
    loader->object = root_add(&loader->lifetime->roots, class_loader);
    loader->is_privileged = has_boot_class(class_loader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
    loader->lifetime->is_permanent =
        loader->is_privileged || has_boot_class(class_loader, "jdk/internal/loader/ClassLoaders$AppClassLoader");
    loader->is_for_reflection = has_boot_class(class_loader, "jdk/internal/reflect/DelegatingClassLoader");
    if (unnamed) module_bind(loader->unnamed_module, unnamed);
    STORE_RELEASE(*record, meta_ref(loader));
    return loader;
}

void lifetime_add_class(Class *type) {
    LOCK_SCOPE(&linking_lock);
    type->next_in_lifetime = type->lifetime->classes;
    STORE_RELEASE(type->lifetime->classes, type);
}

void classes_visit_loaded(void (*visit)(Class *type, void *context), void *context) {
    for (const Lifetime *lifetime = LOAD_ACQUIRE(lifetimes); lifetime; lifetime = lifetime->next)
        for (Class *type = LOAD_ACQUIRE(lifetime->classes); type; type = type->next_in_lifetime)
            if (!type->primitive) visit(type, context);
}

void lifetime_keep_class(Lifetime *lifetime, const Class *type) {
    Lifetime *other = type->lifetime;
    if (other == lifetime || other->is_permanent) return;
    LOCK_SCOPE(&linking_lock);
    if (table_get(&lifetime->kept, other)) return;
    table_put(&lifetime->kept, other, other);
    root_add(&lifetime->roots, class_mirror(type));
}
