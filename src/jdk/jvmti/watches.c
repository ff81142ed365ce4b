/* JVMTI: breakpoints and watched fields.
 *
 * No instruction is patched. The interpreter asks before each instruction of a method that has a breakpoint, and
 * before each use of a field while any is watched. The compiler turns a watched instruction into a trap, so the rest
 * of its method stays compiled. A change invalidates the code that may have the instruction.
 *
 * The table changes only at a safepoint, under jvmti_lock. So the compiler takes the lock, and running threads need
 * not. */
#include "base/events.h"
#include "classfile/descriptor.h"
#include "engine/installed.h"
#include "engine/queue.h"
#include "jdk/jvmti/events.h"
#include "link/resolve.h"

enum { ON_ACCESS = -1, ON_MODIFICATION = -2 };

typedef struct Watch {
    struct Watch *next;
    const Environment *environment;
    int place; /* A bci in a method, or one of those two for a field. */
} Watch;

static Table watches; /* From a Method or a Field to a list. */
uint32_t jvmti_breakpoint_count, jvmti_watched_fields;

void jvmti_begin_code_change(Thread *t) {
    queue_pause(t);
    safepoint_begin(t);
}

void jvmti_end_code_change(Thread *t) {
    safepoint_end(t);
    queue_resume();
}

/* A NULL environment matches any. */
static bool has_watch(const void *member, const Environment *environment, int place) {
    for (const Watch *watch = table_get(&watches, member); watch; watch = watch->next)
        if (watch->place == place && (!environment || watch->environment == environment)) return true;
    return false;
}

static void count_watch(int place, int change) {
    uint32_t *count = place < 0 ? &jvmti_watched_fields : &jvmti_breakpoint_count;
    STORE_ORDERED_BY(jvmti_lock, *count, *count + (uint32_t)change);
}

static void add_watch(void *member, const Environment *environment, int place) {
    LOCK_SCOPE(&jvmti_lock);
    Watch *watch = os_allocate(sizeof *watch);
    *watch = (Watch){table_get(&watches, member), environment, place};
    table_put(&watches, member, watch);
    count_watch(place, 1);
    if (place >= 0) ((Method *)member)->has_breakpoints = true;
    jvmti_update_wants();
}

/* NULL matches any environment, and any place. */
static void remove_watches(void *member, const Environment *environment, const int *place) {
    LOCK_SCOPE(&jvmti_lock);
    Watch *first = table_get(&watches, member);
    if (!first) return;
    bool is_method = first->place >= 0;
    for (Watch **link = &first; *link;) {
        Watch *watch = *link;
        if ((environment && watch->environment != environment) || (place && watch->place != *place)) {
            link = &watch->next;
            continue;
        }
        *link = watch->next;
        count_watch(watch->place, -1);
        os_free(watch);
    }
    if (first)
        table_put(&watches, member, first);
    else
        table_remove(&watches, member);
    if (is_method) ((Method *)member)->has_breakpoints = first != NULL;
    jvmti_update_wants();
}

static void remove_breakpoints(const Class *type) {
    for (int i = 0; i < type->method_count; i++)
        if (type->methods[i].has_breakpoints) remove_watches(&type->methods[i], NULL, NULL);
}

static void forget_unloaded(const Event *event) {
    if (event->kind != EVENT_CLASS_UNLOADED) return;
    const Class *type = event->unloaded.type;
    remove_breakpoints(type);
    for (int i = 0; jvmti_watched_fields && i < type->field_count; i++) remove_watches(&type->fields[i], NULL, NULL);
}

