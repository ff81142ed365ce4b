/* UTF-8, and the "modified" form of class files and JNI (JVMS 4.4.7). That one writes U+0000 in two bytes, and a
 * character above U+FFFF as two surrogates of three bytes each. */
#pragma once

#include "base/base.h"

#define FIRST_SUPPLEMENTARY 0x10000
#define LAST_CODE_POINT 0x10ffff
#define UTF8_MALFORMED UINT32_MAX

/* Reads a code point in either form, and moves past it. A surrogate is returned as it is, and more bytes than needed
 * are accepted. For UTF8_MALFORMED it has moved past the first byte and the continuation bytes that belong to it.
 * `end` is NULL if the text has a terminator. */
static inline uint32_t utf8_next(const char **cursor, const char *end) {
    uint32_t point = (uint8_t) * (*cursor)++;
    if (point < 0x80) return point;
    if (point < 0xc0 || point > 0xf4) return UTF8_MALFORMED;
    int continuations = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
    point &= 0x3fu >> continuations;
    for (; continuations > 0; continuations--) {
        if (*cursor == end || (**cursor & 0xc0) != 0x80) return UTF8_MALFORMED;
        point = point << 6 | (*(*cursor)++ & 0x3f);
    }
    return point > LAST_CODE_POINT ? UTF8_MALFORMED : point;
}

/* The bytes that a code point takes. U+0000 takes two, as in the modified form. */
static inline int utf8_length(uint32_t point) {
    return point && point < 0x80 ? 1 : point < 0x800 ? 2 : point < FIRST_SUPPLEMENTARY ? 3 : 4;
}

/* Writes those bytes, and returns how many they are. */
static inline int utf8_put(char *to, uint32_t point) {
    static const uint8_t leads[] = {[1] = 0x00, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    int length = utf8_length(point);
    for (int i = length - 1; i > 0; i--, point >>= 6) to[i] = (char)(0x80 | (point & 0x3f));
    to[0] = (char)(leads[length] | point);
    return length;
}
