/* The types of the JDK's events and constants, and the encoding of values.
 *
 * Their numbers and fields differ between releases. So they are read from the JDK's own list, and the VM gives the
 * values of an event by the names of its fields. */
#pragma once

#include "base/vector.h"

typedef struct RecordType RecordType;

typedef struct {
    const char *name, *type_name;
    const RecordType *type;
    bool is_constant, is_array;
} RecordField;

struct RecordType {
    const char *name;
    int64_t id;
    RecordField *fields; /* Of an event, these include its times, its thread and its stack. */
    int field_count;
    /* An event's settings. Any thread reads them at any time. */
    bool is_enabled, has_stack;
    int64_t threshold_nanos;
    int64_t period_nanos; /* Between samples. */
};

bool schema_load(void); /* By one thread at a time, before the next two. False if the JDK's list cannot be read. */
RecordType *schema_type_named(const char *name); /* NULL if this release has none. */
RecordType *schema_type_numbered(int64_t id);

/* The type for a string literal, looked up once. */
#define RECORD_TYPE(literal)                                                    \
    ({                                                                          \
        static RecordType *type_;                                               \
        if (!LOAD_WHOLE(type_)) STORE_WHOLE(type_, schema_type_named(literal)); \
        LOAD_WHOLE(type_);                                                      \
    })

typedef VECTOR(uint8_t) Buffer;

void buffer_add(Buffer *buffer, const void *data, size_t bytes);
void buffer_add_byte(Buffer *buffer, uint8_t value);
void buffer_add_number(Buffer *buffer, uint64_t value);
void buffer_add_text(Buffer *buffer, const char *text); /* In either kind of UTF-8; may be NULL. */
/* A record starts with its length, which the second fills in from what the first has returned. */
uint32_t buffer_begin_record(Buffer *buffer, int64_t type_id);
void buffer_end_record(Buffer *buffer, uint32_t start);
