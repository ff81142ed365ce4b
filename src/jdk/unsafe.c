/* Unsafe: layouts, classes and threads. */
#include "jdk/unsafe.h"

#include "engine/engine.h"
#include "jdk/builtins.h"
#include "jdk/jni/functions.h"
#include "jdk/reflect.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "runtime/exceptions.h"
#include "runtime/park.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

#include <stdlib.h>
#include <string.h>

BUILTIN_ALIAS(builtin_nothing, UNSAFE, "registerNatives", "()V");

static Class *argument_class(const Slot *args, int index) { return mirror_class(argument_object(args, index)); }

static MAY_THROW Field *reflected_field(Thread *t, const Object *reflected, bool is_static) {
    Field *field = reflect_to_field(reflected);
    if (!!(field->access & ACC_STATIC) == is_static) return field;
    throw_new(t, "java/lang/IllegalArgumentException", NULL);
    return NULL;
}

BUILTIN(object_field_offset, UNSAFE, "objectFieldOffset0", "(Ljava/lang/reflect/Field;)J") {
    const Field *field = reflected_field(t, argument_object(args, 1), false);
    return field ? slot_long(field->offset) : NO_RESULT;
}

/* Reflection asks for an offset just to read, unless the program has taken `final` out of the Field's modifiers. */
static bool is_asked_for_reading(const Thread *t, const Object *reflected) {
    StackWalk walk = stack_walk_begin(t);
    while (TRY(stack_walk_next(&walk)) && walk.method->holder->name == SYMBOL(UNSAFE)) continue;
    return walk.method->holder->name == SYMBOL("jdk/internal/reflect/UnsafeFieldAccessorImpl") &&
           FIELD(reflected, int32_t, bound_field(object_class(reflected), Field_modifiers)->offset) & ACC_FINAL;
}

BUILTIN(static_field_offset, UNSAFE, "staticFieldOffset0", "(Ljava/lang/reflect/Field;)J") {
    const Field *field = reflected_field(t, argument_object(args, 1), true);
    if (field && !is_asked_for_reading(t, argument_object(args, 1))) engine_loosen_final(t, field);
    return field && field_set_constant_early(t, field) ? slot_long(field->offset) : NO_RESULT;
}

BUILTIN(static_field_base, UNSAFE, "staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;") {
    const Field *field = reflected_field(t, argument_object(args, 1), true);
    return field ? slot_object(class_mirror(field->holder)) : NO_RESULT;
}

BUILTIN(named_field_offset, UNSAFE, "objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J") {
    SCOPED_SYMBOL *name = string_to_symbol(argument_object(args, 2));
    const Field *field = name ? class_declared_field(argument_class(args, 1), name, NULL) : NULL;
    if (field) return slot_long(field->offset);
    throw_new(t, "java/lang/InternalError", NULL);
    return NO_RESULT;
}

static MAY_THROW bool check_array_class(Thread *t, const Class *type) {
    /* HotSpot means to throw a java.lang.InvalidClassException, which does not exist. */
    return class_is_array(type) || throw_new(t, "java/lang/NoClassDefFoundError", "java/lang/InvalidClassException");
}

BUILTIN(array_base_offset, UNSAFE, "arrayBaseOffset0", "(Ljava/lang/Class;)I") {
    const Class *type = argument_class(args, 1);
    return check_array_class(t, type) ? slot_int(array_base(type->element_shift)) : NO_RESULT;
}

BUILTIN(array_index_scale, UNSAFE, "arrayIndexScale0", "(Ljava/lang/Class;)I") {
    const Class *type = argument_class(args, 1);
    return check_array_class(t, type) ? slot_int(1 << type->element_shift) : NO_RESULT;
}

BUILTIN(should_be_initialized, UNSAFE, "shouldBeInitialized0", "(Ljava/lang/Class;)Z") {
    return slot_int(!class_is_initialized(argument_class(args, 1)));
}

BUILTIN(ensure_class_initialized, UNSAFE, "ensureClassInitialized0", "(Ljava/lang/Class;)V") {
    return slot_int(class_initialize(t, argument_class(args, 1)));
}

BUILTIN(allocate_instance, UNSAFE, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;") {
    if (args[1].ref) return slot_object(jni_allocate_instance(t, argument_class(args, 1)));
    throw_null_pointer(t);
    return NO_RESULT;
}

BUILTIN(define_class, UNSAFE, "defineClass0",
        "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;") {
    enum { NAME = 1, ARRAY, START, LENGTH, LOADER, PROTECTION_DOMAIN };
    const Object *array = argument_object(args, ARRAY);
    int32_t start = args[START].i, length = args[LENGTH].i;
    if (start < 0 || start > array_length(array) - length) {
        throw_new(t, "java/lang/ArrayIndexOutOfBoundsException", "Array region %d..%ld out of bounds for length %d",
                  start, (long)start + length, array_length(array));
        return NO_RESULT;
    }
    SCRATCH_ARENA(scratch);
    char *text = args[NAME].ref ? string_to_utf8(&scratch, argument_object(args, NAME)) : NULL;
    if (text && strlen(text) > SYMBOL_MAX_LENGTH) {
        throw_new(t, "java/lang/NoClassDefFoundError", "Class name exceeds maximum length of %d", SYMBOL_MAX_LENGTH);
        return NO_RESULT;
    }
    for (char *p = text; p && *p; p++)
        if (*p == '.') *p = '/';
    SCOPED_SYMBOL *name = text ? symbol_intern(text, strlen(text)) : NULL;
    ClassDefinition definition = {
        .name = name,
        .bytes = {arena_copy(&scratch, ARRAY_DATA(array, uint8_t) + start, length), length},
        .loader = loader_of(argument_object(args, LOADER)),
        .protection_domain = argument_handle(args, PROTECTION_DOMAIN),
        .source = "__JVM_DefineClass__",
    };
    const Class *type = class_define(t, &definition);
    return type ? slot_object(class_mirror(type)) : NO_RESULT;
}

BUILTIN(throw_exception, UNSAFE, "throwException", "(Ljava/lang/Throwable;)V") {
    if (args[1].ref)
        throw_object(t, argument_object(args, 1));
    else
        throw_null_pointer(t);
    return NO_RESULT;
}

BUILTIN(get_load_average, UNSAFE, "getLoadAverage0", "([DI)I") {
    return slot_int(getloadavg(ARRAY_DATA(argument_object(args, 1), double), args[2].i));
}

BUILTIN(unsafe_park, UNSAFE, "park", "(ZJ)V") {
    park(t, args[1].i, args[2].l);
    return NO_RESULT;
}

BUILTIN(unsafe_unpark, UNSAFE, "unpark", "(Ljava/lang/Object;)V") {
    if (args[1].ref) unpark(argument_object(args, 1));
    return NO_RESULT;
}
