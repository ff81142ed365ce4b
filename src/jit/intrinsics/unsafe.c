/* Unsafe's accessors. Their arguments are the Unsafe, an object or null, an offset, and then the values. */
#include "arch/alignment.h"
#include "classfile/descriptor.h"
#include "jit/intrinsics/intrinsics.h"
#include "model/well_known.h"

#include <string.h>

typedef enum { GET, PUT, COMPARE_AND_STORE, COMPARE_AND_EXCHANGE, GET_AND_SET, GET_AND_ADD } Verb;

typedef struct {
    Verb verb;
    char letter;
    MemoryOrder order;
} Accessor;

/* Steps over the first of the words that `*text` starts with, and returns its index; -1 if there is none. */
static int take_word(const char **text, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (strncmp(*text, words[i], strlen(words[i])) != 0) continue;
        *text += strlen(words[i]);
        return i;
    }
    return -1;
}

static bool has_descriptor_of(const Method *method, Accessor accessor) {
    const char *type = accessor.letter == 'L' ? "Ljava/lang/Object;" : (char[]){accessor.letter, 0};
    bool compares = accessor.verb == COMPARE_AND_STORE || accessor.verb == COMPARE_AND_EXCHANGE;
    const char *result = accessor.verb == PUT ? "V" : accessor.verb == COMPARE_AND_STORE ? "Z" : type;
    char expected[96];
    snprintf(expected, sizeof expected, "(Ljava/lang/Object;J%s%s)%s", compares ? type : "",
             accessor.verb == GET ? "" : type, result);
    return strcmp(method->descriptor->text, expected) == 0;
}

static bool parse_accessor(const Method *method, Accessor *accessor) {
    static const char *const verbs[] = {"getAndSet",         "getAndAdd",          "get", "put", "compareAndSet",
                                        "weakCompareAndSet", "compareAndExchange", NULL};
    static const Verb meanings[] = {GET_AND_SET,       GET_AND_ADD,         GET, PUT, COMPARE_AND_STORE,
                                    COMPARE_AND_STORE, COMPARE_AND_EXCHANGE};
    static const char *const types[] = {"Reference", "Int",   "Long",   "Byte",    "Short",
                                        "Char",      "Float", "Double", "Boolean", NULL};
    static const char *const modes[] = {"Plain", "Unaligned", "Opaque", "Acquire", "Release", "Volatile", NULL};
    const char *name = method->name->text;
    int verb = take_word(&name, verbs), type = take_word(&name, types), mode = take_word(&name, modes);
    if (verb < 0 || type < 0 || *name) return false;
    MemoryOrder one_way = meanings[verb] == GET ? ORDER_ACQUIRE : ORDER_RELEASE; /* Opaque is taken as that too. */
    *accessor = (Accessor){meanings[verb], "LIJBSCFDZ"[type],
                           mode < 2   ? ORDER_PLAIN
                           : mode < 5 ? one_way
                                      : ORDER_SEQUENTIAL};
    return (accessor->verb <= PUT || type < 3) && has_descriptor_of(method, *accessor);
}

bool is_unsafe_accessor(const Method *method) {
    Accessor accessor;
    return method->holder->name == SYMBOL("jdk/internal/misc/Unsafe") && query_is_boot_class(method->holder) &&
           parse_accessor(method, &accessor);
}

uint8_t alias_of_plain_unsafe_access(const Node *base) {
    if (is_constant(base)) return ALIAS_OFF_HEAP;
    return element_letter(base) && base->stamp.non_null ? alias_of_elements(element_letter(base)) : ALIAS_UNKNOWN;
}

static bool may_fault_if_misaligned(const Node *access) {
    bool is_atomic = access->access.order != ORDER_PLAIN || access->op == IR_COMPARE_EXCHANGE ||
                     access->op == IR_EXCHANGE || access->op == IR_FETCH_ADD;
    const Node *offset = access->inputs[1];
    int64_t odd_bits = is_constant(offset) ? offset->bits : -1;
    return ATOMICS_NEED_ALIGNMENT && is_atomic && odd_bits & ((1 << type_shift(access->access.letter)) - 1);
}

void allow_fault(Builder *b, Node *access) {
    if (access->access.letter == 'L' || (access->inputs[0]->stamp.non_null && !may_fault_if_misaligned(access))) return;
    access->state = checkpoint(b);
    access->place = place_of(b, b->scope);
    access->reason = TRAP_INTERPRET;
}

