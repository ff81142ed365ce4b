/* Linking an instruction when it first runs, and rewriting it to a form that need not link again. */
#include "classfile/descriptor.h"
#include "interp/internal.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "model/quick.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"

/* The quicken_ functions return the new opcode, or 0 when they throw. */

MAY_GC static int quicken_ldc(Thread *t, ConstantPool *pool, Opcode opcode, int index) {
    const Constants *constants = &pool->file->constants;
    if (constants->tags[index] == CONSTANT_Class) {
        TRY(resolve_class(t, pool, index));
        return opcode == OP_ldc ? OP_ldc_class : OP_ldc_w_class;
    }
    TRY(resolve_constant(t, pool, index));
    if (constants->tags[index] == CONSTANT_Dynamic &&
        descriptor_type(constant_member_descriptor(constants, index)->text) != 'L')
        return OP_ldc_boxed;
    return opcode == OP_ldc ? OP_ldc_object : OP_ldc_w_object;
}

static int getfield_opcode(const Field *field) {
    if (field_is_referent(field)) return OP_getfield_any;
    if (field->access & ACC_VOLATILE) return type_shift(field->type) == 2 ? OP_getfield_volatile_4 : OP_getfield_any;
    switch (type_shift(field->type)) {
    case 0: return OP_getfield_1;
    case 1: return field->type == 'C' ? OP_getfield_char : OP_getfield_short;
    case 2: return OP_getfield_4;
    default: return OP_getfield_8;
    }
}

static int putfield_opcode(const Field *field) {
    if (field->access & ACC_VOLATILE) return OP_putfield_any;
    switch (type_shift(field->type)) {
    case 0: return field->type == 'Z' ? OP_putfield_boolean : OP_putfield_1;
    case 1: return OP_putfield_2;
    case 2: return field->type == 'L' ? OP_putfield_ref : OP_putfield_4;
    default: return OP_putfield_8;
    }
}

MAY_GC static int quicken_instance_field(Thread *t, MethodBody *body, int bci, Opcode opcode, int index) {
    const Field *field = TRY(link_field_access(t, body, opcode, index));
    int general = opcode == OP_getfield ? OP_getfield_any : OP_putfield_any;
    if (field->offset > UINT16_MAX) return general;
    int quick = opcode == OP_getfield ? getfield_opcode(field) : putfield_opcode(field);
    if (quick != general) quick_set_operand(&body->quick[bci], (uint16_t)field->offset);
    return quick;
}

Class *named_interface(Thread *t, const MethodBody *body, const CallSite *site) {
    ConstantPool *pool = body->pool;
    int index = constant_first(&pool->file->constants, read_u16(&body->bytecode->bytes[site->bci + 1]));
    Class *type = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    return LIKELY(type) ? type : resolve_class(t, pool, index);
}

MAY_GC static int quicken_invoke(Thread *t, MethodBody *body, int bci, Opcode opcode) {
    CallSite *site = method_body_site(body, bci);
    if (LOAD_ACQUIRE(site->kind) == SITE_UNLINKED) TRY(link_call_site(t, body, site));
    const Method *target = meta_pointer(site->target);
    if (site->kind == SITE_ADAPTER) return OP_invoke_adapter;
    if (opcode == OP_invokeinterface) {
        const Class *named = TRY(named_interface(t, body, site));
        return site->kind == SITE_INTERFACE && named == target->holder ? OP_invoke_interface
                                                                       : OP_invoke_interface_checking;
    }
    if (opcode == OP_invokespecial && special_receiver_bound(body, target)) return OP_invoke_direct_checking;
    if (site->kind == SITE_VIRTUAL) return OP_invoke_virtual;
    if (site->kind == SITE_INTERFACE) return OP_invoke_interface;
    if (method_is_static(target))
        return class_is_initialized(target->holder) ? OP_invoke_static : OP_invoke_static_checking;
    return target->holder == known.Object && target->name == SYMBOL("<init>") ? OP_invoke_object_init
                                                                              : OP_invoke_direct;
}

MAY_GC_ON_FAILURE static bool throw_not_instantiable(Thread *t, const Class *type) {
    SCRATCH_ARENA(scratch);
    return throw_new(t, type == known.Class ? "java/lang/IllegalAccessError" : "java/lang/InstantiationError", "%s",
                     class_external_name(&scratch, type));
}

MAY_GC static int quicken_class_use(Thread *t, ConstantPool *pool, Opcode opcode, int index) {
    Class *type = TRY(resolve_class(t, pool, index));
    switch (opcode) {
    case OP_new:
        if (type->access & (ACC_INTERFACE | ACC_ABSTRACT) || class_is_array(type) || type == known.Class)
            return throw_not_instantiable(t, type);
        return OP_new_checking;
    case OP_anewarray: TRY(class_array_of(t, type)); return OP_anewarray_linked;
    case OP_multianewarray: return OP_multianewarray_linked;
    case OP_checkcast: return OP_checkcast_linked;
    default: return OP_instanceof_linked;
    }
}

MAY_GC static int quicken_instruction(Thread *t, MethodBody *body, int bci) {
    const uint8_t *original = &body->bytecode->bytes[bci];
    Opcode opcode = *original;
    int index = opcode == OP_ldc ? original[1] : read_u16(original + 1);
    switch (opcode) {
    case OP_ldc ... OP_ldc2_w: return quicken_ldc(t, body->pool, opcode, index);
    case OP_getstatic: TRY(link_field_access(t, body, opcode, index)); return OP_getstatic_any;
    case OP_putstatic: TRY(link_field_access(t, body, opcode, index)); return OP_putstatic_any;
    case OP_getfield:
    case OP_putfield: return quicken_instance_field(t, body, bci, opcode, index);
    case OP_invokevirtual ... OP_invokedynamic: return quicken_invoke(t, body, bci, opcode);
    default: return quicken_class_use(t, body->pool, opcode, index);
    }
}

bool interpreter_link(Thread *t, MethodBody *body, int bci) {
    quick_rewrite(&body->quick[bci], TRY(quicken_instruction(t, body, bci)));
    return true;
}

/* A debugger does not step into the class loaders and initializers that the VM calls. Returns the former setting. */
static bool hide_steps(Thread *t, bool hides) {
    bool before = t->hides_steps;
    t->hides_steps = hides && t->watch & WATCH_STEPS;
    return before;
}

bool quicken(Thread *t, const Frame *frame) {
    bool before = hide_steps(t, true), is_linked = interpreter_link(t, frame->body, frame_bci(frame));
    t->hides_steps = before;
    return is_linked;
}

bool initialize_for(Thread *t, Class *type, const uint8_t *pc, int unchecked_opcode) {
    if (LOAD_ACQUIRE(type->state) == CLASS_INITIALIZING && LOAD_WHOLE(type->initializer) == t) return true;
    bool before = hide_steps(t, unchecked_opcode != OP_new_initialized), is_ready = class_initialize(t, type);
    t->hides_steps = before;
    TRY(is_ready);
    if (class_is_initialized(type) && *pc != unchecked_opcode) quick_rewrite(pc, unchecked_opcode);
    return true;
}
