/* The verifier's types (JVMS 4.10.1.2). A name points into the symbol that spells it, so making a type costs nothing.
 */
#pragma once

#include "classfile/verifier.h"

#include <string.h>

/* Besides these, a kind is a descriptor's letter: IJFDL, and for the elements of an array ZBCS too. */
enum {
    KIND_TOP = 0,
    KIND_UPPER_HALF = '2', /* The slot after a long or a double. */
    KIND_NULL = 'N',
    KIND_UNINITIALIZED = 'U',
    KIND_UNINITIALIZED_THIS = 'T',
};

typedef struct {
    MetaRef name;    /* Of a class; for KIND_UNINITIALIZED, the bci of the `new`. */
    uint16_t length; /* Of the name. */
    uint8_t rank;    /* The dimensions of an array, whose elements the rest describes. */
    char kind;
} Type;

static inline Type type_of_kind(char kind) { return (Type){.kind = kind}; }
static inline const char *type_name(Type type) { return meta_pointer(type.name); }
static inline bool type_is(Type type, char kind) { return type.kind == kind && !type.rank; }
static inline bool type_is_wide(Type type) { return type_is(type, 'J') || type_is(type, 'D'); }

static inline bool type_is_object(Type type) { return type.rank || type.kind == 'L' || type.kind == KIND_NULL; }
static inline bool type_is_reference(Type type) {
    return type_is_object(type) || type.kind == KIND_UNINITIALIZED || type.kind == KIND_UNINITIALIZED_THIS;
}

static inline bool type_is_identical(Type a, Type b) { return memcmp(&a, &b, sizeof a) == 0; }
static inline bool type_has_name(Type type, const char *name, size_t length) {
    return type.length == length && memcmp(type_name(type), name, length) == 0;
}
static inline bool type_equals(Type a, Type b) {
    return type_is_identical(a, b) ||
           (a.kind == 'L' && b.kind == 'L' && a.rank == b.rank && type_has_name(a, type_name(b), b.length));
}

/* The type of a value of the field descriptor at *descriptor, which is part of a symbol. Steps over it. */
Type type_take(const char **descriptor);
Type type_named(const Symbol *name); /* As a Class constant has it. */
const char *type_describe(Arena *scratch, Type type);

typedef enum { ASSIGNABLE, NOT_ASSIGNABLE, LOADING_FAILED } Assignability;

MAY_GC Assignability type_assignability(VerifierHost *host, Type from, Type to);
