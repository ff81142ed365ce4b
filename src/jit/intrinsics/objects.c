/* Object, Class, Thread, references, and what method handles ask of the compiler. */
#include "base/os.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

static Test is_zero(Builder *b, Node *value) { return (Test){TEST_EQ, false, value, constant(b->g, value->type, 0)}; }

static bool yield_boolean(Builder *b, Call call, bool value) { return yield(b, call, constant_int(b->g, value)); }

/* Object.<init> registers an object that has a finalizer. */
INTRINSIC(construct) {
    Stamp stamp = call.args[0]->stamp;
    if (stamp.exact && stamp.type->has_finalizer) {
        call_plainly(b, call);
        return true;
    }
    if (!stamp.exact && !(stamp.type && assume_no_finalizer(b->c, stamp.type)))
        call_unless(b, call,
                    is_zero(b, load_metadata(b, call.args[0], BASE_CLASS, offsetof(Class, has_finalizer), 'Z')),
                    1 - RARE);
    return yield(b, call, NULL);
}

static Node *load_mirror(Builder *b, Node *base, BaseKind kind) {
    Node *mirror = load_metadata(b, load_metadata(b, base, kind, offsetof(Class, mirror), 'I'), BASE_ADDRESS, 0, 'L');
    mirror->stamp = stamp_of_class(known.Class, true);
    return mirror;
}

INTRINSIC(get_class) {
    Stamp stamp = call.args[0]->stamp;
    return yield(b, call, stamp.exact ? constant_mirror(b->c, stamp.type) : load_mirror(b, call.args[0], BASE_CLASS));
}

INTRINSIC(hash_code) {
    call_unless(b, call, test_not(is_zero(b, call.args[0])), 1 - RARE);
    Node *hash = load_injected(b, call.args[0], offsetof(Object, hash), 'I');
    call_unless(b, call, test_not(is_zero(b, hash)), 0.95f);
    return yield(b, call, hash);
}

static Class *class_in(Node *mirror) {
    return node_origin(mirror)->op == IR_OBJECT ? node_origin(mirror)->object->mirror_of : NULL;
}

static Node *load_class(Builder *b, Node *mirror) {
    return class_in(mirror) ? constant_class(b->g, class_in(mirror))
                            : load_injected(b, mirror, offsets.Class_vm_class, 'I');
}

INTRINSIC(is_instance) {
    return yield(b, call, add_boolean(b, (Test){TEST_INSTANCE, false, call.args[1], load_class(b, call.args[0])}));
}

INTRINSIC(cast) {
    if (has_trapped(b, TRAP_INTRINSIC)) return false;
    return yield(b, call,
                 guard(b, (Test){TEST_CASTABLE, false, call.args[1], load_class(b, call.args[0])}, call.args[1],
                       TRAP_INTRINSIC));
}

INTRINSIC(is_assignable) {
    call_unless(b, call, test_not(is_zero(b, call.args[1])), 1 - RARE);
    Node *classes[] = {load_class(b, call.args[0]), load_class(b, call.args[1])};
    const Class *to = node_address(classes[0]), *from = node_address(classes[1]);
    if (to && from) return yield_boolean(b, call, to == from || class_is_subtype(from, to));
    return yield(b, call, add_leaf(b, TYPE_INT, (Leaf){leaf_is_assignable, 0}, 2, classes));
}

/* Tests at run time whether any of the bits of `mask` is set in a member of the class. */
static bool yield_class_bits(Builder *b, Call call, size_t offset, char letter, int32_t mask) {
    Node *member = load_metadata(b, load_class(b, call.args[0]), BASE_ADDRESS, offset, letter);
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
    return type && yield(b, call, type->component ? constant_mirror(b->c, type->component) : constant_null(b->g));
}

