#include "jdk/forms/stand_ins.h"

#include "arch/calls.h"
#include "base/flags.h"
#include "jdk/linked_image.h"
#include "link/dynamic.h"
#include "link/initialize.h"
#include "model/well_known.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

#include <string.h>

#define REFLECTION "jdk/internal/reflect/"

static const struct {
    Binding factory;
    StandIn *make;
} rows[] = {
    {InvokerBytecodeGenerator_generateCustomizedCode, lambda_form_compile},
    {AccessorFactory_getDirectMethod, method_accessor_handle},
    {AccessorFactory_newConstructorAccessor, constructor_accessor_new},
    {AccessorFactory_newSerializableConstructorAccessor, serial_constructor_accessor_new},
    {AccessorFactory_newFieldAccessor, field_accessor_new},
    {ProxyGenerator_generateProxyClass, proxy_class_file},
    {BindCaller_generateInvokerTemplate, invoker_template_file},
    {SpeciesFactory_generateCodeFile, species_class_file},
};

typedef struct {
    Method method, *factory;
    StandIn *make;
} MadeUp;

Object *stand_in_call_factory(Thread *t, const Slot *args) {
    Method *factory = ((const MadeUp *)t->frame->native)->factory;
    Slot result;
    TRY(class_initialize(t, factory->holder) && call_method(t, factory, args, &result));
    return ref_decode(result.ref);
}

MAY_GC static Slot run(Thread *t, Slot *args) {
    const MadeUp *own = (const MadeUp *)t->frame->native;
    const Object *made = own->make(t, args);
    if (made || exception_is_pending(t)) return slot_object(made);
    return slot_object(stand_in_call_factory(t, args));
}

/* This one adds to the work of its factory. */
MAY_GC static Object *create_image(Thread *t, Slot *args) {
    HANDLE_SCOPE(t);
    Handle image = handle_new(t, TRY(stand_in_call_factory(t, args)));
    return linked_image_finish(t, image) ? handle_get(image) : NULL;
}

/* It belongs to the caller's class, so that a call does not initialize the factory's. */
static Method *make_up(Class *caller, Method *factory, StandIn *make) {
    MadeUp *own = ARENA_NEW(&caller->lifetime->arena, MadeUp);
    *own = (MadeUp){.factory = factory, .make = make};
    own->method = (Method){.entry = arch_enter_interpreter,
                           .holder = caller,
                           .name = factory->name,
                           .descriptor = factory->descriptor,
                           .native = run,
                           .table_index = -1,
                           .access = (factory->access & ACC_STATIC) | ACC_NATIVE | ACC_SYNTHETIC,
                           .annotations = ANNOTATION_HIDDEN,
                           .argument_slots = factory->argument_slots,
                           .kind = METHOD_NATIVE,
                           .result_type = 'L',
                           .is_builtin = true};
    return &own->method;
}

/* An accessor's handles have the right type by construction, and the VM's own have no MethodType to compare. Only the
 * variant for caller-sensitive methods, which takes the caller, never gets one of those. */
static bool calls_own_handle(const Method *caller) {
    const char *name = caller->holder->name->text;
    if (strncmp(name, REFLECTION, strlen(REFLECTION)) != 0) return false;
    if (strstr(name, "FieldAccessorImpl")) return true;
    return caller->name == SYMBOL("invokeImpl") && !strstr(caller->descriptor->text, J_CLASS);
}

static bool may_have_factory(const Symbol *holder) {
    return holder == SYMBOL(ACCESSOR_FACTORY) || holder == SYMBOL(INVOKER_GENERATOR) ||
           holder == SYMBOL("java/lang/reflect/ProxyGenerator") ||
           holder == SYMBOL("java/lang/invoke/MethodHandleImpl$BindCaller") ||
           holder == SYMBOL("java/lang/invoke/ClassSpecializer$Factory");
}

Method *stand_in_find(const MethodBody *caller, int index, Method *resolved) {
    const Class *holder = resolved->holder;
    if (holder->name == SYMBOL(IMAGE_CREATOR) && flags.LinkTenure &&
        binding_look_up(holder, ImageFileCreator_create) == resolved)
        return make_up(caller->method->holder, resolved, create_image);
    if (caller->pool->holder->loader != boot_loader) return NULL;
    /* What they write lacks the casts and stack maps that only a verifier needs. */
    if (!flags.LinkCommonCallSites || flags.BytecodeVerificationLocal) return NULL;
    if (holder == known.MethodHandle && resolved->name == SYMBOL("invokeExact") && calls_own_handle(caller->method))
        return dynamic_jump_method(bound_method(holder, MethodHandle_invokeBasic),
                                   constant_member_descriptor(&caller->pool->file->constants, index));
    if (!may_have_factory(holder->name)) return NULL;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (binding_look_up(holder, rows[i].factory) == resolved)
            return make_up(caller->method->holder, resolved, rows[i].make);
    return NULL;
}
