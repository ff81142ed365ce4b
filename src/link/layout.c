/* Where fields lie. The layout depends on the declared fields alone, in their order, as programs that use Unsafe on a
 * look-alike class expect. @Contended puts padding around the fields of a class, or around each group of fields. */
#include "base/vector.h"
#include "classfile/descriptor.h"
#include "link/build.h"

#include <stdlib.h>
#include <string.h>

#define SET_ASIDE 1 /* As the offset of a field that is to be placed later. */

/* A buddy allocator over 8-byte words: it leaves at most one gap of each smaller size. */
typedef struct {
    uint32_t end;
    uint32_t gaps[3];
} Space;

static uint32_t space_take(Space *space, int shift) {
    if (shift == 3) return (space->end += 8) - 8;
    uint32_t offset = space->gaps[shift];
    space->gaps[shift] = 0;
    if (offset) return offset;
    offset = space_take(space, shift + 1);
    space->gaps[shift] = offset + (1u << shift);
    return offset;
}

/* Starts a stretch that shares no cache line with what has come before. */
static void space_pad(Space *space) { *space = (Space){.end = space->end + (uint32_t)flags.ContendedPaddingWidth}; }

static int contention_of(const Class *type, uint16_t annotations, Attributes attributes) {
    if (!flags.EnableContended || (flags.RestrictContended && !(annotations & ANNOTATION_CONTENDED)))
        return NOT_CONTENDED;
    return contention_group(&type->file->constants, attributes);
}

typedef struct {
    Field *field;
    int group;
} GroupedField;

typedef VECTOR(GroupedField) GroupedFields;

/* References come first, so that they lie together, and then the other fields by falling size. */
static void place_fields(Field *fields, int count, Space *space, uint16_t static_flag) {
    for (Field *field = fields; field != fields + count; field++)
        if ((field->access & ACC_STATIC) == static_flag && field->type == 'L' && field->offset != SET_ASIDE)
            field->offset = space_take(space, type_shift('L'));
    for (int shift = 3; shift >= 0; shift--)
        for (Field *field = fields; field != fields + count; field++)
            if ((field->access & ACC_STATIC) == static_flag && field->type != 'L' && type_shift(field->type) == shift &&
                field->offset != SET_ASIDE)
                field->offset = space_take(space, shift);
}

static uint32_t count_references(const Class *type, uint16_t static_flag) {
    uint32_t count = 0;
    for (int i = 0; i < type->field_count; i++)
        count += (type->fields[i].access & ACC_STATIC) == static_flag && type->fields[i].type == 'L';
    return count;
}

static GroupedFields set_contended_aside(Class *type, Arena *scratch) {
    GroupedFields contended = {0};
    for (int i = 0; i < type->field_count; i++) {
        const MemberInfo *info = &type->file->fields[i];
        int group =
            info->access & ACC_STATIC ? NOT_CONTENDED : contention_of(type, info->annotations, info->attributes);
        if (group == NOT_CONTENDED) continue;
        type->fields[i].offset = SET_ASIDE;
        VECTOR_PUSH_IN(scratch, &contended, ((GroupedField){&type->fields[i], group}));
    }
    return contended;
}

static int compare_groups(const void *left, const void *right) {
    const GroupedField *a = left, *b = right;
    return a->group != b->group ? a->group - b->group : (int)(a->field - b->field);
}

static void place_contended(GroupedFields contended, Space *space) {
    if (contended.count) qsort(contended.items, contended.count, sizeof *contended.items, compare_groups);
    for (uint32_t i = 0; i < contended.count; i++) {
        GroupedField member = contended.items[i];
        if (member.group == CONTENDED_ALONE || i == 0 || member.group != contended.items[i - 1].group) space_pad(space);
        member.field->offset = space_take(space, type_shift(member.field->type));
    }
}

