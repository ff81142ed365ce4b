/* Making the java.lang.Class object of a class, which also holds its static fields. */
#include "heap/allocate.h"
#include "heap/barrier.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/inner_classes.h"
#include "link/modules.h"
#include "runtime/exceptions.h"

bool mirror_create(Thread *t, Class *type, Handle protection_domain, Handle class_data) {
    uint32_t static_refs;
    uint32_t bytes = layout_statics(type, &static_refs);
    Object *mirror = heap_allocate(t, known.Class, bytes);
    if (!mirror) return throw_out_of_memory(t, "Java heap space");
    mirror->header = meta_ref(known.Class);
    FIELD(mirror, uint32_t, offsets.Class_vm_bytes) = bytes;
    FIELD(mirror, uint32_t, offsets.Class_vm_static_refs) = static_refs;
    FIELD(mirror, MetaRef, offsets.Class_vm_class) = meta_ref(type);
    object_store_ref(mirror, offsets.Class_classLoader, loader_object(type->loader));
    object_store_ref(mirror, offsets.Class_module, module_object(class_module(type)));
    if (type->component) object_store_ref(mirror, offsets.Class_componentType, class_mirror(type->component));
    if (offsets.Class_modifiers) FIELD(mirror, uint16_t, offsets.Class_modifiers) = (uint16_t)class_modifiers(type);
    if (offsets.Class_primitive) FIELD(mirror, bool, offsets.Class_primitive) = type->primitive != 0;
    if (protection_domain.slot)
        object_store_ref(mirror, offsets.Class_vm_protection_domain, handle_get(protection_domain));
    if (class_data.slot) object_store_ref(mirror, offsets.Class_classData, handle_get(class_data));
    type->mirror = root_add(&type->lifetime->roots, mirror);
    return true;
}
