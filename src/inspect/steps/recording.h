/* A recording is a list of steps, each with the entries of the VM's state that have changed since the step before.
 *
 * - An entry has a letter and a number: t a thread, c a class, m a method, o an object, r how that object is reached if
 *   not strongly, n its reference count, s a source file, h the heap.
 * - A step is recorded at a safepoint, so it shows all threads and the heap at one moment. Between steps, a running
 *   thread may add notices and classes under the recorder's lock. */
#pragma once

#include "base/vector.h"
#include "inspect/json.h"
#include "model/thread.h"

/* Starts the entry's JSON object in a buffer. entry_end writes it to the step unless it is the same as before. */
Json *entry_begin(void);
void entry_end(char kind, uint32_t number);
void entry_remove(char kind, uint32_t number);

static inline uint64_t fingerprint_add(uint64_t print, uint64_t word) {
    print = (print ^ word) * 0x9e3779b97f4a7c15;
    return print ^ print >> 32;
}

void step_begin(void);        /* The step's changes come next. */
Json *step_end_changes(void); /* Then its other members. */
void step_end(void);
uint32_t step_count(void);
size_t recording_bytes(void);
void recording_write(FILE *out); /* The steps, with commas between them. */

/* notices.c: what has happened since the step before. */
void notice_load(const Class *type);
void notice_collection(bool is_full, const char *cause, size_t before, size_t after);
void notice_exception(const Object *exception, const char *handler); /* At a safepoint. NULL if the frame has none. */
void notice_uncaught(const Object *exception, const Object *thread);
void notice_output(bool is_error, const char *bytes, size_t count);
void notices_write(Json *json); /* And forgets them. */

/* threads.c. `running` is NULL for the last step. Returns its number, or 0. */
uint32_t threads_record(const Thread *running);
bool frame_is_recorded(const Frame *frame);

/* objects.c. An object has a number, and is followed from when it is first met until it is collected. */
void objects_update(void); /* Comes first in a step. */
/* Changes whenever an address may have come to stand for another number. */
uint32_t objects_epoch(void);
uint32_t object_follow(const Object *object);
bool object_is_followed(const Object *object);
/* A value of a frame or a static. It is text, an object's number, or {"char": code}. */
void value_write(Json *json, const char *key, char type, Slot value);
void objects_record(const Thread *t); /* Those that are followed, and the heap. */

/* classes.c */
#define MOST_CLASSES 100
typedef struct {
    uint32_t number;
    const char *const *slot_types; /* May be NULL. */
} RecordedMethod;

void classes_add(const Class *type); /* Unless there are too many. */
void classes_remove(const Class *type);
bool classes_have(const Class *type);
void classes_record(void);
const RecordedMethod *method_record(const MethodBody *body); /* Of a class that has been added. */
const char *loader_text(Arena *arena, const Object *loader); /* NULL is the boot loader. */

/* sources.c. The number of the class's source file, or 0 if that cannot be found. */
uint32_t source_record(const Class *type);
extern const char *launched_source; /* The file of `tenure File.java`, or NULL. */
extern const char *source_search_path;
