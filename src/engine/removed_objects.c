#include "engine/removed_objects.h"

#include "classfile/descriptor.h"
#include "heap/roots.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/concatenation.h"
#include "model/well_known.h"
#include "runtime/fields.h"
#include "runtime/held_exception.h"
#include "runtime/monitor.h"
#include "runtime/objects.h"

#include <string.h>

typedef struct {
    Field field;
    Slot value;
    Handle reference;
    const RemovedRecord *inner;
    const void *lanes; /* Of a vector, which fills the whole array. The type is then the small letter of its lanes. */
} RemovedField;

struct RemovedRecord {
    uint64_t offset; /* In the code's data, which is its identity. */
    Class *type;
    int32_t length;
    uint32_t locks, field_count;
    RemovedField *fields;
    Handle made;
};

/* The array of a mask has a boolean for each lane. */
static const void *copy_lanes(RemovedObjects *removed, const RemovedRecord *array, char lane, StateValue value) {
    int shift = type_shift((char)(lane - 'a' + 'A'));
    uint8_t *bytes =
        arena_copy(&removed->arena, compiled_frame_vector(removed->frame, value), (size_t)array->length << shift);
    for (int i = 0; array->type->component->primitive == 'Z' && i < array->length; i++)
        bytes[i] = bytes[i << shift] & 1;
    return bytes;
}

static RemovedRecord *read_record(RemovedObjects *removed, uint64_t offset) {
    for (uint32_t i = 0; i < removed->objects.count; i++)
        if (removed->objects.items[i]->offset == offset) return removed->objects.items[i];
    const uint8_t *cursor = removed->frame->code->data + offset;
    RemovedRecord *record = ARENA_NEW(&removed->arena, RemovedRecord);
    record->offset = offset;
    record->type = meta_pointer(removed->frame->code->referents[read_number(&cursor)]);
    record->length = (int32_t)read_number(&cursor);
    record->locks = (uint32_t)read_number(&cursor);
    record->field_count = (uint32_t)read_number(&cursor);
    record->fields = ARENA_ARRAY(&removed->arena, RemovedField, record->field_count);
    for (RemovedField *field = record->fields; field < record->fields + record->field_count; field++) {
        field->field.offset = (uint32_t)read_number(&cursor);
        field->field.type = (char)read_number(&cursor);
        StateValue value = code_read_value(&cursor);
        if (value.tag == VALUE_REMOVED)
            field->inner = read_record(removed, value.payload);
        else if (field->field.type >= 'a')
            field->lanes = copy_lanes(removed, record, field->field.type, value);
        else
            field->value = compiled_frame_value(removed->frame, value);
    }
    VECTOR_PUSH_IN(&removed->arena, &removed->objects, record);
    return record;
}

void removed_objects_request(RemovedObjects *removed, StateValue value, Ref *slot) {
    VECTOR_PUSH_IN(&removed->arena, &removed->requests, ((RemovedRequest){read_record(removed, value.payload), slot}));
}

static bool is_box(const RemovedRecord *record) {
    return record->field_count == 2 && record->fields[1].field.offset == BOX_CACHE_OFFSET;
}

/* NULL if the box is not one of those that the JDK shares. */
static Object *cached_box(const RemovedRecord *record) {
    const RemovedField *value = &record->fields[0];
    const Object *cache = handle_get(record->fields[1].reference);
    int64_t number = value->field.type == 'J' ? value->value.l : value->value.i;
    uint64_t index = (uint64_t)number - (uint64_t)least_cached_box(value->field.type);
    return index < (uint64_t)array_length(cache) ? array_load_ref(cache, (int32_t)index) : NULL;
}

/* An inner object has been made already. */
static Slot current_value(const RemovedField *field) {
    Handle reference = field->inner ? field->inner->made : field->reference;
    return reference.slot ? slot_object(handle_get(reference)) : field->value;
}

