/* From a name to a Class (JVMS 5.3.1 to 5.3.3).
 *
 * A name means a class only together with a loader, so the search starts in that loader's dictionary. On a miss the
 * boot loader reads the class itself, and any other is asked through its loadClass method. That may delegate to
 * other loaders, until one of them defines the class (define.c). The loader that was asked is then recorded as an
 * initiating loader, so it is never asked for that name again. An array class is not loaded, but made from its
 * element's class. */
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "heap/barrier.h"
#include "link/build.h"
#include "link/dictionary.h"
#include "link/errors.h"
#include "link/initialize.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <string.h>

Loader *loader_for_resolving(Loader *loader) {
    return loader->is_for_reflection ? loader_of(object_load_ref(loader_object(loader), offsets.ClassLoader_parent))
                                     : loader;
}

/* A loader that answers with null or with another class has not found it. */
MAY_GC static Class *ask_loader(Thread *t, Loader *loader, Symbol *name) {
    SCRATCH_ARENA(scratch);
    Object *text = TRY(string_from_utf8(t, name_with_dots(&scratch, name), name->length));
    Slot result;
    TRY(call_bound_virtual(t, known.ClassLoader, ClassLoader_loadClass,
                           ARGS(slot_object(loader_object(loader)), slot_object(text)), &result));
    Class *type = mirror_class(TRY(ref_decode(result.ref)));
    if (type->name != name || !type->file || type->is_hidden) return NULL;
    TRY(dictionary_record(t, loader, type));
    return type;
}

MAY_GC static Class *find_by_plain_name(Thread *t, Loader *loader, Symbol *name) {
    loader = loader_for_resolving(loader);
    Class *type = dictionary_get(loader, name);
    if (LIKELY(type)) return type;
    TRY(supertypes_check_circularity(t, loader, name));
    if (loader == boot_loader) return boot_loader_load(t, name);
    HANDLE_SCOPE(t);
    handle_new(t, loader_object(loader));
    loader_lock(t, loader);
    loader_await_load(t, loader, name);
    PendingLoad load;
    loader_begin_load(t, loader, name, &load);
    type = dictionary_get(loader, name);
    if (!type) type = ask_loader(t, loader, name);
    loader_end_load(t, loader, &load);
    loader_unlock(t, loader);
    return type;
}

MAY_GC static Class *find_by_descriptor(Thread *t, Loader *loader, const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    SCOPED_SYMBOL *name = *element == 'L' ? symbol_intern(element + 1, strcspn(element + 1, ";")) : NULL;
    Class *type = name ? TRY(find_by_plain_name(t, loader, name)) : primitive_class(*element);
    while (dimensions--) type = TRY(class_array_of(t, type));
    return type;
}

Class *class_find(Thread *t, Loader *loader, Symbol *name) {
    if (name->text[0] != '[') return find_by_plain_name(t, loader, name);
    return field_descriptor_is_valid(name->text, name->length) ? find_by_descriptor(t, loader, name->text) : NULL;
}

MAY_GC static Class *throw_not_found(Thread *t, const char *name, size_t length) {
    if (!exception_is_pending(t))
        throw_new(t, NO_CLASS_DEF_FOUND_ERROR, "%.*s", (int)length, name);
    else if (exception_pending_is(t, CLASS_NOT_FOUND_EXCEPTION))
        throw_with_cause(t, NO_CLASS_DEF_FOUND_ERROR, exception_take(t), "%.*s", (int)length, name);
    return NULL;
}

Class *class_load(Thread *t, Loader *loader, Symbol *name) {
    Class *type = class_find(t, loader, name);
    return LIKELY(type) ? type : throw_not_found(t, name->text, name->length);
}

Class *class_load_descriptor(Thread *t, Loader *loader, const char *descriptor) {
    Class *type = find_by_descriptor(t, loader, descriptor);
    if (LIKELY(type)) return type;
    size_t affix = *descriptor == 'L';
    return throw_not_found(t, descriptor + affix, (size_t)(descriptor_next(descriptor) - descriptor) - 2 * affix);
}

Class *class_find_loaded(Loader *loader, const Symbol *name) {
    if (name->text[0] != '[') return dictionary_get(loader, name);
    if (!field_descriptor_is_valid(name->text, name->length)) return NULL;
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    Class *type = *element == 'L' ? dictionary_get(loader, TRY(symbol_find(element + 1, strcspn(element + 1, ";"))))
                                  : primitive_class(*element);
    while (type && dimensions--) type = LOAD_ACQUIRE(type->array_class);
    return type;
}

Symbol *string_to_internal_name(const Object *string) {
    if (string_length(string) > SYMBOL_MAX_LENGTH) return NULL;
    STACK_ARENA(scratch);
    char *text = string_to_utf8(&scratch, string), *end = text;
    for (; *end; end++)
        if (*end == '.') *end = '/';
    return end - text <= SYMBOL_MAX_LENGTH ? symbol_intern(text, (size_t)(end - text)) : NULL;
}
