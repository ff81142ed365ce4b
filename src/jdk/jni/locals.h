/* Frames of JNI local references: one for each call of a native method, and one for each PushLocalFrame.
 *
 * A local reference is a handle. One that is deleted holds null and waits in Thread.deleted_locals to be used again
 * by the frame that deleted it, so a loop that deletes what it makes runs in constant space. */
#pragma once

#include "jdk/jni/support.h"

typedef struct LocalFrame {
    struct LocalFrame *outer;
    HandleMark handles;
    uint32_t first_deleted; /* Entries of deleted_locals below this belong to outer frames. */
    bool is_pushed;         /* By PushLocalFrame, and so in the C heap. */
    FrameChecks checks;
} LocalFrame;

static inline void local_frame_open(Thread *t, LocalFrame *frame, bool is_pushed) {
    *frame = (LocalFrame){t->local_frame, handles_mark(t), t->deleted_locals.count, is_pushed, {0}};
    t->local_frame = frame;
}

static inline void local_frame_close(Thread *t, const LocalFrame *frame) {
    handles_restore(&frame->handles);
    t->deleted_locals.count = frame->first_deleted;
    t->local_frame = frame->outer;
}

/* Closes the innermost frame if it is a pushed one, and says whether it was. */
static inline bool local_frame_pop(Thread *t) {
    LocalFrame *frame = t->local_frame;
    if (!frame || !frame->is_pushed) return false;
    local_frame_close(t, frame);
    os_free(frame);
    return true;
}

/* Closes the frame of a call of native code, and those that the code has left open. */
static inline void local_frame_leave(Thread *t, const LocalFrame *frame) {
    while (UNLIKELY(t->local_frame != frame)) local_frame_pop(t);
    local_frame_close(t, frame);
}

/* As jni_local, but reuses a deleted reference if it can. */
static inline jobject local_new(Thread *t, const Object *object) {
    uint32_t first_deleted = t->local_frame ? t->local_frame->first_deleted : 0;
    if (!object || t->deleted_locals.count == first_deleted) return jni_local(t, object);
    Ref *slot = t->deleted_locals.items[--t->deleted_locals.count];
    *slot = ref_encode(object);
    return (jobject)slot;
}

/* Whether it is one of the thread's local references, even a deleted one. */
static inline bool local_is_of(const Thread *t, jobject reference) {
    bool is_argument = (Slot *)reference >= t->side_stack && (Slot *)reference < thread_free_slots(t);
    return is_argument || handles_contain(t, (Ref *)reference);
}

static inline void local_delete(Thread *t, Ref *slot) {
    *slot = 0;
    VECTOR_PUSH(&t->deleted_locals, slot);
}

static inline jclass local_new_class(Thread *t, const Class *type) {
    return type ? local_new(t, class_mirror(type)) : NULL;
}
