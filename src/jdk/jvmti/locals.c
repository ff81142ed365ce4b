/* JVMTI: reading and writing local variables.
 *
 * A compiled frame is read through its state, as deoptimization would read it. It is never written: the new value
 * waits as an edit, and the frame is marked to be deoptimized before it runs again, which applies the edit. A parked
 * virtual thread's edits wait in the same way until it is mounted. If the compiler has removed an object that an
 * agent asks for, it is made now, and deoptimization later takes that one in place of making another. */
#include "classfile/descriptor.h"
#include "classfile/slot_types.h"
#include "engine/removed_objects.h"
#include "heap/roots.h"
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"

#define EARLY_OBJECTS (-1)

typedef struct FrameEdit {
    struct FrameEdit *next;
    int height;
    int slot; /* Or EARLY_OBJECTS, and then the height is that of the compiled frame's innermost method. */
    GC_SAFE("It is a primitive.") Slot primitive;
    Ref *reference; /* A root slot, or NULL for a primitive. */
    Table objects;  /* See RemovedObjects.made_early. */
} FrameEdit;

uint32_t jvmti_frame_edit_count;

/* Edits. These functions hold jvmti_lock. */

static FrameEdit *find_edit(const AgentThread *thread, int height, int slot) {
    FrameEdit *edit = TRY(thread)->edits;
    while (edit && (edit->height != height || edit->slot != slot)) edit = edit->next;
    return edit;
}

static FrameEdit *make_edit(const Object *object, int height, int slot) {
    AgentThread *thread = agent_thread_make(object);
    FrameEdit *edit = find_edit(thread, height, slot);
    if (edit) return edit;
    edit = os_allocate(sizeof *edit);
    *edit = (FrameEdit){.next = thread->edits, .height = height, .slot = slot};
    thread->edits = edit;
    jvmti_frame_edit_count++;
    jvmti_update_wants();
    return edit;
}

static Slot edit_value(const FrameEdit *edit) {
    return edit->reference ? slot_object(root_get(edit->reference)) : edit->primitive;
}

static void remove_edit(FrameEdit **link) {
    FrameEdit *edit = *link;
    *link = edit->next;
    if (edit->reference) root_remove(&permanent_roots, edit->reference);
    TABLE_FOR_EACH(&edit->objects, entry) root_remove(&permanent_roots, entry->value);
    table_free(&edit->objects);
    os_free(edit);
    jvmti_frame_edit_count--;
}

void jvmti_drop_frame_edits(AgentThread *thread) {
    while (thread->edits) remove_edit(&thread->edits);
}

/* The frame's own thread calls this, and no agent changes the edit before the frame runs. */
void jvmti_lend_early_objects(Thread *t, RemovedObjects *removed) {
    LOCK_SCOPE(&jvmti_lock);
    const AgentThread *thread = agent_thread_running_on(t);
    if (!thread || !thread->edits) return;
    FrameEdit *edit = find_edit(thread, stack_height(stack_walk_begin(t)), EARLY_OBJECTS);
    if (edit) removed->made_early = &edit->objects;
}

/* Returns whether the edit is over. */
static bool try_edit(const Thread *t, const FrameEdit *edit, int top_height) {
    if (edit->height > top_height) return true;
    StackWalk walk = stack_walk_begin(t);
    for (int height = top_height; height >= edit->height; height--) stack_walk_next(&walk);
    if (walk.position) return false;
    if (walk.body && edit->slot != EARLY_OBJECTS) walk.frame->locals[edit->slot] = edit_value(edit);
    return true;
}

void jvmti_apply_frame_edits(Thread *t) {
    if (!LOAD_RECHECKED_BY(jvmti_lock, jvmti_frame_edit_count)) return;
    LOCK_SCOPE(&jvmti_lock);
    AgentThread *thread = agent_thread_running_on(t);
    if (!thread || !thread->edits) return;
    int top_height = stack_height(stack_walk_begin(t));
    for (FrameEdit **link = &thread->edits; *link;) {
        if (try_edit(t, *link, top_height))
            remove_edit(link);
        else
            link = &(*link)->next;
    }
    jvmti_update_wants();
}

/* Finding a local. */

typedef struct {
    jthread thread;
    jint depth, slot;
    char type; /* I, J, F, D or L. */
    bool is_receiver;
} LocalName;

typedef struct {
    StackWalk walk;
    int height, innermost_height; /* The second is for a compiled frame. */
    const char *descriptor;       /* NULL if the class file does not say. */
} Local;

static char slot_type(const char *descriptor) {
    char type = descriptor_type(descriptor);
    return type == 'Z' || type == 'B' || type == 'C' || type == 'S' ? 'I' : type;
}

/* A variable may still be read at the instruction that ends its scope, unless compiled code has dropped it there. */
static const char *declared_type(const StackWalk *walk, Bytes table, int slot) {
    const MethodBody *body = walk->body;
    int bci = walk->bci;
    const char *descriptor = NULL;
    for (uint32_t at = 2; at < table.length; at += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = table.data + at;
        int start = read_u16(entry), end = start + read_u16(entry + 2);
        if (read_u16(entry + 8) != slot || bci < start || bci > end || (bci == end && walk->position)) continue;
        descriptor = constant_utf8(&body->pool->file->constants, read_u16(entry + 6))->text;
        if (bci < end) break;
    }
    return descriptor;
}

