/* The JDK does the linking itself, in java.lang.invoke.MethodHandleNatives. The VM resolves what it needs first. */
#include "link/dynamic.h"

#include "classfile/descriptor.h"
#include "heap/roots.h"
#include "link/access.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define INVOKE(name) "Ljava/lang/invoke/" name ";"

static Slot slot_class(const Class *type) { return slot_object(class_mirror(type)); }

MAY_THROW static Class *linker_class(Thread *t) { return boot_class(t, "java/lang/invoke/MethodHandleNatives"); }

MAY_THROW static Object *object_array_new(Thread *t, Class *component, int32_t length) {
    return array_new(t, TRY(class_array_of(t, component)), length);
}

Class *dynamic_load_type(Thread *t, Class *from, const char *field, bool check_access) {
    Class *type = TRY(class_load_descriptor(t, from->loader, field));
    if (check_access && !type->primitive) TRY(class_check_access(t, from, type));
    return type;
}

Object *dynamic_parameter_types(Thread *t, Class *from, const Symbol *descriptor, bool check_access) {
    HANDLE_SCOPE(t);
    int32_t count = 0;
    for (const char *p = descriptor->text + 1; *p != ')'; p = descriptor_next(p)) count++;
    Handle types = handle_new(t, TRY(object_array_new(t, known.Class, count)));
    const char *p = descriptor->text + 1;
    for (int32_t i = 0; i < count; i++, p = descriptor_next(p)) {
        Class *type = TRY(dynamic_load_type(t, from, p, check_access));
        array_store_ref(handle_get(types), i, class_mirror(type));
    }
    return handle_get(types);
}

MAY_THROW static Object *method_type(Thread *t, Class *caller, const Symbol *descriptor) {
    HANDLE_SCOPE(t);
    Class *linker = TRY(linker_class(t));
    Handle parameters = handle_new(t, TRY(dynamic_parameter_types(t, caller, descriptor, true)));
    Class *returned = TRY(dynamic_load_type(t, caller, descriptor_result(descriptor->text), true));
    Slot result;
    TRY(call_bound(t, linker, MethodHandleNatives_findMethodHandleType,
                   ARGS(slot_class(returned), slot_handle(parameters)), &result));
    return ref_decode(result.ref);
}

/* The MethodType for a method's descriptor, the Class for a field's. */
MAY_THROW static Object *member_type(Thread *t, Class *caller, const Symbol *descriptor) {
    if (descriptor->text[0] == '(') return method_type(t, caller, descriptor);
    return class_mirror(TRY(dynamic_load_type(t, caller, descriptor->text, true)));
}

