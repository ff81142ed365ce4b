#include "inspect/steps/contents.h"

#include "base/utf8.h"
#include "inspect/explain/sites.h"
#include "inspect/steps/numbers.h"
#include "link/loading.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "runtime/backtrace.h"
#include "runtime/named_fields.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"

#include <string.h>

#define NONE BINDING_COUNT
#define MOST_LINKS 10000 /* A race in the program may have made a cycle. */
#define DEEPEST_TREE 64
#define MOST_WRAPPERS 8

typedef struct {
    Arena *scratch;
    const ContentsReader *row;
    const Object *object;
    Contents *contents;
    bool wants_keys; /* A set is kept as the keys of a map. */
    int wrappers;
} Reading;

/* A row is for the class that declares `store`, and its subclasses. What `parts` are depends on `read`. */
struct ContentsReader {
    void (*read)(Reading *r);
    Binding store, size, parts[4];
};

static bool is_full(const Reading *r) {
    return r->contents->count > MOST_ELEMENTS * (r->contents->form == CONTENTS_PAIRS ? 2 : 1);
}

static void add(Reading *r, const Object *item) {
    if (!is_full(r)) r->contents->refs[r->contents->count++] = ref_encode(item);
}

static void add_pair(Reading *r, const Object *key, const Object *value) {
    if (is_full(r)) return;
    r->contents->refs[r->contents->count++] = ref_encode(key);
    if (!r->wants_keys) r->contents->refs[r->contents->count++] = ref_encode(value);
}

static const Object *store_of(const Reading *r) { return BOUND_REF(r->object, r->row->store); }
static int32_t length_of(const Object *array) { return array ? array_length(array) : 0; }
static const Object *element(const Object *array, int32_t i) { return ref_decode(ARRAY_DATA(array, Ref)[i]); }
static int32_t int_part(const Reading *r, int i) { return BOUND_FIELD(r->object, int32_t, r->row->parts[i]); }
static const Object *part(const Reading *r, const Object *node, int i) { return BOUND_REF(node, r->row->parts[i]); }

static const Object *static_of(Binding binding) {
    const Class *holder = class_find_loaded(boot_loader, symbol_permanent(binding_row(binding)->holder));
    return object_load_ref(class_mirror(holder), bound_field(holder, binding)->offset);
}

static void add_ring(Reading *r, const Object *array, int32_t first, int32_t size) {
    int32_t length = length_of(array);
    r->contents->size = size;
    for (int32_t i = 0; i < MIN(size, length) && !is_full(r); i++)
        add(r, element(array, (int32_t)(((uint32_t)first + (uint32_t)i) % (uint32_t)length)));
}

/* The part, if there is one, is the index of the first item. */
static void read_array(Reading *r) {
    add_ring(r, store_of(r), r->row->parts[0] == NONE ? 0 : int_part(r, 0),
             r->row->size == NONE ? length_of(store_of(r)) : r->contents->size);
}

/* The store is the whole list, and the part is the index of the first item. */
static void read_sublist(Reading *r) {
    if (store_of(r)) add_ring(r, BOUND_REF(store_of(r), ArrayList_elementData), int_part(r, 0), r->contents->size);
}

/* The parts are the head and the tail. */
static void read_deque(Reading *r) {
    int32_t size = int_part(r, 1) - int_part(r, 0);
    add_ring(r, store_of(r), int_part(r, 0), size < 0 ? size + length_of(store_of(r)) : size);
}

/* The parts are a node's item and its successor. In a queue, which has no size, a node without an item is unused. */
static void read_chain(Reading *r) {
    const Object *node = store_of(r);
    for (int links = 0; node && links < MOST_LINKS && !is_full(r); links++, node = part(r, node, 1))
        if (r->row->size != NONE || part(r, node, 0)) add(r, part(r, node, 0));
}

static void read_one(Reading *r) { add(r, store_of(r)); }

