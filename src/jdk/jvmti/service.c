/* JVMTI: the events of collections and of compiled code.
 *
 * The start and the end of a pause are posted inside it. The others happen under the VM's locks, so a thread of the
 * VM's own posts them a little later. It is started when an agent first enables one of them. */
#include "base/events.h"
#include "engine/installed.h"
#include "jdk/jvmti/events.h"
#include "model/code_cache.h"
#include "thread/threads.h"

#include <unistd.h>

#define OF_PAUSES (ON(GARBAGE_COLLECTION_START) | ON(GARBAGE_COLLECTION_FINISH))
#define DEFERRED (ON(OBJECT_FREE) | ON(COMPILED_METHOD_LOAD) | ON(COMPILED_METHOD_UNLOAD) | ON(DYNAMIC_CODE_GENERATED))
#define MICROS_BETWEEN_SWEEPS 20000 /* A sweep reads every tag, and minor pauses come hundreds of times a second. */

typedef struct {
    bool is_load;
    jmethodID method;
    const void *start;
    jint bytes;
    VECTOR(jvmtiAddrLocationMap) map;
} CodeNews;

typedef VECTOR(CodeNews) News;

/* jvmti_lock guards these. */
static News news;
static bool has_collected, may_have_stubs = true;
static Condition has_work;

/* The map has the places where the code can stop, each with its position in the compiled method itself. */
static CodeNews describe(const Code *code, bool is_load) {
    CodeNews item = {is_load, (jmethodID)code->body->method, code->start, (jint)code->bytes, {0}};
    for (uint32_t i = 0; is_load && i < code->safepoint_count; i++) {
        const Position *position = &code->positions[code->safepoints[i].position];
        while (position->caller != NO_POSITION) position = &code->positions[position->caller];
        VECTOR_PUSH(&item.map, ((jvmtiAddrLocationMap){code->start + code->safepoints[i].pc, position->bci}));
    }
    return item;
}

static void post_news(const Environment *only, News *items) {
    for (CodeNews *item = items->items; item != items->items + items->count; item++) {
        FOR_EACH_ENVIRONMENT (environment) {
            jvmtiEvent event = item->is_load ? JVMTI_EVENT_COMPILED_METHOD_LOAD : JVMTI_EVENT_COMPILED_METHOD_UNLOAD;
            void *callback = only && only != environment ? NULL : jvmti_global_callback(environment, event);
            if (callback && !item->is_load)
                ((jvmtiEventCompiledMethodUnload)callback)((jvmtiEnv *)environment, item->method, item->start);
            if (callback && item->is_load && jvmti_method_is_valid(jni_method(item->method)))
                ((jvmtiEventCompiledMethodLoad)callback)((jvmtiEnv *)environment, item->method, item->bytes,
                                                         item->start, (jint)item->map.count, item->map.items, NULL);
        }
        VECTOR_FREE(&item->map);
    }
    VECTOR_FREE(items);
}

/* The interpreter is C code in the VM's library, so stubs are all else that is generated. Returns how many there are.
 */
static uint32_t post_stubs(const Environment *only, uint32_t index) {
    for (; code_cache_stub(index).start; index++) {
        CodeRange stub = code_cache_stub(index);
        FOR_EACH_ENVIRONMENT (environment) {
            jvmtiEventDynamicCodeGenerated callback =
                jvmti_global_callback(environment, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
            if (callback && (!only || only == environment))
                callback((jvmtiEnv *)environment, "stub", stub.start, (jint)stub.bytes);
        }
    }
    return index;
}

static void note_code(const Code *code) {
    bool is_load = code->state == CODE_INSTALLED;
    bool is_wanted = jvmti_is_enabled(is_load ? ON(COMPILED_METHOD_LOAD) : ON(COMPILED_METHOD_UNLOAD));
    if (!is_wanted && !jvmti_is_enabled(ON(DYNAMIC_CODE_GENERATED))) return;
    LOCK_SCOPE(&jvmti_lock);
    if (is_wanted) VECTOR_PUSH(&news, describe(code, is_load));
    may_have_stubs = true;
    condition_broadcast(&has_work);
}

static void end_pause(void) {
    POST_GLOBALLY(GARBAGE_COLLECTION_FINISH, GarbageCollectionFinish)
    if (!jvmti_is_enabled(ON(OBJECT_FREE))) return;
    LOCK_SCOPE(&jvmti_lock);
    has_collected = true;
    condition_broadcast(&has_work);
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_CODE) note_code(event->code.code);
    if (event->kind == EVENT_COLLECTION) end_pause();
    if (event->kind == EVENT_COLLECTION_BEGUN) POST_GLOBALLY(GARBAGE_COLLECTION_START, GarbageCollectionStart)
}

/* Posts the news of code, and returns whether there has been a collection. */
MAY_GC static bool await_and_post(Thread *t) {
    static uint32_t stubs_posted;
    NATIVE_SCOPE(t);
    lock_acquire(&jvmti_lock);
    while (!may_have_stubs && !has_collected) condition_wait(&has_work, &jvmti_lock, -1);
    News taken = news;
    bool must_sweep = has_collected;
    news = (News){0};
    has_collected = may_have_stubs = false;
    lock_release(&jvmti_lock);
    stubs_posted = post_stubs(NULL, stubs_posted);
    post_news(NULL, &taken);
    return must_sweep;
}

MAY_GC static void serve(Thread *t, UNUSED void *argument) {
    for (;;) {
        LocalFrame frame;
        local_frame_open(t, &frame, false);
        bool must_sweep = await_and_post(t);
        local_frame_leave(t, &frame);
        if (!must_sweep) continue;
        jvmti_post_freed_objects(t);
        NATIVE_SCOPE(t);
        usleep(MICROS_BETWEEN_SWEEPS);
    }
}

void jvmti_start_service(void) {
    static EventReader reader = {.read = read_event};
    static bool is_reading;
    static SpawnState thread;
    if (!jvmti_is_enabled(OF_PAUSES | DEFERRED)) return;
    if (COMPARE_AND_SET(is_reading, false, true)) events_subscribe(&reader);
    if (!jvmti_is_enabled(DEFERRED)) return;
    jvmti_track_methods();
    thread_spawn_once(&thread, "JVMTI events", 0, serve);
}

static void add_installed(const Code *code, void *items) {
    if (code->state == CODE_INSTALLED) VECTOR_PUSH((News *)items, describe(code, true));
}

MAY_GC static jvmtiError generate_events(jvmtiEnv *env, jvmtiEvent event) {
    JVMTI_ENTRY(env);
    const Environment *environment = jvmti_environment(env);
    JVMTI_REQUIRE(event == JVMTI_EVENT_COMPILED_METHOD_LOAD || event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                  ILLEGAL_ARGUMENT);
    if (event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED) {
        NATIVE_SCOPE(t);
        post_stubs(environment, 0);
        return JVMTI_ERROR_NONE;
    }
    JVMTI_NEEDS(env, can_generate_compiled_method_load_events);
    News installed = {0};
    code_for_each(add_installed, &installed);
    NATIVE_SCOPE(t);
    post_news(environment, &installed);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_service_functions(jvmtiInterface_1 *functions) { functions->GenerateEvents = generate_events; }
