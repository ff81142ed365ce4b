/* What the InnerClasses attribute (JVMS 4.7.6) says of a class. */
#pragma once

#include "classfile/index_list.h"
#include "model/class.h"

typedef struct {
    int inner, outer, simple_name; /* Constant pool indices; the last two may be 0. */
    int access;
} InnerClass;

IndexList inner_classes(const Class *type);
InnerClass inner_class_at(IndexList list, int i);
/* Whether the Class entry `index` of `user` has the name in the class file of `type`. */
bool names_class(const ClassFile *user, int index, const Class *type);
/* What the class says of itself; `inner` is 0 if it is not nested. */
InnerClass own_inner_class(const Class *type);
int class_modifiers(Class *type); /* Class.getModifiers */
