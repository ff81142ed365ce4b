/* Linking invoke instructions (JVMS 6.5), and the errors of method selection (JVMS 5.4.6).
 *
 * Each invoke instruction has a CallSite, which is linked when it first runs. Linking resolves the method, makes the
 * instruction's own checks, and chooses how to dispatch: directly if only one method can be meant, else through the
 * vtable or an itable. The site's kind is stored last, so a thread that sees the kind sees the target too. Threads
 * that race here reach the same result.
 *
 * An invokedynamic or a signature-polymorphic call is linked to an adapter, which is a static method that may take
 * one more argument, the appendix. That can run the program's own code, so threads that race may get different
 * results. The first to finish decides for all of them, even if it has failed. */
#include "heap/roots.h"
#include "link/build.h"
#include "link/dynamic.h"
#include "link/errors.h"
#include "link/failures.h"
#include "link/modules.h"
#include "link/resolve.h"
#include "thread/stack_walk.h"

#define CONFLICTS_SHOWN 8

bool link_throw_not_implemented(Thread *t, const Class *receiver, const Class *interface) {
    SCRATCH_ARENA(scratch);
    return throw_new(t, INCOMPATIBLE_CHANGE_ERROR, "Class %s does not implement the requested interface %s",
                     class_external_name(&scratch, receiver), class_external_name(&scratch, interface));
}

MAY_GC_ON_FAILURE static bool throw_conflict(Thread *t, const Class *type, const Method *method) {
    SCRATCH_ARENA(scratch);
    Method *found[CONFLICTS_SHOWN];
    int count = find_default_methods(type, method->name, method->descriptor, found, CONFLICTS_SHOWN);
    const char *list = "";
    for (int i = 0; i < MIN(count, CONFLICTS_SHOWN); i++)
        list = arena_format(&scratch, "%s %s.%s", list, found[i]->holder->name->text, method->name->text);
    return throw_new(t, INCOMPATIBLE_CHANGE_ERROR, "Conflicting default methods:%s", list);
}

static bool inherits_default_methods(const Class *type) {
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        if (((const Class *)meta_pointer(entry->type))->has_default_methods) return true;
    }
    return false;
}

/* The wording depends on the call that selected the method, which is in the top frame unless the VM made it. */
MAY_GC_ON_FAILURE static bool throw_abstract(Thread *t, const Method *selected, const Class *receiver) {
    StackWalk walk = stack_walk_begin(t);
    Opcode opcode = stack_walk_next(&walk) && walk.body ? walk.body->bytecode->bytes[walk.bci] : OP_nop;
    if (opcode == OP_invokevirtual && class_is_interface(selected->holder) && inherits_default_methods(receiver))
        return throw_new(t, ABSTRACT_METHOD_ERROR, "Method %s.%s%s is abstract", receiver->name->text,
                         selected->name->text, selected->descriptor->text);
    const Method *resolved =
        opcode == OP_invokevirtual || opcode == OP_invokeinterface
            ? meta_pointer(LOAD_PUBLISHED_BY(publish, method_body_site(walk.body, walk.bci)->target))
            : NULL;
    if (!resolved || resolved->name != selected->name || resolved->descriptor != selected->descriptor)
        resolved = selected;
    SCRATCH_ARENA(scratch);
    const char *selection =
        resolved == selected || class_is_interface(selected->holder)
            ? ""
            : arena_format(&scratch, " Selected method is 'abstract %s'.", method_external_name(&scratch, selected));
    return throw_new(t, ABSTRACT_METHOD_ERROR,
                     "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of "
                     "%s %s.%s",
                     class_external_name(&scratch, receiver), resolved->access & ACC_ABSTRACT ? "abstract " : "",
                     method_describe(&scratch, NULL, resolved->name, resolved->descriptor),
                     class_describe_kind(resolved->holder), class_external_name(&scratch, resolved->holder), selection);
}

bool link_throw_unselectable(Thread *t, const Method *selected, const Class *receiver) {
    SCRATCH_ARENA(scratch);
    if (selected->kind == METHOD_UNSELECTABLE)
        return selected->access & ACC_PUBLIC
                   ? throw_conflict(t, selected->holder, selected)
                   : throw_new(t, ILLEGAL_ACCESS_ERROR, "'%s'", method_external_name(&scratch, selected));
    if (!receiver) return throw_new(t, ABSTRACT_METHOD_ERROR, "'%s'", method_external_name(&scratch, selected));
    return throw_abstract(t, selected, receiver);
}

