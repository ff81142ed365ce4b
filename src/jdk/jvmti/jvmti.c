/* JVMTI: environments and phases. */
#include "base/ledger.h"
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"
#include "runtime/classes.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_MAJOR(version) (((version)&JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR)
#define VERSION_MINOR(version) (((version)&JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR)

Environment *jvmti_environments;
jvmtiPhase jvmti_phase = JVMTI_PHASE_ONLOAD;
JvmtiLock jvmti_lock;

static bool has_started_early;

/* Declares `environment`, and holds the lock to the end of the block. */
#define LOCKED_ENTRY(env)                              \
    JVMTI_CHECK(env, IN_ANY_PHASE);                    \
    Environment *environment = jvmti_environment(env); \
    LOCK_SCOPE(&jvmti_lock)

static jvmtiError get_version(jvmtiEnv *env, jint *version) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(version, NULL_POINTER);
    *version = JVMTI_VERSION_INTERFACE_JVMTI | jdk_release.number << JVMTI_VERSION_SHIFT_MAJOR;
    return JVMTI_ERROR_NONE;
}

/* Memory. */

/* The JDK's debugger agent ends the process after a refusal, so agents may use all of the margin. */
void *jvmti_allocate(size_t bytes) { return ledger_take(bytes, LINE_LIMIT) ? malloc(bytes) : NULL; }

static jvmtiError allocate(UNUSED jvmtiEnv *env, jlong bytes, unsigned char **memory) {
    JVMTI_REQUIRE(memory, NULL_POINTER);
    JVMTI_REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    *memory = bytes ? jvmti_allocate((size_t)bytes) : NULL;
    return *memory || !bytes ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(UNUSED jvmtiEnv *env, unsigned char *memory) {
    free(memory);
    return JVMTI_ERROR_NONE;
}

/* Agents expect memory even for an empty list. */
jvmtiError jvmti_give(void *result, const void *data, size_t bytes) {
    void *copy = jvmti_allocate(MAX(bytes, 1));
    memcpy(result, &copy, sizeof copy);
    JVMTI_REQUIRE(copy, OUT_OF_MEMORY);
    if (bytes) memcpy(copy, data, bytes);
    return JVMTI_ERROR_NONE;
}

jvmtiError jvmti_give_text(char **result, const char *text) {
    if (result) *result = NULL;
    return result && text ? jvmti_give(result, text, strlen(text) + 1) : JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, const void *data) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    STORE_RELEASE(jvmti_environment(env)->storage, data);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **data) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(data, NULL_POINTER);
    *data = (void *)LOAD_ACQUIRE(jvmti_environment(env)->storage);
    return JVMTI_ERROR_NONE;
}

/* Phases. */

static bool starts_early(const Environment *environment) {
    return environment->capabilities.named.can_generate_early_vmstart;
}

jvmtiPhase jvmti_phase_of(const Environment *environment) {
    jvmtiPhase phase = LOAD_ACQUIRE(jvmti_phase);
    bool is_ahead = phase == JVMTI_PHASE_PRIMORDIAL && LOAD_ACQUIRE(has_started_early) && starts_early(environment);
    return is_ahead ? JVMTI_PHASE_START : phase;
}

static jvmtiError get_phase(jvmtiEnv *env, jvmtiPhase *phase) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    JVMTI_REQUIRE(phase, NULL_POINTER);
    *phase = jvmti_phase_of(jvmti_environment(env));
    return JVMTI_ERROR_NONE;
}

void jvmti_end_loading(void) { STORE_RELEASE(jvmti_phase, JVMTI_PHASE_PRIMORDIAL); }

MAY_GC static void send_vm_start(Thread *t, bool is_early) {
    FOR_EACH_ENVIRONMENT (environment) {
        if (starts_early(environment) != is_early) continue;
        DELIVER (d, t, JVMTI_EVENT_VM_START, environment) CALL_AGENT(d, VMStart);
    }
}

void jvmti_start_early(Thread *t) {
    STORE_RELEASE(has_started_early, true);
    send_vm_start(t, true);
}

/* HotSpot loads these as it starts, and debuggers look them up without asking for them to be loaded. */
MAY_GC static void load_classes_for_debuggers(Thread *t) {
    static const char *const names[] = {"Exception",
                                        "RuntimeException",
                                        "NullPointerException",
                                        "ClassCastException",
                                        "ArithmeticException",
                                        "ArrayStoreException",
                                        "IllegalMonitorStateException",
                                        "IllegalArgumentException",
                                        "Boolean",
                                        "Byte",
                                        "Character",
                                        "Short",
                                        "Integer",
                                        "Long",
                                        "Float",
                                        "Double"};
    SCRATCH_ARENA(scratch);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!boot_class(t, arena_format(&scratch, "java/lang/%s", names[i]))) exception_take(t);
}

void jvmti_start(Thread *t) {
    if (agent_needs.watches) load_classes_for_debuggers(t);
    STORE_RELEASE(jvmti_phase, JVMTI_PHASE_START);
    send_vm_start(t, false);
}

void jvmti_go_live(void) { STORE_RELEASE(jvmti_phase, JVMTI_PHASE_LIVE); }

MAY_GC static void apply_settings(Thread *t) {
    lock_acquire(&jvmti_lock);
    jvmti_update_wants();
    lock_release(&jvmti_lock);
    jvmti_refresh_all(t);
    jvmti_update_sampling(t);
}