/* The part is the second item, or a marker that there is none. */
static void read_one_or_two(Reading *r) {
    const Object *second = part(r, r->object, 0);
    read_one(r);
    if (second != static_of(ImmutableCollections_EMPTY)) add(r, second);
}

/* The store has a bit for each of the enum's constants, which are the part. */
static void read_enum_set(Reading *r) {
    const Object *constants = part(r, r->object, 0);
    uint64_t bits = BOUND_FIELD(r->object, uint64_t, r->row->store);
    for (int32_t i = 0; i < length_of(constants); i++, bits >>= 1)
        if (bits & 1) add(r, element(constants, i));
}

static void read_probed_set(Reading *r) {
    for (int32_t i = 0; i < length_of(store_of(r)) && !is_full(r); i++)
        if (element(store_of(r), i)) add(r, element(store_of(r), i));
}

static void begin_pairs(Reading *r) {
    if (!r->wants_keys) r->contents->form = CONTENTS_PAIRS;
}

static void read_probed_map(Reading *r) {
    begin_pairs(r);
    for (int32_t i = 0; i + 1 < length_of(store_of(r)) && !is_full(r); i += 2)
        if (element(store_of(r), i)) add_pair(r, element(store_of(r), i), element(store_of(r), i + 1));
}

/* The store has a value for each of the enum's constants, which are the part. A marker stands for null. */
static void read_enum_map(Reading *r) {
    begin_pairs(r);
    const Object *constants = part(r, r->object, 0), *marker = static_of(EnumMap_NULL);
    for (int32_t i = 0; i < MIN(length_of(constants), length_of(store_of(r))); i++) {
        const Object *value = element(store_of(r), i);
        if (value) add_pair(r, element(constants, i), value == marker ? NULL : value);
    }
}

/* The store is the key, and the part is the value. */
static void read_pair(Reading *r) {
    begin_pairs(r);
    add_pair(r, store_of(r), part(r, r->object, 0));
}

/* For this and the next three, the parts are a node's key, its value, and its links. */
static void add_nodes(Reading *r, const Object *node) {
    for (int links = 0; node && links < MOST_LINKS && !is_full(r); links++, node = part(r, node, 2))
        add_pair(r, part(r, node, 0), part(r, node, 1));
}

static void read_linked_map(Reading *r) {
    begin_pairs(r);
    add_nodes(r, store_of(r));
}

static bool is_declarer(const Class *type, Binding binding) {
    return type->loader == boot_loader && strcmp(type->name->text, binding_row(binding)->holder) == 0;
}

static void read_buckets(Reading *r) {
    begin_pairs(r);
    const Object *table = store_of(r);
    for (int32_t i = 0; i < length_of(table) && !is_full(r); i++) {
        const Object *node = element(table, i);
        if (!node) continue;
        if (is_declarer(object_class(node), TreeBin_first))
            add_nodes(r, BOUND_REF(node, TreeBin_first));
        else if (r->row->size != NONE || part(r, node, 0)) /* Else it only marks a bucket of a ConcurrentHashMap. */
            add_nodes(r, node);
    }
}

static void add_tree(Reading *r, const Object *node, int depth) {
    if (!node || depth == DEEPEST_TREE || is_full(r)) return;
    add_tree(r, part(r, node, 2), depth + 1);
    add_pair(r, part(r, node, 0), part(r, node, 1));
    add_tree(r, part(r, node, 3), depth + 1);
}

static void read_tree(Reading *r) {
    begin_pairs(r);
    add_tree(r, store_of(r), 0);
}

static void read_with(Reading *r, const ContentsReader *row, const Object *object) {
    r->row = row;
    r->object = object;
    if (row->size != NONE) r->contents->size = BOUND_FIELD(object, int32_t, row->size);
    row->read(r);
}

static void read_wrapped(Reading *r) {
    const Object *inner = store_of(r);
    const ContentsReader *row = inner && r->wrappers++ < MOST_WRAPPERS ? contents_reader(object_class(inner)) : NULL;
    if (row)
        read_with(r, row, inner);
    else
        r->contents->form = CONTENTS_NONE;
}

