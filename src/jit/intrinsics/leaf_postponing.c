/* Leaves that have postponed their work: see leaf_functions.h. */
#include "jit/intrinsics/leaf_functions.h"
#include "thread/aside.h"

#include <stdarg.h>

/* Each argument takes a register or a word of the stack, so any leaf can be called as one that takes this many. */
typedef LeafResult AnyLeaf(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);

/* No safepoint comes between the two functions, so the references stay good. */
static __thread struct {
    AnyLeaf *leaf;
    int64_t args[MOST_OBJECTS_ASIDE];
    Ref objects[MOST_OBJECTS_ASIDE];
} postponed;

LeafResult leaf_postpone(const void *leaf, const char *kinds, ...) {
    postponed = (__typeof__(postponed)){.leaf = leaf};
    va_list args;
    va_start(args, kinds);
    for (int i = 0; kinds[i]; i++) {
        postponed.args[i] = kinds[i] == 'J' ? va_arg(args, int64_t) : va_arg(args, uint32_t);
        if (kinds[i] == 'L') postponed.objects[i] = (Ref)postponed.args[i];
    }
    va_end(args);
    return LEAF_POSTPONES;
}

__attribute__((no_sanitize("undefined"))) int32_t leaf_run_postponed(Thread *t) {
    const int64_t *a = postponed.args;
    Aside aside = aside_begin(t, MOST_OBJECTS_ASIDE, postponed.objects);
    LeafResult result = postponed.leaf(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
    aside_end(&aside);
    ASSERT(result > LEAF_POSTPONES); /* A leaf checks its arguments before it postpones. */
    return (int32_t)result;
}
