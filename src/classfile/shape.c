/* What two versions of a class must agree on (JVMTI, RedefineClasses). */
#include "base/table.h"
#include "classfile/revise.h"

#include <string.h>

static const Symbol *class_name(const ClassFile *file, int index) {
    return index ? constant_text(&file->constants, index) : NULL;
}

/* Equal for members of the same name and descriptor. */
static const void *member_key(const ClassFile *file, const MemberInfo *member) {
    return (const void *)((uintptr_t)file->constants.words[member->name] << 32 |
                          file->constants.words[member->descriptor]);
}

static bool same_supertypes(const ClassFile *old, const ClassFile *revised) {
    TRY(old->interface_count == revised->interface_count);
    for (int i = 0; i < old->interface_count; i++)
        TRY(class_name(old, old->interfaces[i]) == class_name(revised, revised->interfaces[i]));
    return class_name(old, old->super_class) == class_name(revised, revised->super_class);
}

static bool same_members(const ClassFile *old, const MemberInfo *old_members, const ClassFile *revised,
                         const MemberInfo *members, int count) {
    for (int i = 0; i < count; i++)
        TRY(member_key(old, &old_members[i]) == member_key(revised, &members[i]) &&
            old_members[i].access == members[i].access);
    return true;
}

/* The attribute has class indices from `start` on, in any order. */
static bool lists_all_of(const ClassFile *file, const ClassFile *other, AttributeKind kind, uint32_t start) {
    Bytes own = attribute_find(file->attributes, kind), wanted = attribute_find(other->attributes, kind);
    Table names = {0};
    for (uint32_t i = start; i < own.length; i += 2)
        table_put(&names, class_name(file, read_u16(own.data + i)), &names);
    bool has_all = own.length == wanted.length;
    for (uint32_t i = start; has_all && i < wanted.length; i += 2)
        has_all = table_get(&names, class_name(other, read_u16(wanted.data + i)));
    table_free(&names);
    return has_all;
}

static bool same_classes(const ClassFile *old, const ClassFile *revised, AttributeKind kind, uint32_t start) {
    return lists_all_of(old, revised, kind, start) && lists_all_of(revised, old, kind, start);
}

static const Symbol *component_signature(const ClassFile *file, int component) {
    Bytes index = attribute_find(file->components[component].attributes, ATTRIBUTE_Signature);
    return index.data ? constant_utf8(&file->constants, read_u16(index.data)) : NULL;
}

static bool same_components(const ClassFile *old, const ClassFile *revised) {
    TRY(old->is_record == revised->is_record && old->component_count == revised->component_count);
    for (int i = 0; i < old->component_count; i++) TRY(component_signature(old, i) == component_signature(revised, i));
    return same_members(old, old->components, revised, revised->components, old->component_count);
}

static bool same_class_attributes(const ClassFile *old, const ClassFile *revised) {
    return same_classes(old, revised, ATTRIBUTE_NestHost, 0) && same_classes(old, revised, ATTRIBUTE_NestMembers, 2) &&
           same_classes(old, revised, ATTRIBUTE_PermittedSubclasses, 2) && same_components(old, revised);
}

static ShapeChange match_methods(const ClassFile *old, const ClassFile *revised) {
    SCRATCH_ARENA(scratch);
    MemberInfo *ordered = ARENA_ARRAY(&scratch, MemberInfo, old->method_count);
    Table unmatched = {0};
    for (int i = 0; i < old->method_count; i++) table_put(&unmatched, member_key(old, &old->methods[i]), &ordered[i]);
    ShapeChange change = SHAPE_IS_SAME;
    for (int i = 0; i < revised->method_count && change == SHAPE_IS_SAME; i++) {
        const MemberInfo *method = &revised->methods[i];
        MemberInfo *place = table_get(&unmatched, member_key(revised, method));
        if (!place) {
            change = ADDS_METHOD;
        } else {
            if (method->access != old->methods[place - ordered].access) change = CHANGES_METHOD_MODIFIERS;
            *place = *method;
            table_remove(&unmatched, member_key(revised, method));
        }
    }
    table_free(&unmatched);
    if (change != SHAPE_IS_SAME) return change;
    if (revised->method_count < old->method_count) return DELETES_METHOD;
    memcpy((MemberInfo *)revised->methods, ordered, old->method_count * sizeof *ordered);
    return SHAPE_IS_SAME;
}

ShapeChange classfile_match_shape(const ClassFile *old, const ClassFile *revised) {
    if (class_name(old, old->this_class) != class_name(revised, revised->this_class)) return CHANGES_NAME;
    if (!same_supertypes(old, revised)) return CHANGES_SUPERTYPES;
    if (old->access != revised->access) return CHANGES_CLASS_MODIFIERS;
    if (!same_class_attributes(old, revised)) return CHANGES_CLASS_ATTRIBUTE;
    if (old->field_count != revised->field_count ||
        !same_members(old, old->fields, revised, revised->fields, old->field_count))
        return CHANGES_FIELDS;
    return match_methods(old, revised);
}
