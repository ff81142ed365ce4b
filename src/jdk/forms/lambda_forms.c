/* Bytecode for a LambdaForm, the JDK's description of what a method handle does.
 *
 * A form is a list of *names*. The first are its parameters; each of the others applies a function to earlier names and
 * to constants. Each name gets a local, and each function becomes a call or a few instructions. Forms with exception
 * handlers, loops or switches are left to the JDK. */
#include "classfile/descriptor.h"
#include "jdk/forms/form_class.h"
#include "jdk/forms/stand_ins.h"
#include "jdk/reflect_support.h"
#include "link/dynamic.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <string.h>

#define MOST_LOCALS 255
#define MOST_OBJECTS 1000

typedef struct {
    char type;
    int slot;
    const Class *known_class; /* That an earlier cast has shown its value to have. */
} Local;

typedef struct {
    Thread *t;
    FormClass f;
    Handle names;
    Local *locals; /* Parallel to `names`. */
    int most_operands;
} Translation;

static Object *name_at(const Translation *x, int index) { return array_load_ref(handle_get(x->names), index); }
static Object *function_at(const Translation *x, int index) { return BOUND_REF(name_at(x, index), Name_function); }
static Object *handle_at(const Translation *x, int index) {
    return BOUND_REF(function_at(x, index), NamedFunction_resolvedHandle);
}

/* The local of an argument that is a name, else NULL. */
static Local *local_of(const Translation *x, const Object *argument) {
    if (!argument || !class_is_boot(object_class(argument), SYMBOL("java/lang/invoke/LambdaForm$Name"))) return NULL;
    return &x->locals[BOUND_FIELD(argument, int16_t, Name_index)];
}

/* The verifier would not check an interface either. */
static bool needs_cast(const Class *wanted, const Class *known_class) {
    return wanted != known.Object && !class_is_interface(wanted) &&
           !(known_class && class_is_subtype(known_class, wanted));
}

static void emit_narrowing(ClassWriter *w, char type) {
    if (type == 'Z') writer_op(w, OP_iconst_1);
    if (strchr("ZBCS", type))
        writer_op(w, type == 'Z' ? OP_iand : type == 'B' ? OP_i2b : type == 'C' ? OP_i2c : OP_i2s);
}

static void push_local(Translation *x, Local *local, const Class *wanted) {
    ClassWriter *w = &x->f.w;
    writer_load(w, local->type, local->slot);
    if (wanted->primitive) {
        emit_narrowing(w, wanted->primitive);
    } else if (needs_cast(wanted, local->known_class)) {
        form_class_op(&x->f, OP_checkcast, wanted);
        writer_op(w, OP_dup);
        writer_store(w, 'L', local->slot);
        local->known_class = wanted;
    }
}

static bool push_argument(Translation *x, Object *argument, const Class *wanted) {
    Local *local = local_of(x, argument);
    if (local) {
        push_local(x, local, wanted);
    } else if (wanted->primitive) {
        Slot value;
        char type = TRY(box_value(argument, &value));
        writer_number(&x->f.w, type, (uint64_t)value.l);
    } else if (argument) {
        TRY(x->f.objects.count < MOST_OBJECTS && !needs_cast(wanted, object_class(argument)));
        form_push_object(&x->f, handle_new(x->t, argument));
    } else {
        writer_op(&x->f.w, OP_aconst_null);
    }
    return true;
}

/* `type` is the MethodType of the name's function. */
static bool push_arguments(Translation *x, int index, const Object *type) {
    const Object *arguments = BOUND_REF(name_at(x, index), Name_arguments), *types = BOUND_REF(type, MethodType_ptypes);
    x->most_operands = MAX(x->most_operands, 2 * array_length(arguments));
    for (int i = 0; i < array_length(arguments); i++)
        TRY(push_argument(x, array_load_ref(arguments, i), mirror_class(array_load_ref(types, i))));
    return true;
}

/* The member of a function that does nothing but use it, else NULL. */
static const Object *direct_member(const Translation *x, int index) {
    const Object *member = TRY(BOUND_REF(function_at(x, index), NamedFunction_member)), *handle = handle_at(x, index);
    const Class *type = handle ? object_class(handle) : NULL;
    TRY(!type || type->name == SYMBOL("java/lang/invoke/DirectMethodHandle") ||
        type->name == SYMBOL("java/lang/invoke/DirectMethodHandle$Accessor"));
    return mirror_class(object_load_ref(member, offsets.MemberName_clazz))->loader == boot_loader ? member : NULL;
}

