/* The class files that the JDK generates for proxies and for method handles, kept in the start-up cache. Each follows
 * from a name and from classes that lie in files, and holds no value of the program's. The JDK still checks the
 * request, and defines the class. */
#include "jdk/forms/stand_ins.h"

#include "cache/records.h"
#include "classfile/descriptor.h"
#include "classfile/index_list.h"
#include "heap/barrier.h"
#include "link/build.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/package_access.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define SAVING_PROPERTY "jdk.proxy.ProxyGenerator.saveGeneratedFiles"

/* An agent or a patch might change a generator. */
static bool generators_are_stock(void) {
    return !has_security_manager() && !LOAD_ACQUIRE(loading_has_transformers) && !module_is_patched(java_base_module);
}

static uint64_t hash_string(uint64_t hash, const Object *string) {
    SCRATCH_ARENA(scratch);
    return hash_text(hash, string_to_utf8(&scratch, string));
}

/* This may have to read their jars, so it is asked only before a record is written. */
static bool are_from_files(const Class *const *interfaces) {
    for (; interfaces && *interfaces; interfaces++)
        CLASS_FOR_EACH_SECONDARY(*interfaces, entry) TRY(class_is_from_file(meta_pointer(entry->type)));
    return true;
}

/* `interfaces` ends with NULL, or is NULL. */
MAY_GC static Object *read_or_generate(Thread *t, Slot *args, uint64_t hash, const Class *const *interfaces) {
    uint64_t key = record_key(RECORD_GENERATED, hash_text(hash, t->frame->native->name->text));
    SCRATCH_ARENA(scratch);
    Bytes kept = record_read(&scratch, key);
    if (kept.data) return array_of_bytes(t, kept.data, kept.length);
    Object *made = TRY(stand_in_call_factory(t, args));
    if (records_are_written() && are_from_files(interfaces))
        record_write(key, (Bytes){ARRAY_DATA(made, uint8_t), (uint32_t)array_length(made)});
    return made;
}

/* The JDK has loaded all such classes by now, as it checked the interfaces. */
static bool hash_named_class(uint64_t *hash, const Class *context, const char *name, size_t length) {
    const Class *type = TRY(class_find_loaded(context->loader, TRY(symbol_find(name, length))));
    *hash = hash_word(*hash, type->fingerprint);
    return true;
}

/* Which methods are merged, and what they catch, depends on the supertypes of their results and exceptions. */
static bool hash_signature(uint64_t *hash, const Method *method) {
    const Class *holder = method->holder;
    const char *result = descriptor_result(method->descriptor->text);
    result += strspn(result, "[");
    if (*result == 'L') TRY(hash_named_class(hash, holder, result + 1, strlen(result) - strlen("L;")));
    IndexList thrown = index_list(method->info->attributes, ATTRIBUTE_Exceptions);
    for (int i = 0; i < thrown.count; i++) {
        const Symbol *name = constant_text(&holder->file->constants, index_list_get(thrown, i));
        TRY(hash_named_class(hash, holder, name->text, name->length));
    }
    return true;
}

/* A sum, since the order of the superinterfaces in their table differs between runs. */
static bool hash_interface(uint64_t *hash, const Class *interface) {
    uint64_t sum = 0;
    CLASS_FOR_EACH_SECONDARY(interface, entry) {
        const Class *type = meta_pointer(entry->type);
        uint64_t own = type->fingerprint;
        for (int i = 0; i < type->method_count; i++)
            if (type->methods[i].table_index >= 0) TRY(hash_signature(&own, &type->methods[i]));
        sum += own;
    }
    *hash = hash_word(hash_word(*hash, interface->fingerprint), sum);
    return true;
}

/* The generator is then wanted for the files that it writes. */
MAY_GC static bool may_save_files(Thread *t) {
    const Class *boxes = boot_class(t, "java/lang/Boolean");
    const Object *name = boxes ? string_from_c(t, SAVING_PROPERTY) : NULL;
    Slot is_set;
    return !name || !call_bound(t, boxes, Boolean_getBoolean, ARGS(slot_object(name)), &is_set) || is_set.i;
}

Object *proxy_class_file(Thread *t, Slot *args) {
    enum { LOADER, NAME, INTERFACES, ACCESS };
    TRY(generators_are_stock() && !may_save_files(t));
    const Class *list = TRY(boot_class(t, "java/util/List"));
    Slot array;
    TRY(call_bound_virtual(t, list, List_toArray, &args[INTERFACES], &array));
    const Object *mirrors = ref_decode(array.ref);
    uint64_t hash = hash_string((uint64_t)args[ACCESS].i, ref_decode(args[NAME].ref));
    SCRATCH_ARENA(scratch);
    const Class **interfaces = ARENA_ARRAY(&scratch, const Class *, array_length(mirrors) + 1);
    for (int32_t i = 0; i < array_length(mirrors); i++) {
        interfaces[i] = mirror_class(array_load_ref(mirrors, i));
        TRY(hash_interface(&hash, interfaces[i]));
    }
    return read_or_generate(t, args, hash, interfaces);
}

Object *invoker_template_file(Thread *t, Slot *args) {
    return generators_are_stock() ? read_or_generate(t, args, 0, NULL) : NULL;
}

/* Its name spells the types of its fields. */
Object *species_class_file(Thread *t, Slot *args) {
    enum { FACTORY, NAME };
    const Class *factory = object_class(ref_decode(args[FACTORY].ref));
    TRY(generators_are_stock() && factory->name == SYMBOL("java/lang/invoke/BoundMethodHandle$Specializer$Factory"));
    return read_or_generate(t, args, hash_string(0, ref_decode(args[NAME].ref)), NULL);
}