/* At a safepoint. An intrinsic would skip a breakpoint. */
static jvmtiError change_watch(const Environment *environment, void *member, int place, bool is_on) {
    static EventReader reader;
    if (has_watch(member, environment, place) == is_on) return is_on ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
    if (!reader.read) {
        reader.read = forget_unloaded;
        events_subscribe(&reader);
    }
    if (is_on)
        add_watch(member, environment, place);
    else
        remove_watches(member, environment, &place);
    if (place >= 0) ((Method *)member)->is_rewritten = true;
    invalidate_for_agent(place >= 0 ? ((Method *)member)->holder : NULL);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError set_watch(Thread *t, jvmtiEnv *env, void *member, int place, bool is_on) {
    jvmti_begin_code_change(t);
    jvmtiError error = change_watch(jvmti_environment(env), member, place, is_on);
    jvmti_end_code_change(t);
    return error;
}

void jvmti_clear_breakpoints(Thread *t, Class *type) {
    bool has_any = false;
    for (int i = 0; i < type->method_count; i++) has_any |= type->methods[i].has_breakpoints;
    if (!has_any) return;
    jvmti_begin_code_change(t);
    remove_breakpoints(type);
    invalidate_for_agent(type);
    jvmti_end_code_change(t);
}

void jvmti_clear_watches_of(Thread *t, const Environment *environment) {
    if (!watches.count) return;
    jvmti_begin_code_change(t);
    VECTOR(void *) members = {0};
    TABLE_FOR_EACH(&watches, entry) VECTOR_PUSH(&members, (void *)entry->key);
    for (uint32_t i = 0; i < members.count; i++) remove_watches(members.items[i], environment, NULL);
    VECTOR_FREE(&members);
    invalidate_for_agent(NULL);
    jvmti_end_code_change(t);
}

/* Breakpoints. */

/* As on HotSpot, one may be set inside an instruction, where it is never hit. */
MAY_GC static jvmtiError change_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool is_on) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_generate_breakpoint_events);
    Method *method = jni_method(id);
    JVMTI_REQUIRE(jvmti_method_is_valid(method), INVALID_METHODID);
    const Bytecode *code = jvmti_method_code(method);
    JVMTI_REQUIRE(code && location >= 0 && location < code->length, INVALID_LOCATION);
    HANDLE_SCOPE(t);
    handle_new(t, class_mirror(method->holder));
    return set_watch(t, env, method, (int)location, is_on);
}

MAY_GC static jvmtiError set_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, true);
}

MAY_GC static jvmtiError clear_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
    return change_breakpoint(env, method, location, false);
}

void jvmti_post_breakpoint(Thread *t) {
    const MethodBody *body = t->frame->body;
    int bci = frame_bci(t->frame);
    if (!has_watch(body->method, NULL, bci) || !jvmti_body_is_current(body)) return;
    t->hides_steps = false; /* The user may go on from here by steps. */
    FOR_EACH_ENVIRONMENT (environment) {
        if (!has_watch(body->method, environment, bci)) continue;
        DELIVER (d, t, JVMTI_EVENT_BREAKPOINT, environment)
            CALL_AGENT(d, Breakpoint, d.thread, (jmethodID)body->method, bci);
    }
}

/* Fields. */

static bool is_store(Opcode opcode) { return opcode == OP_putfield || opcode == OP_putstatic; }

bool jvmti_is_watched(const MethodBody *body, int bci) {
    if (!body->method->has_breakpoints && !LOAD_RECHECKED_BY(jvmti_lock, jvmti_watched_fields)) return false;
    LOCK_SCOPE(&jvmti_lock);
    if (has_watch(body->method, NULL, bci)) return true;
    Instruction instruction = instruction_decode(body->bytecode, bci);
    if (instruction.opcode < OP_getstatic || instruction.opcode > OP_putfield) return false;
    const Field *field = TRY(meta_pointer(LOAD_ACQUIRE(body->pool->resolved[instruction.index])));
    return has_watch(field, NULL, is_store(instruction.opcode) ? ON_MODIFICATION : ON_ACCESS);
}

