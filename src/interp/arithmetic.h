/* The operations on numbers whose Java meaning is not C's (JVMS 6.5).
 *
 * Results fill their whole slot: the loop copies slots as 64 bits, and a processor is slow to load more than the last
 * store wrote. */
#pragma once

#include "model/object.h"

static inline Slot slot_float(float value) { return slot_int((Slot){.f = value}.i); }
static inline Slot slot_double(double value) { return (Slot){.d = value}; }

/* The divisor is not 0. The processor traps on the most negative number over -1. */
#define JAVA_DIVIDE(a, b) ((b) == -1 ? -(a) : (a) / (b))
#define JAVA_REMAINDER(a, b) ((b) == -1 ? 0 : (a) % (b))

static inline int32_t saturate_to_int(double value) {
    if (LIKELY(value > -0x1p31 && value < 0x1p31)) return (int32_t)value;
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
}

static inline int64_t saturate_to_long(double value) {
    if (LIKELY(value > -0x1p63 && value < 0x1p63)) return (int64_t)value;
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

/* The two differ in what a NaN gives: -1 and 1. */
#define COMPARE_LOW(a, b) (((a) > (b)) - !((a) >= (b)))
#define COMPARE_HIGH(a, b) (!((a) <= (b)) - ((a) < (b)))

static inline int32_t narrow_int(char type, int32_t value) {
    return type == 'B' ? (int8_t)value : type == 'C' ? (uint16_t)value : (int16_t)value;
}