bool jvmti_local_is_reference(MethodBody *body, int bci, int slot) {
    uint64_t bits[(body->max_locals + body->bytecode->max_stack) / 64u + 1];
    return frame_maps_at(method_body_frame_maps(body), bci, bits).bits[slot / 64] >> slot % 64 & 1;
}

static bool is_unset(const MethodBody *body, int bci, int slot) {
    SCRATCH_ARENA(scratch);
    const char *const *rows = TRY(slot_types(&scratch, &body->pool->file->constants, body->bytecode,
                                             body->method->descriptor->text, method_is_static(body->method)));
    return rows[bci] && rows[bci][slot] == SLOT_UNSET;
}

/* No verifier checks the table of variables, so the collector's map has the last word. */
static jvmtiError check_slot(Local *local, LocalName name) {
    MethodBody *body = local->walk.body;
    int bci = local->walk.bci;
    JVMTI_REQUIRE(name.slot >= 0 && name.slot <= body->max_locals - type_slots(name.type), INVALID_SLOT);
    Bytes table = attribute_find(body->bytecode->attributes, ATTRIBUTE_LocalVariableTable);
    if (table.data && !name.is_receiver) {
        local->descriptor = declared_type(&local->walk, table, name.slot);
        JVMTI_REQUIRE(local->descriptor, INVALID_SLOT);
        JVMTI_REQUIRE(slot_type(local->descriptor) == name.type, TYPE_MISMATCH);
    } else {
        JVMTI_REQUIRE(!is_unset(body, bci, name.slot), INVALID_SLOT);
    }
    if (jvmti_local_is_reference(body, bci, name.slot) == (name.type == 'L')) return JVMTI_ERROR_NONE;
    return local->descriptor ? JVMTI_ERROR_INVALID_SLOT : JVMTI_ERROR_TYPE_MISMATCH;
}

static jvmtiError find_local(const Target *target, LocalName name, Local *local) {
    *local = (Local){0};
    JVMTI_TRY(target_find_frame(target, name.depth, &local->walk));
    const StackWalk *walk = &local->walk;
    JVMTI_REQUIRE(!name.is_receiver || !method_is_static(walk->method), INVALID_SLOT);
    JVMTI_REQUIRE(walk->body || name.is_receiver, OPAQUE_FRAME);
    local->height = local->innermost_height = stack_height(*walk) + 1;
    if (walk->position)
        for (const Position *inner = compiled_frame_position(&walk->compiled); inner != walk->position;
             inner = compiled_frame_caller_position(&walk->compiled, inner))
            local->innermost_height++;
    return walk->body ? check_slot(local, name) : JVMTI_ERROR_NONE;
}

/* Reading. */

/* Objects that are being made for a compiled frame, while its thread is suspended but not stopped. */
typedef struct {
    RemovedObjects removed;
    Table objects; /* Those that the frame had already, and then the new ones too. */
    const Safepoint *safepoint;
    int height;
} Making;

static void adopt_objects(const Target *target, const Local *local, Making *making) {
    bool is_same_frame =
        local->walk.compiled.safepoint == making->safepoint && local->innermost_height == making->height;
    if (!is_same_frame) return;
    LOCK_SCOPE(&jvmti_lock);
    Table *kept = &make_edit(target->object, making->height, EARLY_OBJECTS)->objects;
    TABLE_FOR_EACH(&making->objects, entry)
    if (!table_get(kept, entry->key)) table_put(kept, entry->key, root_add(&permanent_roots, root_get(entry->value)));
}

static jvmtiError read_removed(const Target *target, const Local *local, StateValue removed, Making *making,
                               Slot *value) {
    JVMTI_TRY(target_require_still(target));
    if (target->context.carrier) compiled_frame_deoptimize_later(&local->walk.compiled);
    adopt_objects(target, local, making);
    LOCK_SCOPE(&jvmti_lock);
    const FrameEdit *edit = find_edit(agent_thread_find(target->object), local->innermost_height, EARLY_OBJECTS);
    const Ref *made = edit ? table_get(&edit->objects, removed_object_name(removed.payload)) : NULL;
    if (made) {
        *value = slot_object(root_get(made));
        return JVMTI_ERROR_NONE;
    }
    JVMTI_REQUIRE(!making->safepoint, THREAD_NOT_SUSPENDED);
    making->safepoint = local->walk.compiled.safepoint;
    making->height = local->innermost_height;
    making->removed = (RemovedObjects){.frame = &local->walk.compiled, .made_early = &making->objects};
    if (edit) TABLE_FOR_EACH(&edit->objects, entry)
    table_put(&making->objects, entry->key, root_add(&permanent_roots, root_get(entry->value)));
    removed_objects_request(&making->removed, removed, NULL);
    return JVMTI_ERROR_NONE;
}