static void read_keys(Reading *r) {
    r->wants_keys = true;
    read_wrapped(r);
}

static void set_characters(Reading *r, const Object *bytes, int coder, int32_t length) {
    length = MIN(length, length_of(bytes) >> coder);
    char *text = arena_allocate(r->scratch, 3 * MOST_CHARACTERS + 1), *end = text;
    for (int32_t i = 0; i < MIN(length, MOST_CHARACTERS); i++) {
        const uint8_t *data = ARRAY_DATA(bytes, uint8_t);
        end += utf8_put(end, coder == CODER_UTF16 ? ((const uint16_t *)data)[i] : data[i]);
    }
    *r->contents = (Contents){.text = text, .is_text_cut = length > MOST_CHARACTERS};
}

static void read_builder(Reading *r) {
    set_characters(r, store_of(r), BOUND_FIELD(r->object, int8_t, AbstractStringBuilder_coder), r->contents->size);
}

static void set_string(Reading *r, const Object *string) {
    r->contents->form = CONTENTS_NONE;
    if (string && string_value(string)) set_characters(r, string_value(string), string_coder(string), INT32_MAX);
}

static void read_name(Reading *r) {
    set_string(r, store_of(r));
    r->contents->is_constant = true;
}

static void set_number(Reading *r, const char *text) {
    *r->contents = (Contents){.text = text, .is_constant = text != NULL};
}

static void read_big_integer(Reading *r) { set_number(r, big_integer_text(r->scratch, r->object)); }
static void read_big_decimal(Reading *r) { set_number(r, big_decimal_text(r->scratch, r->object)); }
static void read_string(Reading *r) { set_string(r, r->object); }
static void read_thread(Reading *r) { set_string(r, object_load_ref(r->object, offsets.Thread_name)); }
static void read_message(Reading *r) { set_string(r, object_load_ref(r->object, offsets.Throwable_detailMessage)); }

static const ContentsReader readers[] = {
    {read_array, ArrayList_elementData, ArrayList_size, {NONE}},
    {read_array, Vector_elementData, Vector_elementCount, {NONE}},
    {read_array, PriorityQueue_queue, PriorityQueue_size, {NONE}},
    {read_array, ArraysList_a, NONE, {NONE}},
    {read_array, CopyOnWriteArrayList_array, NONE, {NONE}},
    {read_array, ListN_elements, NONE, {NONE}},
    {read_array, ArrayBlockingQueue_items, ArrayBlockingQueue_count, {ArrayBlockingQueue_takeIndex}},
    {read_sublist, SubList_root, SubList_size, {SubList_offset}},
    {read_deque, ArrayDeque_elements, NONE, {ArrayDeque_head, ArrayDeque_tail}},
    {read_chain, LinkedList_first, LinkedList_size, {LinkedListNode_item, LinkedListNode_next}},
    {read_chain, LinkedBlockingQueue_head, NONE, {BlockingNode_item, BlockingNode_next}},
    {read_chain, ConcurrentLinkedQueue_head, NONE, {QueueNode_item, QueueNode_next}},
    {read_one, SingletonList_element, NONE, {NONE}},
    {read_one, SingletonSet_element, NONE, {NONE}},
    {read_one_or_two, List12_e0, NONE, {List12_e1}},
    {read_one_or_two, Set12_e0, NONE, {Set12_e1}},
    {read_enum_set, RegularEnumSet_elements, NONE, {EnumSet_universe}},
    {read_probed_set, SetN_elements, SetN_size, {NONE}},
    {read_probed_map, MapN_table, MapN_size, {NONE}},
    {read_enum_map, EnumMap_vals, EnumMap_size, {EnumMap_keyUniverse}},
    {read_pair, SingletonMap_k, NONE, {SingletonMap_v}},
    {read_pair, Map1_k0, NONE, {Map1_v0}},
    {read_pair, HashMapNode_key, NONE, {HashMapNode_value}},
    {read_pair, TreeMapEntry_key, NONE, {TreeMapEntry_value}},
    {read_linked_map, LinkedHashMap_head, HashMap_size, {HashMapNode_key, HashMapNode_value, LinkedEntry_after}},
    {read_buckets, HashMap_table, HashMap_size, {HashMapNode_key, HashMapNode_value, HashMapNode_next}},
    {read_buckets, Hashtable_table, Hashtable_count, {HashtableEntry_key, HashtableEntry_value, HashtableEntry_next}},
    {read_buckets, ConcurrentHashMap_table, NONE, {ConcurrentNode_key, ConcurrentNode_val, ConcurrentNode_next}},
    {read_tree,
     TreeMap_root,
     TreeMap_size,
     {TreeMapEntry_key, TreeMapEntry_value, TreeMapEntry_left, TreeMapEntry_right}},
    {read_keys, HashSet_map, NONE, {NONE}},
    {read_keys, TreeSet_m, NONE, {NONE}},
    {read_wrapped, Properties_map, NONE, {NONE}},
    {read_wrapped, UnmodifiableCollection_c, NONE, {NONE}},
    {read_wrapped, UnmodifiableMap_m, NONE, {NONE}},
    {read_wrapped, SynchronizedCollection_c, NONE, {NONE}},
    {read_wrapped, SynchronizedMap_m, NONE, {NONE}},
    {read_builder, AbstractStringBuilder_value, AbstractStringBuilder_count, {NONE}},
    {read_big_integer, BigInteger_mag, NONE, {NONE}},
    {read_big_decimal, BigDecimal_intVal, NONE, {NONE}},
    {read_name, Enum_name, NONE, {NONE}},
};

