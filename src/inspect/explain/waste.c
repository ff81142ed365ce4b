/* Memory that holds nothing new: copies of strings and arrays, and the unused room of collections. Contents are only
 * hashed, and the hashes are dropped afterwards. */
#include "base/hash.h"
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"

#include <stdlib.h>
#include <string.h>

#define MOST_WASTES 10
#define LEAST_WASTE_BYTES (64 * KB)
#define PROBES 4
#define LEAST_OVERSIZED_SLOTS 32
#define OVERSIZED_SHARE 4 /* Less than this fraction is in use, which growing never leaves. */
#define HEAP_SHARE 32     /* For the table of hashes. */

const char *const waste_names[WASTE_KIND_COUNT] = {
    [WASTE_STRINGS] = "duplicate strings",
    [WASTE_ARRAYS] = "duplicate arrays",
    [WASTE_EMPTY] = "empty collections",
    [WASTE_OVERSIZED] = "oversized collections",
};

typedef struct {
    size_t bytes[WASTE_KIND_COUNT], counts[WASTE_KIND_COUNT];
} Tally;

typedef struct {
    Holders *holders;
    Table tallies; /* By holder. */
    Table stores;  /* From a class to 1 more than store_offset gives. */
    uint64_t *seen;
    size_t seen_mask;
} Audit;

static void add(Audit *a, const Object *object, WasteKind kind, size_t bytes) {
    const Holder *holder = a->holders->holdings[heap_graph_place_of(object)].holder;
    if (!holder) return;
    Tally *tally = table_get(&a->tallies, holder);
    if (!tally) {
        tally = ARENA_NEW(&a->holders->arena, Tally);
        table_put(&a->tallies, holder, tally);
    }
    tally->bytes[kind] += bytes;
    tally->counts[kind]++;
}

/* A crowded table forgets, so the count is a lower bound. */
static bool has_seen(Audit *a, uint64_t hash) {
    uint64_t *bucket = &a->seen[(hash >> 8) & a->seen_mask & ~(size_t)(PROBES - 1)];
    int free_slot = 0;
    for (; free_slot < PROBES && bucket[free_slot]; free_slot++)
        if (bucket[free_slot] == hash) return true;
    bucket[free_slot < PROBES ? (size_t)free_slot : (hash >> 1) % PROBES] = hash;
    return false;
}

static void audit_array(Audit *a, const Object *array) {
    const Class *type = object_class(array);
    bool is_text = array->hash & PLACE_IS_TEXT;
    uint64_t hash = hash_content((uintptr_t)type + is_text, (const char *)array + array_base(type->element_shift),
                                 (size_t)array_length(array) << type->element_shift);
    if (has_seen(a, hash | 1))
        add(a, array, is_text ? WASTE_STRINGS : WASTE_ARRAYS,
            object_bytes(array) + (is_text ? known.String->instance_bytes : 0));
}

/* Of the field that has a collection's array, or its first node. 0 if the class is no collection that can grow. */
static uint32_t store_offset(const Class *type) {
    static const char *const names[] = {"ArrayList",
                                        "ArrayDeque",
                                        "Vector",
                                        "PriorityQueue",
                                        "HashMap",
                                        "Hashtable",
                                        "WeakHashMap",
                                        "IdentityHashMap",
                                        "LinkedList",
                                        "TreeMap",
                                        "concurrent/ConcurrentHashMap"};
    const char *name = type->name->text;
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(names) && strncmp(name, "java/util/", strlen("java/util/")) == 0; i++)
        is_listed |= strcmp(name + strlen("java/util/"), names[i]) == 0;
    for (const Field *field = type->fields; is_listed && field != type->fields + type->field_count; field++) {
        const char *descriptor = field->descriptor->text;
        if (!(field->access & ACC_STATIC) &&
            (descriptor[0] == '[' || strstr(descriptor, "$Node;") || strstr(descriptor, "$Entry;")))
            return field->offset;
    }
    /* Properties keeps its entries in another map. */
    return type->super && type->name != SYMBOL("java/util/Properties") ? store_offset(type->super) : 0;
}

static void audit_instance(Audit *a, const Object *object) {
    const Class *type = object_class(object);
    uintptr_t known_offset = (uintptr_t)table_get(&a->stores, type);
    if (!known_offset) {
        known_offset = store_offset(type) + 1;
        table_put(&a->stores, type, (void *)known_offset);
    }
    if (known_offset == 1) return;
    const Object *store = ref_decode(FIELD(object, Ref, known_offset - 1));
    if (store && object_class(store)->shape != SHAPE_REF_ARRAY) return;
    size_t slots = store ? (size_t)array_length(store) : 0, used = 0;
    for (size_t i = 0; i < slots && used <= slots / OVERSIZED_SHARE; i++) used += ARRAY_DATA(store, Ref)[i] != 0;
    if (!used)
        add(a, object, WASTE_EMPTY, object_bytes(object) + (slots ? object_bytes(store) : 0));
    else if (slots >= LEAST_OVERSIZED_SLOTS && used < slots / OVERSIZED_SHARE)
        add(a, object, WASTE_OVERSIZED, (slots - used) * sizeof(Ref));
}

static int larger_first(const void *first, const void *second) {
    const Waste *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void list_wastes(Report *report, const Audit *a) {
    Arena *arena = &report->arena;
    TABLE_FOR_EACH(&a->tallies, entry) {
        const Tally *tally = entry->value;
        for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) {
            if (tally->bytes[kind] < LEAST_WASTE_BYTES) continue;
            const char *holder = link_text(arena, ((const Holder *)entry->key)->name);
            VECTOR_PUSH_IN(arena, &report->wastes, ((Waste){holder, kind, tally->bytes[kind], tally->counts[kind]}));
        }
    }
    if (report->wastes.count) qsort(report->wastes.items, report->wastes.count, sizeof(Waste), larger_first);
    report->wastes.count = MIN(report->wastes.count, MOST_WASTES);
}

void report_add_wastes(Report *report, Holders *holders, size_t budget) {
    const HeapGraph *g = holders->graph;
    size_t most_bytes = MIN(budget / 4, MAX(g->reachable_bytes / HEAP_SHARE, 8 * MB)), slots = KB;
    while (slots < g->object_count && 2 * slots * sizeof(uint64_t) <= most_bytes) slots *= 2;
    Audit a = {holders, .seen = os_map(AREA_INTERNAL, NULL, slots * sizeof(uint64_t)), .seen_mask = slots - 1};
    if (!a.seen) return;
    HEAP_GRAPH_FOR_EACH(g, object) {
        const Class *type = object_class(object);
        if (type->shape == SHAPE_PRIMITIVE_ARRAY)
            audit_array(&a, object);
        else if (type->shape == SHAPE_PLAIN && type->ref_count)
            audit_instance(&a, object);
    }
    list_wastes(report, &a);
    os_unmap(AREA_INTERNAL, a.seen, slots * sizeof(uint64_t));
    table_free(&a.tallies);
    table_free(&a.stores);
}