/* Array.newArray(componentType, length) */
INTRINSIC(new_array_by_mirror) {
    call_unless(b, call, test_not(is_zero(b, call.args[0])), 1 - RARE);
    call_unless(b, call, (Test){TEST_LT, true, call.args[1], constant_int(b->g, 0)}, 1 - RARE);
    Node *component = load_class(b, call.args[0]);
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

INTRINSIC(clone_array) {
    Stamp stamp = call.args[0]->stamp;
    if (!stamp.type || !class_is_subtype(stamp.type, known.Cloneable) || !class_is_array(stamp.type)) return false;
    Node *length = length_of(b, call.args[0]), *zero = constant_int(b->g, 0);
    Node *copy = new_array(b, ADD(b, IR_CLASS_OF, TYPE_INT, call.args[0]), stamp.type->element_shift, length);
    copy->stamp = stamp;
    Leaf leaf = {leaf_copy_any, ((uint64_t)1 << ARRAY_ALIASES) - 1};
    add_leaf(b, TYPE_VOID, leaf, 5, (Node *[]){call.args[0], zero, copy, zero, length});
    return yield(b, call, copy);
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

INTRINSIC(refers_to) {
    Node *referent = load_injected(b, call.args[0], offsets.Reference_referent, 'L');
    referent->is_fleeting = true;
    return yield(b, call, add_boolean(b, (Test){TEST_EQ, false, referent, call.args[1]}));
}

INTRINSIC(keep_alive) {
    add(b, NODE(b->g, IR_KEEP_ALIVE, TYPE_VOID, call.args[0]));
    return yield(b, call, NULL);
}

INTRINSIC(fence) {
    add_fence(b, self->variant);
    return yield(b, call, NULL);
}

INTRINSIC(first_argument) { return yield(b, call, call.args[0]); }

INTRINSIC(is_compile_constant) {
    return yield(b, call, constant_int(b->g, op_has(node_origin(call.args[0])->op, FLOATS)));
}

/* It is said to write everything, so that no work moves out from between two readings. */
INTRINSIC(nano_time) { return yield(b, call, add_leaf(b, TYPE_LONG, (Leaf){os_nanos, UINT64_MAX}, 0, NULL)); }

#define OBJECT "java/lang/Object"
#define CLASS "java/lang/Class"
#define UNSAFE "jdk/internal/misc/Unsafe"

const Intrinsic object_intrinsics[] = {
    ROW(OBJECT, "<init>", "()V", construct, 0),
    ROW(OBJECT, "getClass", "()Ljava/lang/Class;", get_class, 0),
    ROW(OBJECT, "hashCode", "()I", hash_code, 0),
    ROW(OBJECT, "clone", "()Ljava/lang/Object;", clone_array, 0),
    ROW("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", hash_code, 0),
    ROW("java/lang/System", "nanoTime", "()J", nano_time, 0),
    ROW(CLASS, "isInstance", "(Ljava/lang/Object;)Z", is_instance, 0),
    ROW(CLASS, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", cast, 0),
    ROW(CLASS, "isAssignableFrom", "(Ljava/lang/Class;)Z", is_assignable, 0),
    ROW(CLASS, "isArray", "()Z", is_array, 0),
    ROW(CLASS, "isPrimitive", "()Z", is_primitive, 0),
    ROW(CLASS, "isInterface", "()Z", is_interface, 0),
    ROW(CLASS, "isHidden", "()Z", is_hidden, 0),
    ROW(CLASS, "getComponentType", "()Ljava/lang/Class;", component_type, 0),
    ROW("java/lang/reflect/Array", "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", new_array_by_mirror, 0),
    ROW("java/lang/Thread", "onSpinWait", "()V", fence, FENCE_PAUSE),
    ROW("java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to, 0),
    ROW("java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to, 0),
    ROW("java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V", keep_alive, 0),
    ROW_IN(UNTIL_21, "java/security/AccessController", "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V",
           keep_alive, 0),
    ROW_IN(FROM_21, "java/lang/Thread", "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", keep_alive, 0),
    ROW("jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;", caller_class, 0),
    ROW("java/lang/invoke/MethodHandleImpl", "profileBoolean", "(Z[I)Z", first_argument, 0),
    ROW("java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(Ljava/lang/Object;)Z", is_compile_constant, 0),
    ROW(UNSAFE, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", allocate_instance, 0),
    ROW(UNSAFE, "loadFence", "()V", fence, FENCE_COMPILER),
    ROW(UNSAFE, "storeFence", "()V", fence, FENCE_COMPILER),
    ROW(UNSAFE, "fullFence", "()V", fence, FENCE_FULL),
    {0},
};