static bool read_edit(const Target *target, const Local *local, int slot, Slot *value) {
    LOCK_SCOPE(&jvmti_lock);
    *value = edit_value(TRY(find_edit(agent_thread_find(target->object), local->height, slot)));
    return true;
}

MAY_GC static jvmtiError read_stopped(Thread *t, LocalName name, Making *making, Slot *value) {
    TARGET_SCOPE(target, t, name.thread);
    Local local;
    JVMTI_TRY(find_local(&target, name, &local));
    if (read_edit(&target, &local, name.slot, value)) return JVMTI_ERROR_NONE;
    if (!local.walk.position) {
        *value = local.walk.frame->locals[name.slot];
        return JVMTI_ERROR_NONE;
    }
    StateValue found = compiled_frame_find_local(&local.walk.compiled, local.walk.position, name.slot);
    if (found.tag == VALUE_REMOVED) return read_removed(&target, &local, found, making, value);
    *value = compiled_frame_value(&local.walk.compiled, found);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError read_local(Thread *t, LocalName name, Slot *value) {
    Making making = {0};
    jvmtiError error = read_stopped(t, name, &making, value);
    if (error || !making.safepoint) return error;
    JAVA_SCOPE(t);
    bool is_made = removed_objects_make_early(t, &making.removed, &permanent_roots);
    error = is_made ? read_stopped(t, name, &making, value) : JVMTI_ERROR_OUT_OF_MEMORY;
    TABLE_FOR_EACH(&making.objects, entry) root_remove(&permanent_roots, entry->value);
    table_free(&making.objects);
    return error;
}

MAY_GC static jvmtiError get_local(jvmtiEnv *env, LocalName name, void *result) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_access_local_variables);
    JVMTI_REQUIRE(name.depth >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(result, NULL_POINTER);
    Slot value = {0};
    JVMTI_TRY(read_local(t, name, &value));
    if (name.type == 'L')
        *(jobject *)result = jni_local(t, ref_decode(value.ref));
    else
        __builtin_memcpy(result, &value, (size_t)1 << type_shift(name.type));
    return JVMTI_ERROR_NONE;
}

/* Writing. */

MAY_GC static jvmtiError set_local(jvmtiEnv *env, LocalName name, jvalue given) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_access_local_variables);
    TARGET_SCOPE(target, t, name.thread);
    Local local;
    JVMTI_TRY(find_local(&target, name, &local));
    const Object *object = name.type == 'L' ? jni_object(given.l) : NULL;
    JVMTI_REQUIRE(!local.descriptor || jvmti_fits_descriptor(object, local.descriptor), TYPE_MISMATCH);
    Slot value = name.type == 'L' ? slot_object(object) : slot_long(given.j);
    if (target.context.carrier && !local.walk.position) {
        local.walk.frame->locals[name.slot] = value;
        return JVMTI_ERROR_NONE;
    }
    if (target.context.carrier) compiled_frame_deoptimize_later(&local.walk.compiled);
    LOCK_SCOPE(&jvmti_lock);
    FrameEdit *edit = make_edit(target.object, local.height, name.slot);
    if (edit->reference) root_remove(&permanent_roots, edit->reference);
    edit->reference = name.type == 'L' ? root_add(&permanent_roots, object) : NULL;
    edit->primitive = value;
    return JVMTI_ERROR_NONE;
}

#define LOCAL_FUNCTIONS(name, Type, letter, member)                                                           \
    MAY_GC static jvmtiError get_##name(jvmtiEnv *env, jthread thread, jint depth, jint slot, Type *result) { \
        return get_local(env, (LocalName){thread, depth, slot, letter, false}, result);                       \
    }                                                                                                         \
    MAY_GC static jvmtiError set_##name(jvmtiEnv *env, jthread thread, jint depth, jint slot, Type value) {   \
        jvalue given = {.j = 0};                                                                              \
        given.member = value;                                                                                 \
        return set_local(env, (LocalName){thread, depth, slot, letter, false}, given);                        \
    }
LOCAL_FUNCTIONS(object, jobject, 'L', l)
LOCAL_FUNCTIONS(int, jint, 'I', i)
LOCAL_FUNCTIONS(long, jlong, 'J', j)
LOCAL_FUNCTIONS(float, jfloat, 'F', f)
LOCAL_FUNCTIONS(double, jdouble, 'D', d)

MAY_GC static jvmtiError get_instance(jvmtiEnv *env, jthread thread, jint depth, jobject *result) {
    return get_local(env, (LocalName){thread, depth, 0, 'L', .is_receiver = true}, result);
}

void jvmti_add_local_functions(jvmtiInterface_1 *functions) {
    functions->GetLocalObject = get_object;
    functions->GetLocalInt = get_int;
    functions->GetLocalLong = get_long;
    functions->GetLocalFloat = get_float;
    functions->GetLocalDouble = get_double;
    functions->GetLocalInstance = get_instance;
    functions->SetLocalObject = set_object;
    functions->SetLocalInt = set_int;
    functions->SetLocalLong = set_long;
    functions->SetLocalFloat = set_float;
    functions->SetLocalDouble = set_double;
}
