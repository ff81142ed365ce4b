/* Resolving the entries of a constant pool, and linking the instructions that use fields. */
#include "link/resolve.h"

#include "heap/barrier.h"
#include "heap/roots.h"
#include "link/access.h"
#include "link/dynamic.h"
#include "link/errors.h"
#include "link/failures.h"
#include "link/loading.h"
#include "link/package_access.h"
#include "model/well_known.h"
#include "runtime/strings.h"

/* Publishes `result`, or the pending exception if that is NULL, unless another thread has had an outcome first.
 * Returns what the entry has come to mean. */
static MAY_THROW void *settle(Thread *t, ConstantPool *pool, int index, void *result) {
    MetaRef *entry = &pool->resolved[index];
    lock_acquire(&outcome_lock);
    bool has_failed = failure_is_recorded(pool, entry);
    if (!has_failed && !*entry) {
        if (result)
            STORE_RELEASE(*entry, meta_ref(result));
        else
            failure_record(t, pool, entry);
    }
    result = meta_pointer(*entry);
    lock_release(&outcome_lock);
    if (has_failed) failure_throw_again(t, pool, entry);
    if (result) exception_take(t);
    return result;
}

static MAY_THROW bool check_not_failed(Thread *t, const ConstantPool *pool, int index) {
    const MetaRef *entry = &pool->resolved[index];
    return !failure_is_recorded(pool, entry) || failure_throw_again(t, pool, entry);
}

static MAY_THROW Class *find_accessible_class(Thread *t, const Class *accessor, Symbol *name) {
    Class *type = TRY(class_load(t, accessor->loader, name));
    TRY(class_check_package_access(t, accessor->loader, type, class_protection_domain(accessor)));
    return class_check_access(t, accessor, type) ? type : NULL;
}

Class *resolve_class(Thread *t, ConstantPool *pool, int index) {
    Class *type = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (LIKELY(type)) return type;
    TRY(check_not_failed(t, pool, index));
    HANDLE_SCOPE(t);
    pool_hold(t, pool);
    return settle(t, pool, index, find_accessible_class(t, pool->holder, constant_text(&pool->file->constants, index)));
}

Ref *resolve_constant(Thread *t, ConstantPool *pool, int index) {
    Ref *slot = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (LIKELY(slot)) return slot;
    TRY(check_not_failed(t, pool, index));
    const Constants *constants = &pool->file->constants;
    Object *value;
    if (constants->tags[index] == CONSTANT_String)
        value = TRY(string_intern_symbol(t, constant_text(constants, index)));
    else if (!dynamic_link_constant(t, pool, index, &value))
        return settle(t, pool, index, NULL);
    /* If another thread wins the race, this root slot stays unused until the version is unloaded. */
    return settle(t, pool, index, root_add(&pool_lifetime(pool)->roots, value));
}

/* Once a member's class is resolved, every attempt has the same outcome, so there is nothing to record. */

Method *resolve_method(Thread *t, ConstantPool *pool, int index) {
    Method *method = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (LIKELY(method)) return method;
    const Constants *constants = &pool->file->constants;
    Class *named = TRY(resolve_class(t, pool, constant_first(constants, index)));
    method = TRY(resolve_method_in(t, pool->holder, named, constant_member_name(constants, index),
                                   constant_member_descriptor(constants, index),
                                   constants->tags[index] == CONSTANT_InterfaceMethodref));
    STORE_RELEASE(pool->resolved[index], meta_ref(method));
    return method;
}

static MAY_THROW Field *resolve_field(Thread *t, ConstantPool *pool, int index) {
    Field *field = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (LIKELY(field)) return field;
    const Constants *constants = &pool->file->constants;
    Class *named = TRY(resolve_class(t, pool, constant_first(constants, index)));
    field = TRY(resolve_field_in(t, pool->holder, named, constant_member_name(constants, index),
                                 constant_member_descriptor(constants, index)));
    STORE_RELEASE(pool->resolved[index], meta_ref(field));
    return field;
}

static const char *describe_field(Arena *scratch, const ConstantPool *pool, int index) {
    const Constants *constants = &pool->file->constants;
    const Class *named = meta_pointer(pool->resolved[constant_first(constants, index)]);
    return arena_format(scratch, "%s.%s", class_external_name(scratch, named),
                        constant_member_name(constants, index)->text);
}

Field *link_field_access(Thread *t, MethodBody *body, Opcode opcode, int index) {
    ConstantPool *pool = body->pool;
    Field *field = TRY(resolve_field(t, pool, index));
    SCRATCH_ARENA(scratch);
    bool is_static = opcode == OP_getstatic || opcode == OP_putstatic;
    const char *kind = is_static ? "static" : "non-static";
    if (is_static != !!(field->access & ACC_STATIC))
        return THROW_NULL(t, INCOMPATIBLE_CHANGE_ERROR, "Expected %s field %s", kind,
                          describe_field(&scratch, pool, index));
    if (!(field->access & ACC_FINAL) || opcode == OP_getstatic || opcode == OP_getfield) return field;
    if (field->holder != pool->holder)
        return THROW_NULL(
            t, ILLEGAL_ACCESS_ERROR,
            "Update to %s final field %s attempted from a different class (%s) than the field's declaring class", kind,
            describe_field(&scratch, pool, index), class_external_name(&scratch, pool->holder));
    const Symbol *initializer = is_static ? SYMBOL("<clinit>") : SYMBOL("<init>");
    if (body->method->name == initializer || pool->file->major < JAVA_9) return field;
    return THROW_NULL(
        t, ILLEGAL_ACCESS_ERROR,
        "Update to %s final field %s attempted from a different method (%s) than the initializer method %s ", kind,
        describe_field(&scratch, pool, index), body->method->name->text, initializer->text);
}
