/* The references that a report names: fields, locals and roots. Those inside the JDK's collections have no link, so a
 * path goes from a map's field straight to the fields of its values.
 *
 * Classes of one name share their links, so the copies that several loaders have defined add up. At a safepoint. */
#pragma once

#include "model/well_known.h"

typedef enum {
    LINK_FIELD,
    LINK_STATIC,
    LINK_LOCAL,
    LINK_CLASSES,      /* From what keeps a loader alive to its classes. */
    LINK_THREAD_TABLE, /* To a thread's table of ThreadLocals. */
    LINK_THREAD_VALUE, /* From an entry of that table to its value. */
    LINK_THREAD_LIST,  /* To the JDK's record of all virtual threads. */
    LINK_PARKED,       /* From a continuation to the references in its frames. */
    LINK_ROOT,
} LinkKind;

typedef struct {
    LinkKind kind;
    bool is_applications; /* Written in the application's source. */
    bool leads_to_pool;   /* From a library's worker to what it works for. */
    const Class *holder;  /* If NULL, `name` is all of its text. */
    const char *name;
    uint64_t key; /* The same at every moment, and not 0. */

    uint32_t number, place_count, last_from, last_to; /* For the heap graph. */
} Link;

typedef struct {
    bool is_collection; /* Or a part of one. */
    bool has_been_met;  /* For the heap graph. */
    Link *links[];      /* Parallel to ref_offsets. */
} Layout;

typedef struct {
    Arena arena;
    Table by_key, layouts;
    const Class *last_class;
    Layout *last_layout;
} Links;

Link *link_named(Links *links, LinkKind kind, const char *text);
Link *link_of_field(Links *links, const Field *field); /* NULL if it has none. */
Link *link_of_local(Links *links, const Method *method);
void links_free(Links *links);

Layout *layout_look_up(Links *links, const Class *type);
static inline Layout *layout_of(Links *links, const Class *type) {
    return type == links->last_class ? links->last_layout : layout_look_up(links, type);
}

static inline bool link_is_applications_field(const Link *link) {
    return link && link->is_applications && link->kind != LINK_LOCAL;
}

static inline bool field_is_reference(const Field *field) {
    return field->descriptor->text[0] == 'L' || field->descriptor->text[0] == '[';
}

typedef void LinkVisitor(void *context, Object *target, Link *link);

/* Each strong reference of the object that is not null. A mirror has its class's statics. */
static ALWAYS_INLINE void links_visit(Links *links, const Object *object, LinkVisitor *visit, void *context) {
    enum { PREFETCH_DISTANCE = 8 };
    const Class *type = object_class(object);
    if (type->shape == SHAPE_REF_ARRAY) {
        const Ref *elements = ARRAY_DATA(object, Ref);
        for (int32_t i = 0, length = array_length(object); i < length; i++) {
            if (i < length - PREFETCH_DISTANCE) __builtin_prefetch(ref_decode(elements[i + PREFETCH_DISTANCE]));
            if (elements[i]) visit(context, ref_decode(elements[i]), NULL);
        }
        return;
    }
    if (!type->ref_count) return;
    const Layout *layout = layout_of(links, type);
    for (uint32_t i = 0; i < type->ref_count; i++) {
        Ref ref = FIELD(object, Ref, type->ref_offsets[i]);
        if (ref) visit(context, ref_decode(ref), layout->links[i]);
    }
    const Class *mirrored = type->shape == SHAPE_MIRROR ? mirror_class(object) : NULL;
    for (uint32_t i = 0; mirrored && i < mirrored->field_count; i++) {
        const Field *field = &mirrored->fields[i];
        Ref ref = field->access & ACC_STATIC && field_is_reference(field) ? FIELD(object, Ref, field->offset) : 0;
        if (ref) visit(context, ref_decode(ref), link_of_field(links, field));
    }
}
