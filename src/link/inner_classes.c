#include "link/inner_classes.h"

#define VISIBILITY (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)
#define CLASS_MODIFIERS \
    (VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM)

IndexList inner_classes(const Class *type) {
    return index_list(type->file ? type->file->attributes : 0, ATTRIBUTE_InnerClasses);
}

InnerClass inner_class_at(IndexList list, int i) {
    return (InnerClass){index_list_get(list, 4 * i), index_list_get(list, 4 * i + 1), index_list_get(list, 4 * i + 2),
                        index_list_get(list, 4 * i + 3)};
}

bool names_class(const ClassFile *user, int index, const Class *type) {
    return index &&
           constant_text(&user->constants, index) == constant_text(&type->file->constants, type->file->this_class);
}

InnerClass own_inner_class(const Class *type) {
    IndexList list = inner_classes(type);
    for (int i = 0; i < list.count; i++) {
        InnerClass entry = inner_class_at(list, i);
        if (names_class(type->file, entry.inner, type)) return entry;
    }
    return (InnerClass){0};
}

static int find_modifiers(const Class *type) {
    if (type->primitive) return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    if (class_is_array(type)) return (class_modifiers(type->component) & VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
    InnerClass entry = own_inner_class(type);
    int access = (entry.inner ? entry.access : type->access) & CLASS_MODIFIERS;
    return access & ACC_INTERFACE ? access | ACC_ABSTRACT : access; /* Old compilers left it out. */
}

int class_modifiers(Class *type) {
    if (!LOAD_WHOLE(type->modifiers)) STORE_WHOLE(type->modifiers, find_modifiers(type) | MODIFIERS_ARE_KNOWN);
    return LOAD_WHOLE(type->modifiers) & ~MODIFIERS_ARE_KNOWN;
}
