/* Encodes events, and the threads, classes, methods and stacks that they refer to.
 *
 * The caller holds `recorder_lock`. It may read the heap, unless a function says otherwise. Nothing here collects. */
#pragma once

#include "inspect/profile/capture.h"
#include "jdk/jfr/store.h"

/* For the field of that name, in the record or in a structure within it. Its type says which member counts. A value
 * for which this release has no field is left out. A field without a value reads as null or as not available. */
typedef struct {
    const char *name;
    int64_t number;
    double real;
    const char *text;
    Constant *constant;
} FieldValue;

#define FIELD_VALUES(...) ((const FieldValue[]){__VA_ARGS__, {0}})

/* The times are from os_nanos. */
void record_event(const RecordType *type, int64_t start_nanos, int64_t end_nanos, const FieldValue *values);

/* Each is NULL for NULL. */
Constant *constant_of_thread(const Object *thread);
Constant *constant_of_class(const Class *type);
Constant *constant_of_loader(const Loader *loader);
Constant *constant_of_method(const Method *method);

Constant *constant_of_current_thread(void);              /* It need not have a java.lang.Thread. */
Constant *constant_of_stack(const CapturedStack *stack); /* It has only Java frames. NULL if there is none. */

/* Of the calling thread, without its `skipped` youngest frames and the run of those below them that pass the test. */
typedef bool FrameTest(const Method *method, const void *context);
Constant *constant_of_own_stack(const Thread *t, int skipped, FrameTest *is_skipped, const void *context);

/* These two need no lock. */
void constants_set_stack_depth(int frames);
int constants_stack_depth(void);

/* Classes are being unloaded, so their loaders' objects may be gone. Afterwards other classes may take their places. */
void constants_begin_unloading(void);
void constants_end_unloading(void);
