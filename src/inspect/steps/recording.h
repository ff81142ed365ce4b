/* A recording is a list of steps, each with the entries of the VM's state that have changed since the step before.
 *
 * - An entry has a letter and a number: t a thread, c a class, m a method, o an object, s a source file, h the heap.
 * - The recorder's lock is held throughout, by a thread that cannot be stopped at a safepoint meanwhile. */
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

/* objects.c. A value is text, or the number of an object, which is followed from then on until it is collected. */
#define MOST_OBJECTS 200
void value_write(Json *json, const char *key, char type, Slot value);
/* The fewest digits that read back as the same number. */
void real_format(char *text, size_t capacity, double number, bool is_float);
void objects_record(const Thread *t); /* Those that are followed, and the heap. */

/* classes.c */
#define MOST_CLASSES 100
typedef struct {
    uint32_t number;
    const char *const *slot_types; /* May be NULL. */
} RecordedMethod;

void classes_add(const Class *type);
void classes_remove(const Class *type);
bool classes_have(const Class *type);
void classes_record(void);
const RecordedMethod *method_record(const MethodBody *body); /* Of a class that has been added. */
const char *loader_text(Arena *arena, const Object *loader); /* NULL is the boot loader. */

/* sources.c. The number of the class's source file, or 0 if that cannot be found. */
uint32_t source_record(const Class *type);
extern const char *launched_source; /* The file of `tenure File.java`, or NULL. */
extern const char *source_search_path;
