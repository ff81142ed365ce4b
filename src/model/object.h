/* Objects as they lie in the heap.
 *
 * - A reference is 32 bits everywhere: in fields, frames, registers and handles. It counts units of the object
 *   alignment from the heap's base, and null is 0. See RefEncoding.
 * - The header's low word is the class's address, which is a multiple of 64 below 2 GB, with the lock and the age in
 *   the bits that this leaves free. Its high word is the identity hash, 0 until it is asked for.
 * - Only a collector, with all threads stopped, sets HEADER_FORWARDED: see gc/evacuate.c. */
#pragma once

#include "base/metaspace.h"

typedef struct Class Class;
typedef uint32_t Ref;

typedef struct Object {
    uint32_t header;
    uint32_t hash;
} Object;

/* An object's address is base + (ref << shift). Both are fixed before the first class is loaded: see heap/placement.h.
 * The base is a multiple of the range that references can name, so encoding need not subtract it or test for null. */
typedef struct {
    uintptr_t base;
    uint8_t shift;
    bool is_plain; /* The usual case: the base is 0 and the shift is PLAIN_REF_SHIFT. */
} RefEncoding;

extern RefEncoding ref_encoding __attribute__((visibility("hidden")));

#define PLAIN_REF_SHIFT 3
#define LEAST_OBJECT_ALIGNMENT (1 << PLAIN_REF_SHIFT)
#define MOST_OBJECT_ALIGNMENT 64
#define REF_SHIFT (ref_encoding.shift)
#define OBJECT_ALIGNMENT ((size_t)1 << REF_SHIFT)

static inline bool refs_are_plain(void) { return LIKELY(ref_encoding.is_plain); }
/* As HotSpot's tools know it. */
static inline const char *ref_encoding_name(void) {
    return ref_encoding.base ? "Non-zero disjoint base" : "Zero based";
}

#define HEADER_LOCKED 1u
#define HEADER_CONTENDED 2u /* Threads are parked on the lock: see runtime/monitor.h. */
#define HEADER_AGE_SHIFT 2
#define HEADER_AGE_MASK (15u << HEADER_AGE_SHIFT)
#define HEADER_CLASS_MASK 0x7fffffc0u
#define HEADER_FORWARDED 0x80000000u
#define CLASS_ALIGNMENT 64

#define ARRAY_LENGTH_OFFSET 8

/* One local variable, operand or argument. A long or double takes two, with its value in the first. Types narrower
 * than int are held extended in `i`. The bits above a 32-bit value are undefined. */
typedef union {
    int32_t i;
    int64_t l;
    float f;
    double d;
    Ref ref;
} Slot;

/* The branch is always predicted, and so keeps the loads of the base and the shift out of the usual case. */
static inline Object *ref_decode(Ref ref) {
    if (refs_are_plain()) return (Object *)((uintptr_t)ref << PLAIN_REF_SHIFT);
    return ref ? (Object *)(ref_encoding.base + ((uintptr_t)ref << REF_SHIFT)) : NULL;
}
static inline Ref ref_encode(const Object *object) { return (Ref)((uintptr_t)object >> REF_SHIFT); }

static inline Slot slot_int(int32_t value) { return (Slot){.l = (uint32_t)value}; }
static inline Slot slot_long(int64_t value) { return (Slot){.l = value}; }
static inline Slot slot_object(const Object *object) { return (Slot){.l = ref_encode(object)}; }

static inline Class *object_class(const Object *object) {
    return meta_pointer(LOAD_PUBLISHED_BY(heap_store, object->header) & HEADER_CLASS_MASK);
}

/* A field as an lvalue. Store a reference through heap/barrier.h instead. */
#define FIELD(object, Type, offset) (*(Type *)((char *)(object) + (offset)))

static inline int32_t array_length(const Object *array) { return FIELD(array, int32_t, ARRAY_LENGTH_OFFSET); }
/* The JDK's long views of a byte[] need its elements aligned to 8. */
static inline int array_base(int element_shift) { return element_shift == 0 || element_shift == 3 ? 16 : 12; }
#define ARRAY_DATA(array, Type) ((Type *)((char *)(array) + array_base(__builtin_ctz(sizeof(Type)))))

static inline size_t array_bytes(int element_shift, int32_t length) {
    return align_up((size_t)array_base(element_shift) + ((size_t)length << element_shift), OBJECT_ALIGNMENT);
}
#define ARRAY_MAX_LENGTH (INT32_MAX - 2)

/* Called for each slot that holds, or may hold, a reference; it may rewrite the slot. */
typedef struct RefVisitor {
    void (*visit)(struct RefVisitor *self, Ref *slot);
} RefVisitor;
