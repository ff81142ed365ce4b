/* A method and one that it overrides must mean the same classes by their descriptor (JVMS 5.4.2). */
#include "link/build.h"
#include "link/dictionary.h"
#include "link/errors.h"
#include "link/modules.h"

static MAY_THROW bool constrain_override(Thread *t, const Class *type, const Method *overridden) {
    SCRATCH_ARENA(scratch);
    const Class *super = overridden->holder;
    const char *disputed = dictionary_constrain(&scratch, type->loader, super->loader, overridden->descriptor);
    return !disputed ||
           throw_new(
               t, LINKAGE_ERROR,
               "loader constraint violation for class %1$s: when selecting overriding method '%2$s' the class "
               "loader %3$s of the selected method's type %1$s, and the class loader %4$s for its super type %5$s "
               "have different Class objects for the type %6$s used in the signature (%7$s; %8$s)",
               class_external_name(&scratch, type),
               method_describe(&scratch, type, overridden->name, overridden->descriptor),
               loader_describe(&scratch, type->loader), loader_describe(&scratch, super->loader),
               class_external_name(&scratch, super), disputed, class_describe_place_and_parent(&scratch, type),
               class_describe_place_and_parent(&scratch, super));
}

static MAY_THROW bool constrain_implementation(Thread *t, const Class *type, const Method *declared,
                                               const Method *selected) {
    SCRATCH_ARENA(scratch);
    const Class *interface = declared->holder, *holder = selected->holder;
    const char *disputed = dictionary_constrain(&scratch, holder->loader, interface->loader, declared->descriptor);
    return !disputed ||
           throw_new(t, LINKAGE_ERROR,
                     "loader constraint violation in interface itable initialization for class %s: when selecting "
                     "method '%s' the class loader %s for super interface %s, and the class loader %s of the selected "
                     "method's %s, %s have different Class objects for the type %s used in the signature (%s; %s)",
                     class_external_name(&scratch, type), method_external_name(&scratch, declared),
                     loader_describe(&scratch, interface->loader), class_external_name(&scratch, interface),
                     loader_describe(&scratch, holder->loader), class_describe_kind(holder),
                     class_external_name(&scratch, holder), disputed,
                     class_describe_place_and_parent(&scratch, interface),
                     class_describe_place_and_parent(&scratch, holder));
}

bool overriding_constrain_loaders(Thread *t, const Class *type) {
    if (type->loader == boot_loader || type->is_reflection_accessor || class_is_interface(type)) return true;
    const Class *super = type->super;
    for (uint32_t slot = 0; slot < super->vtable_length; slot++)
        if (type->vtable[slot] != super->vtable[slot] && super->vtable[slot]->holder->loader != type->loader)
            TRY(constrain_override(t, type, super->vtable[slot]));
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        const Class *interface = meta_pointer(entry->type);
        const Secondary *inherited = class_find_secondary(super, interface);
        if (!entry->methods || (inherited && inherited->methods == entry->methods)) continue;
        for (int i = 0; i < interface->method_count; i++) {
            Method *declared = &interface->methods[i];
            const Method *selected = method_select(declared, type);
            if (selected->holder->loader == interface->loader || selected->kind == METHOD_UNSELECTABLE) continue;
            TRY(inherited && selected->holder == type ? constrain_override(t, type, declared)
                                                      : constrain_implementation(t, type, declared, selected));
        }
    }
    return true;
}
