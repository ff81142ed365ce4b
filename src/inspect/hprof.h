/* The HPROF file format: records of big-endian numbers, streamed through one buffer. An id has 4 bytes, as a reference
 * has, so that the sizes which tools work out are near the real ones. */
#pragma once

#include "base/base.h"

typedef enum {
    HPROF_STRING = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_FRAME = 0x04,
    HPROF_TRACE = 0x05,
    HPROF_HEAP_SEGMENT = 0x1c,
    HPROF_HEAP_END = 0x2c,
} HprofRecord;

/* What a heap segment holds. */
typedef enum {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
} HprofEntry;

#define HPROF_LARGEST_ENTRY (UINT32_MAX - 1)

typedef struct {
    int file;
    int error; /* The errno of the first write that failed; nothing is written after it. */
    uint8_t *buffer;
    size_t used;
    size_t segment_start; /* Where in the buffer the open segment's entries begin; 0 if none is open. */
    uint64_t total;
} Hprof;

/* Makes a new file that only its owner can read. False, with `error` set, if it cannot. */
bool hprof_open(Hprof *hprof, const char *path);
bool hprof_close(Hprof *hprof);

/* Exactly `bytes` must follow each. */
void hprof_record(Hprof *hprof, HprofRecord kind, size_t bytes);
void hprof_entry(Hprof *hprof, HprofEntry kind, size_t bytes);

void hprof_values(Hprof *hprof, const void *values, size_t count, size_t width);
static inline void hprof_u8(Hprof *hprof, uint8_t value) { hprof_values(hprof, &value, 1, sizeof value); }
static inline void hprof_u16(Hprof *hprof, uint16_t value) { hprof_values(hprof, &value, 1, sizeof value); }
#define HPROF_WORDS(hprof, ...) hprof_values(hprof, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4, 4)

/* `letter` is that of a primitive type, or L. */
uint8_t hprof_type(char letter);
size_t hprof_width(char letter);
