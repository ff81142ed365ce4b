#include "classfile/names.h"

#include "classfile/descriptor.h"

#include <string.h>

bool utf8_is_valid(const uint8_t *bytes, size_t length, bool allow_overlong) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        if ((word | (word - ones)) & ones << 7) break; /* Some byte is 0, or is not ASCII. */
    }
    while (i < length) {
        uint32_t code = bytes[i++];
        if (code >= 1 && code < 0x80) continue;
        if (code < 0xc0 || code >= 0xf0) return false;
        size_t more = code < 0xe0 ? 1 : 2;
        if (more > length - i) return false;
        code &= 0x3f >> more;
        for (size_t end = i + more; i < end; i++) {
            if ((bytes[i] & 0xc0) != 0x80) return false;
            code = code << 6 | (bytes[i] & 0x3f);
        }
        if (!allow_overlong && (more == 1 ? code != 0 && code < 0x80 : code < 0x800)) return false;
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
    while ((p = skip_unqualified(p, end, ENDS_NAME)) && p < end && *p == '/') p++;
    return p;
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
        if (!(p = skip_field_descriptor(p, end))) return -1;
    }
    if (end - p < 2) return -1;
    p++;
    return (*p == 'V' ? p + 1 : skip_field_descriptor(p, end)) == end ? slots : -1;
}
