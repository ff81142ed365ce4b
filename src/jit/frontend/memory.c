/* Fields, array elements and allocation. */
#include "classfile/descriptor.h"
#include "jit/frontend/builder.h"
#include "model/well_known.h"

Node *add_load(Builder *b, Node *base, Node *index, Access access) {
    Node *load = NODE(b->g, IR_LOAD, type_of_letter(access.letter), base, index);
    load->access = access;
    load->stamp = stamp_of_letter(access.letter);
    return add(b, load);
}

/* A store keeps only the low bits anyway, but a load that is served from it needs the narrowed value. */
void add_store(Builder *b, Node *base, Node *index, Node *value, Access access) {
    add_effect(b, NODE(b->g, IR_STORE, TYPE_VOID, base, index, narrow(b, access.letter, value)))->access = access;
}

/* It changes nothing that repeating it would show, so the checkpoint stays. */
void add_fence(Builder *b, Fence fence) { add_with_bits(b, node_new(b->g, IR_FENCE, TYPE_VOID, 0, NULL), fence); }

Node *load_metadata(Builder *b, Node *base, BaseKind kind, size_t offset, char letter) {
    Access access = {.offset = (int32_t)offset, .alias = ALIAS_IMMUTABLE, .base_kind = kind, .letter = letter};
    return add_load(b, base, constant_int(b->g, 0), access);
}

Node *load_injected(Builder *b, Node *object, uint32_t offset, char letter) {
    return add_load(b, object, constant_int(b->g, 0),
                    (Access){.offset = (int32_t)offset, .alias = ALIAS_UNKNOWN, .letter = letter});
}

static bool is_referent(const Field *field) {
    return field->holder == known.Reference && field->offset == offsets.Reference_referent;
}

/* A final field is like any other: Unsafe, reflection and JNI store into those too. */
Access field_access(const Field *field) {
    uint8_t alias = field->access & ACC_VOLATILE || is_referent(field) ? ALIAS_UNKNOWN : alias_of_field(field);
    return (Access){.offset = (int32_t)field->offset,
                    .alias = alias,
                    .order = field->access & ACC_VOLATILE ? ORDER_SEQUENTIAL : ORDER_PLAIN,
                    .letter = field->type,
                    .field = field};
}

/* The object that an inlined constructor has put in a final field: this is how a lambda's captures are known,
 * or the next stage of a stream. */
static Node *initial_value(Node *object, const Field *field) {
    const Node *origin = node_origin(object);
    if (origin->op != IR_NEW || field->type != 'L') return NULL;
    const Nodes *nodes = &origin->block->nodes;
    for (uint32_t i = nodes->count; i-- && nodes->items[i] != origin;) {
        const Node *store = nodes->items[i];
        if (store->op == IR_STORE && store->access.field == field && node_origin(store->inputs[0]) == origin)
            return store->inputs[2];
    }
    return NULL;
}

/* What a final field most likely holds, where that tells more than its type; or NULL. */
MAY_GC static Node *expected_value(Builder *b, Node *object, const Field *field) {
    bool is_capture = field->holder->is_hidden;
    if ((field->access & (ACC_FINAL | ACC_STATIC)) != ACC_FINAL || (!is_capture && !follows_profile(b))) return NULL;
    Node *value = initial_value(object, field);
    if (value && !is_capture && !value->stamp.exact) return NULL;
    if (!value && is_thorough(b) && !type_is_float(type_of_letter(field->type)))
        value = hint_field(b->c, object, field);
    return value && !has_trapped(b, TRAP_RECEIVER) ? value : NULL;
}

Node *load_field(Builder *b, Node *object, const Field *field) {
    Node *value = unboxed(object, field) ?: constant_field(b->c, object, field);
    if (value) return value;
    Node *expected = expected_value(b, object, field);
    value = add_load(b, object, constant_int(b->g, 0), field_access(field));
    value->stamp = stamp_of_descriptor(b->c, field->holder, field->descriptor->text);
    value->is_weak = is_referent(field);
    value->is_initialized_static = field->access & ACC_STATIC && query_is_initialized(b->c, field->holder);
    if (field->access & ACC_VOLATILE) add_fence(b, FENCE_COMPILER);
    if (!expected) return value;
    /* Reflection, Unsafe and JNI can store into any field. The passes remove this test where none can have. */
    guard(b, (Test){TEST_EQ, false, value, expected}, NULL, TRAP_RECEIVER);
    return expected;
}

void require_ready(Builder *b, Class *type) {
    mention_class(b->c, type);
    if (!query_is_initialized(b->c, type))
        guard(b, (Test){TEST_READY, false, constant_class(b->g, type), constant_int(b->g, 0)}, NULL, TRAP_INTERPRET);
}

void build_field_access(Builder *b) {
    const Instruction *instruction = &b->scope->instruction;
    const Field *field = query_linked_field(b->c, b->scope->body, instruction);
    bool stores = instruction->opcode == OP_putstatic || instruction->opcode == OP_putfield;
    Node *value = stores ? pop(b, type_of_letter(field->type)) : NULL;
    if (field->access & ACC_STATIC) require_ready(b, field->holder);
    Node *object = field->access & ACC_STATIC ? constant_mirror(b->c, field->holder) : check_null(b, pop(b, TYPE_REF));
    if (!stores) return push(b, load_field(b, object, field));
    add_store(b, object, constant_int(b->g, 0), value, field_access(field));
    if (field->access & ACC_VOLATILE) add_fence(b, FENCE_AFTER_STORE);
}

