#include "vm/boot.h"

#include "arch/cpu.h"
#include "base/console.h"
#include "base/descriptor.h"
#include "base/flags.h"
#include "base/hooks.h"
#include "base/installation.h"
#include "cache/session.h"
#include "engine/engine.h"
#include "gc/gc.h"
#include "indy/common.h"
#include "inspect/class_list.h"
#include "inspect/crash_report.h"
#include "inspect/event_log.h"
#include "inspect/explain/explain.h"
#include "inspect/live_flags.h"
#include "inspect/steps/steps.h"
#include "inspect/vm_state.h"
#include "interp/interpreter.h"
#include "jdk/foreign/foreign.h"
#include "jdk/forms/stand_ins.h"
#include "jdk/jfr/recorder.h"
#include "jdk/jni/native.h"
#include "jdk/jni/support.h"
#include "jdk/jvmti/agents.h"
#include "jdk/jvmti/jvmti.h"
#include "jdk/tool_commands.h"
#include "jdk/vm_info.h"
#include "link/footprint.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "link/read_ahead.h"
#include "memory/limit.h"
#include "memory/limit_setting.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/shutdown.h"
#include "runtime/signals.h"
#include "runtime/strings.h"
#include "thread/threads.h"
#include "vm/bundling.h"
#include "vm/faults.h"
#include "vm/flag_lists.h"
#include "vm/jdk_part.h"
#include "vm/options.h"
#include "vm/properties.h"
#include "vm/saved_jdk.h"
#include "vm/tools.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *home; /* The VM's files are here, whatever -D says. */

static void connect_rooms(void) {
    thread_jni_functions = jni_table(flags.CheckJNICalls);
    hooks.print_arguments = command_line_print;
    hooks.invoke = interpreter_invoke;
    hooks.call_native = native_call;
    hooks.call_downcall = downcall_run;
    hooks.link_downcall = downcall_link;
    hooks.verify_by_inference = old_verifier_run;
    hooks.link_common_site = link_common_site;
    hooks.find_stand_in = stand_in_find;
    hooks.load_class = class_load;
    hooks.initialize_class = class_initialize_slow;
    hooks.make_array_class = array_class_make;
    hooks.unload_classes = unloading_unload_unreached;
    hooks.prepare_unloading = unloading_survey_step;
    hooks.finish_unloading = unloading_finish_step;
    hooks.follow_limit = limit_follow;
    hooks.fit_heap_to_limit = limit_fit_heap;
    hooks.widen_heap = limit_widen_heap;
    hooks.heap_exhausted = limit_note_failure;
}

static void print_requested_lists(void) {
    if (flags.PrintCommandLineFlags) flags_print_command_line(vm_output());
    if (flags.PrintFlagsFinal) flags_print_final(vm_output());
    if (flags.PrintFlagsHelp) shutdown_add_action(flags_print_help); /* After the launcher's own text. */
}

/* Some options ask for an answer in place of a run. */
static void exit_if_only_asked(void) {
    if (options.prints_version)
        fputs(VM_NAME " (" TENURE_VERSION ") for linux-" PROCESSOR_NAME "\n", vm_output());
    else if (flags.PrintFlagsInitial)
        flags_print_initial(vm_output());
    else if (flags.DumpSharedSpaces)
        option_warn("-Xshare:dump", "Tenure fills its start-up cache by itself, and writes no SharedArchiveFile");
    else
        return;
    if (base_hooks.host_exit) base_hooks.host_exit(EXIT_SUCCESS);
    exit(EXIT_SUCCESS);
}

static void start_cache(void) {
    cache_start(&(Application){home, vm_info_property("sun.java.command"), vm_info_property("java.class.path"),
                               vm_info_property("jdk.module.path"), jdk_part_open(home)});
}

static const char *create_heap(void) {
    return gc_choose() ?: limit_initialize() ?: gc_size_heap() ?: gc_reserve_heap(limit_heap_to_reserve());
}

/* These two come before the first bytecode. They return NULL, or why they cannot. */
static const char *set_up_rooms(void) {
    exit_if_only_asked();
    bundling_start(home);
    connect_rooms();
    flags_derive();
    log_flags_apply();
    compile_flags_apply();
    log_open(vm_info.start_nanos);
    event_log_start();
    class_list_start();
    vm_state_prepare(vm_info.start_nanos);
    crash_report_prepare();
    if (!(flags.AddSnapshot ? metaspace_reserve_for_snapshot() : metaspace_reserve()))
        return "Could not reserve the method area: it must lie in the first 2 GB of addresses, and the process has "
               "filled those, or is at its limit (see ulimit -v and -d)";
    start_cache();
    explain_start(vm_info_property("java.class.path"), vm_info_property("sun.java.command"));
    steps_start(vm_info_property("java.class.path"));
    return engine_initialize() ?: create_heap();
}

