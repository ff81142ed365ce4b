/* Intrinsics: methods of the JDK that the compiler replaces by code of its own. Each is a row in the table of
 * a file of this folder, which names the method and the function that builds its graph.
 * That function either adds nodes, or calls one of the C functions of leaf_functions.h.
 *
 * A builder that succeeds ends with `return yield(b, call, result)`. It returns false if the ordinary call must be
 * made after all, and must then have added nothing that has an effect. */
#pragma once

#include "base/release.h"
#include "jit/frontend/builder.h"

struct Intrinsic;
typedef MAY_GC bool IntrinsicBuilder(Builder *b, Call call, const struct Intrinsic *self);

typedef struct Intrinsic {
    const char *holder, *name;
    const char *descriptor; /* In full, such as "(II)I". */
    IntrinsicBuilder *build;
    int variant;
    const void *leaf;
    const char *writes;  /* The letters of the arrays that the leaf stores into. */
    const bool *feature; /* Of the processor, which it needs. */
    Releases releases;   /* Those that have the method, or 0 if all do. */
    const char *roles;   /* Of the parameters of a method of the Vector API; see vector_call.h. */
} Intrinsic;

/* Each ends with a row of zeros. */
extern const Intrinsic number_intrinsics[], object_intrinsics[], class_intrinsics[], thread_intrinsics[],
    array_intrinsics[], string_intrinsics[], concatenation_intrinsics[], crypto_intrinsics[], vector_intrinsics[];
extern const Intrinsic *const intrinsic_tables[]; /* All of those, and NULL. */

bool intrinsic_has_full_descriptor(const Intrinsic *row); /* A row without one is a fatal error. */
static inline bool intrinsic_is_in_release(const Intrinsic *row) {
    return !row->releases || row->releases & jdk_release.bit;
}

/* unsafe.c: the accessors, which are told by the parts of their names. */
bool is_unsafe_accessor(const Method *method);
MAY_GC bool build_unsafe_access(Builder *b, Call call);
uint8_t alias_of_plain_unsafe_access(const Node *base);
/* Memory outside the heap may fault, and so may a misaligned atomic access. The interpreter's builtin turns that into
 * an InternalError. */
void allow_fault(Builder *b, Node *access);

#define ROW(holder, name, descriptor, build, which) \
    { holder, name, descriptor, build, .variant = (which) }
#define ROW_IF(has_feature, holder, name, descriptor, build, which) \
    { holder, name, descriptor, build, .variant = (which), .feature = &(has_feature) }
#define ROW_IN(in_releases, holder, name, descriptor, build, which) \
    { holder, name, descriptor, build, .variant = (which), .releases = (in_releases) }
#define INTRINSIC(name)           \
    static IntrinsicBuilder name; \
    static bool name(Builder *b, Call call, UNUSED const Intrinsic *self)

static inline bool yield(Builder *b, Call call, Node *result) {
    leave_to(b, call.results, result);
    return true;
}

Node *add_leaf(Builder *b, Type type, Leaf leaf, int count, Node *const *args);
/* Makes the call itself where the test fails, and goes on where it holds. */
void call_unless(Builder *b, Call call, Test test, float probability);
/* Goes on where the test holds, and adds the other path to `others`, so that several tests can share a slow path. */
void divert_unless(Builder *b, Edges *others, Test test, float probability);
bool call_where_diverted(Builder *b, Call call, const Edges *others); /* Returns true. */

/* Whether the code may grow for speed's sake, and may trap for TRAP_INTRINSIC. */
static inline bool may_inline_fast_path(const Builder *b) {
    return is_optimizing(b) && !has_trapped(b, TRAP_INTRINSIC);
}
static inline Test is_zero(Builder *b, Node *value) {
    return (Test){TEST_EQ, false, value, constant(b->g, value->type, 0)};
}
static inline Node *guard_non_null(Builder *b, Node *object) {
    return guard(b, test_not(is_zero(b, object)), object, TRAP_INTRINSIC);
}

/* classes.c */
Node *load_mirror(Builder *b, Node *base, BaseKind kind);
Node *load_class_in(Builder *b, Node *mirror); /* Its address, which does not keep it alive. */

/* calling_leaves.c */
static inline uint64_t alias_bit(char letter) { return (uint64_t)1 << alias_of_elements(letter); }
Leaf leaf_of(const Intrinsic *row);
void guard_short(Builder *b, Node *count, int shift); /* Of elements, for a leaf that cannot postpone its work. */
/* If the leaf declines, the method is called after all: by the interpreter after a trap, and from then on by the code.
 */
Node *try_leaf(Builder *b, Call call, Leaf leaf, int count, Node *const *args);
/* Passes the method's arguments on. A method that returns an array returns the last one that it was given. */
IntrinsicBuilder by_leaf;

#define LEAF(holder, name, descriptor, function, ...) \
    { holder, name, descriptor, by_leaf, .leaf = function, .writes = __VA_ARGS__ }
#define LEAF_IN(which, holder, name, descriptor, function, written) \
    { holder, name, descriptor, by_leaf, .leaf = function, .writes = written, .releases = which }
