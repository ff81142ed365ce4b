/* Measuring the parts of a concatenation, and writing them into an array that has the room. */
#include "heap/barrier.h"
#include "heap/elements.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

#include <string.h>

#define MOST_DIGITS 19

static uint64_t magnitude_of(int64_t value) { return value < 0 ? -(uint64_t)value : (uint64_t)value; }

int32_t leaf_decimal_length(int64_t value) {
    static const uint64_t powers[MOST_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                                     1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    uint64_t magnitude = magnitude_of(value) | 1;
    int fewest = (64 - __builtin_clzll(magnitude)) * 1233 >> 12; /* The factor is log 2, over 4,096. */
    return fewest + (magnitude >= powers[fewest]) + (value < 0);
}

static ALWAYS_INLINE void put(uint8_t *text, int32_t index, uint16_t ch, int coder) {
    if (coder)
        ((uint16_t *)text)[index] = ch;
    else
        text[index] = (uint8_t)ch;
}

#define DECADE(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
static const char digit_pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4") DECADE("5") DECADE("6")
    DECADE("7") DECADE("8") DECADE("9");

static ALWAYS_INLINE void put_pair(uint8_t *text, int32_t index, uint64_t pair, int coder) {
    if (coder)
        for (int i = 0; i < 2; i++) put(text, index + i, (uint16_t)digit_pairs[2 * pair + (uint64_t)i], coder);
    else
        memcpy(text + index, &digit_pairs[2 * pair], 2);
}

static ALWAYS_INLINE void put_decimal(uint8_t *text, int32_t end, int64_t value, int coder) {
    uint64_t rest = magnitude_of(value);
    for (; rest >= 100; rest /= 100) {
        end -= 2;
        put_pair(text, end, rest % 100, coder);
    }
    /* A single digit is stored twice, which spares a branch. */
    put(text, end - 1, (uint16_t)digit_pairs[2 * rest + 1], coder);
    end -= 1 + (rest >= 10);
    put(text, end, (uint16_t)digit_pairs[2 * rest + (rest < 10)], coder);
    if (value < 0) put(text, end - 1, '-', coder);
}

static uint8_t *text_of(Ref array) { return ARRAY_DATA(ref_decode(array), uint8_t); }

void leaf_put_latin1_decimal(Ref to, int32_t end, int64_t value) { put_decimal(text_of(to), end, value, 0); }

void leaf_put_utf16_decimal(Ref to, int32_t end, int64_t value) { put_decimal(text_of(to), end, value, 1); }

void leaf_put_as_utf16(Ref to, int32_t index, Ref bytes, int32_t coder) {
    uint16_t *target = (uint16_t *)text_of(to) + index;
    if (coder)
        elements_copy(target, text_of(bytes), (size_t)array_length(ref_decode(bytes)));
    else
        inflate_bytes(text_of(bytes), target, array_length(ref_decode(bytes)));
}

typedef struct {
    const uint8_t *bytes;
    int32_t length;
    int coder;
} Text;

/* Of a boolean, or of a String that may be null. */
static Text text_of_part(int64_t bits, char letter) {
    if (letter == 'Z' || !bits) {
        const char *word = letter != 'Z' ? "null" : bits ? "true" : "false";
        return (Text){(const uint8_t *)word, (int32_t)strlen(word), 0};
    }
    const Object *string = ref_decode((Ref)bits), *value = object_load_ref(string, offsets.String_value);
    int coder = FIELD(string, uint8_t, offsets.String_coder);
    return (Text){ARRAY_DATA(value, uint8_t), array_length(value) >> coder, coder};
}

static int64_t bits_of(Slot part, char letter) {
    return letter == 'J' ? part.l : letter == 'L' ? (int64_t)part.ref : letter == 'C' ? (uint16_t)part.i : part.i;
}

int64_t leaf_measure_part(Slot part, char letter) {
    int64_t bits = bits_of(part, letter);
    if (letter == 'I' || letter == 'J') return leaf_decimal_length(bits);
    if (letter == 'C') return 1 + (bits > UINT8_MAX ? WIDE_PART : 0);
    Text text = text_of_part(bits, letter);
    return text.length + text.coder * WIDE_PART;
}

int32_t leaf_put_part(Ref to, int32_t index, int32_t coder, Slot part, char letter) {
    int64_t bits = bits_of(part, letter);
    uint8_t *target = text_of(to);
    if (letter == 'C') {
        put(target, index, (uint16_t)bits, coder);
        return index + 1;
    }
    if (letter == 'I' || letter == 'J') {
        int32_t end = index + leaf_decimal_length(bits);
        put_decimal(target, end, bits, coder);
        return end;
    }
    Text text = text_of_part(bits, letter);
    if (text.coder == coder)
        elements_copy(target + ((size_t)index << coder), text.bytes, (size_t)text.length << coder);
    else
        inflate_bytes(text.bytes, (uint16_t *)target + index, text.length);
    return index + text.length;
}
