#include "runtime/calls.h"

#include "classfile/descriptor.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"

Object *call_new(Thread *t, Method *constructor, const Slot *args) {
    HANDLE_SCOPE(t);
    Class *type = constructor->holder;
    int count = constructor->argument_slots;
    GC_SAFE("Its references are read again from the handles.") Slot copy[count];
    Handle handles[count];
    int index = 1;
    for (const char *p = constructor->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        char kind = descriptor_type(p);
        for (int end = index + type_slots(kind); index < end; index++) {
            copy[index] = args[index - 1];
            handles[index] = kind == 'L' ? handle_new(t, ref_decode(copy[index].ref)) : (Handle){NULL};
        }
    }
    TRY(class_initialize(t, type));
    handles[0] = handle_new(t, TRY(object_new(t, type)));
    for (int i = 0; i < index; i++)
        if (handles[i].slot) copy[i] = slot_object(handle_get(handles[i]));
    TRY(call_method(t, constructor, copy, NULL));
    return handle_get(handles[0]);
}

bool call_bound_virtual(Thread *t, const Class *type, Binding binding, const Slot *args, Slot *result) {
    if (!args[0].ref) return throw_null_pointer(t);
    return call_method(t, method_select(bound_method(type, binding), object_class(ref_decode(args[0].ref))), args,
                       result);
}
