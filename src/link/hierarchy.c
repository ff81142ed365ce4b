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

/* New classes are at the front of a list, and are the likeliest to die. One that has been taken out links to its
 * superclass. */
void hierarchy_forget_dead(Class *type) {
    if (!type->super || class_is_interface(type) || class_is_array(type)) return;
    for (Class **link = &type->super->first_subclass;
         *link && !type->super->lifetime->is_dead && type->next_sibling != type->super;) {
        Class *sibling = *link;
        if (sibling->lifetime->is_dead) {
            *link = sibling->next_sibling;
            sibling->next_sibling = sibling->super;
        } else {
            link = &sibling->next_sibling;
        }
    }
    /* A living subclass would have kept the implementor alive. So if it is dead, no implementing class is left. */
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        Class *interface = meta_pointer(entry->type);
        if (interface->implementor == type) interface->implementor = NULL;
    }
}
