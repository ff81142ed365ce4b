/* How a java.lang.String holds its characters: for the files that implement runtime/strings.h. */
#pragma once

#include "runtime/objects.h"

enum { CODER_LATIN1, CODER_UTF16 }; /* Also the log2 of a character's bytes. */

static inline Object *string_value(const Object *string) { return object_load_ref(string, offsets.String_value); }
static inline int string_coder(const Object *string) { return FIELD(string, int8_t, offsets.String_coder); }
static inline uint8_t *string_bytes(const Object *string) { return ARRAY_DATA(string_value(string), uint8_t); }

static inline bool text_is_ascii(const char *text, size_t length) {
    char seen = 0;
    for (size_t i = 0; i < length; i++) seen |= text[i];
    return !(seen & 0x80);
}
