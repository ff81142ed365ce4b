/* The calls from lower rooms to higher ones. Start-up fills the table, and each entry says which room fills it. The
 * rooms below model/ use base/hooks.h. scripts/check-layers refuses any other global that holds a function.
 *
 * A hook is not a flag: only the function that calls it may test it for NULL. */
#pragma once

#include "base/vector.h"
#include "model/thread.h"

#include <stdio.h>

/* A native method that the VM itself implements. It runs as VM code, without JNI's transitions. `args` are the
 * locals of its frame, so the collector updates them. It throws by leaving an exception pending. */
typedef MAY_GC Slot Builtin(Thread *t, Slot *args);

typedef enum {
    LOOP_CONTINUES, /* Go on interpreting, from t->frame's pc; deoptimization may have changed the top frames. */
    LOOP_RETURNED,  /* Compiled code ran the method to its end, unlocking included: pop the frame, with the result
                       or the pending exception. */
} LoopOutcome;

typedef struct DynamicLink DynamicLink;
typedef struct Notice Notice;
typedef struct PerfTable PerfTable;
typedef struct Transformation Transformation;

typedef void EndAction(void);

typedef struct {
    /* Any room, through shutdown_add_action. */
    VECTOR(EndAction *) end_actions;

    /* vm/. Prints the command line for a crash report, so it neither locks nor allocates. */
    void (*print_arguments)(FILE *out);
    /* vm/. On the signal dispatcher's thread, for each SIGQUIT. */
    MAY_GC void (*quit_signal)(Thread *t);
    /* vm/. On the same thread, once the process has run for a tenth of a second, so that a shorter run pays for no
     * other thread. It is called again until it succeeds. */
    MAY_GC bool (*process_settled)(void);

    /* interp/: see call_method. */
    MAY_GC bool (*invoke)(Thread *t, Method *method, const Slot *args, Slot *result);

    /* jdk/: binds the method of the FRAME_NATIVE on top if need be, and calls it. The caller has locked. */
    MAY_GC Slot (*call_native)(Thread *t, Method *method, Slot *args);
    MAY_GC Slot (*call_downcall)(Thread *t, Method *method, Slot *args); /* The same for a METHOD_DOWNCALL. */
    /* jdk/. The METHOD_DOWNCALL for a NativeEntryPoint, which is then in that object's downcall_offset too. */
    Method *(*link_downcall)(Object *entry_point);
    /* vm/, or NULL. The boot loader is asked for a class that is in none of its modules. Never collects. */
    void (*boot_class_missing)(const Symbol *name);
    /* jdk/. What a call in the JDK is linked to in place of the method that it names, or NULL. Never collects. */
    Method *(*find_stand_in)(const MethodBody *caller, int index, Method *resolved);
    /* jdk/. Verifies a class that needs no stack maps (JVMS 4.10.2). */
    MAY_THROW bool (*verify_by_inference)(Thread *t, Class *type, const ClassFile *file);
    /* jdk/, once an agent asks to see classes. Lets the agents change a class file: see link/versions.h. */
    MAY_GC void (*transform_class)(Thread *t, Transformation *transformation);
    /* jdk/, once there is an agent: see model/agent_notices.h. A pending exception stays. */
    MAY_GC void (*notify)(Thread *t, const Notice *notice);
    /* jdk/. The top frame is about to run the instruction at its pc, which this may change, as it may the operands. It
     * may also throw. True if the frame is to return `result` at once. */
    MAY_GC bool (*watch_step)(Thread *t, Slot *result);
    /* jdk/, for the compiler. Whether the instruction has a breakpoint or uses a watched field. */
    bool (*is_watched)(const MethodBody *body, int bci);
    /* jdk/. Adds what only that room knows to jstat's counters. It is called on the sampling thread. */
    void (*describe_vm)(PerfTable *table);
    /* jdk/, once the flight recorder is in use. The <clinit> of an event's class is about to run. */
    MAY_THROW bool (*initializing_event)(Thread *t, const Class *type);
    /* jdk/, or NULL. As the VM ends: before the end actions, in a safe region, and while other threads still run. */
    MAY_GC void (*farewell)(void);

    /* engine/. The method's new frame is on top, at bci 0, and has not locked yet. If body->compiled is set
     * afterwards, the interpreter takes the frame back and calls that. */
    MAY_GC void (*method_is_hot)(Thread *t, MethodBody *body);
    /* engine/. The top frame's pc is the target of a backward branch. */
    MAY_GC LoopOutcome (*loop_is_hot)(Thread *t, Slot *result);
    /* engine/. `type` has joined the hierarchy, and nothing can have an instance of it until this returns. */
    MAY_GC void (*class_added)(Thread *t, Class *type);
    /* engine/. The target of a java.lang.invoke.CallSite has been stored. */
    MAY_GC void (*call_site_changed)(Thread *t, Object *call_site);
    /* engine/. At a safepoint: before a marking, and after one has found dead lifetimes but before any is freed. */
    void (*drop_dead_code)(void);
    /* engine/. Takes the virtual thread off its carrier, to enter or wait on t->blocked_on. It returns if it cannot. */
    MAY_GC void (*unmount_at_monitor)(Thread *t, bool is_waiting, int64_t millis);
    /* engine/. Links copies of the frames that a FRAME_PARKED record stands for below it. Writing to them does nothing.
     */
    void (*expand_parked_frame)(Frame *record);

    /* indy/. Links an invokedynamic without the JDK. False with nothing pending if it is not one of javac's kinds. */
    MAY_GC bool (*link_common_site)(Thread *t, ConstantPool *pool, int index, DynamicLink *link);

    /* link/, for runtime/classes.h. */
    MAY_THROW Class *(*load_class)(Thread *t, Loader *loader, Symbol *name);
    MAY_THROW bool (*initialize_class)(Thread *t, Class *type);
    MAY_THROW Class *(*make_array_class)(Thread *t, Class *component);
    /* link/. At a safepoint, after a full marking: unloads the lifetimes that were not reached. */
    void (*unload_classes)(void);
    /* link/. Does a step of that ahead, while threads run, once the marking has all but ended. True after the last. */
    bool (*prepare_unloading)(bool is_first_step);
    /* link/. In a concurrent cycle, frees some of what was unloaded, while threads run. True after the last step. */
    bool (*finish_unloading)(void);

    /* memory/, for a collection that an allocation has caused: see memory/limit.h. */
    MAY_GC void (*follow_limit)(Thread *t);
    void (*fit_heap_to_limit)(void);
    MAY_GC bool (*widen_heap)(Thread *t);
    void (*heap_exhausted)(void);

    /* gc/, which sets it itself. Collects, and returns the heap_try_allocate that follows; NULL if it is full.
     */
    MAY_GC void *(*collect)(Thread *t, size_t bytes, bool is_stress);
    /* gc/. During a concurrent marking: slows a thread that is about to take so many bytes, if it is behind. */
    MAY_GC void (*pace)(Thread *t, size_t bytes);
    /* gc/. While a cycle clears references: clears this one now, if its turn would come. */
    void (*settle_reference)(Object *reference);
    /* engine/. Frees all compiled code that is not on a stack. */
    MAY_GC void (*evict_code)(Thread *t);

    /* inspect/. Each of these may be NULL. */
    /* An OutOfMemoryError is about to be thrown, so the frames still hold what has filled the memory. */
    MAY_GC void (*out_of_memory)(Thread *t);
    /* That error has now been made. */
    void (*out_of_memory_made)(const Thread *t, const Object *error);
    /* For -XX:+HeapDumpOnOutOfMemoryError. */
    MAY_GC void (*dump_heap)(Thread *t, const char *message);
    /* The exception has ended its thread, and the thread's handler has run. */
    MAY_GC void (*uncaught)(Thread *t, Object *exception);
    /* The top frame is about to run the instruction at its pc: see interpreter_start_stepping. */
    MAY_GC void (*step)(Thread *t);
    /* The pending exception has come to the top frame, which has this handler for it, or NULL. */
    MAY_GC void (*step_exception)(Thread *t, const Handler *handler);
    /* Like `uncaught`, and just before it, for the recorder of those steps. */
    void (*step_uncaught)(Thread *t, Object *exception);
} Hooks;

extern Hooks hooks;
