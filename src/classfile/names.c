#include "classfile/names.h"

#include "base/utf8.h"
#include "classfile/descriptor.h"

#include <string.h>

bool utf8_is_valid(const uint8_t *bytes, size_t length, bool allow_overlong) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        if ((word | (word - ones)) & ones << 7) break; /* Some byte is 0, or is not ASCII. */
    }
    for (const char *p = (const char *)bytes + i, *end = (const char *)bytes + length; p < end;) {
        const char *start = p;
        if (LIKELY((int8_t)*p > 0)) {
            p++;
            continue;
        }
        uint32_t point = utf8_next(&p, end);
        if (!*start || point == UTF8_MALFORMED || p - start > 3) return false;
        if (!allow_overlong && p - start != utf8_length(point)) return false;
    }
    return true;
}

enum { ENDS_NAME = 1, ANGLE = 2 };
static const uint8_t special[256] = {
    ['.'] = ENDS_NAME, [';'] = ENDS_NAME, ['['] = ENDS_NAME, ['/'] = ENDS_NAME, ['<'] = ANGLE, ['>'] = ANGLE,
};

/* Each skip_ function returns where the thing ends, or NULL if none starts at `p`. */
static const char *skip_unqualified(const char *p, const char *end, int forbidden) {
    const char *start = p;
    while (p < end && !(special[(uint8_t)*p] & forbidden)) p++;
    return p == start ? NULL : p;
}

static const char *skip_binary_name(const char *p, const char *end) {
    for (;; p++) {
        p = skip_unqualified(p, end, ENDS_NAME);
        if (!p || p >= end || *p != '/') return p;
    }
}

static const char *skip_field_descriptor(const char *p, const char *end) {
    const char *start = p;
    while (p < end && *p == '[') p++;
    if (p == end || p - start > MAX_ARRAY_DIMENSIONS) return NULL;
    if (*p != 'L') return *p != 'V' && primitive_name(*p) ? p + 1 : NULL;
    p = skip_binary_name(p + 1, end);
    return p && p < end && *p == ';' ? p + 1 : NULL;
}

bool class_name_is_valid(const char *text, size_t length) {
    if (length && *text == '[') return field_descriptor_is_valid(text, length);
    return skip_binary_name(text, text + length) == text + length;
}

bool field_name_is_valid(const char *text, size_t length) {
    return skip_unqualified(text, text + length, ENDS_NAME) == text + length;
}

bool method_name_is_valid(const char *text, size_t length) {
    if (length == strlen("<init>") && memcmp(text, "<init>", length) == 0) return true;
    if (length == strlen("<clinit>") && memcmp(text, "<clinit>", length) == 0) return true;
    return skip_unqualified(text, text + length, ENDS_NAME | ANGLE) == text + length;
}

bool field_descriptor_is_valid(const char *text, size_t length) {
    return skip_field_descriptor(text, text + length) == text + length;
}

int method_descriptor_check(const char *text, size_t length) {
    const char *p = text, *end = text + length;
    if (!length || *p++ != '(') return -1;
    int slots = 0;
    while (p < end && *p != ')') {
        slots += type_slots(*p);
        p = skip_field_descriptor(p, end);
        if (!p) return -1;
    }
    if (end - p < 2) return -1;
    p++;
    return (*p == 'V' ? p + 1 : skip_field_descriptor(p, end)) == end ? slots : -1;
}
