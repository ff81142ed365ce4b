/* The objects that the program's frames and statics lead to. Weak roots follow them, so recording keeps none alive.
 *
 * An object that is alive is never given up. The caps only keep new ones from being followed behind other objects, and
 * drop the oldest garbage. The heap's entry tells of both. */
#include "runtime/objects.h"
#include "classfile/descriptor.h"
#include "gc/gc.h"
#include "gc/slots.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "inspect/explain/paths.h"
#include "inspect/steps/contents.h"
#include "inspect/steps/numbers.h"
#include "inspect/steps/reach.h"
#include "inspect/steps/recording.h"
#include "runtime/fields.h"

#include <inttypes.h>

#define MOST_LIVE 1000
#define MOST_GARBAGE 300

typedef struct {
    Ref *slot;
    const Object *object; /* Good only during a step. */
    const void *recorded_at;
    const ContentsReader *reader;
    uint32_t number;
    Reach reach;
    int count;            /* Of references, or -1. */
    bool has_unfollowed;  /* It refers to an object for which there was no room. */
    uint64_t fingerprint; /* Of what was last recorded. */
} Followed;

static RootSet slots = {.is_weak = true};
static VECTOR(Followed) followed; /* The oldest first. */
static Table numbers;             /* By address. */
static uint32_t last_number, epoch, garbage_count, dropped_count;

uint32_t objects_epoch(void) { return epoch; }
bool object_is_followed(const Object *object) { return table_get(&numbers, object) != NULL; }
static bool has_room(void) { return followed.count - garbage_count < MOST_LIVE; }

uint32_t object_follow(const Object *object) {
    if (object_is_followed(object)) return (uint32_t)(uintptr_t)table_get(&numbers, object);
    if (!last_number++) root_set_register(&slots);
    VECTOR_PUSH(&followed, ((Followed){.slot = root_add(&slots, object),
                                       .object = object,
                                       .reader = contents_reader(object_class(object)),
                                       .number = last_number,
                                       .count = -1}));
    table_put(&numbers, object, (void *)(uintptr_t)last_number);
    return last_number;
}

static void forget(const Followed *entry) {
    entry_remove('o', entry->number);
    entry_remove('r', entry->number);
    entry_remove('n', entry->number);
    root_remove(&slots, entry->slot);
    garbage_count -= entry->reach == REACH_NONE;
}

/* The page must not say of a dropped object that it was collected. */
static void drop(const Followed *entry) {
    forget(entry);
    json_text(entry_begin(), "reach", "dropped");
    entry_end('r', entry->number);
    dropped_count++;
}

void objects_update(void) {
    bool has_changed = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < followed.count; i++) {
        Followed entry = followed.items[i];
        entry.object = ref_decode(peek_weak(entry.slot));
        bool is_surplus = entry.reach == REACH_NONE && garbage_count > MOST_GARBAGE;
        has_changed |= is_surplus || entry.object != followed.items[i].object;
        if (!entry.object)
            forget(&entry);
        else if (is_surplus)
            drop(&entry);
        else
            followed.items[kept++] = entry;
    }
    followed.count = kept;
    if (!has_changed) return;
    epoch++;
    table_free(&numbers);
    for (uint32_t i = 0; i < followed.count; i++)
        table_put(&numbers, followed.items[i].object, (void *)(uintptr_t)followed.items[i].number);
}

void value_write(Json *json, const char *key, char type, Slot value) {
    char text[40];
    if (type == 'L' && value.ref) {
        json_number(json, key, object_follow(ref_decode(value.ref)));
    } else if (type == 'C') {
        json_open(json, key, '{');
        json_number(json, "char", value.i);
        json_close(json, '}');
    } else if (type == 'L' || type == 'Z') {
        json_text(json, key, type == 'L' ? "null" : value.i ? "true" : "false");
    } else {
        if (type == 'F' || type == 'D')
            real_format(text, sizeof text, type == 'F' ? value.f : value.d, type == 'F');
        else
            snprintf(text, sizeof text, "%" PRId64, type == 'J' ? value.l : value.i);
        json_text(json, key, text);
    }
}

typedef struct {
    Json *json;
    Arena *scratch;
    const Object *object;
    bool is_garbage, has_unfollowed;
} Writer;

