/* The classes that have no class file: arrays (JVMS 5.3.3) and primitives. */
#include "base/saved.h"
#include "classfile/descriptor.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/errors.h"
#include "link/lifetime.h"
#include "link/origin.h"

#include <string.h>

Class *primitive_class_build(char letter) {
    Class *type = class_record_allocate(boot_loader->lifetime, 0);
    *type = (Class){.shape = SHAPE_PRIMITIVE,
                    .state = CLASS_INITIALIZED,
                    .primitive = letter,
                    .lifetime = boot_loader->lifetime,
                    .name = symbol_permanent(primitive_name(letter)),
                    .loader = boot_loader,
                    .package = known.Object->package,
                    .access = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT};
    type->fingerprint = class_fingerprint(type);
    tables_add_supertypes(type);
    return type;
}

static Symbol *array_name(const Class *component) {
    SCRATCH_ARENA(scratch);
    const char *name = component->primitive
                           ? arena_format(&scratch, "[%c", component->primitive)
                           : arena_format(&scratch, component->component ? "[%s" : "[L%s;", component->name->text);
    return symbol_intern(name, strlen(name));
}

Class *array_class_build(Class *component) {
    SAVED static Class *interfaces[2];
    if (!interfaces[0]) {
        interfaces[0] = known.Cloneable;
        interfaces[1] = known.Serializable;
    }
    size_t vtable_bytes = known.Object->vtable_length * sizeof(Method *);
    Class *array = class_record_allocate(component->lifetime, known.Object->vtable_length);
    *array = (Class){.shape = component->primitive ? SHAPE_PRIMITIVE_ARRAY : SHAPE_REF_ARRAY,
                     .state = CLASS_INITIALIZED,
                     .element_shift = (uint8_t)type_shift(component->primitive ? component->primitive : 'L'),
                     .lifetime = component->lifetime,
                     .component = component,
                     .name = array_name(component),
                     .loader = component->loader,
                     .package = component->package,
                     .super = known.Object,
                     .interfaces = interfaces,
                     .interface_count = COUNT_OF(interfaces),
                     .access = (component->access & ACC_PUBLIC) | ACC_FINAL | ACC_ABSTRACT,
                     .vtable_length = known.Object->vtable_length};
    memcpy(array->vtable, known.Object->vtable, vtable_bytes);
    array->fingerprint = class_fingerprint(array);
    tables_add_array_supertypes(array);
    return array;
}

/* Goes down the display first, so that the recursion stays shallow. */
static MAY_THROW bool make_arrays_of_supertypes(Thread *t, const Class *component) {
    for (int depth = 0; depth < component->depth && component->display[depth]; depth++)
        TRY(class_array_of(t, meta_pointer(component->display[depth])));
    CLASS_FOR_EACH_SECONDARY(component, entry) {
        if (entry->type != meta_ref(component)) TRY(class_array_of(t, meta_pointer(entry->type)));
    }
    return true;
}

Class *array_class_make(Thread *t, Class *component) {
    if (component->name->length + sizeof "[L;" - 1 > SYMBOL_MAX_LENGTH)
        return THROW_NULL(t, NO_CLASS_DEF_FOUND_ERROR, "Class name exceeds maximum length of %d: [%s",
                          SYMBOL_MAX_LENGTH, component->name->text);
    HANDLE_SCOPE(t);
    handle_new(t, class_mirror(component));
    TRY(make_arrays_of_supertypes(t, component));
    Class *array = array_class_build(component);
    if (mirror_create(t, array, (Handle){0}, (Handle){0}) && COMPARE_AND_SET(component->array_class, NULL, array)) {
        lifetime_add_class(array);
        return array;
    }
    symbol_release(array->name);
    if (!array->mirror) return NULL;
    root_remove(&array->lifetime->roots, array->mirror);
    return LOAD_ACQUIRE(component->array_class);
}
