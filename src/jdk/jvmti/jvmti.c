/* JVMTI: environments, phases, capabilities and events. */
#include "jdk/jvmti/functions.h"
#include "link/loading.h"
#include "runtime/named_fields.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_MAJOR(version) (((version)&JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR)
#define VERSION_MINOR(version) (((version)&JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR)

Environment *jvmti_environments;
jvmtiPhase jvmti_phase = JVMTI_PHASE_ONLOAD;

static JvmtiLock lock; /* Guards changes to the list and to its environments. */

static const jvmtiCapabilities potential = {.can_redefine_classes = 1,
                                            .can_redefine_any_class = 1,
                                            .can_retransform_classes = 1,
                                            .can_retransform_any_class = 1,
                                            .can_generate_all_class_hook_events = 1,
                                            .can_maintain_original_method_order = 1,
                                            .can_set_native_method_prefix = 1};

/* Declares `environment`, and holds the lock to the end of the block. */
#define LOCKED_ENTRY(env)                              \
    Environment *environment = jvmti_environment(env); \
    LOCK_SCOPE(&lock);                                 \
    JVMTI_REQUIRE(!environment->is_disposed, INVALID_ENVIRONMENT)

static jvmtiError get_version(UNUSED jvmtiEnv *env, jint *version) {
    JVMTI_REQUIRE(version, NULL_POINTER);
    *version = JVMTI_VERSION_INTERFACE_JVMTI | jdk_release.number << JVMTI_VERSION_SHIFT_MAJOR;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_phase(UNUSED jvmtiEnv *env, jvmtiPhase *phase) {
    JVMTI_REQUIRE(phase, NULL_POINTER);
    *phase = LOAD_ACQUIRE(jvmti_phase);
    return JVMTI_ERROR_NONE;
}

static jvmtiError allocate(UNUSED jvmtiEnv *env, jlong bytes, unsigned char **memory) {
    JVMTI_REQUIRE(memory, NULL_POINTER);
    JVMTI_REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    *memory = bytes ? malloc((size_t)bytes) : NULL;
    return *memory || !bytes ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(UNUSED jvmtiEnv *env, unsigned char *memory) {
    free(memory);
    return JVMTI_ERROR_NONE;
}

/* Storage. */

static jvmtiError set_storage(jvmtiEnv *env, const void *data) {
    LOCKED_ENTRY(env);
    environment->storage = data;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **data) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(data, NULL_POINTER);
    *data = (void *)environment->storage;
    return JVMTI_ERROR_NONE;
}

/* The key is the thread's id, which is never reused. A thread that has no id yet is known by the address of its record.
 * Returns NULL if the object is not a Thread. */
static const void *thread_key(const Thread *t, jthread thread) {
    const Object *object = thread ? jni_object(thread) : ref_decode(t->object);
    if (thread && !object_is_instance(object, known.Thread)) return NULL;
    int64_t id = object ? FIELD(object, int64_t, offsets.Thread_tid) : 0;
    return id ? (const void *)(uintptr_t)(id << 1 | 1) : t;
}

MAY_GC static jvmtiError set_thread_storage(jvmtiEnv *env, jthread thread, const void *data) {
    JVMTI_ENTRY(env);
    const void *key = thread_key(t, thread);
    JVMTI_REQUIRE(key, INVALID_THREAD);
    LOCKED_ENTRY(env);
    if (data)
        table_put(&environment->thread_storage, key, (void *)data);
    else
        table_remove(&environment->thread_storage, key);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_thread_storage(jvmtiEnv *env, jthread thread, void **data) {
    JVMTI_ENTRY(env);
    const void *key = thread_key(t, thread);
    JVMTI_REQUIRE(key, INVALID_THREAD);
    JVMTI_REQUIRE(data, NULL_POINTER);
    LOCKED_ENTRY(env);
    *data = table_get(&environment->thread_storage, key);
    return JVMTI_ERROR_NONE;
}

/* Capabilities, which are bit fields. */

#define CAPABILITY_BYTE(capabilities, i) (((unsigned char *)(capabilities))[i])

static jvmtiError get_potential_capabilities(UNUSED jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    JVMTI_REQUIRE(capabilities, NULL_POINTER);
    *capabilities = potential;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(capabilities, NULL_POINTER);
    *capabilities = environment->capabilities;
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *wanted) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(wanted, NULL_POINTER);
    for (size_t i = 0; i < sizeof *wanted; i++)
        JVMTI_REQUIRE(!(CAPABILITY_BYTE(wanted, i) & ~CAPABILITY_BYTE(&potential, i)), NOT_AVAILABLE);
    for (size_t i = 0; i < sizeof *wanted; i++)
        CAPABILITY_BYTE(&environment->capabilities, i) |= CAPABILITY_BYTE(wanted, i);
    return JVMTI_ERROR_NONE;
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *unwanted) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(unwanted, NULL_POINTER);
    for (size_t i = 0; i < sizeof *unwanted; i++)
        CAPABILITY_BYTE(&environment->capabilities, i) &= ~CAPABILITY_BYTE(unwanted, i);
    return JVMTI_ERROR_NONE;
}

