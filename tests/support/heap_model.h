/* A heap of hand-made objects, with random graphs and a digest of them, for the collectors' tests. */
#pragma once

#include "random.h"
#include "unit.h"

#include "base/flags.h"
#include "base/ledger.h"
#include "gc/compact.h"
#include "gc/evacuate.h"
#include "gc/free_lists.h"
#include "gc/mark.h"
#include "gc/remember.h"
#include "gc/verify.h"
#include "gc/workers.h"
#include "heap/allocate.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "heap/satb.h"
#include "model/well_known.h"

#include <pthread.h>

#define HEAP_BYTES (64 * MB)
#define ROOT_COUNT 64
#define OBJECT_COUNT 40000
#define LARGE_LENGTH 70000
#define LEFT 8
#define RIGHT 12

static Class *pair_class, *array_class, *bytes_class;
static Ref *roots[ROOT_COUNT];
static Random dice;
static uint32_t last_id;

static Class *class_like(Class model) {
    static Lifetime lifetime;
    Class *type = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *type = model;
    type->lifetime = &lifetime;
    return type;
}

static int make_heap(UNUSED void **state) {
    static const uint32_t pair_offsets[] = {LEFT, RIGHT};
    pair_class = class_like((Class){.instance_bytes = 16, .ref_count = 2, .ref_offsets = pair_offsets});
    array_class = class_like((Class){.shape = SHAPE_REF_ARRAY, .element_shift = 2});
    bytes_class = class_like((Class){.shape = SHAPE_PRIMITIVE_ARRAY});
    heap.capacity = heap.budget[POOL_EDEN] = heap.budget[POOL_OLD] = HEAP_BYTES;
    heap.budget[POOL_SURVIVOR] = MB;
    dice = random_seeded(1);
    current_thread = os_allocate(sizeof(Thread));
    if (!regions_reserve(HEAP_BYTES)) return 1;
    for (int i = 0; i < ROOT_COUNT; i++) roots[i] = root_add(&permanent_roots, NULL);
    return 0;
}

/* Its identity hash is its name. */
static Object *make(const Class *type, int32_t length) {
    size_t bytes = type == pair_class ? type->instance_bytes : array_bytes(type->element_shift, length);
    Object *object = heap_try_allocate(bytes);
    assert_non_null(object);
    memset(object, 0, bytes);
    *object = (Object){meta_ref(type), ++last_id};
    if (type != pair_class) FIELD(object, int32_t, ARRAY_LENGTH_OFFSET) = length;
    if (type == bytes_class) memset(ARRAY_DATA(object, char), (int)last_id, (size_t)length);
    return object;
}

static uint32_t slot_count(const Object *object) {
    const Class *type = object_class(object);
    return type == array_class ? (uint32_t)array_length(object) : type->ref_count;
}

static Ref *slot_at(Object *object, uint32_t index) {
    return (object_class(object) == array_class ? ARRAY_DATA(object, Ref) : &FIELD(object, Ref, LEFT)) + index;
}

static Object *random_object(void) {
    Object *object = root_get(roots[random_below(&dice, ROOT_COUNT)]);
    for (uint32_t steps = random_below(&dice, 12); steps > 0 && object && slot_count(object); steps--)
        object = ref_decode(*slot_at(object, random_below(&dice, slot_count(object)))) ?: object;
    return object;
}

/* Hangs new objects from old ones and the other way round, which also leaves garbage. */
static void grow_graph(void) {
    for (int i = 0; i < ROOT_COUNT; i++)
        if (!*roots[i] || random_below(&dice, 8) == 0) root_store(roots[i], make(array_class, i ? 600 : LARGE_LENGTH));
    for (int i = 0; i < OBJECT_COUNT; i++) {
        int32_t length = i % 10000 == 0 ? 3 * LARGE_LENGTH : (int32_t)random_below(&dice, 300);
        Object *object = i % 4 ? make(pair_class, 0) : make(bytes_class, length), *holder = random_object();
        if (slot_count(object)) heap_store(slot_at(object, 0), ref_encode(random_object()));
        if (slot_count(holder))
            heap_store(slot_at(holder, random_below(&dice, slot_count(holder))), ref_encode(object));
    }
    heap_close_eden();
}

/* Depends on the graph's shape and contents, and not on where it lies. Two copies of one object are a failure. */
static uint64_t graph_digest(void) {
    Object **seen = os_allocate((last_id + 1) * sizeof(Object *));
    WorkStack work = {0};
    uint64_t digest = 0;
    for (int i = 0; i < ROOT_COUNT; i++) work_push(&work, *roots[i]);
    while (!work_is_empty(&work)) {
        Object *object = ref_decode((Ref) * --work.top);
        digest = digest * 31 + (object ? object->hash : 0);
        if (!object || seen[object->hash] == object) continue;
        assert_null(seen[object->hash]);
        seen[object->hash] = object;
        for (uint32_t i = 0; i < slot_count(object); i++) work_push(&work, *slot_at(object, i));
        if (object_class(object) == bytes_class && array_length(object))
            digest += ARRAY_DATA(object, uint8_t)[array_length(object) - 1];
    }
    os_free(work.base);
    os_free(seen);
    return digest;
}

static void assert_unchanged(uint64_t digest) {
    verify_heap("after", "of a test");
    verify_poison_free_regions();
    assert_int_equal(graph_digest(), digest);
}

static void refuse_all_memory(bool refuses) {
    flags.RefuseMemoryAt = refuses;
    flags.RefuseMemoryFor = INT64_MAX;
    ledger_set_limit(refuses ? 64 * GB : 0);
}
