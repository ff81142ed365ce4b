/* The classes of the errors that loading and linking throw. */
#pragma once

#include "runtime/exceptions.h"

#define ABSTRACT_METHOD_ERROR "java/lang/AbstractMethodError"
#define CLASS_NOT_FOUND_EXCEPTION "java/lang/ClassNotFoundException"
#define ILLEGAL_ACCESS_ERROR "java/lang/IllegalAccessError"
#define INCOMPATIBLE_CHANGE_ERROR "java/lang/IncompatibleClassChangeError"
#define LINKAGE_ERROR "java/lang/LinkageError"
#define NO_CLASS_DEF_FOUND_ERROR "java/lang/NoClassDefFoundError"

/* Throws as throw_new does, and is NULL: for a function that returns a pointer. */
#define THROW_NULL(...) ((void)throw_new(__VA_ARGS__), NULL)