Method *link_method_behind(const Thread *t, const Method *selected) {
    if (selected->kind != METHOD_UNSELECTABLE || selected->access & ACC_PUBLIC) return NULL;
    StackWalk walk = stack_walk_begin(t);
    if (!stack_walk_next(&walk) || !walk.body || walk.body->bytecode->bytes[walk.bci] != OP_invokevirtual) return NULL;
    return class_declared_method(selected->holder, selected->name, selected->descriptor);
}

static bool is_direct_superinterface(const Class *type, const Class *interface) {
    for (int i = 0; i < type->interface_count; i++)
        if (type->interfaces[i] == interface) return true;
    return false;
}

static MAY_THROW bool check_special(Thread *t, const Class *accessor, const Class *named, const Method *resolved) {
    SCRATCH_ARENA(scratch);
    if (resolved->name == SYMBOL("<init>") && resolved->holder != named)
        return throw_new(t, NO_SUCH_METHOD_ERROR, "%s: method '%s' not found", class_external_name(&scratch, named),
                         method_describe(&scratch, NULL, resolved->name, resolved->descriptor));
    if (!accessor || !class_is_interface(named) || accessor == named || accessor->is_reflection_accessor ||
        is_direct_superinterface(accessor, named))
        return true;
    return throw_new(t, INCOMPATIBLE_CHANGE_ERROR,
                     "Interface method reference: '%s', is in an indirect superinterface of %s",
                     method_describe(&scratch, named, resolved->name, resolved->descriptor),
                     class_external_name(&scratch, accessor));
}

MAY_GC_ON_FAILURE static bool throw_abstract_special(Thread *t, const Class *named, const Method *resolved) {
    SCRATCH_ARENA(scratch);
    return throw_new(t, ABSTRACT_METHOD_ERROR, "'%s'",
                     method_describe(&scratch, named, resolved->name, resolved->descriptor));
}

Method *select_special(Thread *t, Class *accessor, Class *type, Method *resolved) {
    TRY(check_special(t, accessor, type, resolved));
    Method *selected = resolved;
    Class *start = type;
    if (accessor && accessor != type && resolved->name != SYMBOL("<init>") && !class_is_interface(type) &&
        class_is_subtype(accessor, type))
        start = accessor->super;
    for (const Class *holder = start; holder != type; holder = holder->super) {
        Method *method = class_declared_method(holder, resolved->name, resolved->descriptor);
        if (!method || method_is_static(method)) continue;
        selected = method;
        break;
    }
    bool is_abstract = selected->access & ACC_ABSTRACT;
    if (class_is_interface(selected->holder) && selected->holder != start) {
        int count = find_default_methods(start, resolved->name, resolved->descriptor, &selected, 1);
        if (count > 1) return conflict_stand_in(start, resolved);
        /* As on HotSpot, only a call of it fails. */
        if (count == 0 && is_abstract && inherits_default_methods(start)) return selected;
        is_abstract = count == 0;
    }
    if (is_abstract) TRY(throw_abstract_special(t, type, resolved));
    return selected;
}

/* Threads that race store the same values. */
static bool publish(CallSite *site, SiteKind kind, const Method *target) {
    STORE_ORDERED_BY(quicken_invoke, site->target, meta_ref(target));
    STORE_RELEASE(site->kind, kind);
    return true;
}

/* `link` is NULL after a failure. The first thread's outcome holds for all. */
static MAY_THROW bool settle_adapter(Thread *t, ConstantPool *pool, CallSite *site, const DynamicLink *link) {
    RootSet *roots = &pool_lifetime(pool)->roots;
    Ref *appendix = link && link->appendix ? root_add(roots, link->appendix) : NULL;
    lock_acquire(&outcome_lock);
    bool has_failed = failure_is_recorded(pool, site), is_first = !has_failed && site->kind == SITE_UNLINKED;
    if (is_first && link) {
        site->appendix = meta_ref(appendix);
        publish(site, SITE_ADAPTER, link->adapter);
    } else if (is_first) {
        failure_record(t, pool, site);
    }
    bool is_linked = site->kind != SITE_UNLINKED;
    lock_release(&outcome_lock);
    if (appendix && !is_first) root_remove(roots, appendix);
    if (has_failed) return failure_throw_again(t, pool, site);
    if (is_linked) exception_take(t);
    return is_linked;
}

