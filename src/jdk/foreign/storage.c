#include "arch/register_file.h"
#include "classfile/descriptor.h"
#include "jdk/foreign/foreign.h"
#include "model/bindings.h"
#include "runtime/exceptions.h"

#ifdef __aarch64__
enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_STACK, STORAGE_PLACEHOLDER };
#else
enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_X87, STORAGE_STACK, STORAGE_PLACEHOLDER };
#endif

Move storage_move_of(int type, int index) {
    static const MoveTarget placeholders[] = {TO_FUNCTION, TO_RETURN_BUFFER, TO_ERRNO};
    switch (type) {
    case STORAGE_INTEGER: return (Move){.target = TO_REGISTER, .place = index}; /* In the order of their encodings. */
    case STORAGE_VECTOR: return (Move){.target = TO_REGISTER, .place = FIRST_FLOAT_REGISTER + index};
    case STORAGE_STACK: return (Move){.target = TO_STACK, .place = index};
    default:
        ASSERT(type == STORAGE_PLACEHOLDER && (size_t)index < COUNT_OF(placeholders));
        return (Move){.target = placeholders[index]};
    }
}

/* JDK 17's type is an int, whose first byte is enough. That release never asks this for a place on the stack. */
Move storage_move(const Object *storage) {
    return storage_move_of(BOUND_FIELD(storage, int8_t, VMStorage_type),
                           BOUND_FIELD(storage, int32_t, VMStorage_index));
}

static const Object *element(const Object *array, int index) { return ref_decode(ARRAY_DATA(array, Ref)[index]); }

void storages_read(const Object *storages, Move *places) {
    for (int i = 0; i < array_length(storages); i++)
        if (element(storages, i)) places[i] = storage_move(element(storages, i));
}

static char letter_of(const Object *mirror) { return mirror_class(mirror)->primitive ?: 'L'; }

void shape_add_parameters(CallShape *shape, const Object *method_type, const Move *places, int first_slot) {
    const Object *types = ref_decode(BOUND_FIELD(method_type, Ref, MethodType_ptypes));
    bool is_offset = false;
    for (int i = 0, slot = first_slot; i < array_length(types); i++) {
        char type = letter_of(element(types, i));
        Move move = places[i];
        move.source = type == 'L' ? FROM_SEGMENT : move_source_of(type);
        move.type = type;
        move.slot = (uint16_t)slot;
        if (!is_offset) call_shape_add(shape, move);
        is_offset = type == 'L';
        slot += type_slots(type);
    }
    shape->result_type = letter_of(ref_decode(BOUND_FIELD(method_type, Ref, MethodType_rtype)));
}

void shape_set_buffered(CallShape *shape, const Object *storages) {
    ASSERT(array_length(storages) <= MOST_RESULT_REGISTERS);
    shape->buffered_count = (uint8_t)array_length(storages);
    for (int i = 0; i < shape->buffered_count; i++)
        shape->buffered[i] = (int8_t)storage_move(element(storages, i)).place;
}

static bool has_offsets(const Object *layout, Binding field, size_t ints, size_t vectors) {
    const int64_t *starts = ARRAY_DATA(object_load_ref(layout, bound_offset(layout, field)), int64_t);
    return starts[STORAGE_INTEGER] == (int64_t)ints && starts[STORAGE_VECTOR] == (int64_t)vectors;
}

bool layout_is_register_file(Thread *t, const Object *layout) {
    if (has_offsets(layout, BufferLayout_inputs, FILE_INTS, FILE_VECTORS) &&
        has_offsets(layout, BufferLayout_outputs, FILE_INT_RESULTS, FILE_VECTOR_RESULTS))
        return true;
    return throw_new(t, "java/lang/UnsupportedOperationException", "only the standard calling convention is supported");
}
