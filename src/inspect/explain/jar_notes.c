#include "inspect/explain/jar_notes.h"

#include "classfile/jar.h"
#include "heap/barrier.h"
#include "inspect/explain/sites.h"
#include "link/loading.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/named_fields.h"
#include "runtime/strings.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_CAUSES 16
#define MOST_COPIES 8

#define NOTE(notes, ...) VECTOR_PUSH_IN(&(notes)->arena, &(notes)->lines, arena_format(&(notes)->arena, __VA_ARGS__))

const char *jar_notes_class_path;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* NULL if the object is. */
static Object *field_of(const Object *object, Binding field) { return object ? BOUND_REF(object, field) : NULL; }

static char *replaced(Arena *arena, const char *text, size_t length, char from, char to) {
    char *copy = arena_format(arena, "%.*s", (int)length, text);
    for (char *place = copy; (place = strchr(place, from));) *place = to;
    return copy;
}

/* The jar or folder of a URL that names it, or `resource` in it. A URL's query and user may be secret: they stay out.
 */
static const char *place_of(Arena *arena, const Object *url, const char *resource) {
    const Object *encoded = field_of(url, URL_path);
    if (!encoded) return "an unknown place";
    const char *protocol = string_to_utf8(arena, field_of(url, URL_protocol)), *from = string_to_utf8(arena, encoded);
    if (strcmp(protocol, "jar") == 0 ? !after(from, "file:") : strcmp(protocol, "file") != 0)
        return arena_format(arena, "a %s URL", protocol);
    from = after(from, "file:") ?: from;
    from += after(from, "///") ? 2 : 0;
    char *path = url_decode(arena, from), *end = path + strlen(path);
    size_t tail = strlen(resource);
    if ((size_t)(end - path) > tail && strcmp(end - tail, resource) == 0) end -= tail;
    while (end > path + 1 && (end[-1] == '/' || end[-1] == '!')) end--;
    *end = '\0';
    return path;
}

static const char *source_of(Arena *arena, const Class *type) {
    if (class_is_of_jdk(type) && class_module(type)->name)
        return arena_format(arena, "the JDK's module %s", class_module(type)->name);
    if (type->loader == boot_loader) return "the boot class path";
    return place_of(arena, class_location(type), "");
}

/* `wanted` is as NoSuchMethodError words it, without the class. */
static bool jar_has_method(const char *path, const char *resource, const char *wanted) {
    const char *problem;
    Jar *jar = TRY(jar_open(path, &problem));
    SCRATCH_ARENA(scratch);
    SCRATCH_ARENA(parsed);
    parsed.in_metaspace = true;
    Bytes bytes = jar_read(jar, &scratch, resource, &problem);
    jar_close(jar);
    ClassError error;
    const ClassFile *file = TRY(bytes.data ? classfile_parse(&parsed, bytes, &(ParseOptions){0}, &error) : NULL);
    bool is_found = false;
    for (const MemberInfo *method = file->methods; method != file->methods + file->method_count; method++)
        is_found |= strcmp(wanted, method_describe(&scratch, NULL, constant_utf8(&file->constants, method->name),
                                                   constant_utf8(&file->constants, method->descriptor))) == 0;
    classfile_release_symbols(file);
    return is_found;
}

/* Where a class comes from, and the other copies that `asker` can see. `method` may be NULL. */
static MAY_THROW bool note_copies(Thread *t, JarNotes *notes, const Class *type, const Loader *asker,
                                  const char *method) {
    Arena *arena = &notes->arena;
    const char *winner = source_of(arena, type), *resource = arena_format(arena, "%s.class", type->name->text);
    NOTE(notes, "%s was loaded from %s.", class_external_name(arena, type), winner);
    if (asker == boot_loader || class_is_of_jdk(type)) return true;
    HANDLE_SCOPE(t);
    Class *enumeration = TRY(boot_class(t, "java/util/Enumeration"));
    const Object *name = TRY(string_from_c(t, resource));
    Slot result;
    TRY(call_bound_virtual(t, known.ClassLoader, ClassLoader_getResources,
                           ARGS(slot_object(loader_object(asker)), slot_object(name)), &result));
    Handle copies = handle_new(t, ref_decode(result.ref));
    for (int i = 0; handle_get(copies) && i < MOST_COPIES; i++) {
        TRY(call_bound_virtual(t, enumeration, Enumeration_hasMoreElements, ARGS(slot_handle(copies)), &result));
        if (!result.i) break;
        TRY(call_bound_virtual(t, enumeration, Enumeration_nextElement, ARGS(slot_handle(copies)), &result));
        if (!result.ref || object_class(ref_decode(result.ref))->name != SYMBOL("java/net/URL")) break;
        const char *place = place_of(arena, ref_decode(result.ref), resource);
        if (strcmp(place, winner) == 0 || after(place, arena_format(arena, "%s!", winner))) continue;
        NOTE(notes, "It shadows the copy in %s%s.", place,
             method && jar_has_method(place, resource, method) ? ", which has that method" : "");
    }
    return true;
}

static const Class *find_loaded(const Class *user, const char *name) {
    const Symbol *symbol = symbol_find(name, strlen(name));
    return symbol ? class_find_loaded(user->loader, symbol) : NULL;
}

