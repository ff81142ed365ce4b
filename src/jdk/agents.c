#include "jdk/agents.h"

#include "jdk/jni_locals.h"
#include "jdk/jvmti.h"
#include "jdk/native.h"
#include "jdk/vm_info.h"
#include "link/loading.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <string.h>

typedef struct {
    const char *library, *argument;
    bool is_path;
} Request;

typedef struct Agent {
    struct Agent *next;
    void *handle;
} Agent;

static VECTOR(Request) requests;
static Agent *agents; /* Never shortened. */

static const char *objection_to(const char *library) {
    bool is_debugger = strcmp(library, "jdwp") == 0 || strcmp(basename(library), "libjdwp.so") == 0;
    return is_debugger ? "Tenure has no debugger support (JDWP) yet" : NULL;
}

const char *agents_request(const char *library, bool is_path, const char *argument) {
    VECTOR_PUSH(&requests, ((Request){library, argument, is_path}));
    return objection_to(library);
}

static void *open_library(Arena *scratch, Request request) {
    /* dlopen takes no name to mean the program itself. */
    if (request.is_path) return dlopen(*request.library ? request.library : "./", RTLD_LAZY);
    const char *file = arena_format(scratch, "lib%s.so", request.library);
    return native_open_jdk_library(file) ?: dlopen(file, RTLD_LAZY);
}

static void add_agent(void *handle) {
    Agent *agent = os_allocate(sizeof *agent);
    agent->handle = handle;
    do agent->next = LOAD_ACQUIRE(agents);
    while (!COMPARE_AND_SET(agents, agent->next, agent));
}

/* In a safe region. */
static const char *call_entry(Arena *scratch, Request request, const char *entry, int *status) {
    void *handle = open_library(scratch, request);
    if (!handle) return arena_format(scratch, "Could not find agent library %s: %s", request.library, dlerror());
    jint (*function)(JavaVM *, char *, void *) = dlsym(handle, entry);
    if (!function) return arena_format(scratch, "The agent library %s has no %s", request.library, entry);
    add_agent(handle); /* First, since it may call its own native methods. */
    char *argument = request.argument ? arena_format(scratch, "%s", request.argument) : NULL;
    *status = function(vm_info.java_vm, argument, NULL);
    return NULL;
}

MAY_GC static const char *start_agent(Thread *t, Arena *scratch, Request request, const char *entry, int *status) {
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    safe_region_enter(t);
    const char *problem = call_entry(scratch, request, entry, status);
    safe_region_leave(t);
    local_frame_leave(t, &frame);
    exception_take(t);
    return problem;
}

static void unload_agents(void) {
    jvmti_end();
    for (const Agent *agent = LOAD_ACQUIRE(agents); agent; agent = agent->next) {
        void (*function)(JavaVM *) = dlsym(agent->handle, "Agent_OnUnload");
        if (function) function(vm_info.java_vm);
    }
}

const char *agents_load(Thread *t) {
    static Arena texts; /* An agent may keep its argument. */
    for (uint32_t i = 0; i < requests.count; i++) {
        Request request = requests.items[i];
        int status = 0;
        const char *problem = start_agent(t, &texts, request, "Agent_OnLoad", &status);
        if (problem) return problem;
        if (status != JNI_OK) return arena_format(&texts, "The agent library %s failed to start", request.library);
    }
    jvmti_end_loading();
    shutdown_add_action(unload_agents);
    return NULL;
}

static MAY_THROW bool load_module(Thread *t, const char *name) {
    Class *modules = TRY(boot_class(t, "jdk/internal/module/Modules"));
    Object *text = TRY(string_from_c(t, name));
    return call_static(t, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", ARGS(slot_object(text)),
                       NULL);
}

const char *agents_attach(Thread *t, Arena *scratch, const char *library, bool is_path, const char *argument,
                          int *status) {
    if (objection_to(library)) return objection_to(library);
    if (strcmp(library, AGENT_FOR_JAVA) == 0 && !load_module(t, "java.instrument")) {
        exception_take(t);
        return "The module java.instrument could not be loaded";
    }
    return start_agent(t, scratch, (Request){library, argument, is_path}, "Agent_OnAttach", status);
}

void *agents_find_symbol(Thread *t, const char *name) {
    NATIVE_SCOPE(t);
    void *symbol = NULL;
    for (const Agent *agent = LOAD_ACQUIRE(agents); agent && !symbol; agent = agent->next)
        symbol = dlsym(agent->handle, name);
    return symbol;
}
