#include "runtime/strings.h"

#include "base/utf8.h"
#include "runtime/exceptions.h"
#include "runtime/string_layout.h"

#include <string.h>

#define MOST_COPIED_CHARS (2 * SYMBOL_MAX_LENGTH)

/* Its characters are all 0. NULL on a full heap. */
MAY_GC static Object *string_try_new(Thread *t, size_t length, int coder) {
    HANDLE_SCOPE(t);
    Handle value = handle_new(t, TRY(array_try_new(t, primitive_array_class('B'), (int32_t)(length << coder))));
    Object *string = TRY(object_try_new(t, known.String));
    object_store_ref(string, offsets.String_value, handle_get(value));
    FIELD(string, int8_t, offsets.String_coder) = (int8_t)coder;
    return string;
}

MAY_THROW static Object *string_new(Thread *t, size_t length, int coder) {
    bool is_possible = length << coder <= ARRAY_MAX_LENGTH;
    Object *string = is_possible ? string_try_new(t, length, coder) : NULL;
    if (!string) throw_out_of_memory(t, is_possible ? "Java heap space" : "Requested array size exceeds VM limit");
    return string;
}

static void put_char(uint8_t *bytes, int coder, size_t index, uint32_t value) {
    if (coder == CODER_LATIN1)
        bytes[index] = (uint8_t)value;
    else
        ((uint16_t *)bytes)[index] = (uint16_t)value;
}

static uint16_t get_char(const uint8_t *bytes, int coder, size_t index) {
    return coder == CODER_LATIN1 ? bytes[index] : ((const uint16_t *)bytes)[index];
}

/* Reads a code point or a lone surrogate. A byte that starts no well-formed sequence stands for itself. */
static ALWAYS_INLINE uint32_t next_point(const char **cursor, const char *end) {
    const char *start = *cursor;
    uint32_t point = utf8_next(cursor, end);
    if (LIKELY(point != UTF8_MALFORMED)) return point;
    *cursor = start + 1;
    return (uint8_t)*start;
}

Object *string_from_utf8(Thread *t, const char *text, size_t length) {
    if (LIKELY(text_is_ascii(text, length))) {
        Object *string = TRY(string_new(t, length, CODER_LATIN1));
        memcpy(string_bytes(string), text, length);
        return string;
    }
    const char *end = text + length;
    size_t count = 0;
    int coder = CODER_LATIN1;
    for (const char *p = text; p < end;) {
        uint32_t point = next_point(&p, end);
        count += point >= FIRST_SUPPLEMENTARY ? 2 : 1;
        if (point > UINT8_MAX) coder = CODER_UTF16;
    }
    Object *string = TRY(string_new(t, count, coder));
    uint8_t *bytes = string_bytes(string);
    size_t index = 0;
    for (const char *p = text; p < end && index < count;) {
        uint32_t point = next_point(&p, end);
        if (point >= FIRST_SUPPLEMENTARY) {
            put_char(bytes, coder, index++, 0xd800 | (point - FIRST_SUPPLEMENTARY) >> 10);
            point = 0xdc00 | (point & 0x3ff);
        }
        put_char(bytes, coder, index++, point);
    }
    return string;
}

Object *string_from_c(Thread *t, const char *text) { return string_from_utf8(t, text, strlen(text)); }

Object *string_try_from_ascii(Thread *t, const char *text) {
    size_t length = strlen(text);
    Object *string = TRY(string_try_new(t, length, CODER_LATIN1));
    memcpy(string_bytes(string), text, length);
    return string;
}

Object *string_from_utf16(Thread *t, const uint16_t *chars, int32_t length) {
    uint16_t seen = 0;
    for (int32_t i = 0; i < length; i++) seen |= chars[i];
    int coder = seen > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1;
    Object *string = TRY(string_new(t, (uint32_t)length, coder));
    uint8_t *bytes = string_bytes(string);
    for (int32_t i = 0; i < length; i++) put_char(bytes, coder, (size_t)i, chars[i]);
    return string;
}

/* A debugger can get hold of a string whose constructor has yet to give it a value. */
int32_t string_length(const Object *string) { return array_length(TRY(string_value(string))) >> string_coder(string); }

void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *chars) {
    const uint8_t *bytes = string_bytes(string);
    int coder = string_coder(string);
    for (int32_t i = 0; i < count; i++) chars[i] = get_char(bytes, coder, (size_t)start + (size_t)i);
}

size_t string_get_utf8(const Object *string, int32_t start, int32_t count, char *text) {
    const uint8_t *bytes = string_bytes(string);
    int coder = string_coder(string);
    size_t length = 0;
    for (int32_t i = start; i < start + count; i++) {
        uint16_t value = get_char(bytes, coder, (size_t)i);
        length += (size_t)(text ? utf8_put(text + length, value) : utf8_length(value));
    }
    return length;
}

char *string_to_utf8(Arena *scratch, const Object *string) {
    int32_t count = MIN(string_length(string), MOST_COPIED_CHARS);
    const char *end = count < string_length(string) ? "..." : "";
    char *text = arena_allocate(scratch, string_get_utf8(string, 0, count, NULL) + strlen(end) + 1);
    memcpy(text + string_get_utf8(string, 0, count, text), end, strlen(end));
    return text;
}

Symbol *string_to_symbol(const Object *string) {
    int32_t count = string_length(string);
    size_t length = count > SYMBOL_MAX_LENGTH ? SIZE_MAX : string_get_utf8(string, 0, count, NULL);
    if (length > SYMBOL_MAX_LENGTH) return NULL;
    if (length == (size_t)count && string_coder(string) == CODER_LATIN1)
        return symbol_intern((const char *)string_bytes(string), length);
    SCRATCH_ARENA(scratch);
    return symbol_intern(string_to_utf8(&scratch, string), length);
}
