/* Handles: how C code keeps a Java reference while the collector moves it.
 *
 * - A raw Object * is valid until the next call that may collect: see MAY_GC in base/base.h. A function keeps its own
 *   Object * parameters alive for its own use; its caller must not use them again.
 * - A Handle is valid until its HANDLE_SCOPE ends, by whichever exit. JNI local references are handles too.
 * - Only the owning thread pushes and pops; the collector rewrites the slots while that thread is stopped. */
#pragma once

#include "model/thread.h"

typedef struct {
    Ref *slot;
} Handle; /* A struct, so mixing it with Object * fails to compile. Any root slot makes a Handle. */

typedef struct {
    Thread *thread;
    Ref *top, *end;
} HandleMark;

void handles_grow(Thread *t);
void handles_pop_blocks(HandleMark mark);
void handles_visit(Thread *t, RefVisitor *visitor);
bool handles_contain(const Thread *t, const Ref *slot);
size_t handles_count_since(const Thread *t, HandleMark mark);
void handles_free(Thread *t);

/* Never collects. */
static inline Handle handle_new(Thread *t, const Object *object) {
    if (UNLIKELY(t->handles_top == t->handles_end)) handles_grow(t);
    *t->handles_top = ref_encode(object);
    return (Handle){t->handles_top++};
}
static inline Object *handle_get(Handle handle) { return ref_decode(*handle.slot); }
static inline void handle_set(Handle handle, const Object *object) { *handle.slot = ref_encode(object); }

/* C code that reads a class's `file`, `pool`, or a method's `info` or `body`, across a collection calls this first.
 * Else an agent could replace that version meanwhile, and it would be freed. `pool` may be NULL. */
static inline void pool_hold(Thread *t, const ConstantPool *pool) {
    if (pool && pool_keeper(pool) != pool->holder) handle_new(t, class_mirror(pool_keeper(pool)));
}

static inline HandleMark handles_mark(Thread *t) { return (HandleMark){t, t->handles_top, t->handles_end}; }
static inline void handles_restore(const HandleMark *mark) {
    if (UNLIKELY(mark->thread->handles_end != mark->end)) handles_pop_blocks(*mark);
    mark->thread->handles_top = mark->top;
}

#define HANDLE_SCOPE(t) __attribute__((cleanup(handles_restore))) UNUSED HandleMark handle_scope_ = handles_mark(t)