/* The builder of an append chain. No code can ask for its capacity. */
MAY_THROW static bool make_builder(Thread *t, RemovedRecord *record) {
    const RemovedField *parts = record->fields, *end = parts + record->field_count;
    int64_t total = 0;
    for (const RemovedField *part = parts; part < end; part++)
        total += leaf_measure_part(current_value(part), part->field.type);
    int32_t coder = total >= WIDE_PART, count = 0;
    record->made = handle_new(t, TRY(object_new(t, record->type)));
    Object *bytes = TRY(array_new(t, primitive_array_class('B'), (int32_t)MIN(total % WIDE_PART << coder, INT32_MAX)));
    for (const RemovedField *part = parts; part < end; part++)
        count = leaf_put_part(ref_encode(bytes), count, coder, current_value(part), part->field.type);
    Object *builder = handle_get(record->made);
    field_write(bound_field(record->type, AbstractStringBuilder_value), builder, slot_object(bytes));
    field_write(bound_field(record->type, AbstractStringBuilder_coder), builder, slot_int(coder));
    field_write(bound_field(record->type, AbstractStringBuilder_count), builder, slot_int(count));
    return true;
}

MAY_THROW static bool make_object(Thread *t, RemovedRecord *record, const Table *made_early) {
    record->made.slot = made_early ? table_get(made_early, removed_object_name(record->offset)) : NULL;
    if (!record->made.slot && record->length == HOLDS_PARTS && !class_is_array(record->type))
        return make_builder(t, record);
    if (!record->made.slot && is_box(record) && cached_box(record)) record->made = handle_new(t, cached_box(record));
    if (record->made.slot) return true;
    Object *object =
        TRY(class_is_array(record->type) ? array_new(t, record->type, record->length) : object_new(t, record->type));
    record->made = handle_new(t, object);
    for (const RemovedField *field = record->fields; field < record->fields + record->field_count; field++)
        if (field->lanes)
            memcpy((char *)object + field->field.offset, field->lanes,
                   (size_t)record->length << record->type->element_shift);
        else if (field->field.offset != BOX_CACHE_OFFSET)
            field_write(&field->field, object, current_value(field));
    return true;
}

/* The objects are in handles of the caller's scope. */
MAY_THROW static bool make_unlocked(Thread *t, const RemovedObjects *removed) {
    RemovedRecord *const *records = removed->objects.items;
    for (uint32_t i = 0; i < removed->objects.count; i++)
        for (RemovedField *field = records[i]->fields; field < records[i]->fields + records[i]->field_count; field++)
            if (field->field.type == 'L') field->reference = handle_new(t, ref_decode(field->value.ref));
    for (uint32_t i = 0; i < removed->objects.count; i++) TRY(make_object(t, records[i], removed->made_early));
    return true;
}

bool removed_objects_make_early(Thread *t, RemovedObjects *removed, RootSet *roots) {
    HANDLE_SCOPE(t);
    bool is_made = make_unlocked(t, removed);
    for (uint32_t i = 0; is_made && i < removed->objects.count; i++) {
        const RemovedRecord *record = removed->objects.items[i];
        const void *name = removed_object_name(record->offset);
        if (!table_get(removed->made_early, name))
            table_put(removed->made_early, name, root_add(roots, handle_get(record->made)));
    }
    arena_free(&removed->arena);
    return is_made;
}

MAY_THROW static bool make_all(Thread *t, const RemovedObjects *removed) {
    HANDLE_SCOPE(t);
    RemovedRecord *const *records = removed->objects.items;
    HeldException held = exception_hold(t);
    TRY(make_unlocked(t, removed));
    for (uint32_t i = 0; i < removed->objects.count; i++)
        for (uint32_t lock = 0; lock < records[i]->locks; lock++) monitor_enter(t, handle_get(records[i]->made));
    exception_resume(t, held);
    for (uint32_t i = 0; i < removed->requests.count; i++)
        *removed->requests.items[i].slot = *removed->requests.items[i].object->made.slot;
    return true;
}

bool removed_objects_make(Thread *t, RemovedObjects *removed) {
    if (!removed->objects.count) return true;
    bool is_made = make_all(t, removed);
    arena_free(&removed->arena);
    return is_made;
}
