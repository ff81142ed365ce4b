/* java.lang.invoke.MethodHandleNatives: MemberName, the JDK's reference to a method or a field, and call sites. */
#include "jdk/builtins.h"
#include "jdk/reflect.h"
#include "jdk/reflect_support.h"
#include "link/dynamic.h"
#include "link/initialize.h"
#include "link/resolve.h"
#include "runtime/strings.h"

#include <string.h>

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define INCOMPATIBLE "java/lang/IncompatibleClassChangeError"

/* MemberName.flags, above the modifiers. */
enum {
    IS_METHOD = 1 << 16,
    IS_CONSTRUCTOR = 1 << 17,
    IS_FIELD = 1 << 18,
    IS_CALLER_SENSITIVE = 1 << 20,
    IS_TRUSTED_FINAL = 1 << 21,
    KIND_SHIFT = 24,
};

enum { LOOKUP_UNCONDITIONAL = 0x20 }; /* The mode of MethodHandles.publicLookup(). */

static int32_t member_flags(const Object *member) { return FIELD(member, int32_t, offsets.MemberName_flags); }
ReferenceKind member_name_kind(const Object *member) { return member_flags(member) >> KIND_SHIFT & 15; }
static Object *member_mirror(const Object *member) { return object_load_ref(member, offsets.MemberName_clazz); }

static void member_set(Object *member, const Class *holder, int32_t flags, ReferenceKind kind) {
    object_store_ref(member, offsets.MemberName_clazz, class_mirror(holder));
    FIELD(member, int32_t, offsets.MemberName_flags) = flags | kind << KIND_SHIFT;
}

static void member_set_field(Object *member, const Field *field, bool is_setter) {
    ReferenceKind kind = field->access & ACC_STATIC ? (is_setter ? REF_putStatic : REF_getStatic)
                                                    : (is_setter ? REF_putField : REF_getField);
    int32_t flags =
        (field->access & FIELD_MODIFIERS) | IS_FIELD | (field_is_trusted_final(field) ? IS_TRUSTED_FINAL : 0);
    member_set(member, field->holder, flags, kind);
    FIELD(member, uint32_t, offsets.MemberName_vm_offset) = field->offset;
}

Object *resolved_method_name_new(Thread *t, Method *method) {
    TRY(class_initialize(t, known.ResolvedMethodName));
    Object *resolved = TRY(object_new(t, known.ResolvedMethodName));
    FIELD(resolved, MetaRef, offsets.ResolvedMethodName_vm_method) = meta_ref(method);
    object_store_ref(resolved, offsets.ResolvedMethodName_vm_holder, class_mirror(method->holder));
    return resolved;
}

int32_t member_name_flags(const Method *method) {
    return (method->access & METHOD_MODIFIERS) | (method_is_constructor(method) ? IS_CONSTRUCTOR : IS_METHOD) |
           (method->annotations & ANNOTATION_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0);
}

MAY_THROW static bool member_set_method(Thread *t, Handle member, Method *method, const Class *holder,
                                        ReferenceKind kind) {
    const Object *resolved = TRY(resolved_method_name_new(t, method));
    object_store_ref(handle_get(member), offsets.MemberName_method, resolved);
    member_set(handle_get(member), holder, member_name_flags(method), kind);
    return true;
}

bool member_name_set_direct(Thread *t, Handle member, Method *method) {
    return member_set_method(t, member, method, method->holder,
                             method_is_static(method) ? REF_invokeStatic : REF_invokeSpecial);
}

/* For an ordinary call through the class `named`. The reference kind tells the JDK which jump to use. */
MAY_THROW static bool member_set_dispatched(Thread *t, Handle member, Method *method, const Class *named) {
    const Class *holder = method->holder;
    if (method->table_index < 0 || ((method->access | holder->access) & ACC_FINAL))
        return member_name_set_direct(t, member, method);
    if (!class_is_interface(holder)) return member_set_method(t, member, method, holder, REF_invokeVirtual);
    /* The JDK takes a virtual call's class for a real class, so one that inherits from an interface stands in. */
    if (!class_is_interface(named)) return member_set_method(t, member, method, named, REF_invokeVirtual);
    return member_set_method(t, member, method, holder, REF_invokeInterface);
}

/* From a Field, Method or Constructor. A signature-polymorphic method has no one meaning, and is left to the JDK. */
BUILTIN(member_init, NATIVES, "init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V") {
    const Object *reflected = argument_object(args, 1);
    if (object_class(reflected)->name == SYMBOL("java/lang/reflect/Field")) {
        member_set_field(argument_object(args, 0), reflect_to_field(reflected), false);
        return NO_RESULT;
    }
    Method *method = reflect_to_method(reflected);
    if (method_is_signature_polymorphic(method)) return NO_RESULT;
    return slot_int(class_link(t, method->holder) &&
                    member_set_dispatched(t, argument_handle(args, 0), method, method->holder));
}

