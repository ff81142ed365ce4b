/* The method handles inside reflection's accessors. The JDK would compose each of a direct handle and adapters for its
 * arguments. Here each is one method that does the same conversions, in a handle that has nothing but that method.
 * The accessor around it stays the JDK's, with all its checks and messages. */
#include "classfile/descriptor.h"
#include "jdk/forms/form_class.h"
#include "jdk/forms/stand_ins.h"
#include "jdk/reflect.h"
#include "jdk/reflect_support.h"
#include "link/dynamic.h"
#include "link/initialize.h"
#include "runtime/calls.h"

#include <string.h>

#define MOST_SEPARATE_ARGUMENTS 3 /* The JDK passes more than these in one array. */
#define MOST_HANDLE_SLOTS 250     /* Near the limit of a method handle, the JDK chooses the way. */

static MAY_THROW Class *direct_handle_class(Thread *t) {
    return class_load(t, boot_loader, SYMBOL("java/lang/invoke/DirectMethodHandle"));
}

/* The JDK's classes for handles stay uninitialized: none of their code ever sees these objects. */
static MAY_THROW Object *handle_for(Thread *t, Method *entry) {
    HANDLE_SCOPE(t);
    Class *type = TRY(direct_handle_class(t));
    TRY(class_link(t, type) && class_link(t, known.LambdaForm));
    Handle member = handle_new(t, TRY(form_member_name(t, entry)));
    Handle form = handle_new(t, TRY(object_new(t, known.LambdaForm)));
    object_store_ref(handle_get(form), offsets.LambdaForm_vmentry, handle_get(member));
    Object *handle = TRY(object_new(t, type));
    object_store_ref(handle, offsets.MethodHandle_form, handle_get(form));
    return handle;
}

/* By the JDK's own methods, whose exceptions become the causes and messages that the program sees. */
static MAY_THROW bool emit_conversion(Thread *t, FormClass *f, const Class *to) {
    if (to->primitive) {
        const Class *conversions = TRY(boot_class(t, "sun/invoke/util/ValueConversions"));
        writer_op(&f->w, OP_iconst_0); /* Widening only. */
        form_call(f, bound_method(conversions, ValueConversions_unboxBoolean + primitive_order(to->primitive)));
    } else if (to != known.Object) {
        form_class_op(f, OP_ldc_w, to);
        writer_op(&f->w, OP_swap);
        form_call(f, bound_method(known.Class, Class_cast));
    }
    return true;
}

/* The handle's parameters from `first` on hold the arguments. Returns how many locals the method has, or 0. */
static MAY_THROW int emit_arguments(Thread *t, FormClass *f, Handle types, int first) {
    int count = array_length(handle_get(types));
    bool are_separate = count <= MOST_SEPARATE_ARGUMENTS;
    for (int i = 0; i < count; i++) {
        writer_load(&f->w, 'L', are_separate ? first + i : first);
        if (!are_separate) {
            writer_int(&f->w, (int16_t)i);
            writer_op(&f->w, OP_aaload);
        }
        TRY(emit_conversion(t, f, mirror_class(array_load_ref(handle_get(types), i))));
    }
    return first + (are_separate ? count : 1);
}

/* Ends the method, which takes `locals` references and returns the one on the stack. */
static MAY_THROW Object *finish_call(Thread *t, FormClass *f, const Method *target, int locals) {
    const char *parameters = "";
    for (int i = 0; i < locals; i++) parameters = arena_format(f->w.scratch, "%s" J_OBJECT, parameters);
    writer_return(&f->w, 'L');
    writer_add_method(&f->w, ACC_STATIC, "invoke", arena_format(f->w.scratch, "(%s)" J_OBJECT, parameters),
                      target->argument_slots + 3, locals);
    return handle_for(t, TRY(form_class_define(t, f, ANNOTATION_FORCE_INLINE))->methods);
}

Object *method_accessor_handle(Thread *t, Slot *args) {
    bool is_caller_sensitive = args[1].i;
    if (is_caller_sensitive) return NULL;
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    const Method *target = reflect_to_method(ref_decode(args[0].ref));
    Handle types = handle_new(t, BOUND_REF(ref_decode(args[0].ref), Method_parameterTypes));
    FormClass f = form_class_begin(&scratch, "Reflection");
    if (!method_is_static(target)) {
        writer_load(&f.w, 'L', 1);
        form_class_op(&f, OP_checkcast, target->holder);
    }
    int locals = TRY(emit_arguments(t, &f, types, 2));
    form_call(&f, target);
    if (target->result_type == 'V') {
        writer_op(&f.w, OP_aconst_null);
    } else if (target->result_type != 'L') {
        const Class *box = TRY(boot_class(t, box_name(target->result_type)));
        form_call(&f, bound_method(box, Boolean_valueOf + primitive_order(target->result_type)));
    }
    return finish_call(t, &f, target, locals);
}

/* The JDK's own method does it, for the sake of an initializer's stack trace. */
static MAY_THROW bool initialize(Thread *t, const Class *type) {
    const Class *factory = TRY(boot_class(t, ACCESSOR_FACTORY));
    return call_bound(t, factory, AccessorFactory_ensureClassInitialized, ARGS(slot_object(class_mirror(type))), NULL);
}

static MAY_THROW Object *constructor_accessor(Thread *t, const Class *type, Handle reflected) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    const Method *target = reflect_to_method(handle_get(reflected));
    Handle types = handle_new(t, BOUND_REF(handle_get(reflected), Constructor_parameterTypes));
    TRY(initialize(t, type));
    FormClass f = form_class_begin(&scratch, "Reflection");
    form_class_op(&f, OP_new, type);
    writer_op(&f.w, OP_dup);
    int locals = TRY(emit_arguments(t, &f, types, 1));
    form_call(&f, target);
    Class *accessor = TRY(boot_class(t, "jdk/internal/reflect/DirectConstructorHandleAccessor"));
    const Object *handle = TRY(finish_call(t, &f, target, locals));
    return call_bound_constructor(t, accessor, ConstructorAccessor_new,
                                  ARGS(slot_handle(reflected), slot_object(handle)));
}

