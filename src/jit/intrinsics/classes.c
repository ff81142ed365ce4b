/* What a program asks of a Class, and the arrays and objects that it makes from one. */
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

static bool yield_boolean(Builder *b, Call call, bool value) { return yield(b, call, constant_int(b->g, value)); }

MAY_GC static bool yield_mirror(Builder *b, Call call, Class *type) {
    return yield(b, call, type ? constant_mirror(b->c, type) : constant_null(b->g));
}

Node *load_mirror(Builder *b, Node *base, BaseKind kind) {
    Node *mirror = load_metadata(b, load_metadata(b, base, kind, offsetof(Class, mirror), 'I'), BASE_ADDRESS, 0, 'L');
    mirror->stamp = stamp_of_class(known.Class, true);
    return mirror;
}

static Class *class_in(Node *mirror) {
    return node_origin(mirror)->op == IR_OBJECT ? node_origin(mirror)->object->mirror_of : NULL;
}

Node *load_class_in(Builder *b, Node *mirror) {
    return class_in(mirror) ? constant_class(b->g, class_in(mirror))
                            : load_injected(b, mirror, offsets.Class_vm_class, 'I');
}

INTRINSIC(is_instance) {
    return yield(b, call, add_boolean(b, (Test){TEST_INSTANCE, false, call.args[1], load_class_in(b, call.args[0])}));
}

INTRINSIC(cast) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    return yield(b, call,
                 guard(b, (Test){TEST_CASTABLE, false, call.args[1], load_class_in(b, call.args[0])}, call.args[1],
                       TRAP_INTRINSIC));
}

INTRINSIC(is_assignable) {
    call_unless(b, call, test_not(is_zero(b, call.args[1])), 1 - RARE);
    Node *classes[] = {load_class_in(b, call.args[0]), load_class_in(b, call.args[1])};
    const Class *to = node_address(classes[0]), *from = node_address(classes[1]);
    if (to && from) return yield_boolean(b, call, to == from || class_is_subtype(from, to));
    return yield(b, call, add_leaf(b, TYPE_INT, (Leaf){leaf_is_assignable, 0}, 2, classes));
}

/* Tests at run time whether any of the bits of `mask` is set in a member of the class. */
static bool yield_class_bits(Builder *b, Call call, size_t offset, char letter, int32_t mask) {
    Node *member = load_metadata(b, load_class_in(b, call.args[0]), BASE_ADDRESS, offset, letter);
    Node *bits = ADD(b, IR_AND, TYPE_INT, member, constant_int(b->g, mask));
    return yield(b, call, add_boolean(b, test_not(is_zero(b, bits))));
}

INTRINSIC(is_array) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield_boolean(b, call, class_is_array(type));
    return yield_class_bits(b, call, offsetof(Class, component), 'I', -1);
}

INTRINSIC(is_primitive) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield_boolean(b, call, type->primitive);
    return yield_class_bits(b, call, offsetof(Class, primitive), 'B', UINT8_MAX);
}

INTRINSIC(is_interface) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield_boolean(b, call, class_is_interface(type));
    return yield_class_bits(b, call, offsetof(Class, access), 'C', ACC_INTERFACE);
}

INTRINSIC(is_hidden) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield_boolean(b, call, type->is_hidden);
    return yield_class_bits(b, call, offsetof(Class, is_hidden), 'B', UINT8_MAX);
}

INTRINSIC(component_type) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield_mirror(b, call, type->component);
    Node *component = load_injected(b, call.args[0], offsets.Class_componentType, 'L');
    component->stamp = stamp_of_class(known.Class, false);
    return yield(b, call, component);
}

/* The VM gives an interface Object for its superclass, and Java gives it none. */
INTRINSIC(superclass) {
    const Class *known_type = class_in(call.args[0]);
    if (known_type) return yield_mirror(b, call, class_is_interface(known_type) ? NULL : known_type->super);
    Node *type = load_class_in(b, call.args[0]);
    Node *super = load_metadata(b, type, BASE_ADDRESS, offsetof(Class, super), 'I');
    Node *access = load_metadata(b, type, BASE_ADDRESS, offsetof(Class, access), 'C');
    Edges without = {0};
    divert_unless(b, &without, test_not(is_zero(b, super)), 0.7f);
    divert_unless(b, &without, is_zero(b, ADD(b, IR_AND, TYPE_INT, access, constant_int(b->g, ACC_INTERFACE))), 0.9f);
    yield(b, call, load_mirror(b, super, BASE_ADDRESS));
    join(b, &without);
    return yield(b, call, constant_null(b->g));
}

INTRINSIC(modifiers) {
    Access access = {
        .offset = offsetof(Class, modifiers), .alias = ALIAS_UNKNOWN, .base_kind = BASE_ADDRESS, .letter = 'C'};
    Node *found = add_load(b, load_class_in(b, call.args[0]), constant_int(b->g, 0), access);
    call_unless(b, call, test_not(is_zero(b, found)), 1 - RARE);
    return yield(b, call, ADD(b, IR_AND, TYPE_INT, found, constant_int(b->g, MODIFIERS_ARE_KNOWN - 1)));
}

INTRINSIC(access_flags) {
    const Class *type = class_in(call.args[0]);
    if (type) return yield(b, call, constant_int(b->g, type->access));
    Node *mirror = check_null(b, call.args[0]);
    return yield(b, call, load_metadata(b, load_class_in(b, mirror), BASE_ADDRESS, offsetof(Class, access), 'C'));
}

