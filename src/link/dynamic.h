/* Linking through java.lang.invoke (JVMS 5.4.3.5, 5.4.3.6). link/resolve.h calls these, records their failures and
 * publishes the first result when threads race. */
#pragma once

#include "model/hooks.h"

struct DynamicLink {
    Method *adapter;  /* Static, with its class initialized and kept alive by the caller's lifetime. */
    Object *appendix; /* May be NULL, and then is not pushed. */
};

/* JVMS 2.9.3: a native varargs method of MethodHandle or VarHandle. */
bool method_is_signature_polymorphic(const Method *method);
/* The METHOD_INVOKE_BASIC or METHOD_LINK_TO_ method for this call's descriptor; NULL if `polymorphic` is not one of
 * those six jumps. Never collects. */
Method *dynamic_jump_method(Method *polymorphic, const Symbol *descriptor);
/* A permanent method descriptor with Object for each reference, and int for each narrower type. */
Symbol *dynamic_erase(const char *descriptor);

MAY_THROW bool dynamic_link_polymorphic(Thread *t, const ConstantPool *pool, Method *polymorphic, Symbol *descriptor,
                                        DynamicLink *link);
MAY_THROW bool dynamic_link_call_site(Thread *t, ConstantPool *pool, int index, DynamicLink *link);
/* A MethodType, MethodHandle or Dynamic entry. */
MAY_THROW bool dynamic_link_constant(Thread *t, ConstantPool *pool, int index, Object **value);

/* The adapter in a lambda's class, which the JDK's own lambda classes lack and reflection does not show. */
#define LAMBDA_FACTORY "get$Lambda"

/* The class for the field descriptor that `field` starts with. */
MAY_THROW Class *dynamic_load_type(Thread *t, Class *from, const char *field, bool check_access);
/* A Class[] with the parameters of a method descriptor, as the loader of `from` sees them. */
MAY_THROW Object *dynamic_parameter_types(Thread *t, Class *from, const Symbol *descriptor, bool check_access);
