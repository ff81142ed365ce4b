/* The VM's functions that compiled code calls through a stub. The stub keeps every register, so they suit slow paths;
 * they may collect, throw, and walk the stack. */
#pragma once

#include "model/thread.h"

#define RUNTIME_CALLS(X)                                                                            \
    X(POLL, poll)                                                                                   \
    X(NEW_OBJECT, new_object)           /* class */                                                 \
    X(NEW_ARRAY, new_array)             /* class, length */                                         \
    X(NEW_MULTI_ARRAY, new_multi_array) /* class, int[] of lengths */                               \
    X(RESOLVE_STRING, resolve_string)   /* constant pool, index */                                  \
    X(MONITOR_ENTER, monitor_enter)     /* object */                                                \
    X(MONITOR_EXIT, monitor_exit)       /* object. Yields whether the thread owned it. */           \
    X(KEEP_ALIVE, keep_alive)           /* object: the SATB barrier */                              \
    X(LOAD_REFERENT, load_referent)     /* object, whether to keep its referent alive */            \
    X(THROW_OBJECT, throw_object)       /* exception */                                             \
    X(LOG_GROUP, log_group)             /* the two halves of a group of slots: the field barrier */ \
    X(FINISH_LEAF, finish_leaf)         /* Yields the result of the leaf that has postponed. */     \
    X(THROW_NULL, throw_null)                                                                       \
    X(THROW_INDEX, throw_index) /* index, length */                                                 \
    X(THROW_CAST, throw_cast)   /* object, class */                                                 \
    X(THROW_STORE, throw_store) /* object */                                                        \
    X(THROW_ZERO, throw_zero)

#define AS_CALL(name, function) RUNTIME_##name,
typedef enum { RUNTIME_CALLS(AS_CALL) RUNTIME_LOOP_IS_HOT /* The engine's. */, RUNTIME_CALL_COUNT } RuntimeCall;
#undef AS_CALL

/* Arguments and results are references, ints or addresses in the method area. */
typedef MAY_GC uint32_t RuntimeFunction(Thread *t, uint32_t first, uint32_t second);

extern RuntimeFunction *const runtime_functions[RUNTIME_LOOP_IS_HOT];

/* These never collect or throw, so their callers need no safepoint. */
static inline bool runtime_call_is_quiet(RuntimeCall call) {
    return call == RUNTIME_MONITOR_EXIT || call == RUNTIME_KEEP_ALIVE || call == RUNTIME_LOG_GROUP ||
           call == RUNTIME_LOAD_REFERENT;
}
