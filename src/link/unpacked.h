/* Records of inflated classes. Each is filed under the hash of the first compressed bytes, so it serves whichever
 * loader inflates those, from whichever jar. It also says how far zlib gets with each usual size of buffer.
 *
 * A record is made only of what the VM itself has read from a jar. Once the program has defined a class from bytes that
 * it inflated, the cache's own thread looks for that class in the jar that its code source names. */
#pragma once

#include "base/inflate.h"
#include "classfile/classfile.h"

/* The key for a raw deflate stream that starts so; 0 if no record may be used. */
uint64_t unpacked_key(Bytes start);

typedef struct {
    Bytes inflated;
    uint64_t content_hash, deflated_hash;
    /* Only a class that has come through an Inflater has the rest. */
    Bytes deflated;
    const uint32_t *read_at, *written_at; /* For each multiple of a step of output, and of input. */
} Unpacked;

static inline bool unpacked_has_steps(const Unpacked *record) { return record->read_at != NULL; }

bool unpacked_read(Arena *arena, uint64_t key, Unpacked *result);

/* For a class of so many bytes that the VM has read from a jar. It makes the record if there is none. `data` is NULL
 * if the stream is not that. */
Bytes unpacked_inflate(Arena *arena, uint64_t key, Bytes deflated, uint32_t bytes);

typedef enum { STEP_KNOWN, STEP_UNUSUAL, STEP_OTHER_STREAM } StepOutcome;

/* Moves `progress` exactly as one call of zlib would that has this input, and room for so many bytes. */
StepOutcome unpacked_step(const Unpacked *stream, InflateProgress *progress, Bytes input, uint32_t room);

/* The calling thread has inflated such a stream, by its record or not. */
void unpacked_note_stream(uint64_t key, bool has_record);
uint64_t unpacked_last_stream(void); /* Its key, until a class has been defined; or 0. */
/* The calling thread is defining a class that claims to come from `url`. */
void unpacked_note_class(const ClassFile *file, uint32_t bytes, const char *url);
