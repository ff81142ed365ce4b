#include "link/hierarchy.h"

#include "model/hooks.h"

void hierarchy_add(Thread *t, Class *type) {
    Class *super = type->super;
    if (!super || class_is_interface(type)) return;
    lock_acquire(&hierarchy_lock);
    type->next_sibling = super->first_subclass;
    super->first_subclass = type;
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        Class *interface = meta_pointer(entry->type);
        if (class_is_interface(interface) && !class_is_subtype(super, interface))
            interface->implementor = interface->implementor ? interface : type;
    }
    lock_release(&hierarchy_lock);
    if (hooks.class_added) hooks.class_added(t, type);
}

void hierarchy_forget_dead(Class *type) {
    for (Class **link = &type->first_subclass; *link;) {
        if ((*link)->lifetime->is_dead)
            *link = (*link)->next_sibling;
        else
            link = &(*link)->next_sibling;
    }
    /* A living subclass would have kept the implementor alive. So if it is dead, no implementing class is left. */
    if (type->implementor && type->implementor->lifetime->is_dead) type->implementor = NULL;
}
