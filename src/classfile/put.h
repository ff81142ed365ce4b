/* Appending to a class file, in its byte order. Of the writer, these use only the arena. */
#pragma once

#include "classfile/writer.h"

#include <string.h>

#define MAGIC 0xcafebabe

static inline void put_bytes(ClassWriter *w, ByteList *list, const void *data, size_t bytes) {
    while (list->count + bytes > list->capacity) list->items = vector_grow(w->scratch, list->items, &list->capacity, 1);
    if (bytes) memcpy(list->items + list->count, data, bytes);
    list->count += bytes;
}

static inline void put_u8(ClassWriter *w, ByteList *list, uint8_t value) { VECTOR_PUSH_IN(w->scratch, list, value); }

static inline void put_u16(ClassWriter *w, ByteList *list, uint16_t value) {
    put_u8(w, list, value >> 8);
    put_u8(w, list, value);
}

static inline void put_u32(ClassWriter *w, ByteList *list, uint32_t value) {
    put_u16(w, list, value >> 16);
    put_u16(w, list, value);
}
