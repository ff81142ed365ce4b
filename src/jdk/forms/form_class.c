#include "jdk/forms/form_class.h"

#include "jdk/reflect_support.h"
#include "link/initialize.h"

FormClass form_class_begin(Arena *scratch, const char *suffix) {
    return (FormClass){.w =
                           writer_begin(scratch, arena_format(scratch, "%s$%s", known.LambdaForm->name->text, suffix))};
}

static void note(FormClass *f, uint16_t index, const Class *type, const void *member) {
    VECTOR_PUSH_IN(f->w.scratch, &f->resolutions, ((Resolution){index, type, member}));
}

void form_class_op(FormClass *f, Opcode opcode, const Class *type) {
    note(f, writer_class_op(&f->w, opcode, type->name->text), type, NULL);
}

void form_field_op(FormClass *f, Opcode opcode, const Field *field) {
    const Class *holder = field->holder;
    note(f, writer_member_op(&f->w, opcode, holder->name->text, field->name->text, field->descriptor->text), holder,
         field);
}

void form_call(FormClass *f, const Method *method) {
    const Class *holder = method->holder;
    Opcode opcode = method_is_static(method)        ? OP_invokestatic
                    : method_is_constructor(method) ? OP_invokespecial
                    : class_is_interface(holder)    ? OP_invokeinterface
                                                    : OP_invokevirtual;
    uint16_t index = (class_is_interface(holder) ? writer_interface_call : writer_member_op)(
        &f->w, opcode, holder->name->text, method->name->text, method->descriptor->text);
    /* A jump stands for one signature of a polymorphic method, which is what the constant must resolve to. */
    if (method->kind < METHOD_INVOKE_BASIC) note(f, index, holder, method);
}

static const char *last_field_name(FormClass *f) { return arena_format(f->w.scratch, "_D_%u", f->objects.count - 1); }

void form_keep_object(FormClass *f, Handle object) {
    VECTOR_PUSH_IN(f->w.scratch, &f->objects, object);
    writer_add_field(&f->w, ACC_STATIC | ACC_FINAL, last_field_name(f), J_OBJECT);
}

void form_push_object(FormClass *f, Handle object) {
    form_keep_object(f, object);
    writer_member_op(&f->w, OP_getstatic, f->w.name, last_field_name(f), J_OBJECT);
}

static void resolve(Class *form, Resolution resolution) {
    ConstantPool *pool = form->pool;
    int class_index = resolution.member ? constant_first(&pool->file->constants, resolution.index) : resolution.index;
    pool->resolved[class_index] = meta_ref(resolution.type);
    if (resolution.member) pool->resolved[resolution.index] = meta_ref(resolution.member);
    lifetime_keep_class(form->lifetime, resolution.type);
}

Class *form_class_define(Thread *t, FormClass *f, uint16_t annotations) {
    ClassDefinition definition = {.bytes = writer_finish(&f->w, ACC_FINAL | ACC_SUPER),
                                  .loader = boot_loader,
                                  .source = "java.lang.invoke.LambdaForm",
                                  .lookup = known.LambdaForm,
                                  .is_hidden = true};
    Class *form = TRY(class_define(t, &definition));
    handle_new(t, class_mirror(form));
    for (uint32_t i = 0; i < f->resolutions.count; i++) resolve(form, f->resolutions.items[i]);
    for (uint32_t i = 0; i < f->objects.count; i++)
        object_store_ref(class_mirror(form), form->fields[i].offset, handle_get(f->objects.items[i]));
    for (int i = 0; i < form->method_count; i++)
        form->methods[i].annotations = annotations | ANNOTATION_HIDDEN | ANNOTATION_LAMBDA_FORM;
    return class_initialize(t, form) ? form : NULL;
}

Object *form_member_name(Thread *t, Method *method) {
    HANDLE_SCOPE(t);
    Handle member = handle_new(t, TRY(object_new(t, known.MemberName)));
    return member_name_set_direct(t, member, method) ? handle_get(member) : NULL;
}
