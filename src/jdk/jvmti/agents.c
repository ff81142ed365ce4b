#include "jdk/jvmti/agents.h"

#include "base/flags.h"
#include "jdk/jni/locals.h"
#include "jdk/jni/native.h"
#include "jdk/jvmti/jvmti.h"
#include "jdk/optional_modules.h"
#include "jdk/vm_info.h"
#include "link/loading.h"
#include "model/hooks.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    const char *library, *argument;
    bool is_path;
} Order;

typedef struct Agent {
    struct Agent *next;
    void *handle;
    bool has_started; /* Only an agent that has started is told when the VM ends. */
} Agent;

static VECTOR(Order) orders;
static Agent *agents; /* In the order of loading. Never shortened. */

void agents_request(const char *library, bool is_path, const char *argument) {
    VECTOR_PUSH(&orders, ((Order){library, argument, is_path}));
}

bool agents_are_requested(void) { return orders.count > 0; }

static void *open_library(Arena *scratch, Order order) {
    /* dlopen takes no name to mean the program itself. */
    if (order.is_path) return dlopen(*order.library ? order.library : "./", RTLD_LAZY);
    const char *file = arena_format(scratch, "lib%s.so", order.library);
    return native_open_jdk_library(file) ?: dlopen(file, RTLD_LAZY);
}

static Agent *add_agent(void *handle) {
    Agent *agent = os_allocate(sizeof *agent);
    agent->handle = handle;
    for (Agent **end = &agents; !COMPARE_AND_SET(*end, NULL, agent);) end = &(*end)->next;
    return agent;
}

/* In a safe region. */
static const char *call_entry(Arena *scratch, Order order, const char *entry, int *status) {
    if (strcmp(order.library, "jdwp") == 0) optional_module_require("jdk.jdwp.agent", "The debugger");
    void *handle = open_library(scratch, order);
    if (!handle) return arena_format(scratch, "Could not find agent library %s: %s", order.library, dlerror());
    jint (*function)(JavaVM *, char *, void *) = dlsym(handle, entry);
    if (!function) return arena_format(scratch, "The agent library %s has no %s", order.library, entry);
    Agent *agent = add_agent(handle); /* Before it starts, since it may call its own native methods then. */
    char *argument = order.argument ? arena_format(scratch, "%s", order.argument) : NULL;
    *status = function(vm_info.java_vm, argument, NULL);
    STORE_RELEASE(agent->has_started, *status == JNI_OK);
    return NULL;
}

MAY_GC static const char *start_agent(Thread *t, Arena *scratch, Order order, const char *entry, int *status) {
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    safe_region_enter(t);
    const char *problem = call_entry(scratch, order, entry, status);
    return_from_native(t);
    local_frame_leave(t, &frame);
    exception_take(t);
    return problem;
}

MAY_GC static void end_live_phase(void) {
    VM_ENTRY(jni_env(current_thread));
    jvmti_end(t);
}

MAY_GC static void unload_agents(void) {
    end_live_phase();
    for (const Agent *agent = LOAD_ACQUIRE(agents); agent; agent = agent->next) {
        void (*function)(JavaVM *) = dlsym(agent->handle, "Agent_OnUnload");
        if (function && LOAD_ACQUIRE(agent->has_started)) function(vm_info.java_vm);
    }
}

const char *agents_load(Thread *t) {
    static Arena texts; /* An agent may keep its argument. */
    for (uint32_t i = 0; i < orders.count; i++) {
        Order order = orders.items[i];
        int status = 0;
        const char *problem = start_agent(t, &texts, order, "Agent_OnLoad", &status);
        if (problem) return problem;
        if (status != JNI_OK) return arena_format(&texts, "The agent library %s failed to start", order.library);
    }
    jvmti_end_loading();
    hooks.farewell = unload_agents;
    return NULL;
}

MAY_GC static bool attach(const Request *request, Order order) {
    if (!flags.EnableDynamicAgentLoading)
        return request_refuse(request, "Dynamic agent loading is turned off by -XX:-EnableDynamicAgentLoading.");
    if (strcmp(order.library, AGENT_FOR_JAVA) == 0) TRY(optional_module_load(request->thread, "java.instrument"));
    int status = 0;
    const char *problem = start_agent(request->thread, request->scratch, order, "Agent_OnAttach", &status);
    if (problem) return request_refuse(request, "%s", problem);
    fprintf(request->out, "return code: %d\n", status);
    return true;
}

bool command_load(const Request *request) {
    const char *const *words = request->words;
    return attach(request, (Order){words[0], words[2], .is_path = strcmp(words[1], "true") == 0});
}

bool command_agent_load(const Request *request) {
    if (request->word_count < 1 || request->word_count > 2)
        return request_refuse(request, "Give the path of a library or a jar, and at most one argument for it.");
    const char *path = request->words[0], *argument = request->word_count > 1 ? request->words[1] : NULL;
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".jar") != 0) return attach(request, (Order){path, argument, .is_path = true});
    if (argument) path = arena_format(request->scratch, "%s=%s", path, argument);
    return attach(request, (Order){AGENT_FOR_JAVA, path, .is_path = false});
}

bool command_start_debugging(const Request *request) {
    Thread *t = request->thread;
    const char *(*start)(JNIEnv *, jthread, const char **, const char **, jboolean *) =
        agents_find_symbol(t, "debugInit_startDebuggingViaCommand");
    if (!start)
        return request_refuse(request, "No debugger agent waits for this. Start with -agentlib:jdwp=onjcmd=y,...");
    const char *transport = NULL, *address = NULL;
    jboolean is_first = JNI_FALSE;
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    jthread thread = jni_local(t, ref_decode(t->object));
    safe_region_enter(t);
    const char *problem = start(jni_env(t), thread, &transport, &address, &is_first);
    return_from_native(t);
    local_frame_leave(t, &frame);
    if (problem) return request_refuse(request, "Debugging could not be started: %s", problem);
    fprintf(request->out, "Debugging %s.\nTransport : %s\nAddress : %s\n",
            is_first ? "has been started" : "is already active", transport ?: "#unknown", address ?: "#unknown");
    return true;
}

void *agents_find_symbol(Thread *t, const char *name) {
    NATIVE_SCOPE(t);
    void *symbol = NULL;
    for (const Agent *agent = LOAD_ACQUIRE(agents); agent && !symbol; agent = agent->next)
        symbol = dlsym(agent->handle, name);
    return symbol;
}