/* Only a stack frame's MemberName comes without a name and a type; the JDK parses the descriptor when it needs to. */
MAY_THROW static bool expand(Thread *t, Handle member) {
    if (!object_load_ref(handle_get(member), offsets.MemberName_method))
        return throw_new(t, "java/lang/InternalError", "nothing to expand");
    const Method *method = member_name_method(handle_get(member));
    if (!member_mirror(handle_get(member))) TRY_STORE_BOUND(t, member, MemberName_clazz, class_mirror(method->holder));
    if (!BOUND_REF(handle_get(member), MemberName_name))
        TRY_STORE_BOUND(t, member, MemberName_name, string_intern_symbol(t, method->name));
    if (!BOUND_REF(handle_get(member), MemberName_type))
        TRY_STORE_BOUND(t, member, MemberName_type,
                        string_from_utf8(t, method->descriptor->text, method->descriptor->length));
    return true;
}

BUILTIN(member_expand, NATIVES, "expand", "(Ljava/lang/invoke/MemberName;)V") {
    return slot_int(expand(t, argument_handle(args, 0)));
}

/* Resolution. */

/* Writes a Class's field descriptor at text + length, unless `text` is NULL. Returns the new length. */
static size_t append_descriptor(char *text, size_t length, const Object *mirror) {
    const Class *type = mirror_class(mirror);
    if (type->primitive) {
        if (text) text[length] = type->primitive;
        return length + 1;
    }
    size_t affix = !class_is_array(type), end = length + type->name->length + 2 * affix;
    if (!text) return end;
    text[length] = 'L';
    text[end - 1] = ';';
    memcpy(text + length + affix, type->name->text, type->name->length);
    return end;
}

/* The same for a Class or a MethodType, from the start of `text`. */
static size_t write_descriptor(char *text, const Object *type) {
    if (object_class(type) == known.Class) return append_descriptor(text, 0, type);
    const Object *parameters = BOUND_REF(type, MethodType_ptypes);
    size_t length = 1;
    for (int32_t i = 0; i < array_length(parameters); i++)
        length = append_descriptor(text, length, array_load_ref(parameters, i));
    if (text) {
        text[0] = '(';
        text[length] = ')';
    }
    return append_descriptor(text, length + 1, BOUND_REF(type, MethodType_rtype));
}

Symbol *member_type_descriptor(const Object *type) {
    if (object_class(type) == known.String) return string_to_symbol(type);
    size_t length = write_descriptor(NULL, type);
    if (length > SYMBOL_MAX_LENGTH) return NULL;
    SCRATCH_ARENA(scratch);
    char *text = arena_allocate(&scratch, length);
    write_descriptor(text, type);
    return symbol_intern(text, length);
}

typedef struct {
    Class *accessor; /* NULL if the JDK trusts the lookup, or checks all of its rights itself. */
    Class *named;
    Symbol *name, *descriptor;
    ReferenceKind kind;
    bool is_speculative;
} Request;

/* A speculative miss is common as the JDK starts, so it costs no exception. Returns false. */
MAY_GC static bool not_found(Thread *t, const Request *request) {
    if (request->is_speculative) return false;
    if (request->kind <= REF_putStatic) return throw_new(t, "java/lang/NoSuchFieldError", "field resolution failed");
    return throw_new(t, "java/lang/NoSuchMethodError", "method resolution failed");
}

/* The JDK checks access to a field itself. */
MAY_GC static bool resolve_field_member(Thread *t, Handle member, const Request *request) {
    const Field *field = TRY(resolve_field_in(t, NULL, request->named, request->name, request->descriptor));
    member_set_field(handle_get(member), field, request->kind >= REF_putField);
    return true;
}

MAY_THROW static bool check_method_kind(Thread *t, const Method *method, const Request *request) {
    SCRATCH_ARENA(scratch);
    if (method_is_constructor(method) && method->holder != request->named)
        return throw_new(t, "java/lang/NoSuchMethodError", "%s: method '%s%s' not found",
                         class_external_name(&scratch, request->named), method->name->text, method->descriptor->text);
    if (method_is_static(method) != (request->kind == REF_invokeStatic))
        return throw_new(t, INCOMPATIBLE, "%s method '%s'",
                         method_is_static(method) ? "Expecting non-static" : "Expected static",
                         method_external_name(&scratch, method));
    return true;
}

MAY_GC static bool resolve_method_member(Thread *t, Handle member, const Request *request) {
    Class *named = request->named;
    ReferenceKind kind = request->kind;
    if (request->is_speculative && named != known.MethodHandle &&
        !lookup_method(named, request->name, request->descriptor))
        return false;
    bool dispatches = kind == REF_invokeVirtual || kind == REF_invokeInterface;
    Method *method = TRY(resolve_method_in(t, request->accessor, named, request->name, request->descriptor,
                                           dispatches ? kind == REF_invokeInterface : class_is_interface(named)));
    TRY(check_method_kind(t, method, request));
    if (method_is_signature_polymorphic(method)) {
        method = dynamic_jump_method(method, request->descriptor);
        if (!method) return not_found(t, request);
    } else if (kind == REF_invokeSpecial) {
        method = TRY(select_special(t, request->accessor, named, method));
    }
    return dispatches ? member_set_dispatched(t, member, method, named) : member_name_set_direct(t, member, method);
}

