/* The only calls from lower rooms to higher ones. Start-up fills the table. */
#pragma once

#include "model/thread.h"

/* A native method that the VM itself implements. It runs as VM code, without JNI's transitions. `args` are the
 * locals of its frame, so the collector updates them. It throws by leaving an exception pending. */
typedef Slot Builtin(Thread *t, Slot *args);

typedef enum {
    LOOP_CONTINUES, /* Go on interpreting, from t->frame's pc; deoptimization may have changed the top frames. */
    LOOP_RETURNED,  /* Compiled code ran the method to its end, unlocking included: pop the frame, with the result
                       or the pending exception. */
} LoopOutcome;

typedef struct Transformation Transformation;

typedef struct {
    /* interp/: see call_method. */
    bool (*invoke)(Thread *t, Method *method, const Slot *args, Slot *result);

    /* jdk/: binds the method of the FRAME_NATIVE on top if need be, and calls it. The caller has locked. */
    Slot (*call_native)(Thread *t, Method *method, Slot *args);
    /* jdk/. MAY_THROW. Verifies a class that needs no stack maps (JVMS 4.10.2). */
    bool (*verify_by_inference)(Thread *t, Class *type, const ClassFile *file);
    /* jdk/, once an agent asks to see classes. MAY_GC. Lets the agents change a class file: see link/versions.h. */
    void (*transform_class)(Thread *t, Transformation *transformation);

    /* engine/. MAY_GC. The method's new frame is on top, at bci 0, and has not locked yet. If body->compiled is set
     * afterwards, the interpreter takes the frame back and calls that. */
    void (*method_is_hot)(Thread *t, MethodBody *body);
    /* engine/. MAY_GC. The top frame's pc is the target of a backward branch. */
    LoopOutcome (*loop_is_hot)(Thread *t, Slot *result);
    /* engine/. MAY_GC. `type` has joined the hierarchy, and nothing can have an instance of it until this returns. */
    void (*class_added)(Thread *t, Class *type);
    /* engine/. MAY_GC. The target of a java.lang.invoke.CallSite has been stored. */
    void (*call_site_changed)(Thread *t, Object *call_site);
    /* engine/. At a safepoint: before a marking, and after one has found dead lifetimes but before any is freed. */
    void (*drop_dead_code)(void);

    /* link/. At a safepoint, after a full marking: unloads the lifetimes that were not reached. */
    void (*unload_classes)(void);

    /* gc/, which sets it itself. MAY_GC. Collects, and returns the heap_try_allocate that follows; NULL if it is full.
     */
    void *(*collect)(Thread *t, size_t bytes, bool is_stress);
    /* engine/. MAY_GC. Frees all compiled code that is not on a stack. */
    void (*evict_code)(Thread *t);

    /* inspect/. Each of these may be NULL. */
    /* MAY_GC. An OutOfMemoryError is about to be thrown, so the frames still hold what has filled the memory. */
    void (*out_of_memory)(Thread *t);
    /* MAY_GC. The exception has ended its thread, and the thread's handler has run. */
    void (*uncaught)(Thread *t, Object *exception);
    /* Never collects. `object` has no header yet, and is the first in `bytes` that the thread has taken from the heap.
     */
    void (*allocated)(Thread *t, Object *object, size_t bytes);
    /* Never collects. The top frame is about to run the instruction at its pc: see interpreter_start_stepping. */
    void (*step)(Thread *t);
} Hooks;

extern Hooks hooks;