/* Like value_write, but an object for which there is no room is {"unfollowed": its class}. */
static void write_member(Writer *w, const char *key, char type, Slot value) {
    const Object *target = type == 'L' ? ref_decode(value.ref) : NULL;
    if (!target || object_is_followed(target) || (has_room() && !w->is_garbage))
        return value_write(w->json, key, type, value);
    w->has_unfollowed = true;
    json_open(w->json, key, '{');
    json_text(w->json, "unfollowed", type_text(w->scratch, object_class(target)));
    json_close(w->json, '}');
}

/* Unlike field_read, it keeps nothing from a concurrent marking. */
static Slot peek(const Field *field, const Object *object) {
    return field->type == 'L' ? slot_object(ref_decode(peek_weak(&FIELD(object, Ref, field->offset))))
                              : field_read(field, object);
}

static void write_field(Writer *w, const char *name, const Field *field) {
    json_open(w->json, NULL, '{');
    json_text(w->json, "name", name);
    json_number(w->json, "offset", field->offset);
    json_number(w->json, "bytes", 1 << type_shift(field->type));
    write_member(w, "value", field->type, peek(field, w->object));
    json_close(w->json, '}');
}

/* Returns whether they are all of its fields, so that the rest of the object is padding. */
static bool write_fields(Writer *w, const Class *type) {
    bool is_whole = !type->super || write_fields(w, type->super);
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++) {
        if (field->access & ACC_STATIC) continue;
        if (class_shows_fields(type) || (type == known.Reference && field->offset == offsets.Reference_referent))
            write_field(w, field->name->text, field);
        else
            is_whole = false;
    }
    return is_whole;
}

static void write_elements(Writer *w, const Class *type) {
    json_number(w->json, "size", array_length(w->object));
    json_number(w->json, "base", array_base(type->element_shift));
    json_number(w->json, "stride", 1 << type->element_shift);
    json_open(w->json, "items", '[');
    for (int32_t i = 0; i < MIN(array_length(w->object), MOST_ELEMENTS); i++) {
        Field element = {.offset = (uint32_t)(array_base(type->element_shift) + (i << type->element_shift)),
                         .type = type->component->primitive ?: 'L'};
        write_member(w, NULL, element.type, peek(&element, w->object));
    }
    json_close(w->json, ']');
}

static void write_contents(Writer *w, const Contents *contents) {
    Slot value;
    char primitive = box_value(w->object, &value);
    if (primitive) value_write(w->json, "boxed", primitive, value);
    if (object_class(w->object) == known.Class && mirror_class(w->object))
        json_text(w->json, "mirrors", type_text(w->scratch, mirror_class(w->object)));
    if (contents->text) json_text(w->json, "text", contents->text);
    if (contents->is_text_cut) json_bool(w->json, "cut", true);
    if (contents->is_constant) json_bool(w->json, "constant", true);
    if (contents->form == CONTENTS_NONE) return;
    json_number(w->json, "size", contents->size);
    json_open(w->json, contents->form == CONTENTS_PAIRS ? "pairs" : "items", '[');
    for (int32_t i = 0; i < contents->count; i++) write_member(w, NULL, 'L', (Slot){.ref = contents->refs[i]});
    json_close(w->json, ']');
}

static void write_object(Writer *w, const Contents *contents) {
    const Object *object = w->object;
    const Class *type = object_class(object);
    unsigned age = (object->header & HEADER_AGE_MASK) >> HEADER_AGE_SHIFT;
    json_text(w->json, "type", type_text(w->scratch, type));
    json_number(w->json, "address", (intptr_t)object);
    json_number(w->json, "bytes", (int64_t)object_bytes(object));
    json_text(w->json, "space", traits_of(ref_encode(object)) & REGION_OLD ? "old" : age ? "survivor" : "eden");
    json_number(w->json, "age", age);
    json_number(w->json, "hash", object->hash);
    json_bool(w->json, "locked", object->header & HEADER_LOCKED);
    json_open(w->json, "fields", '[');
    bool is_whole = write_fields(w, type);
    json_close(w->json, ']');
    json_bool(w->json, "whole", is_whole);
    if (type->component)
        write_elements(w, type);
    else
        write_contents(w, contents);
}

