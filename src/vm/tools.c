#include "vm/tools.h"

#include "base/flags.h"
#include "engine/perf_map.h"
#include "inspect/attach.h"
#include "inspect/commands.h"
#include "inspect/explain/explain.h"
#include "inspect/heap_dump.h"
#include "inspect/live_flags.h"
#include "inspect/log_command.h"
#include "inspect/memory_commands.h"
#include "inspect/native_memory.h"
#include "inspect/perf_counters.h"
#include "inspect/profile/profile.h"
#include "inspect/thread_dump.h"
#include "inspect/vm_state.h"
#include "jdk/jfr/recorder.h"
#include "jdk/jvmti/agents.h"
#include "jdk/jvmti/jvmti.h"
#include "jdk/tool_commands.h"
#include "jdk/vm_info.h"
#include "memory/idle.h"
#include "model/hooks.h"
#include "runtime/out_of_memory.h"
#include "runtime/shutdown.h"
#include "runtime/signals.h"

static const Command commands[] = {
    {"jcmd", command_jcmd, .traits = COMMAND_IS_OPERATION},
    {"load", command_load, .traits = COMMAND_IS_OPERATION | COMMAND_RUNS_JAVA},
    {"threaddump", operation_thread_dump, .traits = COMMAND_IS_OPERATION},
    {"datadump", operation_data_dump, .traits = COMMAND_IS_OPERATION},
    {"inspectheap", operation_inspect_heap, .traits = COMMAND_IS_OPERATION},
    {"dumpheap", operation_dump_heap, .traits = COMMAND_IS_OPERATION},
    {"printflag", operation_print_flag, .traits = COMMAND_IS_OPERATION},
    {"setflag", command_set_flag, .traits = COMMAND_IS_OPERATION},
    {"properties", command_system_properties, .traits = COMMAND_IS_OPERATION | COMMAND_RUNS_JAVA},
    {"agentProperties", operation_agent_properties, .traits = COMMAND_IS_OPERATION | COMMAND_RUNS_JAVA},

    {"Compiler.perfmap", command_perf_map, NULL, "Name the compiled code for perf, in /tmp/perf-PID.map.",
     COMMAND_IS_NOT_FOR_JMX},
    {"GC.class_histogram", command_class_histogram, "[-all]",
     "Count the objects of each class. It collects first, except with -all.", 0},
    {"GC.heap_dump", command_heap_dump, "[-all] [-overwrite] FILE",
     "Write the heap in the HPROF format. It collects first, except with -all.", COMMAND_IS_NOT_FOR_JMX},
    {"GC.heap_info", command_heap_info, NULL, "Print the size and the use of each part of the heap.", 0},
    {"GC.run", command_collect, NULL, "Collect the whole heap.", 0},
    {"JFR.check", command_jfr_check, "[name=NAME] [verbose=true]", "List the flight recordings.", COMMAND_RUNS_JAVA},
    {"JFR.configure", command_jfr_configure,
     "[repositorypath=FOLDER] [stackdepth=N] [maxchunksize=SIZE] [memorysize=SIZE]",
     "Print or change the settings of the flight recorder.", COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"JFR.dump", command_jfr_dump, "[name=NAME] [filename=FILE] [maxage=TIME] [maxsize=SIZE] [begin=TIME] [end=TIME]",
     "Write what has been recorded so far.", COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"JFR.start", command_jfr_start,
     "[name=NAME] [settings=default|profile|FILE] [filename=FILE] [duration=TIME] [SETTING=VALUE ...]",
     "Start a flight recording.", COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"JFR.stop", command_jfr_stop, "name=NAME [filename=FILE]", "End a flight recording.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"JFR.view", command_jfr_view, "VIEW [maxage=TIME] [width=N]", "Print a table of recorded events. From JDK 21 on.",
     COMMAND_RUNS_JAVA},
    {"JVMTI.agent_load", command_agent_load, "PATH [ARGUMENT]", "Load a Java agent or a native one.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"ManagementAgent.start", command_start_agent, "jmxremote.port=PORT [jmxremote.SETTING=VALUE ...]",
     "Serve JMX on a network port.", COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"ManagementAgent.start_local", command_start_local_agent, NULL, "Serve JMX to clients on this machine.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"ManagementAgent.stop", command_stop_agent, NULL, "Undo ManagementAgent.start.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"Tenure.explain", command_explain, "[text|short|json|html]", "Say where the memory is, and what holds it.", 0},
    {"Tenure.profile", command_profile,
     "start [by=cpu|wall|allocation|locks] [rate=N] [seconds=N] | stop [text|html|collapsed]",
     "Say where the time and the allocation go.", 0},
    {"Thread.dump_to_file", command_dump_threads, "[-format=plain|json] [-overwrite] FILE",
     "Write the stacks of all threads, virtual ones included. From JDK 21 on.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"Thread.print", command_thread_print, "[-l]",
     "Print each thread's stack and monitors, and any deadlock. -l adds java.util.concurrent's locks.", 0},
    {"Thread.vthread_pollers", command_print_pollers, NULL,
     "Print the pollers that serve the sockets of virtual threads. From JDK 25 on.", COMMAND_RUNS_JAVA},
    {"Thread.vthread_scheduler", command_print_scheduler, NULL,
     "Print the scheduler of virtual threads. From JDK 25 on.", COMMAND_RUNS_JAVA},
    {"VM.classloaders", command_class_loaders, "[show-classes]", "Print the tree of class loaders.", 0},
    {"VM.command_line", command_command_line, NULL, "Print the command line.", 0},
    {"VM.flags", command_flags, "[-all]", "Print the flags that are set, or all.", 0},
    {"VM.info", command_vm_info, NULL, "Print the flags, the heap, the latest events, the threads and the mappings.",
     0},
    {"VM.log", command_log,
     "list | disable | rotate | [output=FILE] [what=TAGS] [decorators=LIST] [output_options=LIST]",
     "List or change the logs of -Xlog.", COMMAND_IS_NOT_FOR_JMX},
    {"VM.metaspace", command_metaspace, "", "Print the size and the use of the method area.", 0},
    {"VM.native_memory", command_native_memory, "[summary | baseline | summary.diff] [scale=KB|MB|GB]",
     "Print the memory that each part of the VM has reserved and holds, or compare it with a baseline.", 0},
    {"VM.set_flag", command_set_flag, "NAME VALUE", "Set one of the flags that can change while the VM runs.", 0},
    {"VM.start_java_debugging", command_start_debugging, NULL, "Let a debugger attach to an agent that has onjcmd=y.",
     COMMAND_RUNS_JAVA | COMMAND_IS_NOT_FOR_JMX},
    {"VM.system_properties", command_system_properties, NULL, "Print the system properties.", COMMAND_RUNS_JAVA},
    {"VM.uptime", command_uptime, "[-date]", "Print the time since the VM started.", 0},
    {"VM.version", command_version, NULL, "Print the versions of the VM and the JDK.", 0},
    {"help", command_help, "[-all | COMMAND]", "List the commands, or describe one.", 0},
};

