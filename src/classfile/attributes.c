/* A stored attribute is its kind, its length in one byte or, with the LONG bit, in four, and its content. */
#include "classfile/attributes.h"

#include <string.h>

enum { KIND = 0x3f, LAST = 0x40, LONG = 0x80 };

Attributes attributes_store(Arena *arena, const Attribute *list, int count) {
    if (!count) return 0;
    size_t bytes = 0;
    for (int i = 0; i < count; i++) bytes += (list[i].content.length > UINT8_MAX ? 5 : 2) + list[i].content.length;
    uint8_t *start = arena_allocate_aligned(arena, bytes, 1), *p = start;
    for (int i = 0; i < count; i++) {
        Bytes content = list[i].content;
        bool is_long = content.length > UINT8_MAX;
        *p++ = list[i].kind | (is_long ? LONG : 0) | (i == count - 1 ? LAST : 0);
        for (int shift = is_long ? 24 : 0; shift >= 0; shift -= 8) *p++ = (uint8_t)(content.length >> shift);
        p = mempcpy(p, content.data, content.length);
    }
    return meta_ref(start);
}

static Bytes content_at(const uint8_t *p) { return *p & LONG ? (Bytes){p + 5, read_u32(p + 1)} : (Bytes){p + 2, p[1]}; }

Bytes attribute_find(Attributes attributes, AttributeKind kind) {
    for (const uint8_t *p = meta_pointer(attributes); p;) {
        Bytes content = content_at(p);
        if ((*p & KIND) == kind) return content;
        p = *p & LAST ? NULL : content.data + content.length;
    }
    return (Bytes){0};
}

size_t attributes_bytes(Attributes attributes) {
    const uint8_t *start = meta_pointer(attributes), *p = start;
    for (bool is_last = !p; !is_last; p = content_at(p).data + content_at(p).length) is_last = *p & LAST;
    return (size_t)(p - start);
}

size_t bytecode_bytes(const Bytecode *code) {
    return sizeof *code + align_up(code->length, _Alignof(Handler)) + code->handler_count * sizeof(Handler);
}

Bytecode *bytecode_new(Arena *arena, const Bytecode *header) {
    Bytecode *code = arena_allocate_aligned(arena, bytecode_bytes(header), _Alignof(Bytecode));
    *code = *header;
    return code;
}

int bytecode_line(const Bytecode *code, int bci) {
    Bytes table = attribute_find(code->attributes, ATTRIBUTE_LineNumberTable);
    int line = -1, nearest = 0;
    for (uint32_t i = 2; i < table.length; i += LINE_ENTRY_BYTES) {
        int start = read_u16(table.data + i);
        if (start == bci) return read_u16(table.data + i + 2);
        if (start < bci && start >= nearest) {
            nearest = start;
            line = read_u16(table.data + i + 2);
        }
    }
    return line;
}