MAY_GC static bool resolve_member(Thread *t, Handle member, const Request *request) {
    Class *named = request->named;
    if (!request->name || !request->descriptor || named->primitive || request->name == SYMBOL("<clinit>"))
        return not_found(t, request);
    if (named->file) TRY(class_link(t, named));
    return request->kind <= REF_putStatic ? resolve_field_member(t, member, request)
                                          : resolve_method_member(t, member, request);
}

/* resolve(member, caller, lookupMode, speculative). The JDK has checked the caller's access to the class. */
BUILTIN(member_resolve, NATIVES, "resolve",
        "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;") {
    const Object *member = argument_object(args, 0), *caller = argument_object(args, 1);
    if (object_load_ref(member, offsets.MemberName_method)) return args[0];
    const Object *mirror = member_mirror(member), *name = BOUND_REF(member, MemberName_name),
                 *type = BOUND_REF(member, MemberName_type);
    if (!mirror || !name || !type) return slot_int(throw_new(t, ILLEGAL_ARGUMENT, "nothing to resolve"));
    SCOPED_SYMBOL *name_symbol = string_to_symbol(name);
    SCOPED_SYMBOL *descriptor = member_type_descriptor(type);
    Request request = {
        .accessor = caller && !(args[2].i & LOOKUP_UNCONDITIONAL) ? mirror_class(caller) : NULL,
        .named = mirror_class(mirror),
        .name = name_symbol,
        .descriptor = descriptor,
        .kind = member_name_kind(member),
        .is_speculative = args[3].i,
    };
    if (resolve_member(t, argument_handle(args, 0), &request)) return args[0];
    if (request.is_speculative && !exception_pending_is(t, "java/lang/VirtualMachineError")) exception_take(t);
    return NO_RESULT;
}

/* Fields are reached through Unsafe. */

BUILTIN(member_field_offset, NATIVES, "objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J") {
    return slot_long(FIELD(argument_object(args, 0), uint32_t, offsets.MemberName_vm_offset));
}
BUILTIN_ALIAS(member_field_offset, NATIVES, "staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J");

BUILTIN(member_static_base, NATIVES, "staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;") {
    return slot_object(member_mirror(argument_object(args, 0)));
}

/* For the JDK's assertions: a field's offset and class, or a method's table index, if it dispatches, and itself. */
MAY_THROW static Object *vm_info(Thread *t, Handle member) {
    HANDLE_SCOPE(t);
    ReferenceKind kind = member_name_kind(handle_get(member));
    bool is_field = member_flags(handle_get(member)) & IS_FIELD;
    int64_t index = -1;
    if (is_field) index = FIELD(handle_get(member), uint32_t, offsets.MemberName_vm_offset);
    if (kind == REF_invokeVirtual || kind == REF_invokeInterface)
        index = member_name_method(handle_get(member))->table_index;
    Handle box = handle_new(t, TRY(box_new(t, 'J', slot_long(index))));
    Object *info = TRY(array_of(t, known.Object, 2));
    array_store_ref(info, 0, handle_get(box));
    array_store_ref(info, 1, is_field ? member_mirror(handle_get(member)) : handle_get(member));
    return info;
}

BUILTIN(member_vm_info, NATIVES, "getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;") {
    return slot_object(vm_info(t, argument_handle(args, 0)));
}

/* A program's subclass may declare a `target` of its own. */
static const Class *call_site_class(const Object *site) {
    const Class *type = object_class(site);
    while (type->super != known.Object) type = type->super;
    return type;
}

BUILTIN(set_call_site_target, NATIVES, "setCallSiteTargetNormal",
        "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V") {
    Object *site = argument_object(args, 0);
    object_store_ref(site, bound_field(call_site_class(site), CallSite_target)->offset, argument_object(args, 1));
    FULL_FENCE();
    if (hooks.call_site_changed) hooks.call_site_changed(t, site);
    return NO_RESULT;
}
BUILTIN_ALIAS(set_call_site_target, NATIVES, "setCallSiteTargetVolatile",
              "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V");

BUILTIN_ALIAS(builtin_nothing, NATIVES, "registerNatives", "()V");
BUILTIN_ALIAS(builtin_nothing, NATIVES, "getNamedCon", "(I[Ljava/lang/Object;)I");
BUILTIN_ALIAS_IN(ONLY_17, builtin_nothing, NATIVES, "clearCallSiteContext",
                 "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V");

/* Bytecode links these per call site, so only reflection and JNI come here. */

MAY_GC static Slot refuse_reflection(Thread *t, const char *name) {
    throw_new(t, "java/lang/UnsupportedOperationException", "MethodHandle.%s cannot be invoked reflectively", name);
    return NO_RESULT;
}

BUILTIN(reflective_invoke, "java/lang/invoke/MethodHandle", "invoke", "([Ljava/lang/Object;)Ljava/lang/Object;") {
    return refuse_reflection(t, "invoke");
}

BUILTIN(reflective_invoke_exact, "java/lang/invoke/MethodHandle", "invokeExact",
        "([Ljava/lang/Object;)Ljava/lang/Object;") {
    return refuse_reflection(t, "invokeExact");
}
