/* Methods of the JDK that the compiler knows. A builder returns false if the call must be made after all, and has then
 * added nothing that has an effect. Otherwise it has left by call.results. */
#pragma once

#include "jit/frontend/builder.h"

struct Intrinsic;
typedef MAY_GC bool IntrinsicBuilder(Builder *b, Call call, const struct Intrinsic *self);

typedef struct Intrinsic {
    const char *holder, *name;
    const char *descriptor; /* How it starts. */
    IntrinsicBuilder *build;
    int variant;
    const void *leaf;
    const char *writes;    /* The letters of the arrays that the leaf stores into. */
    const bool *feature;   /* Of the processor, which it needs. */
    const char *fields[2]; /* Arrays that it takes first, for the receiver: of longs if it writes such, else of ints. */
} Intrinsic;

/* Each ends with a row of zeros. */
extern const Intrinsic number_intrinsics[], object_intrinsics[], array_intrinsics[];

/* unsafe.c: the accessors, which are told by the parts of their names. */
bool is_unsafe_accessor(const Method *method);
bool build_unsafe_access(Builder *b, Call call);

#define ROW(holder, name, descriptor, build, which) \
    { holder, name, descriptor, build, .variant = (which) }
#define ROW_IF(has_feature, holder, name, build, which) \
    { holder, name, "", build, .variant = (which), .feature = &(has_feature) }
#define INTRINSIC(name)           \
    static IntrinsicBuilder name; \
    static bool name(Builder *b, Call call, UNUSED const Intrinsic *self)

static inline bool yield(Builder *b, Call call, Node *result) { return leave_to(b, call.results, result), true; }
Node *add_leaf(Builder *b, Type type, Leaf leaf, int count, Node *const *args);
/* Makes the call itself where the test fails, and goes on where it holds. */
void call_unless(Builder *b, Call call, Test test, float probability);