void jvmti_send_vm_init(Thread *t) {
    if (!jvmti_environments) return;
    if (jvmti_is_enabled(~(ON(VM_INIT) | ON(CLASS_FILE_LOAD_HOOK)))) apply_settings(t);
    jvmti_start_service();
    DELIVER (d, t, JVMTI_EVENT_VM_INIT) CALL_AGENT(d, VMInit, d.thread);
    NOTIFY(t, THREAD_START);
}

void jvmti_end(Thread *t) {
    static bool is_ending;
    if (!COMPARE_AND_SET(is_ending, false, true)) return;
    if (t->object)
        DELIVER (d, t, JVMTI_EVENT_THREAD_END) CALL_AGENT(d, ThreadEnd, d.thread);
    jvmti_post_freed_objects(t);
    DELIVER (d, t, JVMTI_EVENT_VM_DEATH) CALL_AGENT(d, VMDeath);
    STORE_RELEASE(jvmti_phase, JVMTI_PHASE_DEAD);
}

void jvmti_request_data_dump(Thread *t) {
    NATIVE_SCOPE(t);
    POST_GLOBALLY(DATA_DUMP_REQUEST, DataDumpRequest)
}

/* Prefixes of native methods. */

static void forget_prefixes(Environment *environment) {
    for (uint32_t i = 0; i < environment->native_prefixes.count; i++) os_free(environment->native_prefixes.items[i]);
    VECTOR_FREE(&environment->native_prefixes);
}

static jvmtiError set_native_prefixes(jvmtiEnv *env, jint count, char **prefixes) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(environment->capabilities.named.can_set_native_method_prefix, MUST_POSSESS_CAPABILITY);
    JVMTI_REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    for (int i = 0; i < count; i++) JVMTI_REQUIRE(prefixes && prefixes[i], NULL_POINTER);
    forget_prefixes(environment);
    for (int i = 0; i < count; i++) {
        size_t bytes = strlen(prefixes[i]) + 1;
        VECTOR_PUSH(&environment->native_prefixes, memcpy(os_allocate(bytes), prefixes[i], bytes));
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_native_prefix(jvmtiEnv *env, const char *prefix) {
    return set_native_prefixes(env, prefix != NULL, (char **)&prefix);
}

static size_t prefix_length(const char *name) {
    size_t longest = 0;
    for (const Environment *environment = jvmti_environments; environment; environment = environment->next)
        for (uint32_t i = 0; i < environment->native_prefixes.count; i++) {
            const char *prefix = environment->native_prefixes.items[i];
            if (strncmp(name, prefix, strlen(prefix)) == 0) longest = MAX(longest, strlen(prefix));
        }
    return longest;
}

const char *jvmti_strip_native_prefixes(const char *name) {
    LOCK_SCOPE(&jvmti_lock);
    for (size_t length; (length = prefix_length(name));) name += length;
    return name;
}

/* Environments. */

static void silence(Environment *environment) {
    LOCK_SCOPE(&jvmti_lock);
    environment->is_disposed = true;
    environment->capabilities.bits = 0;
    STORE_RELEASE(environment->events, 0);
    forget_prefixes(environment);
    interests_drop(environment);
    jvmti_update_wants();
}

MAY_GC static jvmtiError dispose(jvmtiEnv *env) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    Environment *environment = jvmti_environment(env);
    silence(environment);
    if (!current_thread || LOAD_ACQUIRE(jvmti_phase) != JVMTI_PHASE_LIVE) return JVMTI_ERROR_NONE;
    VM_ENTRY(jni_env(current_thread));
    jvmti_drop_tags(environment);
    jvmti_clear_watches_of(t, environment);
    apply_settings(t);
    return JVMTI_ERROR_NONE;
}

static void fill_functions(jvmtiInterface_1 *functions) {
    functions->GetVersionNumber = get_version;
    functions->GetPhase = get_phase;
    functions->Allocate = allocate;
    functions->Deallocate = deallocate;
    functions->SetEnvironmentLocalStorage = set_storage;
    functions->GetEnvironmentLocalStorage = get_storage;
    functions->SetNativeMethodPrefix = set_native_prefix;
    functions->SetNativeMethodPrefixes = set_native_prefixes;
    functions->DisposeEnvironment = dispose;
#define AS_CALL(name) jvmti_add_##name##_functions(functions);
    JVMTI_PARTS(AS_CALL)
#undef AS_CALL
    hooks.notify = jvmti_notify;
    hooks.watch_step = jvmti_watch_step;
    hooks.is_watched = jvmti_is_watched;
}

/* From 9 on, a version is that of the JDK. */
static bool is_known_version(jint version) {
    int major = VERSION_MAJOR(version);
    return major == 1 ? VERSION_MINOR(version) <= 2 : major >= 9 && major <= jdk_release.number;
}

jint jvmti_create_environment(void **result, jint version) {
    static jvmtiInterface_1 functions;
    static Environment **end = &jvmti_environments;
    if (!is_known_version(version)) return JNI_EVERSION;
    LOCK_SCOPE(&jvmti_lock);
    if (!jvmti_environments) fill_functions(&functions);
    Environment *environment = *result = os_allocate(sizeof *environment);
    environment->functions = &functions;
    STORE_RELEASE(*end, environment);
    end = &environment->next;
    jvmti_update_wants();
    return JNI_OK;
}