static int compare_offsets(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void make_fields(Class *type) {
    const ClassFile *file = type->file;
    type->field_count = file->field_count;
    type->fields = file->field_count ? ARENA_ARRAY(&type->lifetime->arena, Field, file->field_count) : NULL;
    for (int i = 0; i < file->field_count; i++) {
        const MemberInfo *info = &file->fields[i];
        Symbol *descriptor = constant_utf8(&file->constants, info->descriptor);
        type->fields[i] = (Field){.name = constant_utf8(&file->constants, info->name),
                                  .descriptor = descriptor,
                                  .access = info->access,
                                  .type = descriptor_type(descriptor->text),
                                  .is_stable = info->annotations & ANNOTATION_STABLE};
    }
}

static void choose_shape(Class *type) {
    if (type->super) {
        type->shape = type->super->shape;
        type->strength = type->super->strength;
    }
    if (type->loader != boot_loader || type->is_hidden) return;
    const Symbol *name = type->name;
    if (name == SYMBOL("java/lang/Class")) type->shape = SHAPE_MIRROR;
    if (name == SYMBOL("java/lang/ClassLoader")) type->shape = SHAPE_LOADER;
    if (name == SYMBOL("java/lang/ref/Reference")) type->shape = SHAPE_REFERENCE;
    if (name == SYMBOL("java/lang/ref/SoftReference")) type->strength = STRENGTH_SOFT;
    if (name == SYMBOL("java/lang/ref/WeakReference")) type->strength = STRENGTH_WEAK;
    if (name == SYMBOL("java/lang/ref/FinalReference")) type->strength = STRENGTH_FINAL;
    if (name == SYMBOL("java/lang/ref/PhantomReference")) type->strength = STRENGTH_PHANTOM;
}

#define AS_PATH(name, path) UNUSED static const char path_of_##name[] = path;
KNOWN_CLASSES(AS_PATH)
AS_PATH(Continuation, "jdk/internal/vm/Continuation")

#define AS_INJECTED(releases, holder, name, type) \
    {path_of_##holder, sizeof path_of_##holder - 1, &offsets.holder##_##name, type, releases},
static const struct {
    const char *holder;
    size_t holder_length;
    uint32_t *offset;
    char type;
    Releases releases;
} injected_fields[] = {INJECTED_FIELDS(AS_INJECTED)};

/* Returns how many references it has put in `refs`. */
static uint32_t inject_fields(const Class *type, Space *space, uint32_t *refs) {
    uint32_t ref_count = 0;
    for (size_t i = 0; i < COUNT_OF(injected_fields); i++) {
        if (injected_fields[i].holder_length != type->name->length ||
            strcmp(injected_fields[i].holder, type->name->text) != 0 || !release_is_in(injected_fields[i].releases))
            continue;
        *injected_fields[i].offset = space_take(space, type_shift(injected_fields[i].type));
        if (injected_fields[i].type == 'L') refs[ref_count++] = *injected_fields[i].offset;
    }
    return ref_count;
}

static bool is_traced_specially(const Class *type, const Field *field) {
    return type->shape == SHAPE_REFERENCE && type->super->shape != SHAPE_REFERENCE &&
           (field->name == SYMBOL("referent") || field->name == SYMBOL("discovered"));
}

void layout_instance(Class *type) {
    make_fields(type);
    choose_shape(type);
    const Class *super = type->super;
    Space space = {.end = super ? super->instance_bytes - super->padding_bytes : sizeof(Object)};
    if (super) {
        memcpy(space.gaps, super->gaps, sizeof space.gaps);
        type->ref_offsets = super->ref_offsets;
        type->ref_count = super->ref_count;
    }
    SCRATCH_ARENA(scratch);
    GroupedFields contended = set_contended_aside(type, &scratch);
    bool is_contended = contention_of(type, type->file->annotations, type->file->attributes) != NOT_CONTENDED;
    if (is_contended) space_pad(&space);
    place_fields(type->fields, type->field_count, &space, 0);
    uint32_t declared_refs = count_references(type, 0);
    uint32_t injected[COUNT_OF(injected_fields)];
    uint32_t injected_refs =
        type->loader == boot_loader && !type->is_hidden ? inject_fields(type, &space, injected) : 0;
    place_contended(contended, &space);
    if (is_contended || contended.count) space_pad(&space);
    type->instance_bytes = (uint32_t)align_up(space.end, OBJECT_ALIGNMENT);
    type->padding_bytes = (uint8_t)(type->instance_bytes - space.end);
    memcpy(type->gaps, space.gaps, sizeof space.gaps);
    if (declared_refs + injected_refs == 0) return;

    uint32_t *refs = ARENA_ARRAY(&type->lifetime->arena, uint32_t, type->ref_count + declared_refs + injected_refs);
    if (type->ref_count) memcpy(refs, type->ref_offsets, type->ref_count * sizeof *refs);
    for (int i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        if (field->type == 'L' && !(field->access & ACC_STATIC) && !is_traced_specially(type, field))
            refs[type->ref_count++] = field->offset;
    }
    for (uint32_t i = 0; i < injected_refs; i++) refs[type->ref_count++] = injected[i];
    if (contended.count) qsort(refs, type->ref_count, sizeof *refs, compare_offsets);
    type->ref_offsets = refs;
}

uint32_t layout_statics(Class *type, uint32_t *ref_count) {
    Space space = {.end = known.Class->instance_bytes};
    place_fields(type->fields, type->field_count, &space, ACC_STATIC);
    *ref_count = count_references(type, ACC_STATIC);
    return (uint32_t)align_up(space.end, OBJECT_ALIGNMENT);
}
