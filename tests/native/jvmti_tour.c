/* A native agent for the parts of JVMTI that no debugger uses. programs/debugging/Tour.java asks it what it has seen.
 */
#include <jvmti.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(function, ...) require(#function, (*env)->function(env __VA_OPT__(, ) __VA_ARGS__))
#define NATIVE(Type, name, ...)                                          \
    JNIEXPORT Type Java_Tour_##name(__attribute__((unused)) JNIEnv *jni, \
                                    __attribute__((unused)) jclass tour __VA_OPT__(, ) __VA_ARGS__)

enum { EVENT_SLOTS = 100 };

static jvmtiEnv *env;
static jlong counts[EVENT_SLOTS], freed_sum;
static char phases[64], text[1024];

static void require(const char *function, jvmtiError error) {
    if (!error) return;
    fprintf(stderr, "%s gives %d\n", function, error);
    abort();
}

static void count(jvmtiEvent event) { __atomic_add_fetch(&counts[event], 1, __ATOMIC_SEQ_CST); }

static void note_phase(const char *event) {
    jvmtiPhase phase;
    CALL(GetPhase, &phase);
    sprintf(phases + strlen(phases), "%s%s=%d", *phases ? " " : "", event, phase);
}

static bool is_method(jmethodID method, const char *wanted) {
    char *name;
    CALL(GetMethodName, method, &name, NULL, NULL);
    bool matches = strcmp(name, wanted) == 0;
    CALL(Deallocate, (unsigned char *)name);
    return matches;
}