/* Changes whenever the object's entry would, which spares most steps the writing of it. */
static uint64_t fingerprint_of(const Object *object, const Contents *contents) {
    size_t bytes = object_bytes(object);
    if (object_class(object)->component)
        bytes = MIN(bytes, array_bytes(object_class(object)->element_shift, MOST_ELEMENTS));
    uint64_t print = fingerprint_add((uintptr_t)object + traits_of(ref_encode(object)), epoch);
    for (size_t offset = 0; offset < bytes; offset += sizeof print)
        print = fingerprint_add(print, FIELD(object, uint64_t, offset));
    if (!contents) return print;
    for (int32_t i = 0; i < contents->count; i++) print = fingerprint_add(print, contents->refs[i]);
    for (const char *p = contents->text; p && *p; p++) print = fingerprint_add(print, (uint8_t)*p);
    return fingerprint_add(print, (uint32_t)contents->size);
}

/* Writing may follow more objects, which moves the entries. */
static void record_object(uint32_t index) {
    SCRATCH_ARENA(scratch);
    Followed entry = followed.items[index];
    /* Garbage does not change, and what it refers to may have been freed. */
    if (entry.reach == REACH_NONE && entry.object == entry.recorded_at) return;
    Contents contents;
    bool is_changeable = entry.reader && object_class(entry.object) != known.String;
    if (is_changeable) contents_read(&scratch, entry.reader, entry.object, &contents);
    uint64_t fingerprint = fingerprint_of(entry.object, is_changeable ? &contents : NULL);
    Writer w = {.scratch = &scratch, .object = entry.object, .is_garbage = entry.reach == REACH_NONE};
    if (fingerprint == entry.fingerprint && !(entry.has_unfollowed && has_room() && !w.is_garbage)) return;
    if (!is_changeable) contents_read(&scratch, entry.reader, entry.object, &contents);
    w.json = entry_begin();
    write_object(&w, &contents);
    entry_end('o', entry.number);
    followed.items[index].recorded_at = entry.object;
    followed.items[index].fingerprint = fingerprint;
    followed.items[index].has_unfollowed = w.has_unfollowed;
}

static void record_reach(void) {
    static const char *const names[] = {
        [REACH_SOFT] = "soft", [REACH_WEAK] = "weak", [REACH_FINAL] = "finalizable", [REACH_NONE] = "garbage"};
    SCRATCH_ARENA(scratch);
    Reached *found = ARENA_ARRAY(&scratch, Reached, followed.count);
    for (uint32_t i = 0; i < followed.count; i++)
        found[i] = (Reached){followed.items[i].object, followed.items[i].reach};
    reach_find(found, followed.count);
    for (uint32_t i = 0; i < followed.count; i++) {
        Followed *entry = &followed.items[i];
        if (found[i].reach == entry->reach) continue;
        garbage_count += (found[i].reach == REACH_NONE) - (entry->reach == REACH_NONE);
        entry->reach = found[i].reach;
        if (entry->reach == REACH_STRONG) {
            entry_remove('r', entry->number);
            continue;
        }
        json_text(entry_begin(), "reach", names[entry->reach]);
        entry_end('r', entry->number);
    }
}

static void record_count(Followed *entry) {
    int count = gc_reference_count(entry->object);
    if (count == entry->count) return;
    entry->count = count;
    if (count < 0) return entry_remove('n', entry->number);
    Json *json = entry_begin();
    json_number(json, "count", count);
    json_bool(json, "stuck", count == GC_STUCK_COUNT);
    entry_end('n', entry->number);
}

static void record_heap(const Thread *t) {
    static const char *const names[POOL_COUNT] = {"eden", "survivor", "old"};
    Json *json = entry_begin();
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        json_open(json, names[pool], '{');
        json_number(json, "used", (int64_t)LOAD_HINT(heap.used[pool]));
        json_number(json, "budget", (int64_t)heap.budget[pool]);
        json_close(json, '}');
    }
    json_open(json, "tlab", '{');
    json_number(json, "start", t->tlab.end ? (intptr_t)MIN(t->tlab.end - t->tlab_bytes, t->tlab.top) : 0);
    json_number(json, "top", (intptr_t)t->tlab.top);
    json_number(json, "end", (intptr_t)t->tlab.end);
    json_close(json, '}');
    json_bool(json, "crowded", !has_room());
    json_number(json, "dropped", dropped_count);
    entry_end('h', 0);
}

void objects_record(const Thread *t) {
    for (uint32_t i = 0; i < followed.count; i++) record_object(i);
    for (uint32_t i = 0; gc_counts_references() && i < followed.count; i++) record_count(&followed.items[i]);
    record_reach();
    record_heap(t);
}
