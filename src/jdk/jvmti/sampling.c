/* JVMTI: the events of allocation. A sample is drawn before its object has a header, so the agent hears of it a moment
 * later, from the notice that the runtime gives for the whole object. */
#include "heap/sampling.h"
#include "base/events.h"
#include "heap/allocate.h"
#include "jdk/jvmti/events.h"

static jint interval_bytes = 512 * KB;
static __thread const void *drawn; /* The thread's latest sample, until it is posted. */

static void note_sample(const Event *event) {
    if (event->kind == EVENT_ALLOCATION_SAMPLE) drawn = event->allocation.object;
}

void jvmti_update_sampling(Thread *t) {
    static EventReader reader;
    bool is_on = jvmti_is_enabled(ON(SAMPLED_OBJECT_ALLOC));
    if (!is_on && !reader.read) return;
    safepoint_begin(t);
    if (!reader.read) {
        reader.read = note_sample;
        events_subscribe(&reader);
    }
    allocation_sampling_ask(SAMPLES_FOR_AGENTS, is_on ? (size_t)MAX(LOAD_WHOLE(interval_bytes), 1) : 0);
    for (Thread *other = threads; other; other = other->next) {
        tlab_retire(other);
        other->next_sample = 0;
    }
    safepoint_end(t);
}

MAY_GC static void post(Thread *t, jvmtiEvent event, Handle object) {
    Handle type = handle_new(t, class_mirror(object_class(handle_get(object))));
    jlong bytes = (jlong)object_bytes(handle_get(object));
    DELIVER (d, t, event, .objects = {object, type})
        CALL_AGENT(d, VMObjectAlloc, d.thread, d.locals[0], d.locals[1], bytes);
}

/* What an agent allocates in these events causes no others. */
void jvmti_post_allocation(Thread *t, Handle object) {
    static __thread bool is_posting;
    bool is_sampled = drawn == handle_get(object);
    bool is_by_vm = jvmti_is_enabled(ON(VM_OBJECT_ALLOC)) && (!t->frame || t->frame->kind == FRAME_NATIVE);
    drawn = NULL;
    if (is_posting || (!is_sampled && !is_by_vm)) return;
    is_posting = true;
    if (is_sampled) post(t, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, object);
    if (is_by_vm) post(t, JVMTI_EVENT_VM_OBJECT_ALLOC, object);
    is_posting = false;
    /* The object may be old by now, and its maker fills it without barriers. */
    Object *made = handle_get(object);
    if (object_class(made)->shape == SHAPE_PRIMITIVE_ARRAY) return;
    barrier_log_slots((Ref *)made, object_bytes(made) / sizeof(Ref));
    barrier_after_stores((Ref *)made, object_bytes(made) / sizeof(Ref));
}

MAY_GC static jvmtiError set_interval(jvmtiEnv *env, jint bytes) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_NEEDS(env, can_generate_sampled_object_alloc_events);
    JVMTI_REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    STORE_WHOLE(interval_bytes, bytes);
    if (jvmti_phase_of(jvmti_environment(env)) != JVMTI_PHASE_LIVE) return JVMTI_ERROR_NONE;
    JVMTI_ENTRY(env);
    jvmti_update_sampling(t);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_sampling_functions(jvmtiInterface_1 *functions) { functions->SetHeapSamplingInterval = set_interval; }
