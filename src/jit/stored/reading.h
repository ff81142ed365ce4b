/* What premises.c and restore.c share. The store has checked the record, and this build has written it. */
#pragma once

#include "jit/compilation.h"
#include "jit/stored/format.h"
#include "jit/stored/stored.h"

typedef struct {
    const Object *object;
    Ref *slot;       /* NULL until the code needs one, if it was not found in one. */
    Lifetime *owner; /* From which it was found. */
} FoundObject;

/* It holds bare references, so nothing may reach a safepoint meanwhile. */
typedef struct {
    Thread *t;
    Arena *arena;
    InstructionLinker *link;
    const uint8_t *cursor;
    VECTOR(Class *) classes;
    VECTOR(Class *) inlined_classes;
    VECTOR(MethodBody *) bodies;
    VECTOR(FoundObject) objects;
} Reader;

static inline uint32_t take(Reader *r) { return (uint32_t)read_number(&r->cursor); }
static inline Class *take_class(Reader *r) { return r->classes.items[take(r)]; }
static inline MethodBody *take_body(Reader *r) { return r->bodies.items[take(r)]; }
static inline FoundObject *take_object(Reader *r) { return &r->objects.items[take(r)]; }
static inline Method *take_method(Reader *r) {
    const Class *holder = take_class(r);
    return &holder->methods[take(r)];
}

MAY_GC bool premises_hold(Reader *r); /* Reads all that comes before the code. */