Node *length_of(Builder *b, Node *array) {
    Node *length = constant_length(b->c, array);
    return length ? length : ADD(b, IR_LENGTH, TYPE_INT, array);
}

MAY_GC static Node *check_index(Builder *b, Node *array, Node *index) {
    Node *length = length_of(b, array);
    return check(b, (Test){TEST_BELOW, false, index, length}, index, TRAP_RANGE_CHECK, RUNTIME_THROW_INDEX, index,
                 length);
}

static Class *component_of(const Node *array) { return array->stamp.type ? array->stamp.type->component : NULL; }

void build_array_load(Builder *b, char letter) {
    Node *index = pop(b, TYPE_INT), *array = check_null(b, pop(b, TYPE_REF));
    index = check_index(b, array, index);
    Node *value = constant_element(b->c, array, node_origin(index), letter);
    if (!value) {
        value = add_load(b, array, index, element_access(letter));
        if (letter == 'L') value->stamp = stamp_of_class(component_of(array), false);
    }
    push(b, value);
}

/* bastore serves boolean arrays too, and they keep one bit. */
static Node *byte_or_boolean(Builder *b, Node *array, Node *value) {
    const Class *component = component_of(array);
    if (component) return component->primitive == 'Z' ? narrow(b, 'Z', value) : value;
    Test is_boolean = {TEST_EXACT, false, array, constant_class(b->g, primitive_array_class('Z'))};
    return add_select(b, is_boolean, narrow(b, 'Z', value), value);
}

/* Most arrays are of their declared class, and optimized code speculates on that. */
static Node *element_class(Builder *b, Node *array) {
    Class *component = component_of(array);
    if (component && (array->stamp.exact || assume_no_subclass(b->c, component)))
        return constant_class(b->g, component);
    if (component && component != known.Object && is_optimizing(b) && !has_trapped(b, TRAP_RECEIVER)) {
        guard(b, (Test){TEST_EXACT, false, array, constant_class(b->g, array->stamp.type)}, array, TRAP_RECEIVER);
        return constant_class(b->g, component);
    }
    return load_metadata(b, array, BASE_CLASS, offsetof(Class, component), 'I');
}

static bool was_loaded_from(Node *value, Node *array) {
    value = node_origin(value);
    return value->op == IR_LOAD && value->access.alias == alias_of_elements('L') &&
           node_same_value(value->inputs[0], array);
}

void build_array_store(Builder *b, char letter) {
    Node *value = pop(b, type_of_letter(letter)), *index = pop(b, TYPE_INT), *array = check_null(b, pop(b, TYPE_REF));
    index = check_index(b, array, index);
    if (letter == 'B') value = byte_or_boolean(b, array, value);
    if (letter == 'L' && !is_constant(value) && !was_loaded_from(value, array))
        check(b, (Test){TEST_CASTABLE, false, value, element_class(b, array)}, NULL, TRAP_CLASS_CHECK,
              RUNTIME_THROW_STORE, value, NULL);
    add_store(b, array, index, value, element_access(letter));
}

/* An exception here is thrown at the state's instruction, so that must be the current one. */
Node *add_allocation(Builder *b, Node *node) {
    Class *type = node_address(node->inputs[0]);
    node->stamp = (Stamp){.type = type, .non_null = true, .exact = type != NULL};
    node->state = checkpoint_here(b);
    node->on_exception = exception_route(b, false);
    b->has_allocations = true;
    block_append(b->g, b->block, node);
    return node;
}

Node *new_object(Builder *b, Class *type) {
    require_ready(b, type);
    return add_allocation(b, NODE(b->g, IR_NEW, TYPE_REF, constant_class(b->g, type)));
}

Node *new_array(Builder *b, Node *type, int element_shift, Node *length) {
    if (is_optimizing(b) || has_trapped(b, TRAP_EXCEPTION))
        length = check(b, (Test){TEST_LT, true, length, constant_int(b->g, 0)}, length, TRAP_RANGE_CHECK,
                       RUNTIME_NEW_ARRAY, type, length);
    Node *array = add_allocation(b, NODE(b->g, IR_NEW_ARRAY, TYPE_REF, type, length));
    array->bits = element_shift;
    return array;
}

static Node *new_array_of(Builder *b, Class *type, Node *length) {
    return new_array(b, constant_class(b->g, type), type->element_shift, length);
}

void build_allocation(Builder *b) {
    const Instruction *instruction = &b->scope->instruction;
    if (instruction->opcode == OP_newarray)
        return push(b, new_array_of(b, primitive_array_class("ZCFDBSIJ"[instruction->value - 4]), pop(b, TYPE_INT)));
    Class *type = query_linked_class(b->c, b->scope->body, instruction);
    if (instruction->opcode == OP_new) return push(b, new_object(b, type));
    if (instruction->opcode == OP_anewarray)
        return push(b, new_array_of(b, query_array_class(b->c, type), pop(b, TYPE_INT)));
    push(b, new_multi_array(b, type, instruction->value));
}