static const Method *method_to_call(const Object *member) {
    TRY(member && object_load_ref(member, offsets.MemberName_method));
    const Method *method = member_name_method(member);
    return method_is_constructor(method) || method->annotations & ANNOTATION_CALLER_SENSITIVE ? NULL : method;
}

static const Field *field_to_read(const Object *member) {
    TRY(member && (member_name_kind(member) == REF_getField || member_name_kind(member) == REF_getStatic));
    int access = member_name_kind(member) == REF_getStatic ? ACC_STATIC : 0;
    const Class *holder = mirror_class(object_load_ref(member, offsets.MemberName_clazz));
    for (const Field *field = holder->fields; field != holder->fields + holder->field_count; field++)
        if ((field->access & ACC_STATIC) == access &&
            field->offset == FIELD(member, uint32_t, offsets.MemberName_vm_offset))
            return field;
    return NULL;
}

static const char *erased_descriptor(Arena *scratch, const Object *type) {
    SCOPED_SYMBOL *exact = member_type_descriptor(type);
    return exact ? arena_format(scratch, "%s", dynamic_erase(exact->text)->text) : NULL;
}

static bool emit_call(Translation *x, int index, const Object *type) {
    const Object *member = direct_member(x, index);
    const Method *method = method_to_call(member);
    const Field *field = field_to_read(member);
    if (!method && !field) {
        form_push_object(&x->f, handle_new(x->t, TRY(handle_at(x, index))));
        form_class_op(&x->f, OP_checkcast, known.MethodHandle);
    }
    TRY(push_arguments(x, index, type));
    if (method)
        form_call(&x->f, method);
    else if (field)
        form_field_op(&x->f, field->access & ACC_STATIC ? OP_getstatic : OP_getfield, field);
    else
        writer_member_op(&x->f.w, OP_invokevirtual, known.MethodHandle->name->text, "invokeBasic",
                         TRY(erased_descriptor(x->f.w.scratch, type)));
    return true;
}

static void store_result(Translation *x, int index) {
    if (x->locals[index].type != 'V') writer_store(&x->f.w, x->locals[index].type, x->locals[index].slot);
}

static MAY_THROW Object *function_type(const Translation *x, int index) {
    const Object *handle = handle_at(x, index), *function = function_at(x, index);
    if (handle) return BOUND_REF(handle, MethodHandle_type);
    Slot type;
    TRY(call_bound(x->t, object_class(function), NamedFunction_methodType, ARGS(slot_object(function)), &type));
    return ref_decode(type.ref);
}

/* The name chooses one of two handles, and the next one calls it. Each gets a call of its own, so that the compiler
 * sees two constants. */
static MAY_THROW bool emit_alternatives(Translation *x, int index) {
    ClassWriter *w = &x->f.w;
    TRY(index + 1 < array_length(handle_get(x->names)));
    const Object *type = TRY(function_type(x, index + 1)), *arguments = BOUND_REF(name_at(x, index), Name_arguments);
    size_t bytes = (size_t)(index + 1) * sizeof *x->locals;
    TRY(push_argument(x, array_load_ref(arguments, 0), primitive_class('Z')));
    const Local *before = arena_copy(w->scratch, x->locals, bytes);
    Branch branch = writer_branch(w, OP_ifeq);
    for (int side = 1; side <= 2; side++) {
        TRY(push_argument(x, array_load_ref(arguments, side), known.Object));
        store_result(x, index);
        TRY(emit_call(x, index + 1, type));
        store_result(x, index + 1);
        Branch taken = branch;
        if (side == 1) branch = writer_branch(w, OP_goto);
        writer_landing(w, taken);
        memcpy(x->locals, before, bytes);
    }
    return true;
}

/* The instructions for arrays come in the order int, long, float, double, reference, byte, char, short. */
static Opcode array_opcode(Opcode for_int, const Object *type) {
    static const char order[] = "IJFDLBCS";
    char element = mirror_class(array_load_ref(BOUND_REF(type, MethodType_ptypes), 0))->component->primitive ?: 'L';
    return for_int + (strchr(order, element == 'Z' ? 'B' : element) - order);
}

static void push_zero(ClassWriter *w, char type) {
    if (type == 'L')
        writer_op(w, OP_aconst_null);
    else if (type != 'V')
        writer_number(w, type, 0);
}

