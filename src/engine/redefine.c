#include "engine/redefine.h"

#include "engine/installed.h"
#include "engine/queue.h"
#include "heap/barrier.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "thread/safepoint.h"

/* The classes that are being redefined, each with its thread. A second thread waits, or else it would start from a
 * base that is about to be replaced. */
static struct {
    RedefinitionLock lock;
    Condition released;
    Table owners;
} claims;

static bool is_any_claimed(const Thread *t, const Redefinition *requests, int count) {
    for (int i = 0; i < count; i++) {
        const Thread *owner = table_get(&claims.owners, requests[i].type);
        if (owner && owner != t) return true;
    }
    return false;
}

/* `taken` tells which of them the thread did not have already: a transformer may redefine classes too. */
MAY_GC static void claim(Thread *t, const Redefinition *requests, int count, bool *taken) {
    safe_region_enter(t);
    lock_acquire(&claims.lock);
    while (is_any_claimed(t, requests, count)) condition_wait(&claims.released, &claims.lock, -1);
    for (int i = 0; i < count; i++) {
        taken[i] = !table_get(&claims.owners, requests[i].type);
        table_put(&claims.owners, requests[i].type, t);
    }
    lock_release(&claims.lock);
    safe_region_leave(t);
}

static void release(const Redefinition *requests, int count, const bool *taken) {
    LOCK_SCOPE(&claims.lock);
    for (int i = 0; i < count; i++)
        if (taken[i]) table_remove(&claims.owners, requests[i].type);
    condition_broadcast(&claims.released);
}

/* NULL if the class would stay as it is. */
MAY_GC static Transformation *transform(Thread *t, Arena *scratch, Redefinition request) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(unless_changed);
    Class *type = request.type;
    bool is_retransformation = !request.bytes.data;
    Transformation transformation = {
        .scratch = scratch,
        .name = type->name,
        .loader = type->loader,
        .protection_domain = handle_new(t, object_load_ref(class_mirror(type), offsets.Class_vm_protection_domain)),
        .redefined = type,
        .is_retransformation = is_retransformation,
        .bytes = is_retransformation ? versions_base(&unless_changed, type) : request.bytes};
    if (LOAD_ACQUIRE(hooks.transform_class)) hooks.transform_class(t, &transformation);
    if (is_retransformation && !transformation.is_changed) {
        if (!type->revisions) return NULL;
        transformation.bytes.data = arena_copy(scratch, transformation.bytes.data, transformation.bytes.length);
    }
    return arena_copy(scratch, &transformation, sizeof transformation);
}

/* No compilation spans the change, so none mixes two versions. */
MAY_GC static void install(Thread *t, NewVersion *versions, int count) {
    Table classes = {0};
    for (int i = 0; i < count; i++)
        if (!version_is_current(&versions[i])) table_put(&classes, versions[i].pool->holder, &classes);
    queue_pause(t);
    safepoint_begin(t);
    if (classes.count) invalidate_for_redefinition(&classes);
    for (int i = 0; i < count; i++) version_install(&versions[i]);
    safepoint_end(t);
    queue_resume();
    table_free(&classes);
}

static MAY_THROW bool redefine_claimed(Thread *t, Arena *scratch, const Redefinition *requests, int count,
                                       ShapeChange *change) {
    Table latest = {0}; /* Of several requests for one class, the last counts. */
    Transformation **changes = ARENA_ARRAY(scratch, Transformation *, count);
    for (int i = 0; i < count; i++) table_put(&latest, requests[i].type, &changes[i]);
    bool is_good = true;
    for (int i = 0; i < count && is_good; i++) {
        if (table_get(&latest, requests[i].type) == &changes[i]) changes[i] = transform(t, scratch, requests[i]);
        if (changes[i]) is_good = version_check(t, requests[i].type, changes[i]->bytes, change) && !*change;
    }
    table_free(&latest);
    for (int i = 0; i < count && is_good; i++)
        if (changes[i] && (changes[i]->is_changed || requests[i].bytes.data))
            versions_let_module_read_agents(t, requests[i].type);

    NewVersion *versions = ARENA_ARRAY(scratch, NewVersion, count);
    int made = 0;
    for (int i = 0; i < count && is_good; i++)
        if (changes[i]) made += is_good = version_make(t, changes[i], &versions[made]);
    if (is_good && made) install(t, versions, made);
    for (int i = 0; i < made && !is_good; i++) version_discard(&versions[i]);
    return is_good;
}

bool redefine_classes(Thread *t, const Redefinition *requests, int count, ShapeChange *change) {
    SCRATCH_ARENA(scratch);
    *change = SHAPE_IS_SAME;
    bool *taken = ARENA_ARRAY(&scratch, bool, count);
    claim(t, requests, count, taken);
    bool is_done = redefine_claimed(t, &scratch, requests, count, change);
    release(requests, count, taken);
    return is_done;
}
