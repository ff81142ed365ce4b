/* Reading descriptors (JVMS 4.3) that are known to be well formed.
 * A "type" is a descriptor's letter, with 'L' for every reference: one of ZBCSIJFDLV. */
#pragma once

#include "base/base.h"

static inline char descriptor_type(const char *field) { return *field == '[' ? 'L' : *field; }

/* Steps over one field descriptor. Parameters: `for (p = text + 1; *p != ')'; p = descriptor_next(p))`. */
static inline const char *descriptor_next(const char *field) {
    while (*field == '[') field++;
    if (*field == 'L')
        while (*field != ';') field++;
    return field + 1;
}

static inline const char *descriptor_result(const char *method) {
    const char *p = method + 1;
    while (*p != ')') p = descriptor_next(p);
    return p + 1;
}

static inline int type_slots(char type) { return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1; }

/* Log2 of the bytes that a field or an array element takes. */
static inline int type_shift(char type) {
    switch (type) {
    case 'Z':
    case 'B': return 0;
    case 'C':
    case 'S': return 1;
    case 'J':
    case 'D': return 3;
    default: return 2;
    }
}

/* Without the receiver. */
static inline int descriptor_parameter_slots(const char *method) {
    int slots = 0;
    for (const char *p = method + 1; *p != ')'; p = descriptor_next(p)) slots += type_slots(descriptor_type(p));
    return slots;
}

const char *primitive_name(char type);   /* "int" for 'I'. */
bool type_widens_to(char from, char to); /* By a widening primitive conversion (JLS 5.1.2). */
