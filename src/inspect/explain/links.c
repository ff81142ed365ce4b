#include "inspect/explain/links.h"

#include "base/hash.h"
#include "base/text.h"
#include "inspect/explain/application.h"
#include "model/method.h"

#include <stdlib.h>
#include <string.h>

static Link *intern(Links *links, LinkKind kind, const Class *holder, const char *name) {
    uint64_t key = hash_text(holder ? hash_text(kind, holder->name->text) : kind, name) | 1;
    Link *link = table_get(&links->by_key, (void *)key);
    if (link) return link;
    link = ARENA_NEW(&links->arena, Link);
    table_put(&links->by_key, (void *)key, link);
    *link = (Link){.kind = kind,
                   .is_applications = holder && class_is_of_application(holder),
                   .holder = holder,
                   .name = name,
                   .key = key,
                   .number = links->by_key.count};
    return link;
}

Link *link_named(Links *links, LinkKind kind, const char *text) { return intern(links, kind, NULL, text); }

Link *link_of_local(Links *links, const Method *method) {
    return intern(links, LINK_LOCAL, method->holder, method->name->text);
}

/* A collection or a wrapper of the JDK, or a class nested in one. */
static bool is_collection(const Class *type) {
    static const char *const prefixes[] = {"java/lang/String", "java/lang/AbstractStringBuilder",
                                           "java/lang/ref/Reference", "java/util/concurrent/atomic/"};
    static const char *const endings[] = {
        "Map",       "List",       "Set",    "Queue",    "Deque",          "Vector",
        "Hashtable", "Properties", "Arrays", "Optional", "KeyValueHolder", "Collections"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(type->name->text, prefixes[i])) return true;
    if (!starts_with(type->name->text, "java/util/")) return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *found = strstr(type->name->text, endings[i]), *next = found ? found + strlen(endings[i]) : NULL;
        if (next && (!*next || *next == '$')) return true;
    }
    return false;
}

Link *link_of_field(Links *links, const Field *field) {
    const Class *holder = field->holder;
    if (field->access & ACC_STATIC) {
        if (starts_with(holder->name->text, "jdk/internal/vm/ThreadContainers"))
            return link_named(links, LINK_THREAD_LIST, "the JDK's list of threads");
        Link *link = intern(links, LINK_STATIC, holder, field->name->text);
        link->is_applications &= !(field->access & ACC_SYNTHETIC);
        return link;
    }
    if (holder->name == SYMBOL("java/lang/ThreadLocal$ThreadLocalMap"))
        return link_named(links, LINK_THREAD_TABLE, "the tables of ThreadLocals");
    if (holder->name == SYMBOL("java/lang/ThreadLocal$ThreadLocalMap$Entry"))
        return link_named(links, LINK_THREAD_VALUE, "the threads' values");
    if (is_collection(holder)) return NULL;
    Link *link = intern(links, LINK_FIELD, holder, field->name->text);
    link->is_applications &= !(field->access & ACC_SYNTHETIC);
    link->leads_to_pool =
        !link->is_applications &&
        (starts_with(link->name, "this$") || (holder != known.Thread && class_is_subtype(holder, known.Thread)));
    return link;
}

static int compare_offsets(const void *first, const void *second) {
    return (int)(*(const uint32_t *)first - *(const uint32_t *)second);
}

static void set_link(Layout *layout, const Class *type, uint32_t offset, Link *link) {
    const uint32_t *found = bsearch(&offset, type->ref_offsets, type->ref_count, sizeof offset, compare_offsets);
    if (found) layout->links[found - type->ref_offsets] = link;
}

static Layout *make_layout(Links *links, const Class *type) {
    Layout *layout = arena_allocate(&links->arena, sizeof *layout + type->ref_count * sizeof(Link *));
    layout->is_collection = type->component || is_collection(type);
    if (type->shape == SHAPE_MIRROR)
        set_link(layout, type, offsets.Class_vm_protection_domain,
                 link_named(links, LINK_CLASSES, "its protection domain"));
    for (const Class *holder = type; holder && type->ref_count; holder = holder->super) {
        for (const Field *field = holder->fields; field != holder->fields + holder->field_count; field++)
            if (!(field->access & ACC_STATIC) && field_is_reference(field))
                set_link(layout, type, field->offset, link_of_field(links, field));
        if (holder->name == SYMBOL("jdk/internal/vm/Continuation"))
            set_link(layout, type, offsets.Continuation_vm_refs, link_named(links, LINK_PARKED, "its parked frames"));
    }
    return layout;
}

Layout *layout_look_up(Links *links, const Class *type) {
    Layout *layout = table_get(&links->layouts, type);
    if (!layout) {
        layout = make_layout(links, type);
        table_put(&links->layouts, type, layout);
    }
    links->last_class = type;
    links->last_layout = layout;
    return layout;
}

void links_free(Links *links) {
    table_free(&links->by_key);
    table_free(&links->layouts);
    arena_free(&links->arena);
}
