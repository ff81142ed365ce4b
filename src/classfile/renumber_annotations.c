/* Moving annotations (JVMS 4.7.16 to 4.7.22) to another constant pool. Only reflection checks them, so the walk just
 * ends where they are malformed. */
#include "base/table.h"
#include "base/vector.h"
#include "classfile/revise.h"

#define DEEPEST_NESTING 256

typedef struct {
    const Constants *own;
    VECTOR(uint8_t) tags;
    VECTOR(uint32_t) words;
    Table indices; /* By constant_key. */
    uint8_t *at, *end;
} Renumbering;

static bool is_wide(ConstantTag tag) { return tag == CONSTANT_Long || tag == CONSTANT_Double; }
static bool is_usable(ConstantTag tag) { return tag >= CONSTANT_Utf8 && tag <= CONSTANT_Double; }

static uint64_t constant_bits(const Constants *constants, int index) {
    return is_wide(constants->tags[index]) ? constant_wide(constants, index) : constants->words[index];
}

/* Two wide constants may share one. */
static const void *constant_key(const Constants *constants, int index) {
    return (const void *)(constant_bits(constants, index) * 0x9e3779b97f4a7c15u << 3 | constants->tags[index]);
}

static uint32_t append(Renumbering *r, const Constants *constants, int index) {
    uint32_t place = r->tags.count;
    for (int i = 0; i <= is_wide(constants->tags[index]); i++) {
        VECTOR_PUSH(&r->tags, constants->tags[index + i]);
        VECTOR_PUSH(&r->words, constants->words[index + i]);
    }
    if (is_usable(constants->tags[index]))
        table_put(&r->indices, constant_key(constants, index), (void *)(uintptr_t)place);
    return place;
}

static uint32_t new_index(Renumbering *r, int index) {
    if (!is_usable(constant_tag(r->own, index))) return 0;
    uint32_t place = (uint32_t)(uintptr_t)table_get(&r->indices, constant_key(r->own, index));
    Constants merged = {.tags = r->tags.items, .words = r->words.items};
    return place && constant_bits(&merged, (int)place) == constant_bits(r->own, index) ? place
                                                                                       : append(r, r->own, index);
}

/* NULL at the end of the attribute. */
static uint8_t *take(Renumbering *r, int bytes) {
    if (r->end - r->at < bytes) return NULL;
    r->at += bytes;
    return r->at - bytes;
}

static bool renumber_index(Renumbering *r) {
    uint8_t *bytes = TRY(take(r, 2));
    uint32_t index = new_index(r, read_u16(bytes));
    bytes[0] = (uint8_t)(index >> 8);
    bytes[1] = (uint8_t)index;
    return true;
}

typedef bool Walk(Renumbering *r, int depth);

static bool renumber_list(Renumbering *r, Walk *walk, int depth) {
    for (int count = read_u16(TRY(take(r, 2))); count > 0; count--) TRY(walk(r, depth));
    return true;
}

static Walk renumber_annotation;

static bool renumber_value(Renumbering *r, int depth) {
    TRY(depth < DEEPEST_NESTING);
    uint8_t tag = *TRY(take(r, 1));
    if (tag == '@') return renumber_annotation(r, depth + 1);
    if (tag == '[') return renumber_list(r, renumber_value, depth + 1);
    if (tag == 'e') TRY(renumber_index(r));
    return renumber_index(r);
}

static bool renumber_pair(Renumbering *r, int depth) { return renumber_index(r) && renumber_value(r, depth); }

static bool renumber_annotation(Renumbering *r, int depth) {
    return renumber_index(r) && renumber_list(r, renumber_pair, depth);
}

static bool renumber_annotations(Renumbering *r, int depth) { return renumber_list(r, renumber_annotation, depth); }

static bool renumber_parameters(Renumbering *r, int depth) {
    for (int count = *TRY(take(r, 1)); count > 0; count--) TRY(renumber_annotations(r, depth));
    return true;
}

/* The targets within code are never reflected. */
static bool renumber_type_annotation(Renumbering *r, int depth) {
    static const uint8_t target_bytes[] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    uint8_t target = *TRY(take(r, 1));
    TRY(target < COUNT_OF(target_bytes) && take(r, target_bytes[target]));
    int path_length = *TRY(take(r, 1));
    return take(r, 2 * path_length) && renumber_annotation(r, depth);
}

static bool renumber_type_annotations(Renumbering *r, int depth) {
    return renumber_list(r, renumber_type_annotation, depth);
}

static void renumber_attributes(Renumbering *r, Attributes attributes) {
    static const struct {
        AttributeKind kind;
        Walk *walk;
    } rows[] = {{ATTRIBUTE_RuntimeVisibleAnnotations, renumber_annotations},
                {ATTRIBUTE_RuntimeVisibleParameterAnnotations, renumber_parameters},
                {ATTRIBUTE_RuntimeVisibleTypeAnnotations, renumber_type_annotations},
                {ATTRIBUTE_AnnotationDefault, renumber_value}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Bytes content = attribute_find(attributes, rows[i].kind);
        if (!content.data) continue;
        r->at = (uint8_t *)content.data;
        r->end = r->at + content.length;
        rows[i].walk(r, 0);
    }
}

/* A copy doubles, so a class whose annotations keep changing does not take quadratic room. */
static uint32_t capacity_for(uint32_t count) { return 1u << (32 - __builtin_clz(count)); }

static const Constants *result_of(Arena *arena, const Renumbering *r, const Constants *known, bool is_copy) {
    uint32_t count = r->tags.count;
    if (count == known->count) return known;
    if (count > UINT16_MAX) return NULL;
    bool has_room = is_copy && capacity_for(count) == capacity_for(known->count);
    uint8_t *tags = has_room ? (uint8_t *)known->tags : arena_allocate(arena, capacity_for(count));
    uint32_t *words = has_room ? (uint32_t *)known->words : ARENA_ARRAY(arena, uint32_t, capacity_for(count));
    for (uint32_t i = has_room ? known->count : 0; i < count; i++) {
        tags[i] = r->tags.items[i];
        words[i] = r->words.items[i];
    }
    Constants merged = {tags, words, (uint16_t)count};
    return arena_copy(arena, &merged, sizeof merged);
}

const Constants *classfile_renumber_annotations(Arena *arena, const ClassFile *revised, const Constants *known,
                                                bool is_copy) {
    Renumbering r = {.own = &revised->constants};
    while (r.tags.count < known->count) append(&r, known, (int)r.tags.count);
    renumber_attributes(&r, revised->attributes);
    for (int i = 0; i < revised->field_count; i++) renumber_attributes(&r, revised->fields[i].attributes);
    for (int i = 0; i < revised->method_count; i++) renumber_attributes(&r, revised->methods[i].attributes);
    for (int i = 0; i < revised->component_count; i++) renumber_attributes(&r, revised->components[i].attributes);
    const Constants *result = result_of(arena, &r, known, is_copy);
    VECTOR_FREE(&r.tags);
    VECTOR_FREE(&r.words);
    table_free(&r.indices);
    return result;
}