static MAY_THROW bool link_polymorphic(Thread *t, ConstantPool *pool, CallSite *site, Method *method, int index) {
    Symbol *descriptor = constant_member_descriptor(&pool->file->constants, index);
    const Method *jump = dynamic_jump_method(method, descriptor);
    if (jump) return publish(site, SITE_DIRECT, jump);
    DynamicLink link;
    return settle_adapter(t, pool, site, dynamic_link_polymorphic(t, pool, method, descriptor, &link) ? &link : NULL);
}

static bool link_dispatch(CallSite *site, Method *resolved, const Class *named) {
    if (resolved->table_index < 0 || resolved->access & ACC_FINAL) return publish(site, SITE_DIRECT, resolved);
    if (named->access & ACC_FINAL) {
        const Method *selected = method_select(resolved, named);
        if (selected->kind == METHOD_BYTECODE || selected->kind == METHOD_NATIVE)
            return publish(site, SITE_DIRECT, selected);
    }
    return publish(site, class_is_interface(resolved->holder) ? SITE_INTERFACE : SITE_VIRTUAL, resolved);
}

/* invokestatic and invokespecial take either kind of reference, and have a message of their own for the wrong one. */
static MAY_THROW bool check_tag(Thread *t, const Constants *constants, int index, const Class *named) {
    if (class_is_interface(named) == (constants->tags[index] == CONSTANT_InterfaceMethodref)) return true;
    SCRATCH_ARENA(scratch);
    return throw_new(t, INCOMPATIBLE_CHANGE_ERROR, "Method '%s' must be %sMethodref constant",
                     method_describe(&scratch, named, constant_member_name(constants, index),
                                     constant_member_descriptor(constants, index)),
                     class_is_interface(named) ? "Interface" : "");
}

static MAY_THROW bool check_static(Thread *t, Opcode opcode, const Class *named, const Method *method) {
    if (method_is_static(method) == (opcode == OP_invokestatic)) return true;
    SCRATCH_ARENA(scratch);
    const char *expectation = opcode == OP_invokestatic    ? "Expected static"
                              : opcode == OP_invokevirtual ? "Expecting non-static"
                                                           : "Expected instance not static";
    return throw_new(t, INCOMPATIBLE_CHANGE_ERROR, "%s method '%s'", expectation,
                     method_describe(&scratch, named, method->name, method->descriptor));
}

bool link_call_site(Thread *t, MethodBody *body, CallSite *site) {
    ConstantPool *pool = body->pool;
    const uint8_t *instruction = &body->bytecode->bytes[site->bci];
    Opcode opcode = instruction[0];
    int index = read_u16(instruction + 1);
    if (failure_is_recorded(pool, site)) return failure_throw_again(t, pool, site);
    if (opcode == OP_invokedynamic) {
        DynamicLink link;
        return settle_adapter(t, pool, site, dynamic_link_call_site(t, pool, index, &link) ? &link : NULL);
    }
    const Constants *constants = &pool->file->constants;
    Class *named = TRY(resolve_class(t, pool, constant_first(constants, index)));
    if (opcode == OP_invokestatic || opcode == OP_invokespecial) TRY(check_tag(t, constants, index, named));
    Method *method = TRY(resolve_method(t, pool, index));
    TRY(check_static(t, opcode, named, method));
    const Method *stand_in = hooks.find_stand_in(body, index, method);
    if (stand_in) return publish(site, SITE_DIRECT, stand_in);
    if (method_is_signature_polymorphic(method)) return link_polymorphic(t, pool, site, method, index);
    if (opcode == OP_invokestatic) return publish(site, SITE_DIRECT, method);
    if (opcode != OP_invokespecial) return link_dispatch(site, method, named);
    const Method *selected = TRY(select_special(t, pool->holder, named, method));
    if (selected->kind == METHOD_UNSELECTABLE) return link_throw_unselectable(t, selected, NULL);
    return selected->kind == METHOD_ABSTRACT ? throw_abstract_special(t, named, method)
                                             : publish(site, SITE_DIRECT, selected);
}
