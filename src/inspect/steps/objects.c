/* The objects that the program's frames and statics lead to. Weak roots follow them, so recording keeps none alive. */
#include "runtime/objects.h"
#include "classfile/descriptor.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "inspect/explain/paths.h"
#include "inspect/steps/recording.h"
#include "runtime/fields.h"
#include "runtime/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ELEMENTS 8
#define MOST_CHARACTERS 40

typedef struct {
    Ref *slot;
    uint32_t number;
    uint64_t fingerprint; /* Of what was last recorded. */
} Followed;

static RootSet slots = {.is_weak = true};
static Followed followed[MOST_OBJECTS];
static uint32_t followed_count, last_number;

/* 0 if there are too many. */
static uint32_t follow(const Object *object) {
    for (uint32_t i = 0; i < followed_count; i++)
        if (LOAD_RELAXED(*followed[i].slot) == ref_encode(object)) return followed[i].number;
    if (followed_count == MOST_OBJECTS) return 0;
    if (!last_number) root_set_register(&slots);
    followed[followed_count++] = (Followed){root_add(&slots, object), ++last_number, 0};
    return last_number;
}

void real_format(char *text, size_t capacity, double number, bool is_float) {
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, capacity, "%.*g", digits, number);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == number) break;
    }
    char *comma = strchr(text, ','); /* From the locale. */
    if (comma) *comma = '.';
    if (!strpbrk(text, ".en")) memcpy(text + strlen(text), ".0", sizeof ".0");
}

void value_write(Json *json, const char *key, char type, Slot value) {
    char text[40];
    uint32_t number = type == 'L' && value.ref ? follow(ref_decode(value.ref)) : 0;
    if (number) {
        json_number(json, key, number);
        return;
    }
    if (type == 'L' || type == 'Z')
        snprintf(text, sizeof text, "%s", type == 'Z' ? (value.i ? "true" : "false") : value.ref ? "..." : "null");
    else if (type == 'F' || type == 'D')
        real_format(text, sizeof text, type == 'F' ? value.f : value.d, type == 'F');
    else if (type == 'C' && value.i >= ' ' && value.i <= '~')
        snprintf(text, sizeof text, "'%c'", value.i);
    else
        snprintf(text, sizeof text, "%" PRId64, type == 'J' ? value.l : value.i);
    json_text(json, key, text);
}

static void write_field(Json *json, const char *name, const Field *field, const Object *object) {
    json_open(json, NULL, '{');
    json_text(json, "name", name);
    json_number(json, "offset", field->offset);
    json_number(json, "bytes", 1 << type_shift(field->type));
    value_write(json, "value", field->type, field_read(field, object));
    json_close(json, '}');
}

static void write_fields(Json *json, const Object *object, const Class *type) {
    if (type->super) write_fields(json, object, type->super);
    for (const Field *field = type->fields; classes_have(type) && field != type->fields + type->field_count; field++)
        if (!(field->access & ACC_STATIC)) write_field(json, field->name->text, field, object);
}

static void write_elements(Json *json, Arena *scratch, const Object *array, const Class *type) {
    write_field(json, "length", &(Field){.offset = ARRAY_LENGTH_OFFSET, .type = 'I'}, array);
    for (int32_t i = 0; i < MIN(array_length(array), MOST_ELEMENTS); i++) {
        Field element = {.offset = (uint32_t)(array_base(type->element_shift) + (i << type->element_shift)),
                         .type = type->component->primitive ?: 'L'};
        write_field(json, arena_format(scratch, "[%d]", i), &element, array);
    }
}

/* Whether all that the fields leave out is padding. */
static bool is_shown_whole(const Object *object, const Class *type) {
    if (type->component) return array_length(object) <= MOST_ELEMENTS;
    for (; type; type = type->super)
        for (int i = 0; !classes_have(type) && i < type->field_count; i++)
            if (!(type->fields[i].access & ACC_STATIC)) return false;
    return true;
}

/* Of the JDK's objects, only strings, boxes and classes show what they hold. */
static void write_content(Json *json, Arena *scratch, const Object *object, const Class *type) {
    Slot value;
    char primitive = box_value(object, &value);
    if (primitive) value_write(json, "text", primitive, value);
    if (type == known.Class && mirror_class(object)) json_text(json, "text", type_text(scratch, mirror_class(object)));
    if (type != known.String || !object_load_ref(object, offsets.String_value)) return;
    char text[3 * MOST_CHARACTERS];
    int32_t length = string_length(object);
    int bytes = (int)string_get_utf8(object, 0, MIN(length, MOST_CHARACTERS), text);
    json_text(json, "text", arena_format(scratch, "\"%.*s%s\"", bytes, text, length > MOST_CHARACTERS ? "..." : ""));
}

static void record_object(const Object *object, uint32_t number) {
    SCRATCH_ARENA(scratch);
    const Class *type = object_class(object);
    unsigned age = (object->header & HEADER_AGE_MASK) >> HEADER_AGE_SHIFT;
    Json *json = entry_begin();
    json_text(json, "type", type_text(&scratch, type));
    json_number(json, "address", (intptr_t)object);
    json_number(json, "bytes", (int64_t)object_bytes(object));
    json_text(json, "space", traits_of(ref_encode(object)) & REGION_OLD ? "old" : age ? "survivor" : "eden");
    json_number(json, "age", age);
    json_number(json, "hash", object->hash);
    json_bool(json, "locked", object->header & HEADER_LOCKED);
    json_bool(json, "whole", is_shown_whole(object, type));
    write_content(json, &scratch, object, type);
    json_open(json, "fields", '[');
    if (type->component)
        write_elements(json, &scratch, object, type);
    else
        write_fields(json, object, type);
    json_close(json, ']');
    entry_end('o', number);
}

static void record_heap(const Thread *t) {
    static const char *const names[POOL_COUNT] = {"eden", "survivor", "old"};
    Json *json = entry_begin();
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        json_open(json, names[pool], '{');
        json_number(json, "used", (int64_t)LOAD_RELAXED(heap.used[pool]));
        json_number(json, "budget", (int64_t)heap.budget[pool]);
        json_close(json, '}');
    }
    json_open(json, "tlab", '{');
    json_number(json, "start", t->tlab.end ? (intptr_t)MIN(t->tlab.end - t->tlab_bytes, t->tlab.top) : 0);
    json_number(json, "top", (intptr_t)t->tlab.top);
    json_number(json, "end", (intptr_t)t->tlab.end);
    json_close(json, '}');
    entry_end('h', 0);
}

/* Changes whenever the object's entry would, which spares most steps the writing of it. */
static uint64_t fingerprint_of(const Object *object) {
    size_t bytes = object_bytes(object);
    if (object_class(object)->component)
        bytes = MIN(bytes, array_bytes(object_class(object)->element_shift, MOST_ELEMENTS));
    uint64_t print = (uintptr_t)object + traits_of(ref_encode(object));
    for (size_t offset = 0; offset < bytes; offset += sizeof print)
        print = fingerprint_add(print, FIELD(object, uint64_t, offset));
    return print;
}

void objects_record(const Thread *t) {
    for (uint32_t i = 0; i < followed_count;) {
        const Object *object = root_get(followed[i].slot);
        if (object) {
            uint64_t fingerprint = fingerprint_of(object);
            if (fingerprint != followed[i].fingerprint) record_object(object, followed[i].number);
            followed[i++].fingerprint = fingerprint;
            continue;
        }
        entry_remove('o', followed[i].number);
        root_remove(&slots, followed[i].slot);
        followed[i] = followed[--followed_count];
    }
    record_heap(t);
}
