#include "link/dry_resolve.h"

#include "link/access.h"
#include "link/dictionary.h"
#include "link/dynamic.h"
#include "link/loading.h"
#include "link/package_access.h"
#include "link/resolve.h"
#include "runtime/strings.h"

Class *dry_resolve_class(const ConstantPool *pool, int index) {
    Class *type = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (type) return type;
    const Class *accessor = pool->holder;
    if (LOAD_RECHECKED_BY(failure_is_recorded, pool->failures) || accessor->loader->is_for_reflection) return NULL;
    type = TRY(class_find_loaded(accessor->loader, constant_text(&pool->file->constants, index)));
    return class_can_access(accessor, type) && package_access_is_settled(accessor, type) ? type : NULL;
}

/* Interning a literal early would change what String.intern returns meanwhile. */
bool dry_resolve_constant(const ConstantPool *pool, int index) {
    const Constants *constants = &pool->file->constants;
    return LOAD_ACQUIRE(pool->resolved[index]) ||
           (constants->tags[index] == CONSTANT_String && !LOAD_RECHECKED_BY(failure_is_recorded, pool->failures) &&
            string_is_interned_ascii(constant_text(constants, index)));
}

MAY_GC static bool dry_resolve_member(Thread *t, Class *accessor, Class *named, Class *holder, uint16_t access,
                                      const Symbol *descriptor) {
    bool needs_nests = access & ACC_PRIVATE && accessor != holder;
    if (needs_nests && !(LOAD_ACQUIRE(accessor->nest_host) && LOAD_ACQUIRE(holder->nest_host))) return false;
    return member_is_accessible(t, accessor, named, holder, access) &&
           dictionary_agrees(accessor->loader, holder->loader, descriptor);
}

bool dry_resolve_link(Thread *t, const MethodBody *body, int bci, Class *named) {
    const ConstantPool *pool = body->pool;
    const Constants *constants = &pool->file->constants;
    Opcode opcode = body->bytecode->bytes[bci];
    int index = read_u16(&body->bytecode->bytes[bci + 1]);
    if (constants->tags[index] == CONSTANT_Class) return opcode != OP_anewarray || LOAD_ACQUIRE(named->array_class);
    const Symbol *name = constant_member_name(constants, index), *type = constant_member_descriptor(constants, index);
    const void *resolved = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
    if (constants->tags[index] == CONSTANT_Fieldref) {
        const Field *field = resolved ?: lookup_field(named, name, type);
        return resolved || (field && dry_resolve_member(t, pool->holder, named, field->holder, field->access, type));
    }
    if (LOAD_ACQUIRE(method_body_site(body, bci)->kind) != SITE_UNLINKED) return true;
    const Method *method = resolved ?: lookup_method(named, name, type);
    if (!method || method_is_signature_polymorphic(method) || LOAD_RECHECKED_BY(failure_is_recorded, pool->failures))
        return false;
    return resolved || dry_resolve_member(t, pool->holder, named, method->holder, method->access, type);
}