/* The constant of MethodHandleImpl.Intrinsic for a function that the generator must know. */
static const char *intrinsic_at(const Translation *x, int index) {
    const Object *handle = handle_at(x, index);
    if (!handle || object_class(handle)->name != SYMBOL(INTRINSIC_HANDLE)) return "NONE";
    return string_to_utf8(x->f.w.scratch, BOUND_REF(BOUND_REF(handle, IntrinsicMethodHandle_intrinsicName), Enum_name));
}

static bool emit_function(Translation *x, int index, const Object *type, const char *intrinsic) {
    ClassWriter *w = &x->f.w;
    if (strcmp(intrinsic, "NONE") == 0) return emit_call(x, index, type);
    TRY(push_arguments(x, index, type));
    if (strcmp(intrinsic, "ARRAY_LOAD") == 0)
        writer_op(w, array_opcode(OP_iaload, type));
    else if (strcmp(intrinsic, "ARRAY_STORE") == 0)
        writer_op(w, array_opcode(OP_iastore, type));
    else if (strcmp(intrinsic, "ARRAY_LENGTH") == 0)
        writer_op(w, OP_arraylength);
    else if (strcmp(intrinsic, "ZERO") == 0)
        push_zero(w, x->locals[index].type);
    else
        return strcmp(intrinsic, "IDENTITY") == 0;
    return true;
}

static MAY_THROW bool emit_names(Translation *x, int first) {
    for (int i = first; i < array_length(handle_get(x->names)); i++) {
        const char *intrinsic = intrinsic_at(x, i);
        if (strcmp(intrinsic, "SELECT_ALTERNATIVE") == 0) {
            TRY(emit_alternatives(x, i++));
        } else {
            const Object *type = TRY(function_type(x, i));
            TRY(emit_function(x, i, type, intrinsic));
            store_result(x, i);
        }
    }
    return true;
}

/* Returns how many slots they take. */
static int place_locals(Translation *x) {
    int count = array_length(handle_get(x->names)), slot = 0;
    x->locals = ARENA_ARRAY(x->f.w.scratch, Local, count);
    for (int i = 0; i < count; i++) {
        char type = (char)BOUND_FIELD(BOUND_REF(name_at(x, i), Name_type), uint16_t, BasicType_btChar);
        x->locals[i] = (Local){.type = type, .slot = slot};
        slot += type_slots(type);
    }
    return slot;
}

static void emit_return(Translation *x, int result) {
    char type = result < 0 ? 'V' : x->locals[result].type;
    if (type != 'V') writer_load(&x->f.w, type, x->locals[result].slot);
    writer_return(&x->f.w, type);
}

Object *lambda_form_compile(Thread *t, Slot *args) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Handle form = {&args[0].ref}, type = {&args[1].ref};
    /* Such as DMH.invokeStatic, or only the method's name. */
    char *label =
        string_to_utf8(&scratch, BOUND_REF(BOUND_REF(handle_get(form), LambdaForm_kind), Kind_defaultLambdaName));
    char *dot = strchr(label, '.');
    if (dot) *dot = '\0';
    Translation x = {.t = t,
                     .f = form_class_begin(&scratch, dot ? label : "MH"),
                     .names = handle_new(t, BOUND_REF(handle_get(form), LambdaForm_names))};
    int slots = place_locals(&x);
    TRY(slots <= MOST_LOCALS);
    form_keep_object(&x.f, form); /* The JDK's caches hold it softly, and would make it again while it is in use. */
    Object *only_handle = BOUND_REF(handle_get(form), LambdaForm_customized);
    if (only_handle) {
        form_push_object(&x.f, handle_new(t, only_handle));
        writer_store(&x.f.w, 'L', 0);
    }
    TRY(emit_names(&x, BOUND_FIELD(handle_get(form), int32_t, LambdaForm_arity)));
    emit_return(&x, BOUND_FIELD(handle_get(form), int32_t, LambdaForm_result));
    TRY(x.f.w.code.count <= INT16_MAX);
    writer_add_method(&x.f.w, ACC_STATIC, dot ? dot + 1 : label, TRY(erased_descriptor(&scratch, handle_get(type))),
                      x.most_operands + 3, slots);
    bool is_inlined = BOUND_FIELD(handle_get(form), bool, LambdaForm_forceInline);
    Method *entry =
        TRY(form_class_define(t, &x.f, is_inlined ? ANNOTATION_FORCE_INLINE : ANNOTATION_DONT_INLINE))->methods;
    Handle member = handle_new(t, TRY(form_member_name(t, entry)));
    TRY_STORE_BOUND(t, member, MemberName_name, string_intern_symbol(t, entry->name));
    TRY_STORE_BOUND(t, member, MemberName_type, handle_get(type));
    return handle_get(member);
}
