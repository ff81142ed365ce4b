/* Resolution (JVMS 5.4.3) and the linking of instructions. A failure is recorded and thrown again.
 * Nothing here initializes a class. */
#pragma once

#include "classfile/opcodes.h"
#include "model/thread.h"

MAY_THROW Class *resolve_class(Thread *t, ConstantPool *pool, int index);
MAY_THROW Method *resolve_method(Thread *t, ConstantPool *pool, int index);
/* A String, MethodType, MethodHandle or Dynamic entry. Returns its root slot; a Dynamic's may hold null. */
MAY_THROW Ref *resolve_constant(Thread *t, ConstantPool *pool, int index);

/* Resolves the field of a get or put instruction in `body`, and makes that instruction's own checks. */
MAY_THROW Field *link_field_access(Thread *t, MethodBody *body, Opcode opcode, int index);
/* Links any invoke instruction, and publishes the site. An invokeinterface must still check at each call that the
 * receiver implements the interface that it names. */
MAY_THROW bool link_call_site(Thread *t, MethodBody *body, CallSite *site);

/* For a call that selected a METHOD_ABSTRACT or METHOD_UNSELECTABLE. `receiver` may be NULL. Returns false. */
MAY_GC_ON_FAILURE bool link_throw_unselectable(Thread *t, const Method *selected, const Class *receiver);
/* Only invokeinterface needs the selected method to be public. If the top frame's invokevirtual has selected a
 * stand-in for one that is not, returns that method; else NULL. */
Method *link_method_behind(const Thread *t, const Method *selected);
MAY_GC_ON_FAILURE bool link_throw_not_implemented(Thread *t, const Class *receiver, const Class *interface);

/* The same rules without a constant pool, for method handles and JNI. Access and loader constraints are checked
 * against `accessor` unless it is NULL. */
MAY_THROW Field *resolve_field_in(Thread *t, Class *accessor, Class *type, Symbol *name, Symbol *descriptor);
MAY_THROW Method *resolve_method_in(Thread *t, Class *accessor, Class *type, Symbol *name, Symbol *descriptor,
                                    bool is_interface_method);
/* The method that invokespecial runs (JVMS 6.5), given the class that it names. Where inherited defaults conflict, or
 * one has been made abstract again, the result is a method that throws when it is called. */
MAY_THROW Method *select_special(Thread *t, Class *accessor, Class *type, Method *resolved);
/* JVMS 5.4.3.2 and 5.4.3.3 alone: NULL if there is none, and nothing is thrown. */
Field *lookup_field(const Class *type, const Symbol *name, const Symbol *descriptor);
Method *lookup_method(const Class *type, const Symbol *name, const Symbol *descriptor);
