#pragma once

#include "classfile/classfile.h"

/* An attribute that is a count and that many 16-bit numbers; empty if it is absent. */
typedef struct {
    const uint8_t *data;
    int count;
} IndexList;

static inline IndexList index_list(Attributes attributes, AttributeKind kind) {
    Bytes bytes = attribute_find(attributes, kind);
    return bytes.data ? (IndexList){bytes.data + 2, read_u16(bytes.data)} : (IndexList){0};
}
static inline int index_list_get(IndexList list, int i) { return read_u16(list.data + 2 * i); }