MAY_GC static void dump_threads_and_data(Thread *t) {
    thread_dump_print(t);
    jvmti_request_data_dump(t);
}

MAY_GC static void answer_quit_signal(Thread *t) {
    if (!flags.DisableAttachMechanism && attach_is_requested())
        attach_listen();
    else
        dump_threads_and_data(t);
}

static bool has_counters(void) { return flags.UsePerfData && !flags.PerfDisableSharedMem; }

MAY_GC static bool start_late_threads(void) {
    return idle_start_watching() && (!has_counters() || perf_counters_publish());
}

bool tools_start(Thread *t) {
    commands_install(commands, COUNT_OF(commands));
    perf_map_start();
    if (flags.PrintNMTStatistics) shutdown_add_action(native_memory_print_at_exit);
    hooks.dump_heap = heap_dump_on_error;
    hooks.describe_vm = perf_describe_vm;
    if (has_counters()) perf_counters_prepare(vm_info.start_nanos);
    if (!flags.DisableAttachMechanism) {
        attach_prepare();
        /* Under -Xrs the signal by which a client asks would end the process. */
        if (flags.StartAttachListener || flags.ReduceSignalUsage) attach_listen();
    }
    hooks.quit_signal = answer_quit_signal;
    hooks.process_settled = start_late_threads;
    return profile_start_at_launch(t) && signals_start(t);
}