/* The message is 'void a.B.run(int)'. */
static MAY_THROW bool note_missing_method(Thread *t, JarNotes *notes, const Class *user, const char *message) {
    const char *space = strchr(message, ' '), *open = space ? strchr(space, '(') : NULL;
    const char *dot = open ? memrchr(space, '.', (size_t)(open - space)) : NULL;
    if (*message != '\'' || !dot) return true;
    const Class *type = find_loaded(user, replaced(&notes->arena, space + 1, (size_t)(dot - space - 1), '.', '/'));
    const char *method =
        arena_format(&notes->arena, "%.*s%.*s", (int)(space - message), message + 1, (int)strlen(dot) - 2, dot + 1);
    if (!type || type->component) return true;
    NOTE(notes, "The call is in %s, from %s.", class_external_name(&notes->arena, user),
         source_of(&notes->arena, user));
    return note_copies(t, notes, type, user->loader, method);
}

static MAY_THROW bool note_missing_class(Thread *t, JarNotes *notes, const Class *user, const char *message) {
    const char *failed = after(message, "Could not initialize class ");
    const Class *type = failed ? find_loaded(user, replaced(&notes->arena, failed, strlen(failed), '.', '/')) : NULL;
    if (failed) return !type || note_copies(t, notes, type, user->loader, NULL);
    NOTE(notes, "%s is needed by %s.", replaced(&notes->arena, message, strcspn(message, " "), '/', '.'),
         class_external_name(&notes->arena, user));
    jar_notes_for_class_path(notes, jar_notes_class_path);
    return note_copies(t, notes, user, user->loader, NULL);
}

/* The message is "class A cannot be cast to class B (...)". Nothing is said unless two loaders define B. */
static void note_twins(JarNotes *notes, const char *message) {
    const char *words = " cannot be cast to class ", *target = strstr(message, words);
    if (!target) return;
    target += strlen(words);
    Arena *arena = &notes->arena;
    const char *name = replaced(arena, target, strcspn(target, " "), '.', '/');
    uint32_t first = notes->lines.count;
    for (const Lifetime *lifetime = LOAD_ACQUIRE(lifetimes); lifetime; lifetime = lifetime->next)
        for (const Class *type = LOAD_ACQUIRE(lifetime->classes); type; type = type->next_in_lifetime) {
            const Object *loader = loader_object(type->loader);
            if (strcmp(type->name->text, name) != 0 || notes->lines.count - first == MOST_COPIES) continue;
            NOTE(notes, "One %s was loaded from %s by %s.", class_external_name(arena, type), source_of(arena, type),
                 loader ? class_external_name(arena, object_class(loader)) : "the boot loader");
        }
    if (notes->lines.count - first < 2) notes->lines.count = first;
}

/* The class of the youngest frame that is not the JDK's. The backtrace keeps it alive. */
static const Class *user_of(const Object *exception) {
    if (!object_load_ref(exception, offsets.Throwable_backtrace)) return NULL;
    for (int32_t i = 0; i < FIELD(exception, int32_t, offsets.Throwable_depth); i++) {
        const Class *holder = backtrace_entry(exception, i).method->holder;
        if (!class_is_of_jdk(holder)) return holder;
    }
    return NULL;
}

/* False if it is no error that has notes. */
static MAY_GC bool note_error(Thread *t, JarNotes *notes, const Object *error) {
    const Symbol *name = object_class(error)->name;
    const Object *detail = TRY(object_load_ref(error, offsets.Throwable_detailMessage));
    const char *message = string_to_utf8(&notes->arena, detail);
    bool has_thrown = false;
    if (name == SYMBOL("java/lang/ClassCastException"))
        note_twins(notes, message);
    else if (name == SYMBOL("java/lang/ClassNotFoundException"))
        jar_notes_for_class_path(notes, jar_notes_class_path);
    else if (name == SYMBOL("java/lang/NoSuchMethodError") && user_of(error))
        has_thrown = !note_missing_method(t, notes, user_of(error), message);
    else if (name == SYMBOL("java/lang/NoClassDefFoundError") && user_of(error))
        has_thrown = !note_missing_class(t, notes, user_of(error), message);
    else
        return false;
    if (has_thrown) exception_take(t);
    return true;
}

const Object *error_cause(const Object *error) {
    bool is_wrapper = object_class(error)->name == SYMBOL("java/lang/reflect/InvocationTargetException");
    return is_wrapper ? field_of(error, InvocationTargetException_target)
                      : object_load_ref(error, offsets.Throwable_cause);
}

void jar_notes_for_error(Thread *t, JarNotes *notes, Handle exception) {
    HANDLE_SCOPE(t);
    Handle error = handle_new(t, handle_get(exception));
    for (int i = 0; handle_get(error) && i < MOST_CAUSES && !note_error(t, notes, handle_get(error)); i++)
        handle_set(error, error_cause(handle_get(error)));
}

void jar_notes_for_class_path(JarNotes *notes, const char *class_path) {
    for (const char *entry = class_path ?: ""; *entry; entry += *entry == ':') {
        size_t length = strcspn(entry, ":");
        const char *path = arena_format(&notes->arena, "%.*s", (int)length, entry), *problem;
        entry += length;
        struct stat file;
        if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) continue;
        Jar *jar = jar_open(path, &problem);
        if (jar)
            jar_close(jar);
        else
            NOTE(notes, "%s is on the class path, but cannot be read as a jar: %s.", path, problem);
    }
}