/* `stored` is NULL for a read. */
MAY_GC static void post_field(Thread *t, const Object *holder, Field *field, const Slot *stored) {
    int place = stored ? ON_MODIFICATION : ON_ACCESS;
    if (!has_watch(field, NULL, place)) return;
    HANDLE_SCOPE(t);
    jvmtiFrameInfo at = jvmti_top_frame(t);
    if (!at.method) return;
    at.location = MAX(at.location, 0);
    GC_SAFE("A reference is taken from the handle.") Slot primitive = stored ? *stored : slot_int(0);
    Handle type = handle_new(t, class_mirror(field->holder)), object = handle_new(t, holder);
    Handle value = handle_new(t, field->type == 'L' ? ref_decode(primitive.ref) : NULL);
    jvmtiEvent event = stored ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS;
    FOR_EACH_ENVIRONMENT (environment) {
        if (!has_watch(field, environment, place)) continue;
        DELIVER (d, t, event, environment, .objects = {type, object, value}) {
            if (stored)
                CALL_AGENT(d, FieldModification, d.thread, at.method, at.location, d.locals[0], d.locals[1],
                           (jfieldID)field, field->type, jvmti_value(field->type, primitive, d.locals[2]));
            else
                CALL_AGENT(d, FieldAccess, d.thread, at.method, at.location, d.locals[0], d.locals[1], (jfieldID)field);
        }
    }
}

void jvmti_post_field_instruction(Thread *t) {
    const Frame *frame = t->frame;
    Instruction instruction = instruction_decode(frame->body->bytecode, frame_bci(frame));
    Field *field = link_field_access(t, frame->body, instruction.opcode, instruction.index);
    if (!field) return;
    const Slot *stored = is_store(instruction.opcode) ? frame->top - type_slots(field->type) : NULL;
    const Object *holder = field->access & ACC_STATIC ? NULL : ref_decode((stored ?: frame->top)[-1].ref);
    if (holder || field->access & ACC_STATIC) post_field(t, holder, field, stored);
}

void jvmti_note_field_use(Thread *t, jobject holder, Field *field, const jvalue *value) {
    Slot stored = !value ? slot_int(0) : field->type == 'L' ? slot_object(jni_object(value->l)) : slot_long(value->j);
    post_field(t, field->access & ACC_STATIC ? NULL : jni_object(holder), field, value ? &stored : NULL);
}

MAY_GC static jvmtiError change_field_watch(jvmtiEnv *env, jclass type, jfieldID field, int place, bool is_on) {
    JVMTI_ENTRY(env);
    if (place == ON_ACCESS) JVMTI_NEEDS(env, can_generate_field_access_events);
    if (place == ON_MODIFICATION) JVMTI_NEEDS(env, can_generate_field_modification_events);
    JVMTI_REQUIRE(jvmti_class(type), INVALID_CLASS);
    JVMTI_REQUIRE(field, INVALID_FIELDID);
    return set_watch(t, env, jni_field(field), place, is_on);
}

#define FIELD_WATCH_FUNCTION(name, place, is_on)                                \
    MAY_GC static jvmtiError name(jvmtiEnv *env, jclass type, jfieldID field) { \
        return change_field_watch(env, type, field, place, is_on);              \
    }
FIELD_WATCH_FUNCTION(set_access_watch, ON_ACCESS, true)
FIELD_WATCH_FUNCTION(clear_access_watch, ON_ACCESS, false)
FIELD_WATCH_FUNCTION(set_modification_watch, ON_MODIFICATION, true)
FIELD_WATCH_FUNCTION(clear_modification_watch, ON_MODIFICATION, false)

void jvmti_add_watch_functions(jvmtiInterface_1 *functions) {
    functions->SetBreakpoint = set_breakpoint;
    functions->ClearBreakpoint = clear_breakpoint;
    functions->SetFieldAccessWatch = set_access_watch;
    functions->ClearFieldAccessWatch = clear_access_watch;
    functions->SetFieldModificationWatch = set_modification_watch;
    functions->ClearFieldModificationWatch = clear_modification_watch;
}
