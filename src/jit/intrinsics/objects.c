/* Object, System, references, and what method handles ask of the compiler. */
#include "base/os.h"
#include "jit/intrinsics/bytes.h"
#include "jit/intrinsics/intrinsics.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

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

INTRINSIC(get_class) {
    Stamp stamp = call.args[0]->stamp;
    return yield(b, call, stamp.exact ? constant_mirror(b->c, stamp.type) : load_mirror(b, call.args[0], BASE_CLASS));
}

INTRINSIC(hash_code) {
    call_unless(b, call, test_not(is_zero(b, call.args[0])), 1 - RARE);
    Node *hash = load_injected(b, call.args[0], offsetof(Object, hash), 'I');
    Edges unhashed = {0};
    divert_unless(b, &unhashed, test_not(is_zero(b, hash)), 0.95f);
    yield(b, call, hash);
    join(b, &unhashed);
    return yield(b, call, add_leaf(b, TYPE_INT, (Leaf){leaf_identity_hash, 0}, 1, call.args));
}

#define MOST_CLONED_BYTES 128

/* The VM has added fields to those other classes, which no Field describes. */
static bool is_cloned_by_fields(const Class *type) {
    return type->shape == SHAPE_PLAIN && !type->has_finalizer && !(type->access & (ACC_ABSTRACT | ACC_INTERFACE)) &&
           type->instance_bytes <= MOST_CLONED_BYTES && class_is_subtype(type, known.Cloneable) &&
           type != known.MemberName && !class_is_subtype(type, known.Thread);
}

/* Field by field, so that escape analysis can remove the copy or the original. A subclass's object takes the call. */
MAY_GC static bool clone_instance(Builder *b, Call call, Class *type) {
    if (!call.args[0]->stamp.exact && !assume_no_subclass(b->c, type))
        call_unless(b, call, (Test){TEST_EXACT, false, call.args[0], constant_class(b->g, type)}, 0.8f);
    Node *copy = new_object(b, type);
    for (const Class *holder = type; holder; holder = holder->super)
        for (const Field *field = holder->fields; field < holder->fields + holder->field_count; field++)
            if (!(field->access & ACC_STATIC))
                add_store(b, copy, constant_int(b->g, 0), load_field(b, call.args[0], field), field_access(field));
    return yield(b, call, copy);
}

MAY_GC static bool clone_array(Builder *b, Call call) {
    Stamp stamp = call.args[0]->stamp;
    Node *length = length_of(b, call.args[0]), *zero = constant_int(b->g, 0);
    char elements = element_letter(call.args[0]);
    int shift = type_shift(elements);
    if (has_trapped(b, TRAP_INTRINSIC))
        call_unless(b, call, (Test){TEST_LT, false, length, constant_int(b->g, (int32_t)(LONG_WORK_BYTES >> shift))},
                    0.9f);
    else
        guard_short(b, length, shift);
    Node *copy = new_array_for_copy(b, call.args[0], ADD(b, IR_CLASS_OF, TYPE_INT, call.args[0]), elements, length);
    copy->stamp = stamp;
    fill_new_array(b, copy, call.args[0], zero, length, elements);
    return yield(b, call, copy);
}

INTRINSIC(clone_object) {
    Class *type = call.args[0]->stamp.type;
    if (type && class_is_array(type)) return clone_array(b, call);
    return type && is_optimizing(b) && is_cloned_by_fields(type) && clone_instance(b, call, type);
}

INTRINSIC(get_referent) {
    Node *referent = load_injected(b, call.args[0], offsets.Reference_referent, 'L');
    referent->is_weak = true;
    return yield(b, call, referent);
}

INTRINSIC(refers_to) {
    Node *referent = load_injected(b, call.args[0], offsets.Reference_referent, 'L');
    referent->is_fleeting = true;
    /* A branch and not a value, since no later test may take the comparison over. */
    Edges others = {0};
    divert_unless(b, &others, (Test){TEST_EQ, false, referent, call.args[1]}, is_constant(call.args[1]) ? 0.1f : 0.9f);
    yield(b, call, constant_int(b->g, true));
    join(b, &others);
    return yield(b, call, constant_int(b->g, false));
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
INTRINSIC(read_clock) { return yield(b, call, add_leaf(b, TYPE_LONG, (Leaf){self->leaf, UINT64_MAX}, 0, NULL)); }

#define OBJECT "java/lang/Object"
#define UNSAFE "jdk/internal/misc/Unsafe"

const Intrinsic object_intrinsics[] = {
    ROW(OBJECT, "<init>", "()V", construct, 0),
    ROW(OBJECT, "getClass", "()Ljava/lang/Class;", get_class, 0),
    ROW(OBJECT, "hashCode", "()I", hash_code, 0),
    ROW(OBJECT, "clone", "()Ljava/lang/Object;", clone_object, 0),
    ROW("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", hash_code, 0),
    {"java/lang/System", "nanoTime", "()J", read_clock, .leaf = os_nanos},
    ROW("java/lang/Thread", "onSpinWait", "()V", fence, FENCE_PAUSE),
    ROW("java/lang/ref/Reference", "get0", "()Ljava/lang/Object;", get_referent, 0),
    ROW("java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to, 0),
    ROW("java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to, 0),
    ROW("java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V", keep_alive, 0),
    ROW_IN(UNTIL_21, "java/security/AccessController", "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V",
           keep_alive, 0),
    ROW_IN(FROM_21, "java/lang/Thread", "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", keep_alive, 0),
    ROW("java/lang/invoke/MethodHandleImpl", "profileBoolean", "(Z[I)Z", first_argument, 0),
    ROW("java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(Ljava/lang/Object;)Z", is_compile_constant, 0),
    ROW(UNSAFE, "loadFence", "()V", fence, FENCE_ACQUIRE),
    ROW(UNSAFE, "storeFence", "()V", fence, FENCE_RELEASE),
    ROW(UNSAFE, "fullFence", "()V", fence, FENCE_FULL),
    {0},
};