static bool is_class(jclass type, const char *wanted) {
    char *name;
    CALL(GetClassSignature, type, &name, NULL);
    bool matches = strcmp(name, wanted) == 0;
    CALL(Deallocate, (unsigned char *)name);
    return matches;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void on_start(jvmtiEnv *e, JNIEnv *jni) { note_phase("start"); }
static void on_init(jvmtiEnv *e, JNIEnv *jni, jthread thread) { note_phase("init"); }
static void on_pause_start(jvmtiEnv *e) { count(JVMTI_EVENT_GARBAGE_COLLECTION_START); }
static void on_pause_end(jvmtiEnv *e) { count(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH); }
static void on_free(jvmtiEnv *e, jlong tag) { __atomic_add_fetch(&freed_sum, tag, __ATOMIC_SEQ_CST); }
static void on_stub(jvmtiEnv *e, const char *name, const void *start, jint bytes) {
    count(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

static void on_death(jvmtiEnv *e, JNIEnv *jni) {
    note_phase("death");
    printf("phases: %s\n", phases);
    fflush(stdout);
}

static void on_sample(jvmtiEnv *e, JNIEnv *jni, jthread thread, jobject object, jclass type, jlong bytes) {
    jvmtiFrameInfo top;
    jint depth;
    CALL(GetStackTrace, NULL, 0, 1, &top, &depth);
    if (depth && is_class(type, "[J") && is_method(top.method, "allocate") &&
        (*jni)->GetArrayLength(jni, object) == 126)
        count(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
}

static void on_vm_allocation(jvmtiEnv *e, JNIEnv *jni, jthread thread, jobject object, jclass type, jlong bytes) {
    if (is_class(type, "[LTour;")) count(JVMTI_EVENT_VM_OBJECT_ALLOC);
}

static void on_code(jvmtiEnv *e, jmethodID method, jint bytes, const void *start, jint entries,
                    const jvmtiAddrLocationMap *map, const void *info) {
    if (bytes > 0 && is_method(method, "allocate")) count(JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static void on_exhaustion(jvmtiEnv *e, JNIEnv *jni, jint causes, const void *reserved, const char *message) {
    if (causes & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) count(JVMTI_EVENT_RESOURCE_EXHAUSTED);
}

static jint replacement(JNIEnv *jni, jclass tour) { return 2; }
NATIVE(jint, rebound) { return 1; }

static void on_bind(jvmtiEnv *e, JNIEnv *jni, jthread thread, jmethodID method, void *function, void **chosen) {
    if (function == (void *)Java_Tour_rebound) *chosen = (void *)replacement;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *argument, void *reserved) {
    if ((*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
    CALL(AddCapabilities, &(jvmtiCapabilities){.can_tag_objects = 1,
                                               .can_generate_object_free_events = 1,
                                               .can_generate_garbage_collection_events = 1,
                                               .can_generate_sampled_object_alloc_events = 1,
                                               .can_generate_vm_object_alloc_events = 1,
                                               .can_generate_compiled_method_load_events = 1,
                                               .can_generate_native_method_bind_events = 1,
                                               .can_generate_resource_exhaustion_heap_events = 1});
    jvmtiEventCallbacks callbacks = {.VMStart = on_start,
                                     .VMInit = on_init,
                                     .VMDeath = on_death,
                                     .GarbageCollectionStart = on_pause_start,
                                     .GarbageCollectionFinish = on_pause_end,
                                     .ObjectFree = on_free,
                                     .SampledObjectAlloc = on_sample,
                                     .VMObjectAlloc = on_vm_allocation,
                                     .CompiledMethodLoad = on_code,
                                     .DynamicCodeGenerated = on_stub,
                                     .ResourceExhausted = on_exhaustion,
                                     .NativeMethodBind = on_bind};
    CALL(SetEventCallbacks, &callbacks, sizeof callbacks);
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_NATIVE_METHOD_BIND};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        CALL(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
    CALL(SetSystemProperty, "tour.word", "changed");
    return JNI_OK;
}

NATIVE(void, listen, jint event, jboolean is_on) { CALL(SetEventNotificationMode, is_on, event, NULL); }
NATIVE(jlong, count, jint event) { return __atomic_load_n(&counts[event], __ATOMIC_SEQ_CST); }
NATIVE(void, sampleEvery, jint bytes) { CALL(SetHeapSamplingInterval, bytes); }
NATIVE(void, tag, jobject object, jlong tag) { CALL(SetTag, object, tag); }

NATIVE(jlong, collect) {
    CALL(ForceGarbageCollection);
    return __atomic_load_n(&freed_sum, __ATOMIC_SEQ_CST);
}

NATIVE(jobject, tagged, jlong tag) {
    jint found;
    jobject *objects;
    CALL(GetObjectsWithTags, 1, &tag, &found, &objects, NULL);
    jobject first = found ? objects[0] : NULL;
    CALL(Deallocate, (unsigned char *)objects);
    return first;
}

static jint sum_tags(jlong class_tag, jlong bytes, jlong *tag, jint length, void *sum) {
    *(jlong *)sum += *tag;
    return 0;
}

NATIVE(jlong, sumOfTags, jclass type) {
    jlong sum = 0;
    CALL(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, type,
         &(jvmtiHeapCallbacks){.heap_iteration_callback = sum_tags}, &sum);
    return sum;
}

static jint note_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                           jlong referrer_class_tag, jlong bytes, jlong *tag, jlong *referrer_tag, jint length,
                           void *data) {
    char *end = text + strlen(text);
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) sprintf(end, "local%d>%ld ", info->stack_local.slot, *tag);
    if (kind == JVMTI_HEAP_REFERENCE_FIELD) sprintf(end, "%ld.%d>%ld ", *referrer_tag, info->field.index, *tag);
    if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        sprintf(end, "%ld[%d]>%ld ", *referrer_tag, info->array.index, *tag);
    return JVMTI_VISIT_OBJECTS;
}

static jint note_primitive(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong *tag,
                           jvalue value, jvmtiPrimitiveType type, void *data) {
    if (type == JVMTI_PRIMITIVE_TYPE_SHORT)
        sprintf(text + strlen(text), "%ld.%d=%d ", *tag, info->field.index, value.s);
    return 0;
}

static jint note_string(jlong class_tag, jlong bytes, jlong *tag, const jchar *chars, jint length, void *data) {
    sprintf(text + strlen(text), "%ld=%c%d ", *tag, chars[0], length);
    return 0;
}

NATIVE(jstring, references) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = note_reference,
                                    .primitive_field_callback = note_primitive,
                                    .string_primitive_value_callback = note_string};
    CALL(FollowReferences, JVMTI_HEAP_FILTER_UNTAGGED, NULL, NULL, &callbacks, NULL);
    return (*jni)->NewStringUTF(jni, text);
}

static jrawMonitorID monitor;
static bool has_run;

static void run_agent(jvmtiEnv *e, JNIEnv *jni, void *argument) {
    CALL(RawMonitorEnter, monitor);
    has_run = true;
    CALL(RawMonitorNotify, monitor);
    CALL(RawMonitorExit, monitor);
}

/* Returns the error of a wait that is interrupted. */
NATIVE(jint, meet, jthread agent) {
    CALL(CreateRawMonitor, "meeting", &monitor);
    CALL(RawMonitorEnter, monitor);
    CALL(RawMonitorEnter, monitor);
    CALL(RunAgentThread, agent, run_agent, NULL, JVMTI_THREAD_NORM_PRIORITY);
    while (!has_run) CALL(RawMonitorWait, monitor, 0);
    jclass threads = (*jni)->GetObjectClass(jni, agent);
    jthread self;
    CALL(GetCurrentThread, &self);
    (*jni)->CallVoidMethod(jni, self, (*jni)->GetMethodID(jni, threads, "interrupt", "()V"));
    jvmtiError interrupted = (*env)->RawMonitorWait(env, monitor, 0);
    CALL(RawMonitorExit, monitor);
    CALL(RawMonitorExit, monitor);
    return (*env)->RawMonitorExit(env, monitor) == JVMTI_ERROR_NOT_MONITOR_OWNER ? (jint)interrupted : 0;
}

NATIVE(jlong, firstMethodOf, jclass type) {
    jint found;
    jmethodID *methods;
    CALL(GetClassMethods, type, &found, &methods);
    return (jlong)methods[0];
}

NATIVE(jint, askFor, jlong method) { return (jint)(*env)->GetMethodModifiers(env, (jmethodID)method, &(jint){0}); }