/* Events. */

static jvmtiError set_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *given, jint bytes) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    jvmtiEventCallbacks callbacks = {0};
    if (given) memcpy(&callbacks, given, MIN((size_t)bytes, sizeof callbacks));
    STORE_RELEASE(environment->on_vm_init, callbacks.VMInit);
    STORE_RELEASE(environment->on_class_file, callbacks.ClassFileLoadHook);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_notification_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= JVMTI_MAX_EVENT_TYPE_VAL, INVALID_EVENT_TYPE);
    JVMTI_REQUIRE(mode == JVMTI_ENABLE || mode == JVMTI_DISABLE, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(!thread && (event == JVMTI_EVENT_VM_INIT || event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK),
                  NOT_AVAILABLE);
    if (event == JVMTI_EVENT_VM_INIT) {
        STORE_RELEASE(environment->wants_vm_init, mode == JVMTI_ENABLE);
    } else {
        STORE_RELEASE(environment->wants_class_files, mode == JVMTI_ENABLE);
        STORE_RELAXED(hooks.transform_class, jvmti_transform_class);
        STORE_RELEASE(loading_has_transformers, true);
    }
    return JVMTI_ERROR_NONE;
}

void jvmti_end_loading(void) { STORE_RELEASE(jvmti_phase, JVMTI_PHASE_PRIMORDIAL); }
void jvmti_go_live(void) { STORE_RELEASE(jvmti_phase, JVMTI_PHASE_LIVE); }
void jvmti_end(void) { STORE_RELEASE(jvmti_phase, JVMTI_PHASE_DEAD); }

void jvmti_send_vm_init(Thread *t) {
    for (Environment *environment = jvmti_environments; environment; environment = LOAD_ACQUIRE(environment->next)) {
        if (!environment->wants_vm_init || !environment->on_vm_init) continue;
        LocalFrame frame;
        local_frame_open(t, &frame, false);
        jthread thread = jni_local(t, ref_decode(t->object));
        safe_region_enter(t);
        environment->on_vm_init((jvmtiEnv *)environment, jni_env(t), thread);
        return_from_native(t);
        local_frame_leave(t, &frame);
        exception_take(t);
    }
}

/* Prefixes of native methods. */

static void forget_prefixes(Environment *environment) {
    for (uint32_t i = 0; i < environment->native_prefixes.count; i++) os_free(environment->native_prefixes.items[i]);
    VECTOR_FREE(&environment->native_prefixes);
}

static jvmtiError set_native_prefixes(jvmtiEnv *env, jint count, char **prefixes) {
    LOCKED_ENTRY(env);
    JVMTI_REQUIRE(environment->capabilities.can_set_native_method_prefix, MUST_POSSESS_CAPABILITY);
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
    LOCK_SCOPE(&lock);
    for (size_t length; (length = prefix_length(name));) name += length;
    return name;
}

/* Environments. */

static jvmtiError dispose(jvmtiEnv *env) {
    LOCKED_ENTRY(env);
    environment->is_disposed = true;
    environment->wants_vm_init = environment->wants_class_files = false;
    forget_prefixes(environment);
    table_free(&environment->thread_storage);
    return JVMTI_ERROR_NONE;
}

static jvmtiError not_available(void) { return JVMTI_ERROR_NOT_AVAILABLE; }

static void fill_functions(jvmtiInterface_1 *functions) {
    jvmtiError (*missing)(void) = not_available;
    for (size_t at = 0; at < sizeof *functions; at += sizeof missing)
        memcpy((char *)functions + at, &missing, sizeof missing);
    functions->GetVersionNumber = get_version;
    functions->GetPhase = get_phase;
    functions->Allocate = allocate;
    functions->Deallocate = deallocate;
    functions->SetEnvironmentLocalStorage = set_storage;
    functions->GetEnvironmentLocalStorage = get_storage;
    functions->SetThreadLocalStorage = set_thread_storage;
    functions->GetThreadLocalStorage = get_thread_storage;
    functions->GetPotentialCapabilities = get_potential_capabilities;
    functions->GetCapabilities = get_capabilities;
    functions->AddCapabilities = add_capabilities;
    functions->RelinquishCapabilities = relinquish_capabilities;
    functions->SetEventCallbacks = set_callbacks;
    functions->SetEventNotificationMode = set_notification_mode;
    functions->SetNativeMethodPrefix = set_native_prefix;
    functions->SetNativeMethodPrefixes = set_native_prefixes;
    functions->DisposeEnvironment = dispose;
    jvmti_add_class_functions(functions);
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
    LOCK_SCOPE(&lock);
    if (!jvmti_environments) fill_functions(&functions);
    Environment *environment = *result = os_allocate(sizeof *environment);
    environment->functions = &functions;
    STORE_RELEASE(*end, environment);
    end = &environment->next;
    return JNI_OK;
}