MAY_THROW static bool check_reference_tag(Thread *t, const ConstantPool *pool, int member, const Class *holder) {
    const Constants *constants = &pool->file->constants;
    ConstantTag tag = constants->tags[member];
    if (tag == CONSTANT_Fieldref || (tag == CONSTANT_InterfaceMethodref) == class_is_interface(holder)) return true;
    static const char *const tag_names[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
    return throw_new(t, "java/lang/IncompatibleClassChangeError",
                     "Inconsistent constant pool data in classfile for class %s. Method '%s%s' at index %d is %s and "
                     "should be %s",
                     holder->name->text, constant_member_name(constants, member)->text,
                     constant_member_descriptor(constants, member)->text, member,
                     tag_names[!class_is_interface(holder)], tag_names[class_is_interface(holder)]);
}

/* The member is resolved before its type (JVMS 5.4.3.5). The JDK does that later, so only a failure needs it here. */
MAY_THROW static Object *handle_type(Thread *t, const ConstantPool *pool, int member, Class *holder) {
    const Constants *constants = &pool->file->constants;
    Symbol *name = constant_member_name(constants, member), *descriptor = constant_member_descriptor(constants, member);
    Object *type = member_type(t, pool->holder, descriptor);
    if (type) return type;
    Handle error = handle_new(t, exception_take(t));
    ConstantTag tag = constants->tags[member];
    if (tag == CONSTANT_Fieldref)
        TRY(resolve_field_in(t, pool->holder, holder, name, descriptor));
    else
        TRY(resolve_method_in(t, pool->holder, holder, name, descriptor, tag == CONSTANT_InterfaceMethodref));
    throw_object(t, handle_get(error));
    return NULL;
}

MAY_THROW static Object *method_handle(Thread *t, ConstantPool *pool, int index) {
    HANDLE_SCOPE(t);
    const Constants *constants = &pool->file->constants;
    int kind = constant_first(constants, index), member = constant_second(constants, index);
    Class *linker = TRY(linker_class(t));
    Class *holder = TRY(resolve_class(t, pool, constant_first(constants, member)));
    TRY(check_reference_tag(t, pool, member, holder));
    Handle type = handle_new(t, TRY(handle_type(t, pool, member, holder)));
    Object *name = TRY(string_intern_symbol(t, constant_member_name(constants, member)));
    Slot result;
    TRY(call_bound(
        t, linker, MethodHandleNatives_linkMethodHandleConstant,
        ARGS(slot_class(pool->holder), slot_int(kind), slot_class(holder), slot_object(name), slot_handle(type)),
        &result));
    return ref_decode(result.ref);
}

/* Any loadable constant (JVMS 4.4), with numbers boxed. A dynamic constant may be null. */
MAY_THROW static bool static_argument(Thread *t, ConstantPool *pool, int index, Object **value) {
    const Constants *constants = &pool->file->constants;
    switch (constants->tags[index]) {
    case CONSTANT_Integer: *value = TRY(box_new(t, 'I', slot_long(constants->words[index]))); break;
    case CONSTANT_Float: *value = TRY(box_new(t, 'F', slot_long(constants->words[index]))); break;
    case CONSTANT_Long: *value = TRY(box_new(t, 'J', slot_long(constant_wide(constants, index)))); break;
    case CONSTANT_Double: *value = TRY(box_new(t, 'D', slot_long(constant_wide(constants, index)))); break;
    case CONSTANT_Class: *value = class_mirror(TRY(resolve_class(t, pool, index))); break;
    default: *value = root_get(TRY(resolve_constant(t, pool, index)));
    }
    return true;
}

/* What a Dynamic or InvokeDynamic entry hands to its bootstrap method. */
typedef struct {
    Handle method, name, type;
    Handle arguments; /* An Object[], or null if there are none. */
} Bootstrap;

/* The handles belong to the caller's scope. */
MAY_THROW static bool bootstrap_resolve(Thread *t, ConstantPool *pool, int index, Bootstrap *bootstrap) {
    /* A constant among its own arguments recurses without passing through any Java frame (JVMS 5.4.3.6). */
    if ((uintptr_t)__builtin_frame_address(0) < t->stack_limit) return throw_stack_overflow(t);
    const Constants *constants = &pool->file->constants;
    const BootstrapMethod *entry = &pool->file->bootstraps[constant_first(constants, index)];
    bootstrap->method = (Handle){TRY(resolve_constant(t, pool, entry->method_handle))};
    bootstrap->name = handle_new(t, TRY(string_intern_symbol(t, constant_member_name(constants, index))));
    bootstrap->type = handle_new(t, TRY(member_type(t, pool->holder, constant_member_descriptor(constants, index))));
    bootstrap->arguments =
        handle_new(t, entry->argument_count ? TRY(object_array_new(t, known.Object, entry->argument_count)) : NULL);
    for (int i = 0; i < entry->argument_count; i++) {
        Object *value;
        TRY(static_argument(t, pool, entry->arguments[i], &value));
        array_store_ref(handle_get(bootstrap->arguments), i, value);
    }
    return true;
}

/* For linkCallSite, and for linkDynamicConstant, which has no appendix. Either may take the index as its second. */
MAY_THROW static bool call_bootstrap(Thread *t, Method *link, const ConstantPool *pool, int index,
                                     const Bootstrap *bootstrap, const Object *appendix, Slot *result) {
    Slot caller = slot_class(pool->holder);
    bool takes_index = *descriptor_next(link->descriptor->text + 1) == 'I';
    return call_method(t, link,
                       ARGS(caller, takes_index ? slot_int(index) : caller, slot_handle(bootstrap->method),
                            slot_handle(bootstrap->name), slot_handle(bootstrap->type),
                            slot_handle(bootstrap->arguments), slot_object(appendix)) +
                           !takes_index,
                       result);
}

/* JVMS 5.4.3.6: an Error passes as it is, and anything else is wrapped. */
MAY_GC static bool bootstrap_failed(Thread *t) {
    if (exception_pending_is(t, "java/lang/Error")) return false;
    return throw_with_cause(t, "java/lang/BootstrapMethodError", exception_take(t),
                            "bootstrap method initialization exception");
}

MAY_THROW static bool dynamic_constant(Thread *t, ConstantPool *pool, int index, Object **value) {
    HANDLE_SCOPE(t);
    Class *linker = TRY(linker_class(t));
    Bootstrap bootstrap;
    TRY(bootstrap_resolve(t, pool, index, &bootstrap));
    Slot result;
    TRY(call_bootstrap(t, bound_method(linker, MethodHandleNatives_linkDynamicConstant), pool, index, &bootstrap, NULL,
                       &result));
    *value = ref_decode(result.ref);
    return true;
}

bool dynamic_link_constant(Thread *t, ConstantPool *pool, int index, Object **value) {
    const Constants *constants = &pool->file->constants;
    switch (constants->tags[index]) {
    case CONSTANT_MethodType: *value = TRY(method_type(t, pool->holder, constant_text(constants, index))); return true;
    case CONSTANT_MethodHandle: *value = TRY(method_handle(t, pool, index)); return true;
    default: return dynamic_constant(t, pool, index, value) || bootstrap_failed(t);
    }
}

/* `appendix` is the one-element array that the JDK has filled. */
MAY_THROW static bool adopt_adapter(Thread *t, Lifetime *caller, Object *member_name, Handle appendix,
                                    DynamicLink *link) {
    link->adapter = member_name_method(member_name);
    Class *holder = link->adapter->holder;
    if (!holder->lifetime->is_permanent && holder->lifetime != caller) root_add(&caller->roots, class_mirror(holder));
    TRY(class_initialize(t, holder));
    link->appendix = array_load_ref(handle_get(appendix), 0);
    return true;
}

MAY_THROW static bool call_site(Thread *t, ConstantPool *pool, int index, DynamicLink *link) {
    HANDLE_SCOPE(t);
    Class *linker = TRY(linker_class(t));
    Bootstrap bootstrap;
    TRY(bootstrap_resolve(t, pool, index, &bootstrap));
    Handle appendix = handle_new(t, TRY(object_array_new(t, known.Object, 1)));
    Slot result;
    TRY(call_bootstrap(t, bound_method(linker, MethodHandleNatives_linkCallSite), pool, index, &bootstrap,
                       handle_get(appendix), &result));
    return adopt_adapter(t, pool_lifetime(pool), ref_decode(result.ref), appendix, link);
}

bool dynamic_link_call_site(Thread *t, ConstantPool *pool, int index, DynamicLink *link) {
    if (hooks.link_common_site(t, pool, index, link)) return true;
    return (!exception_is_pending(t) && call_site(t, pool, index, link)) || bootstrap_failed(t);
}

bool dynamic_link_polymorphic(Thread *t, const ConstantPool *pool, Method *polymorphic, Symbol *descriptor,
                              DynamicLink *link) {
    HANDLE_SCOPE(t);
    Class *caller = pool->holder;
    Class *linker = TRY(linker_class(t));
    Handle type = handle_new(t, TRY(method_type(t, caller, descriptor)));
    Handle appendix = handle_new(t, TRY(object_array_new(t, known.Object, 1)));
    Object *name = TRY(string_intern_symbol(t, polymorphic->name));
    Slot result;
    TRY(call_bound(t, linker, MethodHandleNatives_linkMethod,
                   ARGS(slot_class(caller), slot_int(REF_invokeVirtual), slot_class(polymorphic->holder),
                        slot_object(name), slot_handle(type), slot_handle(appendix)),
                   &result));
    return adopt_adapter(t, pool_lifetime(pool), ref_decode(result.ref), appendix, link);
}
