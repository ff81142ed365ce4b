/* Long work on arrays of primitives, or on memory outside the heap, is done aside: in a safe region, with its objects
 * pinned. So no safepoint waits for it, and it need not be cut into pieces. */
#pragma once

#include "heap/handles.h"

#define MOST_OBJECTS_ASIDE 10

typedef struct {
    HandleMark mark;
    int count;
    Ref pinned[MOST_OBJECTS_ASIDE];
} Aside;

/* Until aside_end the objects, which may be null, stay alive and in place. The thread must touch no other object, and
 * no reference. Pointers to these objects are still good afterwards. */
GC_POINT Aside aside_begin(Thread *t, int count, const Ref *objects);
GC_POINT void aside_end(const Aside *aside);

#define ASIDE(t, ...)                                               \
    __attribute__((cleanup(aside_end))) UNUSED const Aside aside_ = \
        aside_begin(t, COUNT_OF(((Ref[]){__VA_ARGS__})), (Ref[]){__VA_ARGS__})
