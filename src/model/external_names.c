/* Classes, types and methods as Java programmers see them. */
#include "classfile/descriptor.h"
#include "model/method.h"

#include <string.h>

static char *copy_dotted(char *to, const char *from, size_t length) {
    for (size_t i = 0; i < length; i++) *to++ = from[i] == '/' ? '.' : from[i];
    return to;
}

const char *name_with_dots(Arena *scratch, const Symbol *name) {
    char *text = arena_allocate(scratch, name->length + 1u);
    copy_dotted(text, name->text, name->length);
    return text;
}

const char *class_external_name(Arena *scratch, const Class *type) {
    const char *name = name_with_dots(scratch, type->name);
    const Class *element = class_element(type);
    if (!element->is_hidden) return name;
    bool is_array = element != type;
    return arena_format(scratch, "%.*s/0x%016x%s", type->name->length - is_array, name, meta_ref(element),
                        is_array ? ";" : "");
}

/* A descriptor's letter becomes at most "boolean, ". */
static size_t external_bytes(size_t descriptor_length) { return descriptor_length * sizeof "boolean, " + 1; }

static char *write_type(char *to, const char *descriptor) {
    const char *element = descriptor + strspn(descriptor, "[");
    to = *element == 'L' ? copy_dotted(to, element + 1, strcspn(element + 1, ";"))
                         : stpcpy(to, primitive_name(*element));
    for (; descriptor != element; descriptor++) to = stpcpy(to, "[]");
    return to;
}

const char *descriptor_external_name(Arena *scratch, const char *descriptor) {
    char *text = arena_allocate(scratch, external_bytes((size_t)(descriptor_next(descriptor) - descriptor)));
    write_type(text, descriptor);
    return text;
}

const char *method_describe(Arena *scratch, const Class *holder, const Symbol *name, const Symbol *descriptor) {
    char *parameters = arena_allocate(scratch, external_bytes(descriptor->length)), *end = parameters;
    const char *p = descriptor->text + 1;
    for (; *p != ')'; p = descriptor_next(p)) end = write_type(end == parameters ? end : stpcpy(end, ", "), p);
    return arena_format(scratch, "%s %s%s%s(%s)", descriptor_external_name(scratch, p + 1),
                        holder ? class_external_name(scratch, holder) : "", holder ? "." : "", name->text, parameters);
}

const char *method_external_name(Arena *scratch, const Method *method) {
    return method_describe(scratch, method->holder, method->name, method->descriptor);
}