/* Array.getLength */
INTRINSIC(array_length_of) {
    Node *array = call.args[0];
    Test exists = test_not(is_zero(b, array));
    Edges others = {0};
    divert_unless(b, &others, exists, 1 - RARE);
    if (element_letter(array)) {
        yield(b, call, length_of(b, refine(b, exists, array)));
    } else {
        Node *shape = load_metadata(b, refine(b, exists, array), BASE_CLASS, offsetof(Class, shape), 'B');
        divert_unless(b, &others, (Test){TEST_LT, true, shape, constant_int(b->g, SHAPE_REF_ARRAY)}, 1 - RARE);
        yield(b, call, load_injected(b, array, ARRAY_LENGTH_OFFSET, 'I'));
    }
    return call_where_diverted(b, call, &others);
}

/* Unsafe.allocateUninitializedArray. Allocation buffers are zeroed in bulk, so it is like any other array. */
INTRINSIC(new_primitive_array) {
    const Class *component = class_in(call.args[1]);
    if (!component || !component->primitive || component->primitive == 'V' || has_trapped(b, TRAP_INTRINSIC))
        return false;
    Class *type = primitive_array_class(component->primitive);
    Node *length = guard(b, (Test){TEST_LT, true, call.args[2], constant_int(b->g, 0)}, call.args[2], TRAP_INTRINSIC);
    return yield(b, call, new_array(b, constant_class(b->g, type), type->element_shift, length));
}

/* Array.newArray(componentType, length) */
INTRINSIC(new_array_by_mirror) {
    call_unless(b, call, test_not(is_zero(b, call.args[0])), 1 - RARE);
    call_unless(b, call, (Test){TEST_LT, true, call.args[1], constant_int(b->g, 0)}, 1 - RARE);
    Node *component = load_class_in(b, call.args[0]);
    Class *type = is_constant(component) ? query_array_class(b->c, node_address(component)) : NULL;
    if (type) return yield(b, call, new_array(b, constant_class(b->g, type), type->element_shift, call.args[1]));
    Access access = {
        .offset = offsetof(Class, array_class), .alias = ALIAS_UNKNOWN, .base_kind = BASE_ADDRESS, .letter = 'I'};
    Node *array_class = add_load(b, component, constant_int(b->g, 0), access);
    call_unless(b, call, test_not(is_zero(b, array_class)), 1 - RARE);
    call_unless(b, call, is_zero(b, load_metadata(b, component, BASE_ADDRESS, offsetof(Class, primitive), 'B')), 0.99f);
    Node *array = new_array(b, array_class, 2, call.args[1]);
    add(b, NODE(b->g, IR_KEEP_ALIVE, TYPE_VOID, call.args[0]));
    array->stamp.type = query_array_class(b->c, known.Object);
    return yield(b, call, array);
}

INTRINSIC(allocate_instance) {
    Class *type = class_in(call.args[1]);
    if (!type || type->shape >= SHAPE_REF_ARRAY || type == known.Class || type->access & (ACC_ABSTRACT | ACC_INTERFACE))
        return false;
    return yield(b, call, new_object(b, type));
}

/* Reflection.getCallerClass, where both the caller-sensitive method and its caller are in this compilation. */
INTRINSIC(caller_class) {
    const Scope *caller = b->scope->caller;
    if (!caller || !(b->scope->body->method->annotations & ANNOTATION_CALLER_SENSITIVE)) return false;
    const Method *method = caller->body->method;
    bool is_skipped = method->holder->is_reflection_accessor ||
                      method->annotations & (ANNOTATION_LAMBDA_FORM | ANNOTATION_CALLER_SENSITIVE);
    return !is_skipped && yield(b, call, constant_mirror(b->c, method->holder));
}

#define CLASS "java/lang/Class"
#define UNSAFE "jdk/internal/misc/Unsafe"

const Intrinsic class_intrinsics[] = {
    ROW(CLASS, "isInstance", "(Ljava/lang/Object;)Z", is_instance, 0),
    ROW(CLASS, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", cast, 0),
    ROW(CLASS, "isAssignableFrom", "(Ljava/lang/Class;)Z", is_assignable, 0),
    ROW(CLASS, "isArray", "()Z", is_array, 0),
    ROW(CLASS, "isPrimitive", "()Z", is_primitive, 0),
    ROW(CLASS, "isInterface", "()Z", is_interface, 0),
    ROW(CLASS, "isHidden", "()Z", is_hidden, 0),
    ROW(CLASS, "getComponentType", "()Ljava/lang/Class;", component_type, 0),
    ROW("java/lang/reflect/Array", "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", new_array_by_mirror, 0),
    ROW("jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;", caller_class, 0),
    ROW(UNSAFE, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", allocate_instance, 0),
    ROW(UNSAFE, "allocateUninitializedArray", "(" J_CLASS "I)" J_OBJECT, new_primitive_array, 0),
    ROW(CLASS, "getSuperclass", "()" J_CLASS, superclass, 0),
    ROW_IN(UNTIL_21, CLASS, "getModifiers", "()I", modifiers, 0),
    ROW("jdk/internal/reflect/Reflection", "getClassAccessFlags", "(" J_CLASS ")I", access_flags, 0),
    ROW("java/lang/reflect/Array", "getLength", "(" J_OBJECT ")I", array_length_of, 0),
    {0},
};
