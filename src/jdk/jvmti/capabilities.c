/* JVMTI: capabilities, and what they ask of compiled code. */
#include "engine/installed.h"
#include "engine/parked_frames.h"
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"
#include "jit/compiler.h"

#define BITS(...) ((Capabilities){.named = {__VA_ARGS__}}.bits)

#define ALL_OF_17 (CAN_SUPPORT_VIRTUAL_THREADS - 1)
/* The VM has loaded its first classes by the time that Agent_OnLoad runs. */
#define ABSENT BITS(.can_generate_early_class_hook_events = 1)
#define NEEDS_LOCALS BITS(.can_access_local_variables = 1, .can_pop_frame = 1)
#define NEEDS_WATCHES                                                                \
    BITS(.can_generate_breakpoint_events = 1, .can_generate_field_access_events = 1, \
         .can_generate_field_modification_events = 1, .can_generate_exception_events = 1)
#define NEEDS_VIRTUAL_THREADS                                                                         \
    (CAN_SUPPORT_VIRTUAL_THREADS | NEEDS_LOCALS | NEEDS_WATCHES |                                     \
     BITS(.can_suspend = 1, .can_generate_single_step_events = 1, .can_generate_frame_pop_events = 1, \
          .can_generate_method_entry_events = 1, .can_generate_method_exit_events = 1, .can_force_early_return = 1))

/* Code that is running has lost its dead locals for good, so an agent must ask for them before any is compiled. */
static uint64_t potential(const Environment *environment) {
    uint64_t bits = (ALL_OF_17 & ~ABSENT) | (release_is_in(FROM_21) ? CAN_SUPPORT_VIRTUAL_THREADS : 0);
    if (jvmti_phase_of(environment) == JVMTI_PHASE_ONLOAD) return bits;
    bits &= ~BITS(.can_generate_early_vmstart = 1) & ~(agent_needs.locals ? 0 : NEEDS_LOCALS);
    return bits | environment->capabilities.bits;
}

static jvmtiError give_bits(jvmtiCapabilities *capabilities, uint64_t bits) {
    JVMTI_REQUIRE(capabilities, NULL_POINTER);
    Capabilities all = {.named = {0}};
    all.bits = bits;
    *capabilities = all.named;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_potential_capabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    return give_bits(capabilities, potential(jvmti_environment(env)));
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *capabilities) {
    JVMTI_CHECK(env, IN_ANY_PHASE);
    return give_bits(capabilities, LOAD_WHOLE(jvmti_environment(env)->capabilities.bits));
}

static bool needs_virtual_threads(uint64_t bits) { return bits & NEEDS_VIRTUAL_THREADS && release_is_in(FROM_21); }

static bool needs_other_code(uint64_t bits) {
    return (bits & NEEDS_LOCALS && !agent_needs.locals) || (bits & NEEDS_WATCHES && !agent_needs.watches) ||
           (needs_virtual_threads(bits) && !agent_needs.virtual_threads);
}

static void note_needs(uint64_t bits) {
    LOCK_SCOPE(&jvmti_lock);
    agent_needs.locals |= (bits & NEEDS_LOCALS) != 0;
    agent_needs.watches |= (bits & NEEDS_WATCHES) != 0;
    agent_needs.virtual_threads |= needs_virtual_threads(bits);
    agent_needs.generic_locals |= agent_needs.locals;
    compiler_lists_inlined_classes = true;
    jvmti_update_wants();
}

MAY_GC static jvmtiError prepare_code(jvmtiEnv *env, uint64_t bits) {
    if (jvmti_phase_of(jvmti_environment(env)) == JVMTI_PHASE_ONLOAD) {
        note_needs(bits);
        return JVMTI_ERROR_NONE;
    }
    JVMTI_ENTRY(env);
    jvmti_begin_code_change(t);
    invalidate_for_agent(NULL);
    note_needs(bits);
    jvmti_end_code_change(t);
    return JVMTI_ERROR_NONE;
}

/* Agents built for an older release leave the later bits as they happen to be. */
static uint64_t bits_of(const jvmtiCapabilities *capabilities) {
    return (Capabilities){.named = *capabilities}.bits &
           (ALL_OF_17 | (release_is_in(FROM_21) ? CAN_SUPPORT_VIRTUAL_THREADS : 0));
}

MAY_GC static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *wanted) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(wanted, NULL_POINTER);
    uint64_t bits = bits_of(wanted);
    JVMTI_REQUIRE(!(bits & ~potential(jvmti_environment(env))), NOT_AVAILABLE);
    if (needs_other_code(bits)) JVMTI_TRY(prepare_code(env, bits));
    __atomic_fetch_or(&jvmti_environment(env)->capabilities.bits, bits, __ATOMIC_RELEASE);
    return JVMTI_ERROR_NONE;
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *unwanted) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(unwanted, NULL_POINTER);
    __atomic_fetch_and(&jvmti_environment(env)->capabilities.bits, ~bits_of(unwanted), __ATOMIC_RELEASE);
    return JVMTI_ERROR_NONE;
}

bool jvmti_may_enable(const Environment *environment, jvmtiEvent event) {
    const jvmtiCapabilities *has = &environment->capabilities.named;
    switch ((int)event) {
    case JVMTI_EVENT_SINGLE_STEP: return has->can_generate_single_step_events;
    case JVMTI_EVENT_BREAKPOINT: return has->can_generate_breakpoint_events;
    case JVMTI_EVENT_FIELD_ACCESS: return has->can_generate_field_access_events;
    case JVMTI_EVENT_FIELD_MODIFICATION: return has->can_generate_field_modification_events;
    case JVMTI_EVENT_FRAME_POP: return has->can_generate_frame_pop_events;
    case JVMTI_EVENT_METHOD_ENTRY: return has->can_generate_method_entry_events;
    case JVMTI_EVENT_METHOD_EXIT: return has->can_generate_method_exit_events;
    case JVMTI_EVENT_NATIVE_METHOD_BIND: return has->can_generate_native_method_bind_events;
    case JVMTI_EVENT_EXCEPTION:
    case JVMTI_EVENT_EXCEPTION_CATCH: return has->can_generate_exception_events;
    case JVMTI_EVENT_COMPILED_METHOD_LOAD:
    case JVMTI_EVENT_COMPILED_METHOD_UNLOAD: return has->can_generate_compiled_method_load_events;
    case JVMTI_EVENT_MONITOR_WAIT ... JVMTI_EVENT_MONITOR_CONTENDED_ENTERED: return has->can_generate_monitor_events;
    case JVMTI_EVENT_GARBAGE_COLLECTION_START:
    case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH: return has->can_generate_garbage_collection_events;
    case JVMTI_EVENT_OBJECT_FREE: return has->can_generate_object_free_events;
    case JVMTI_EVENT_VM_OBJECT_ALLOC: return has->can_generate_vm_object_alloc_events;
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC: return has->can_generate_sampled_object_alloc_events;
    case EVENT_OF_VIRTUAL_START:
    case EVENT_OF_VIRTUAL_END: return environment->capabilities.bits & CAN_SUPPORT_VIRTUAL_THREADS;
    default: return true;
    }
}

void jvmti_add_capability_functions(jvmtiInterface_1 *functions) {
    functions->GetPotentialCapabilities = get_potential_capabilities;
    functions->GetCapabilities = get_capabilities;
    functions->AddCapabilities = add_capabilities;
    functions->RelinquishCapabilities = relinquish_capabilities;
}
