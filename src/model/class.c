/* Finding the members that a class declares. */
#include "base/probing.h"
#include "model/method.h"

#include <string.h>

#define INDEXED_MEMBER_COUNT 32 /* Above this, a search costs more than the index does. */

/* Two open-addressed tables, of methods and then of fields. An entry is a member's index plus one. */
typedef struct {
    uint32_t method_mask, field_mask; /* 0 if that table is left out. */
    uint16_t entries[];
} MemberIndex;

static uint32_t member_hash(const Symbol *name, const Symbol *descriptor) {
    return (uint32_t)(((uint64_t)meta_ref(name) * 31 + meta_ref(descriptor)) * 0x9e3779b97f4a7c15u >> 40);
}

static uint32_t mask_for(uint32_t count) {
    return count > INDEXED_MEMBER_COUNT ? UINT32_MAX >> __builtin_clz(count + count / 2) : 0;
}

static void index_insert(uint16_t *entries, uint32_t mask, uint32_t hash, int member) {
    FOR_EACH_PROBE (i, hash, mask) {
        if (entries[i]) continue;
        entries[i] = (uint16_t)(member + 1);
        return;
    }
}

void class_index_members(Class *type) {
    uint32_t method_mask = mask_for(type->method_count), field_mask = mask_for(type->field_count);
    if (!method_mask && !field_mask) return;
    MemberIndex *index =
        arena_allocate(&type->lifetime->arena, sizeof(MemberIndex) + (method_mask + field_mask + 2) * sizeof(uint16_t));
    index->method_mask = method_mask;
    index->field_mask = field_mask;
    for (int i = 0; method_mask && i < type->method_count; i++)
        index_insert(index->entries, method_mask, member_hash(type->methods[i].name, type->methods[i].descriptor), i);
    for (int i = 0; field_mask && i < type->field_count; i++)
        index_insert(index->entries + method_mask + 1, field_mask,
                     member_hash(type->fields[i].name, type->fields[i].descriptor), i);
    type->member_index = meta_ref(index);
}

Method *class_declared_method(const Class *type, const Symbol *name, const Symbol *descriptor) {
    const MemberIndex *index = meta_pointer(type->member_index);
    if (index && index->method_mask && descriptor) {
        FOR_EACH_PROBE (i, member_hash(name, descriptor), index->method_mask) {
            if (!index->entries[i]) return NULL;
            Method *method = &type->methods[index->entries[i] - 1];
            if (method->name == name && method->descriptor == descriptor) return method;
        }
    }
    for (int i = 0; i < type->method_count; i++) {
        Method *method = &type->methods[i];
        if (method->name == name && (!descriptor || method->descriptor == descriptor)) return method;
    }
    return NULL;
}

Field *class_declared_field(const Class *type, const Symbol *name, const Symbol *descriptor) {
    const MemberIndex *index = meta_pointer(type->member_index);
    if (index && index->field_mask && descriptor) {
        const uint16_t *entries = index->entries + index->method_mask + 1;
        FOR_EACH_PROBE (i, member_hash(name, descriptor), index->field_mask) {
            if (!entries[i]) return NULL;
            Field *field = &type->fields[entries[i] - 1];
            if (field->name == name && field->descriptor == descriptor) return field;
        }
    }
    for (int i = 0; i < type->field_count; i++) {
        Field *field = &type->fields[i];
        if (field->name == name && (!descriptor || field->descriptor == descriptor)) return field;
    }
    return NULL;
}
