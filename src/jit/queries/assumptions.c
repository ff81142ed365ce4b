/* Class hierarchy analysis (CHA): what the compiler may take for granted about the classes that are loaded. If only
 * one loaded class implements a virtual method, for example, a call of it is compiled as a direct call. Each such
 * assumption is kept with the code, and engine/installed.c invalidates the code when a new class breaks it. */
#include "classfile/descriptor.h"
#include "jit/compiler.h"
#include "jit/fold.h"
#include "jit/queries/queries.h"
#include "jit/stored/transcript.h"
#include "link/loading.h"
#include "model/well_known.h"

#include <string.h>

/* A wider hierarchy is not searched: it seldom has one answer, and would soon break it. */
#define MOST_SUBCLASSES 256

void mention_class(Compilation *c, Class *type) {
    if (type->lifetime->is_permanent) return;
    FOR_EACH (known_type, c->classes)
        if (known_type->lifetime == type->lifetime) return;
    VECTOR_PUSH_IN(&c->arena, &c->classes, type);
}

static bool is_concrete(const Class *type) { return !(type->access & (ACC_ABSTRACT | ACC_INTERFACE)); }

bool assumption_allows(const Dependent *assumption, const Class *subtype) {
    switch (assumption->kind) {
    case ASSUMES_TARGET:
        return !is_concrete(subtype) || method_select(assumption->method, subtype) == assumption->target;
    case ASSUMES_NO_SUBCLASS: return subtype == assumption->type;
    case ASSUMES_NO_FINALIZER: return !subtype->has_finalizer;
    case ASSUMES_VERSION:
    case ASSUMES_FINALS: return true;
    default: UNREACHABLE();
    }
}

/* Walks the subtree of `root` from the top. */
static const Class *next_in_subtree(const Class *root, const Class *type) {
    if (type->first_subclass) return type->first_subclass;
    while (type != root && !type->next_sibling) type = type->super;
    return type == root ? NULL : type->next_sibling;
}

bool assumption_holds(const Dependent *assumption) {
    if (assumption->kind == ASSUMES_VERSION) return true; /* No class is redefined during a compilation. */
    if (assumption->kind == ASSUMES_FINALS) return !LOAD_ORDERED_BY(hierarchy_lock, assumption->type->has_loose_finals);
    int count = 0;
    for (const Class *type = assumption->type; type; type = next_in_subtree(assumption->type, type))
        if (++count > MOST_SUBCLASSES || !assumption_allows(assumption, type)) return false;
    return true;
}

static bool assume(Compilation *c, Dependent assumption) {
    FOR_EACH (made, c->assumptions)
        if (made.kind == assumption.kind && made.type == assumption.type && made.method == assumption.method)
            return made.target == assumption.target;
    lock_acquire(&hierarchy_lock);
    bool holds = assumption_holds(&assumption);
    lock_release(&hierarchy_lock);
    if (!holds) return false;
    mention_class(c, assumption.type);
    VECTOR_PUSH_IN(&c->arena, &c->assumptions, assumption);
    return true;
}

static Method *some_target(const Class *root, Method *method) {
    LOCK_SCOPE(&hierarchy_lock);
    for (const Class *type = root; type; type = next_in_subtree(root, type))
        if (is_concrete(type)) return method_select(method, type);
    return NULL;
}

/* Arrays are not in the hierarchy, and are subtypes of Object. */
static bool has_known_subclasses(const Class *type) {
    return type != known.Object && !class_is_array(type) && !class_is_interface(type);
}

Method *assume_single_target(Compilation *c, Class *type, Method *method) {
    Method *target = has_known_subclasses(type) ? some_target(type, method) : NULL;
    if (!target || !assume(c, (Dependent){.kind = ASSUMES_TARGET, .type = type, .method = method, .target = target}))
        return NULL;
    mention_class(c, target->holder);
    return target;
}

Class *hint_implementor(const Class *interface) {
    LOCK_SCOPE(&hierarchy_lock);
    return interface->implementor == interface ? NULL : interface->implementor;
}

bool assume_no_subclass(Compilation *c, Class *type) {
    return class_is_exact(type) || (has_known_subclasses(type) && is_concrete(type) &&
                                    assume(c, (Dependent){.kind = ASSUMES_NO_SUBCLASS, .type = type}));
}

bool assume_no_finalizer(Compilation *c, Class *type) {
    return has_known_subclasses(type) && assume(c, (Dependent){.kind = ASSUMES_NO_FINALIZER, .type = type});
}

bool finals_are_trusted(const Class *type) {
    const char *name = type->name->text;
    return type->loader == boot_loader &&
           (type == known.String || !strncmp(name, "java/lang/invoke/", strlen("java/lang/invoke/")) ||
            !strncmp(name, "jdk/internal/misc/", strlen("jdk/internal/misc/")));
}

bool assume_finals(Compilation *c, Class *type) {
    return finals_are_trusted(type) || assume(c, (Dependent){.kind = ASSUMES_FINALS, .type = type});
}

bool compiler_lists_inlined_classes;

void assume_version(Compilation *c, Class *type) {
    if (type->is_hidden) return;
    transcribe_version(c, type);
    if (compiler_lists_inlined_classes) assume(c, (Dependent){.kind = ASSUMES_VERSION, .type = type});
}

/* The verifier lets any reference pass for an interface. */
static Class *verified_type(Compilation *c, Class *context, const char *descriptor) {
    if (*descriptor == '[') {
        Class *component = verified_type(c, context, descriptor + 1);
        Class *array = component ? LOAD_ACQUIRE(component->array_class) : NULL; /* Follows from its component. */
        return array ? array : LOAD_ACQUIRE(known.Object->array_class);
    }
    if (*descriptor != 'L') return primitive_class(*descriptor);
    const Symbol *name = symbol_find(descriptor + 1, (size_t)(strchr(descriptor, ';') - descriptor - 1));
    Class *type = name ? class_find_loaded(context->loader, name) : NULL;
    if (!type || class_is_interface(type)) return NULL;
    transcribe_name(c, context, type);
    return type;
}

Stamp stamp_of_descriptor(Compilation *c, Class *context, const char *descriptor) {
    if (descriptor_type(descriptor) != 'L') return stamp_of_letter(*descriptor);
    return stamp_of_class(verified_type(c, context, descriptor), false);
}
