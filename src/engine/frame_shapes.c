#include "engine/frame_shapes.h"

#include "base/os.h"
#include "model/code_cache.h"

const FrameShape *cached_shapes[CACHED_SHAPES];

/* Adds the slots of one width from a record's list of those that hold no reference. Returns how many there are. */
static uint32_t add_plain_slots(int32_t **next, const uint8_t *cursor, bool is_wide) {
    const int32_t *first = *next;
    for (uint64_t count = read_number(&cursor); count; count--) {
        uint64_t number = read_number(&cursor);
        if (number % 2 == is_wide) *(*next)++ = spill_slot_offset((uint32_t)(number / 2));
    }
    return (uint32_t)(*next - first);
}

static FrameShape *decode(Code *code, const void *pc) {
    SafepointRecord record = code_record(code, code_safepoint(code, pc));
    const uint8_t *plain_slots = record.slot_bits + record.slot_bytes, *cursor = plain_slots;
    size_t count = read_number(&cursor);
    for (uint32_t i = 0; i < record.slot_bytes; i++) count += (size_t)__builtin_popcount(record.slot_bits[i]);
    FrameShape *shape = os_allocate(sizeof *shape + count * sizeof *shape->offsets);
    *shape = (FrameShape){.pc = pc, .code = code, .frame_words = code->frame_bytes / sizeof(void *)};
    int32_t *next = shape->offsets;
    for (uint32_t slot = 0; slot < 8 * record.slot_bytes; slot++)
        if (record.slot_bits[slot / 8] >> slot % 8 & 1) *next++ = spill_slot_offset(slot);
    shape->ref_count = (uint32_t)(next - shape->offsets);
    shape->narrow_count = add_plain_slots(&next, plain_slots, false);
    shape->wide_count = add_plain_slots(&next, plain_slots, true);
    return shape;
}

/* Threads that race may each add the same shape. */
const FrameShape *frame_shape_find(const void *pc) {
    Code *code = TRY(code_find(pc));
    FrameShape *shape = LOAD_ACQUIRE(code->shapes);
    while (shape && shape->pc != pc) shape = shape->next;
    if (!shape) {
        shape = decode(code, pc);
        do shape->next = LOAD_ACQUIRE(code->shapes);
        while (!__sync_bool_compare_and_swap(&code->shapes, shape->next, shape));
    }
    STORE_RELEASE(*frame_shape_cache_entry(pc), shape);
    return shape;
}

void frame_shapes_free(Code *code) {
    while (code->shapes) {
        FrameShape *shape = code->shapes;
        code->shapes = shape->next;
        *frame_shape_cache_entry(shape->pc) = NULL;
        os_free(shape);
    }
}
