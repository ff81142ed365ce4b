#include "vm/tools.h"

#include "base/flags.h"
#include "inspect/attach.h"
#include "inspect/commands.h"
#include "inspect/thread_dump.h"
#include "jdk/agents.h"
#include "runtime/signals.h"

static const Command commands[] = {
    {"jcmd", command_jcmd, .traits = COMMAND_IS_OPERATION},
    {"load", command_load, .traits = COMMAND_IS_OPERATION | COMMAND_RUNS_JAVA},

    {"JVMTI.agent_load", command_agent_load, "PATH [ARGUMENT]", "Load a Java agent or a native one.",
     COMMAND_RUNS_JAVA},
    {"help", command_help, "[-all | COMMAND]", "List the commands, or describe one.", 0},
};

static void answer_quit_signal(Thread *t) {
    if (!flags.DisableAttachMechanism && attach_is_requested())
        attach_listen();
    else
        thread_dump_print(t);
}

bool tools_start(Thread *t) {
    commands_install(commands, COUNT_OF(commands));
    if (!flags.DisableAttachMechanism) {
        attach_prepare();
        /* Under -Xrs the signal by which a client asks would end the process. */
        if (flags.StartAttachListener || flags.ReduceSignalUsage) attach_listen();
    }
    return signals_start(t, answer_quit_signal);
}