MAY_GC static const char *enter_process(void) {
    footprint_expect();
    signals_prepare_process();
    properties_add_facts();
    print_requested_lists();
    faults_install_handlers();
    Thread *t = thread_attach(0);
    if (!t) return "The calling thread has less than 104 KB of stack left, or there is no memory for its Java stack.";
    const char *problem = native_initialize(arena_format(&options_arena, "%s/lib", home)) ?: saved_jdk_load(t, home);
    if (!problem) read_ahead_start();
    descriptors_end_start();
    return problem ?: agents_load(t);
}

/* The class gives its constants dummy values, which must be replaced before Unsafe reads them. */
static MAY_THROW bool set_unsafe_constants(Thread *t) {
    const Class *type = TRY(boot_class(t, "jdk/internal/misc/UnsafeConstants"));
#define CONSTANT(Type, name) FIELD(class_mirror(type), Type, bound_field(type, UnsafeConstants_##name)->offset)
    CONSTANT(int32_t, ADDRESS_SIZE0) = sizeof(void *);
    CONSTANT(int32_t, PAGE_SIZE) = (int32_t)OS_PAGE_BYTES;
    CONSTANT(bool, UNALIGNED_ACCESS) = true;
#undef CONSTANT
    return true;
}

static MAY_THROW bool start_core_library(Thread *t, Class *system) {
    TRY(java_thread_bootstrap(t));
    jvmti_start_early(t);
    TRY(class_initialize(t, known.Module));
    TRY(boot_class(t, "java/lang/reflect/Method"));
    TRY(boot_class(t, "java/lang/ref/Finalizer"));
    return call_bound(t, system, System_initPhase1, NULL, NULL) && exceptions_preallocate(t);
}

/* Their initializers use each other, so two threads that began at different ends would deadlock. */
static MAY_THROW bool initialize_method_handles(Thread *t) {
    return class_initialize(t, known.MethodHandle) && class_initialize(t, known.ResolvedMethodName) &&
           class_initialize(t, known.MemberName) && boot_class(t, "java/lang/invoke/MethodHandleNatives");
}

static MAY_THROW bool start_management_agent(Thread *t) {
    Slot loader;
    TRY(call_bound(t, known.ClassLoader, ClassLoader_getSystemClassLoader, NULL, &loader));
    Class *agent = TRY(class_load(t, loader_of(ref_decode(loader.ref)), SYMBOL("jdk/internal/agent/Agent")));
    return class_initialize(t, agent) && call_bound(t, agent, Agent_startAgent, NULL, NULL);
}

static MAY_THROW bool start_library(Thread *t) {
    TRY(class_initialize(t, known.String));
    Class *system = TRY(boot_class(t, "java/lang/System"));
    TRY(class_initialize(t, known.Class));
    TRY(set_unsafe_constants(t));
    TRY(start_core_library(t, system));
    engine_start(t);
    TRY(tools_start(t));
    TRY(initialize_method_handles(t));
    TRY(jdk_part_start_modules(t, system));
    jvmti_start(t);
    TRY(call_bound(t, system, System_initPhase3, NULL, NULL));
    jvmti_go_live();
    commands_allow_java(); /* An agent that has been waiting to attach needs that phase, and a premain may attach. */
    jvmti_send_vm_init(t);
    TRY(recorder_start_at_launch(t));
    return !flags.ManagementServer || start_management_agent(t);
}

static jint refuse(const char *problem) {
    fprintf(console_errors(), "%s\n", problem);
    return JNI_ERR;
}

jint vm_prepare(const JavaVMInitArgs *arguments) {
    vm_info.start_nanos = os_nanos();
    options_take_hooks(arguments);
    const char *problem = properties_add_defaults();
    if (problem) return refuse(problem);
    home = vm_info_property("java.home");
    installation_learn(home);
    if (!options_parse(arguments)) return options.has_unknown ? JNI_ERR : JNI_EINVAL;
    problem = set_up_rooms();
    return problem ? refuse(problem) : JNI_OK;
}

jint vm_boot(void) {
    const char *problem = enter_process();
    if (problem) return refuse(problem);
    Thread *t = current_thread;
    if (!start_library(t)) {
        fputs("Error occurred during initialization of VM\n", console_errors());
        exception_print(t, exception_take(t));
        shutdown_abandon_start(t);
    }
    vm_info.ready_nanos = os_nanos();
    return JNI_OK;
}

void vm_shut_down(Thread *t) {
    java_threads_await_others(t);
    exception_take(t);
    Class *shutdown = boot_class(t, "java/lang/Shutdown");
    if (!shutdown || !call_bound(t, shutdown, Shutdown_shutdown, NULL, NULL)) exception_take(t);
    jvmti_end(t);
    java_thread_end(t);
    shutdown_stop_world(t);
}
