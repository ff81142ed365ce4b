#include "jdk/jfr/schema.h"

#include "base/release.h"
#include "base/utf8.h"
#include "classfile/jimage.h"
#include "link/build.h"

#include <string.h>

#define IMPLICIT_FIELDS 4
#define LENGTH_BYTES 4
enum { TEXT_IS_NULL = 0, TEXT_IS_UTF16 = 4 };

static Arena arena;
static RecordType *types;
static int type_count;

/* What a DataOutputStream has written. Past the end it reads zeros. */
typedef struct {
    const uint8_t *next, *end;
    bool is_cut;
} Input;

static uint64_t read_bytes(Input *in, int count) {
    uint64_t value = 0;
    in->is_cut |= in->end - in->next < count;
    for (int i = 0; i < count && !in->is_cut; i++) value = value << 8 | *in->next++;
    return value;
}

static bool read_flag(Input *in) { return read_bytes(in, 1); }

static int skip_text(Input *in) {
    int length = (int)read_bytes(in, 2);
    in->is_cut |= in->end - in->next < length;
    if (in->is_cut) return 0;
    in->next += length;
    return length;
}

static void skip_texts(Input *in, int count) {
    while (count-- > 0) skip_text(in);
}

static const char *read_text(Input *in) {
    int length = skip_text(in);
    return arena_format(&arena, "%.*s", length, in->next - length);
}

static int read_count(Input *in) {
    uint64_t count = read_bytes(in, 4);
    in->is_cut |= count > (uint64_t)(in->end - in->next);
    return in->is_cut ? 0 : (int)count;
}

static void read_field(Input *in, RecordField *field) {
    field->name = read_text(in);
    field->type_name = read_text(in);
    skip_texts(in, 2); /* The label and the description. */
    field->is_constant = read_flag(in);
    field->is_array = read_flag(in);
    read_flag(in);     /* Unsigned. */
    skip_texts(in, 3); /* Annotations, transition and relation. */
    read_flag(in);     /* Experimental. */
}

static void prepend_field(RecordType *type, const char *name, const char *type_name, bool is_constant) {
    *--type->fields = (RecordField){.name = name, .type_name = type_name, .is_constant = is_constant};
    type->field_count++;
}

static void read_type(Input *in, RecordType *type) {
    type->field_count = read_count(in);
    type->fields = ARENA_ARRAY(&arena, RecordField, IMPLICIT_FIELDS + type->field_count) + IMPLICIT_FIELDS;
    for (int i = 0; i < type->field_count; i++) read_field(in, &type->fields[i]);
    type->name = read_text(in);
    skip_texts(in, 3); /* The label, the description and the category. */
    bool has_thread = read_flag(in);
    bool has_stack = read_flag(in);
    bool has_duration = read_flag(in);
    bool is_periodic = skip_text(in);
    bool has_cutoff = read_flag(in);
    read_flag(in);                             /* Throttled. */
    if (release_is_in(FROM_25)) skip_text(in); /* Its levels. */
    read_flag(in);                             /* Experimental. */
    if (release_is_in(FROM_21)) read_flag(in); /* Internal. */
    type->id = (int64_t)read_bytes(in, 8);
    bool is_event = read_flag(in);
    read_flag(in); /* A relation. */
    if (!is_event) return;
    if (has_stack && !is_periodic) prepend_field(type, "stackTrace", "jdk.types.StackTrace", true);
    if (has_thread) prepend_field(type, "eventThread", "java.lang.Thread", true);
    if ((has_duration && !is_periodic) || has_cutoff) prepend_field(type, "duration", "long", false);
    prepend_field(type, "startTime", "long", false);
}

bool schema_load(void) {
    if (type_count) return true;
    SCRATCH_ARENA(scratch);
    const char *problem;
    Bytes list = jimage_read(boot_loader_image(), &scratch, "jdk.jfr", "jdk/jfr/internal/types/metadata.bin", &problem);
    TRY(list.data);
    Input in = {.next = list.data, .end = list.data + list.length};
    int count = read_count(&in);
    types = ARENA_ARRAY(&arena, RecordType, count);
    for (int i = 0; i < count; i++) read_type(&in, &types[i]);
    TRY(!in.is_cut);
    type_count = count;
    for (RecordType *type = types; type < types + count; type++)
        for (int i = 0; i < type->field_count; i++) type->fields[i].type = schema_type_named(type->fields[i].type_name);
    return true;
}

RecordType *schema_type_named(const char *name) {
    for (int i = 0; i < type_count; i++)
        if (strcmp(types[i].name, name) == 0) return &types[i];
    return NULL;
}

RecordType *schema_type_numbered(int64_t id) {
    for (int i = 0; i < type_count; i++)
        if (types[i].id == id) return &types[i];
    return NULL;
}

void buffer_add(Buffer *buffer, const void *data, size_t bytes) {
    while (buffer->count + bytes > buffer->capacity)
        buffer->items = vector_grow(NULL, buffer->items, &buffer->capacity, 1);
    if (bytes) memcpy(buffer->items + buffer->count, data, bytes);
    buffer->count += (uint32_t)bytes;
}

void buffer_add_byte(Buffer *buffer, uint8_t value) { VECTOR_PUSH(buffer, value); }

/* LEB128, except that a ninth byte has eight bits. */
void buffer_add_number(Buffer *buffer, uint64_t value) {
    for (int i = 0; i < 8 && value >= 0x80; i++, value >>= 7) buffer_add_byte(buffer, (uint8_t)value | 0x80);
    buffer_add_byte(buffer, (uint8_t)value);
}

void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add_byte(buffer, text ? TEXT_IS_UTF16 : TEXT_IS_NULL);
    if (!text) return;
    const char *end = text + strlen(text);
    size_t length = 0;
    for (const char *next = text; next < end;) length += utf8_next(&next, end) > 0xffff ? 2 : 1;
    buffer_add_number(buffer, length);
    while (text < end) {
        uint32_t point = utf8_next(&text, end);
        if (point > 0xffff) buffer_add_number(buffer, 0xd800 + ((point - 0x10000) >> 10));
        buffer_add_number(buffer, point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
    }
}

uint32_t buffer_begin_record(Buffer *buffer, int64_t type_id) {
    uint32_t start = buffer->count;
    buffer_add(buffer, (uint8_t[LENGTH_BYTES]){0}, LENGTH_BYTES);
    buffer_add_number(buffer, (uint64_t)type_id);
    return start;
}

void buffer_end_record(Buffer *buffer, uint32_t start) {
    uint32_t length = buffer->count - start;
    for (int i = 0; i < LENGTH_BYTES; i++, length >>= 7)
        buffer->items[start + i] = (length & 0x7f) | (i < LENGTH_BYTES - 1 ? 0x80 : 0);
}
