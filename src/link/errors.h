/* The classes of the errors that loading and linking throw. */
#pragma once

#include "runtime/exceptions.h"

#define ABSTRACT_METHOD_ERROR "java/lang/AbstractMethodError"
#define CLASS_NOT_FOUND_EXCEPTION "java/lang/ClassNotFoundException"
#define ILLEGAL_ACCESS_ERROR "java/lang/IllegalAccessError"
#define INCOMPATIBLE_CHANGE_ERROR "java/lang/IncompatibleClassChangeError"
#define LINKAGE_ERROR "java/lang/LinkageError"
#define NO_CLASS_DEF_FOUND_ERROR "java/lang/NoClassDefFoundError"
#define NO_SUCH_METHOD_ERROR "java/lang/NoSuchMethodError"

/* For recursion over supertypes, which passes through no Java frame. It may go a little past Java's limit: an
 * overflow is rare here, and can leave a class unusable. */
MAY_THROW static inline bool check_recursion(Thread *t) {
    return (uintptr_t)__builtin_frame_address(0) + 16 * KB >= t->stack_limit || throw_stack_overflow(t);
}

/* Throws as throw_new does, and is NULL: for a function that returns a pointer. */
#define THROW_NULL(...)         \
    ({                          \
        throw_new(__VA_ARGS__); \
        NULL;                   \
    })