Object *constructor_accessor_new(Thread *t, Slot *args) {
    Slot is_native;
    TRY(call_bound(t, TRY(boot_class(t, ACCESSOR_FACTORY)), AccessorFactory_useNativeAccessor, args, &is_native));
    if (is_native.i) return NULL;
    return constructor_accessor(t, reflect_to_method(ref_decode(args[0].ref))->holder, (Handle){&args[0].ref});
}

/* It allocates one class, and runs the constructor of a superclass. */
Object *serial_constructor_accessor_new(Thread *t, Slot *args) {
    const Class *type = mirror_class(ref_decode(args[0].ref));
    const Method *target = reflect_to_method(ref_decode(args[1].ref));
    TRY(type->file && !(type->access & ACC_ABSTRACT) && type != known.Class && class_is_subtype(type, target->holder));
    TRY(target->argument_slots <= MOST_HANDLE_SLOTS);
    return constructor_accessor(t, type, (Handle){&args[1].ref});
}

/* Fields. */

static char basic_type(char type) { return strchr("ZBCS", type) ? 'I' : type; }

static const char *basic_descriptor(Arena *scratch, char type) {
    return type == 'L' ? J_OBJECT : arena_format(scratch, "%c", basic_type(type));
}

static MAY_THROW bool emit_holder(Thread *t, FormClass *f, const Field *field) {
    if (field->access & ACC_STATIC) return true;
    writer_load(&f->w, 'L', 1);
    Branch is_there = writer_branch(&f->w, OP_ifnonnull);
    writer_op(&f->w, OP_aconst_null);
    form_call(f, bound_method(TRY(direct_handle_class(t)), DirectMethodHandle_checkBase)); /* It throws. */
    writer_op(&f->w, OP_pop);
    writer_landing(&f->w, is_there);
    writer_load(&f->w, 'L', 1);
    form_class_op(f, OP_checkcast, field->holder);
    return true;
}

static MAY_THROW bool add_getter(Thread *t, FormClass *f, const Field *field) {
    bool is_static = field->access & ACC_STATIC;
    TRY(emit_holder(t, f, field));
    form_field_op(f, is_static ? OP_getstatic : OP_getfield, field);
    writer_return(&f->w, field->type);
    const char *descriptor = arena_format(f->w.scratch, "(" J_OBJECT "%s)%s", is_static ? "" : J_OBJECT,
                                          basic_descriptor(f->w.scratch, field->type));
    writer_add_method(&f->w, ACC_STATIC, "get", descriptor, 2, 2);
    return true;
}

/* No instruction may store into another class's final field, so Unsafe does that. */
static MAY_THROW bool add_setter(Thread *t, FormClass *f, const Field *field, const Class *type) {
    bool is_static = field->access & ACC_STATIC;
    const Class *unsafe = field->access & ACC_FINAL ? TRY(boot_class(t, "jdk/internal/misc/Unsafe")) : NULL;
    if (unsafe) form_field_op(f, OP_getstatic, bound_field(unsafe, Unsafe_theUnsafe));
    TRY(emit_holder(t, f, field));
    if (unsafe) writer_number(&f->w, 'J', field->offset);
    writer_load(&f->w, field->type, is_static ? 1 : 2);
    if (field->type == 'L' && type != known.Object) form_class_op(f, OP_checkcast, type);
    if (unsafe)
        form_call(f, bound_method(unsafe, Unsafe_putBoolean + primitive_order(field->type)));
    else
        form_field_op(f, is_static ? OP_putstatic : OP_putfield, field);
    writer_return(&f->w, 'V');
    const char *descriptor = arena_format(f->w.scratch, "(" J_OBJECT "%s%s)V", is_static ? "" : J_OBJECT,
                                          basic_descriptor(f->w.scratch, field->type));
    writer_add_method(&f->w, ACC_STATIC, "set", descriptor, 6, 4);
    return true;
}

Object *field_accessor_new(Thread *t, Slot *args) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    const Field *field = reflect_to_field(ref_decode(args[0].ref));
    const Class *type = mirror_class(BOUND_REF(ref_decode(args[0].ref), Field_type));
    bool is_read_only = args[1].i, is_static = field->access & ACC_STATIC;
    /* Only a program that has changed a Field's modifiers gets past the JDK's own checks of these. */
    TRY(is_read_only || !field_is_trusted_final(field));
    TRY(BOUND_FIELD(ref_decode(args[0].ref), int32_t, Field_modifiers) == (field->access & FIELD_MODIFIERS));
    TRY(initialize(t, field->holder));
    FormClass f = form_class_begin(&scratch, "Reflection");
    TRY(add_getter(t, &f, field) && (is_read_only || add_setter(t, &f, field, type)));
    Class *form = TRY(form_class_define(t, &f, ANNOTATION_FORCE_INLINE));
    Handle getter = handle_new(t, TRY(handle_for(t, &form->methods[0])));
    Handle setter = handle_new(t, is_read_only ? NULL : TRY(handle_for(t, &form->methods[1])));
    Binding constructor = BooleanFieldAccessor_new + primitive_order(field->type);
    Class *accessor = TRY(boot_class(t, binding_row(constructor)->holder));
    return call_bound_constructor(
        t, accessor, constructor,
        ARGS(args[0], slot_handle(getter), slot_handle(setter), slot_int(is_read_only), slot_int(is_static)));
}
