/* Repeating what the compiler of an earlier run read, to see whether this run gives the same answers. */
#include "heap/roots.h"
#include "jit/queries/heap_access.h"
#include "jit/stored/reading.h"
#include "link/dry_resolve.h"
#include "link/fingerprints.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "link/versions.h"
#include "model/well_known.h"
#include "runtime/fields.h"

#include <string.h>

static bool find_classes(Reader *r) {
    for (uint32_t count = take(r); count--;) {
        uint32_t form = take(r);
        uint64_t fingerprint;
        memcpy(&fingerprint, r->cursor, sizeof fingerprint);
        r->cursor += sizeof fingerprint;
        Class *type = TRY(class_with_fingerprint(fingerprint));
        for (uint32_t dimensions = form / 2; dimensions--;) type = TRY(LOAD_ACQUIRE(type->array_class));
        if (form % 2 && !class_is_initialized(type)) return false;
        VECTOR_PUSH_IN(r->arena, &r->classes, type);
    }
    return true;
}

static bool find_bodies(Reader *r) {
    for (uint32_t count = take(r); count--;) {
        Method *method = take_method(r);
        if (LOAD_ACQUIRE(method->holder->state) == CLASS_LOADED || !pool_is_first_version(method->holder->pool))
            return false;
        VECTOR_PUSH_IN(r->arena, &r->bodies, method_body(method));
    }
    return true;
}

/* The compiler has assumed that two constants are distinct objects, so a new one must equal no earlier one. */
static bool is_object(Reader *r, FoundObject found) {
    uint32_t number = take(r);
    if (!number || !found.object) return !number && !found.object;
    if (number <= r->objects.count) return r->objects.items[number - 1].object == found.object;
    if (object_class(found.object) != take_class(r)) return false;
    uint32_t mirrored = take(r);
    if (mirrored && mirror_class(found.object) != r->classes.items[mirrored - 1]) return false;
    FOR_EACH (other, r->objects)
        if (other.object == found.object) return false;
    VECTOR_PUSH_IN(r->arena, &r->objects, found);
    return true;
}

static bool is_in_root(Reader *r, Ref *slot, const Class *owner) {
    return slot && is_object(r, (FoundObject){root_get(slot), slot, owner->lifetime});
}

static bool is_at(Reader *r, const FoundObject *holder, size_t offset, char letter) {
    Slot value = field_read(&(Field){.type = letter}, (const Object *)((const char *)holder->object + offset));
    if (letter == 'L') return is_object(r, (FoundObject){ref_decode(value.ref), NULL, holder->owner});
    return read_number(&r->cursor) == (type_is_wide(type_of_letter(letter)) ? (uint64_t)value.l : (uint32_t)value.l);
}

MAY_GC static bool link_holds(Reader *r) {
    MethodBody *body = take_body(r);
    int bci = (int)take(r), index = read_u16(&body->bytecode->bytes[bci + 1]);
    Class *named = take_class(r);
    if (dry_resolve_class(body->pool, class_index_of(&body->pool->file->constants, index)) != named) return false;
    if (LOAD_ACQUIRE(body->quick[bci]) != body->bytecode->bytes[bci]) return true;
    return dry_resolve_link(r->t, body, bci, named) && r->link(r->t, body, bci);
}

MAY_GC static bool pool_class_holds(Reader *r) {
    ConstantPool *pool = take_body(r)->pool;
    int index = (int)take(r);
    return dry_resolve_class(pool, index) == take_class(r) && resolve_class(r->t, pool, index);
}

/* Only the JDK's own loaders define classes under java/, and each name once. */
static bool name_holds(Reader *r) {
    const Class *context = take_class(r), *type = take_class(r);
    return type->loader == context->loader || strncmp(type->name->text, "java/", strlen("java/")) == 0 ||
           class_find_loaded(context->loader, type->name) == type;
}

static bool mirror_holds(Reader *r) {
    const Class *type = take_class(r);
    return is_in_root(r, type->mirror, type);
}

MAY_GC static bool pool_object_holds(Reader *r) {
    ConstantPool *pool = take_body(r)->pool;
    int index = (int)take(r);
    return dry_resolve_constant(pool, index) && is_in_root(r, resolve_constant(r->t, pool, index), pool->holder);
}

static bool adapter_holds(Reader *r) {
    const MethodBody *body = take_body(r);
    const CallSite *site = method_body_site(body, (int)take(r));
    if (LOAD_ACQUIRE(site->kind) != SITE_ADAPTER || meta_pointer(site->target) != take_method(r)) return false;
    return take(r) ? is_in_root(r, meta_pointer(site->appendix), body->method->holder) : !site->appendix;
}

static bool read_holds(Reader *r) {
    FoundObject holder = *take_object(r);
    uint32_t offset = take(r);
    return is_at(r, &holder, offset, (char)take(r));
}

static bool element_holds(Reader *r) {
    FoundObject array = *take_object(r);
    const Class *type = object_class(array.object);
    size_t index = take(r);
    return index < (size_t)array_length(array.object) &&
           is_at(r, &array, (size_t)array_base(type->element_shift) + (index << type->element_shift),
                 element_letter_of(type));
}

static bool target_holds(Reader *r) {
    const Method *target = target_of_object(take_object(r)->object);
    return target == take_method(r);
}

static bool version_holds(Reader *r) {
    Class *type = take_class(r);
    VECTOR_PUSH_IN(r->arena, &r->inlined_classes, type);
    return pool_is_first_version(type->pool);
}

bool premises_hold(Reader *r) {
    MAY_GC static bool (*const checks[])(Reader *) = {
        [PREMISE_LINK] = link_holds,      [PREMISE_POOL_CLASS] = pool_class_holds,   [PREMISE_NAME] = name_holds,
        [PREMISE_MIRROR] = mirror_holds,  [PREMISE_POOL_OBJECT] = pool_object_holds, [PREMISE_ADAPTER] = adapter_holds,
        [PREMISE_READ] = read_holds,      [PREMISE_ELEMENT] = element_holds,         [PREMISE_TARGET] = target_holds,
        [PREMISE_VERSION] = version_holds};
    TRY(find_classes(r) && find_bodies(r));
    for (PremiseKind kind = take(r); kind != PREMISE_END; kind = take(r)) TRY(checks[kind](r));
    return true;
}
