/* The class behind a method handle: a hidden class of the boot loader, whose static methods invokeBasic jumps to.
 *
 * Its constants are resolved from the start. So it may use any member of any class, and asks no loader for a name. */
#pragma once

#include "classfile/writer.h"
#include "heap/handles.h"
#include "model/method.h"

typedef struct {
    uint16_t index;
    const Class *type;
    const void *member; /* A Method or Field of `type`; NULL if the constant is the class itself. */
} Resolution;

typedef struct {
    ClassWriter w;
    VECTOR(Resolution) resolutions;
    VECTOR(Handle) objects; /* The values of its static fields. */
} FormClass;

FormClass form_class_begin(Arena *scratch, const char *suffix); /* Of java.lang.invoke.LambdaForm$. */

void form_class_op(FormClass *f, Opcode opcode, const Class *type);
void form_field_op(FormClass *f, Opcode opcode, const Field *field);
/* A constructor is called directly, and any other instance method as its receiver selects. */
void form_call(FormClass *f, const Method *method);
/* The class holds the object for as long as it lives. */
void form_keep_object(FormClass *f, Handle object);
void form_push_object(FormClass *f, Handle object);

/* Each method gets the `annotations`. Nothing keeps the result alive but its mirror, which is in a new handle. */
MAY_THROW Class *form_class_define(Thread *t, FormClass *f, uint16_t annotations);
MAY_THROW Object *form_member_name(Thread *t, Method *method);