const ContentsReader *contents_reader(const Class *type) {
    static const ContentsReader string = {read_string, NONE, NONE, {NONE}}, thread = {read_thread, NONE, NONE, {NONE}},
                                throwable = {read_message, NONE, NONE, {NONE}};
    if (type == known.String) return &string;
    if (class_is_subtype(type, known.Thread)) return &thread;
    if (class_is_subtype(type, known.Throwable)) return &throwable;
    for (; type; type = type->super)
        for (const ContentsReader *row = readers; row < readers + COUNT_OF(readers); row++)
            if (is_declarer(type, row->store)) return row;
    return NULL;
}

void contents_read(Arena *scratch, const ContentsReader *reader, const Object *object, Contents *contents) {
    *contents = (Contents){.form = reader ? CONTENTS_ITEMS : CONTENTS_NONE, .size = SIZE_UNKNOWN};
    Reading reading = {.scratch = scratch, .contents = contents};
    if (reader) read_with(&reading, reader, object);
    int32_t width = contents->form == CONTENTS_PAIRS ? 2 : 1;
    if (is_full(&reading))
        contents->count -= width;
    else if (contents->size == SIZE_UNKNOWN)
        contents->size = contents->count / width;
}

bool class_shows_fields(const Class *type) {
    static const char *const names[] = {"java/time/LocalDate",
                                        "java/time/LocalTime",
                                        "java/time/LocalDateTime",
                                        "java/util/Optional",
                                        "java/util/OptionalInt",
                                        "java/util/OptionalLong",
                                        "java/util/OptionalDouble",
                                        "java/util/AbstractMap$SimpleEntry",
                                        "java/util/AbstractMap$SimpleImmutableEntry",
                                        "java/util/KeyValueHolder"};
    if (!class_is_of_jdk(type) || type->package->name == SYMBOL("java/util/concurrent/atomic")) return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(type->name->text, names[i]) == 0) return true;
    return false;
}

const char *exception_message(Arena *scratch, const Object *exception) {
    const Object *message = object_load_ref(exception, offsets.Throwable_detailMessage);
    if (message) return string_to_utf8(scratch, message);
    bool is_of_null = object_class(exception)->name == SYMBOL("java/lang/NullPointerException");
    return is_of_null ? backtrace_null_pointer_message(scratch, exception) : NULL;
}