static Node *add_access(Builder *b, Op op, Type type, Call call, Accessor accessor, Node *value, Node *expected) {
    Node *base = call.args[1];
    Node *node = node_new(b->g, op, type, 2u + (value != NULL) + (expected != NULL),
                          (Node *[]){base, call.args[2], value, expected});
    uint8_t alias = accessor.order == ORDER_PLAIN ? alias_of_plain_unsafe_access(base) : ALIAS_UNKNOWN;
    node->access = (Access){.alias = alias, .order = accessor.order, .letter = accessor.letter};
    if (type) node->stamp = stamp_of_letter(accessor.letter);
    allow_fault(b, node);
    /* The field might be a referent. */
    node->is_weak = op == IR_LOAD && type == TYPE_REF && !(base->stamp.type && class_is_array(base->stamp.type));
    return op == IR_LOAD ? add(b, node) : add_effect(b, node);
}

/* The memory may hold any byte. */
static Node *load_boolean(Builder *b, Call call, Accessor accessor) {
    accessor.letter = 'B';
    return add_boolean(b, test_not(is_zero(b, add_access(b, IR_LOAD, TYPE_INT, call, accessor, NULL, NULL))));
}

static bool build_accessor(Builder *b, Call call, Accessor accessor) {
    Type type = type_of_letter(accessor.letter);
    Node *result = NULL;
    switch (accessor.verb) {
    case GET:
        result = accessor.letter == 'Z' ? load_boolean(b, call, accessor)
                                        : add_access(b, IR_LOAD, type, call, accessor, NULL, NULL);
        if (accessor.order != ORDER_PLAIN) add_fence(b, FENCE_COMPILER);
        break;
    case PUT:
        add_access(b, IR_STORE, TYPE_VOID, call, accessor, narrow(b, accessor.letter, call.args[3]), NULL);
        if (accessor.order == ORDER_SEQUENTIAL) add_fence(b, FENCE_FULL);
        break;
    case COMPARE_AND_STORE:
    case COMPARE_AND_EXCHANGE:
        result = add_access(b, IR_COMPARE_EXCHANGE, type, call, accessor, call.args[4], call.args[3]);
        if (accessor.verb == COMPARE_AND_STORE) result = add_boolean(b, (Test){TEST_EQ, false, result, call.args[3]});
        break;
    default:
        result = add_access(b, accessor.verb == GET_AND_SET ? IR_EXCHANGE : IR_FETCH_ADD, type, call, accessor,
                            call.args[3], NULL);
    }
    return yield(b, call, result);
}

static Call with_base(Builder *b, Call call, Node *base) {
    call.args = arena_copy(b->g->arena, call.args, (size_t)call.count * sizeof(Node *));
    call.args[1] = base;
    return call;
}

/* NULL unless it reads a static field that is a constant by now. Each call of sun.misc.Unsafe on JDK 25 reads one. */
MAY_GC static Node *constant_static(Builder *b, Node *base, const Node *offset, char letter) {
    const Class *type = node_origin(base)->op == IR_OBJECT ? node_origin(base)->object->mirror_of : NULL;
    if (!type || !is_constant(offset) || !query_is_boot_class(type)) return NULL;
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++)
        if (field->access & ACC_STATIC && field->offset == offset->bits && field->type == letter)
            return constant_field(b->c, base, field);
    return NULL;
}

/* A buffer passes its array, which is null if it is direct. Told apart, neither case can reach a field. */
bool build_unsafe_access(Builder *b, Call call) {
    Accessor accessor;
    parse_accessor(call.method, &accessor);
    Node *base = call.args[1];
    Node *value = accessor.verb == GET ? constant_static(b, base, call.args[2], accessor.letter) : NULL;
    if (value) return yield(b, call, accessor.letter == 'Z' ? constant_int(b->g, value->bits != 0) : value);
    if (!is_optimizing(b) || accessor.order != ORDER_PLAIN || accessor.verb != PUT || !element_letter(base))
        return build_accessor(b, call, accessor);
    if (!has_trapped(b, TRAP_INTRINSIC))
        return build_accessor(b, with_base(b, call, guard_non_null(b, base)), accessor);
    Test is_array = test_not(is_zero(b, base));
    Edges direct = {0};
    divert_unless(b, &direct, is_array, 0.5f);
    build_accessor(b, with_base(b, call, refine(b, is_array, base)), accessor);
    join(b, &direct);
    return build_accessor(b, with_base(b, call, constant_null(b->g)), accessor);
}
