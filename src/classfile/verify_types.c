#include "classfile/verify_types.h"

#include "classfile/descriptor.h"

#define IS_NAMED(type, literal) type_has_name(type, literal, strlen(literal))

Type type_take(const char **descriptor) {
    const char *p = *descriptor;
    Type type = {0};
    for (; *p == '['; p++) type.rank++;
    type.kind = *p++;
    if (type.kind == 'L') {
        type.name = meta_ref(p);
        type.length = (uint16_t)(strchr(p, ';') - p);
        p += type.length + 1;
    } else if (!type.rank && type_shift(type.kind) < type_shift('I')) {
        type.kind = 'I';
    }
    *descriptor = p;
    return type;
}

Type type_named(const Symbol *name) {
    const char *text = name->text;
    return *text == '[' ? type_take(&text) : (Type){meta_ref(text), name->length, 0, 'L'};
}

const char *type_describe(Arena *scratch, Type type) {
    if (type.rank) {
        const char *brackets = memset(arena_allocate(scratch, type.rank + 1u), '[', type.rank);
        if (type.kind != 'L') return arena_format(scratch, "'%s%c'", brackets, type.kind);
        return arena_format(scratch, "'%sL%.*s;'", brackets, type.length, type_name(type));
    }
    switch (type.kind) {
    case KIND_TOP: return "top";
    case KIND_UPPER_HALF: return "half of a long or double";
    case KIND_NULL: return "null";
    case KIND_UNINITIALIZED: return arena_format(scratch, "uninitialized %u", type.name);
    case KIND_UNINITIALIZED_THIS: return "uninitializedThis";
    case 'L': return arena_format(scratch, "'%.*s'", type.length, type_name(type));
    case 'I': return "integer";
    default: return primitive_name(type.kind);
    }
}

static Assignability assignable_if(bool condition) { return condition ? ASSIGNABLE : NOT_ASSIGNABLE; }

/* Loads no class that HotSpot would leave alone: programs count on that for their optional dependencies. */
Assignability type_assignability(VerifierHost *host, Type from, Type to) {
    if (to.kind == KIND_TOP || type_equals(from, to)) return ASSIGNABLE;
    if (!type_is_object(from) || !type_is_object(to) || to.kind == KIND_NULL) return NOT_ASSIGNABLE;
    if (from.kind == KIND_NULL) return ASSIGNABLE;
    if (to.kind != 'L' || from.rank < to.rank || (from.rank == to.rank && from.kind != 'L')) return NOT_ASSIGNABLE;
    if (IS_NAMED(to, "java/lang/Object")) return ASSIGNABLE;
    if (from.rank > to.rank)
        return assignable_if(IS_NAMED(to, "java/lang/Cloneable") || IS_NAMED(to, "java/io/Serializable"));

    const Class *super = host->load(host, type_name(to), to.length);
    if (!super) return LOADING_FAILED;
    if (host->is_interface(super)) return ASSIGNABLE; /* Checked when it is used. */
    const Class *type = host->load(host, type_name(from), from.length);
    return type ? assignable_if(host->is_subclass(type, super)) : LOADING_FAILED;
}
