#include "jdk/tool_commands.h"

#include "base/file.h"
#include "base/flags.h"
#include "engine/perf_map.h"
#include "jdk/jni/native.h"
#include "jdk/management/management.h"
#include "jdk/optional_modules.h"
#include "link/initialize.h"
#include "link/modules.h"
#include "model/bindings.h"
#include "runtime/calls.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define LONGEST_PERF_TEXT (4 * KB)

bool command_perf_map(const Request *request) {
    if (!perf_map_write()) return request_refuse(request, "Cannot write %s: %m", perf_map_path());
    fprintf(request->out, "The map is in %s\n", perf_map_path());
    return true;
}

bool command_version(const Request *request) {
    fprintf(request->out, "%s version %s\nJDK %s\n", vm_info_property("java.vm.name"), TENURE_VERSION,
            java_base_module->version ?: vm_info_property("java.vm.specification.version"));
    return true;
}

bool command_uptime(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"-date", NULL}));
    int64_t now = os_nanos(), millis = millis_since_start(now);
    if (request_has(request, "-date")) {
        char date[40];
        time_t seconds = management_wall_clock_millis(now) / 1000;
        strftime(date, sizeof date, "%FT%T%z", localtime_r(&seconds, &(struct tm){0}));
        fprintf(request->out, "%s: ", date);
    }
    fprintf(request->out, "%" PRId64 ".%03" PRId64 " s\n", millis / 1000, millis % 1000);
    return true;
}

void command_line_print(FILE *out) {
    fputs("VM Arguments:\njvm_args: ", out);
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) fprintf(out, "%s ", vm_info.arguments.items[i]);
    fprintf(out, "\njava_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
            vm_info_property("sun.java.command") ?: "<unknown>", vm_info_property("java.class.path"),
            vm_info_property("sun.java.launcher") ?: "generic");
}

bool command_command_line(const Request *request) {
    command_line_print(request->out);
    return true;
}

static void print_bytes(const Request *request, const Object *bytes) {
    fwrite(ARRAY_DATA(bytes, char), 1, (size_t)array_length(bytes), request->out);
}

static MAY_THROW bool print_serialized(const Request *request, Binding method) {
    Thread *t = request->thread;
    Slot result;
    TRY(call_bound(t, TRY(boot_class(t, "jdk/internal/vm/VMSupport")), method, NULL, &result));
    print_bytes(request, ref_decode(result.ref));
    return true;
}

/* Prints what a static method returns. It takes no arguments, or the two of a dump. */
static MAY_GC bool print_result_of(const Request *request, Binding binding, const char *path, bool overwrites) {
    Thread *t = request->thread;
    const BindingRow *row = binding_row(binding);
    if (!row) return request_refuse(request, "JDK %d does not have this command.", jdk_release.number);
    Class *type = TRY(boot_class(t, row->holder));
    TRY(class_initialize(t, type));
    const Object *name = path ? TRY(native_platform_string(t, path)) : NULL;
    Slot result;
    TRY(call_method(t, bound_method(type, binding), ARGS(slot_object(name), slot_int(overwrites)), &result));
    print_bytes(request, ref_decode(result.ref));
    return true;
}

bool command_dump_threads(const Request *request) {
    const char *path = NULL;
    bool is_json = false;
    for (int i = 0; i < request->word_count; i++) {
        const char *word = request->words[i];
        Request option = {.out = request->out, .words = &request->words[i], .word_count = 1};
        if (strcmp(word, "-format=json") == 0 || strcmp(word, "-format=plain") == 0)
            is_json = strcmp(word, "-format=json") == 0;
        else if (!path && (*word != '-' || !word[1]))
            path = word;
        else
            TRY(request_allows_only(&option, (const char *[]){"-overwrite", NULL}));
    }
    if (!path) return request_refuse(request, "Thread.dump_to_file needs the name of a file.");
    return print_result_of(request, is_json ? ThreadDumper_dumpThreadsToJson : ThreadDumper_dumpThreads,
                           file_name_expand(request->scratch, path), request_has(request, "-overwrite"));
}

bool command_print_scheduler(const Request *request) {
    return print_result_of(request, JcmdVThreadCommands_printScheduler, NULL, false);
}

bool command_print_pollers(const Request *request) {
    return print_result_of(request, JcmdVThreadCommands_printPollers, NULL, false);
}

bool command_system_properties(const Request *request) {
    return print_serialized(request, VMSupport_serializeProperties);
}

bool operation_agent_properties(const Request *request) {
    return print_serialized(request, VMSupport_serializeAgentProperties);
}

/* `argument` may be NULL. */
static MAY_THROW bool call_agent(Thread *t, Binding method, const char *argument) {
    TRY(optional_module_load(t, "jdk.management.agent"));
    Slot loader;
    TRY(call_bound(t, known.ClassLoader, ClassLoader_getSystemClassLoader, NULL, &loader));
    Class *agent = TRY(class_load(t, loader_of(ref_decode(loader.ref)), SYMBOL("jdk/internal/agent/Agent")));
    TRY(class_initialize(t, agent));
    if (!argument) return call_bound(t, agent, method, NULL, NULL);
    return call_bound(t, agent, method, ARGS(slot_object(TRY(native_platform_string(t, argument)))), NULL);
}

bool command_start_local_agent(const Request *request) {
    return call_agent(request->thread, Agent_startLocalManagementAgent, NULL);
}

bool command_start_agent(const Request *request) {
    const char *settings = "";
    for (int i = 0; i < request->word_count; i++)
        settings =
            arena_format(request->scratch, "%s%scom.sun.management.%s", settings, i ? "," : "", request->words[i]);
    return call_agent(request->thread, Agent_startRemoteManagementAgent, settings);
}

bool command_stop_agent(const Request *request) {
    return call_agent(request->thread, Agent_stopRemoteManagementAgent, NULL);
}

static void add_text(PerfTable *table, const char *name, const char *text) {
    if (text) perf_table_text(table, name, text, strnlen(text, LONGEST_PERF_TEXT) + 1);
}

static const char *joined_arguments(void) {
    static char text[LONGEST_PERF_TEXT];
    if (*text) return text;
    size_t length = 0;
    for (uint32_t i = 0; i < vm_info.arguments.count && length < sizeof text; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%s%s", i ? " " : "", vm_info.arguments.items[i]);
    return text;
}

void perf_describe_vm(PerfTable *table) {
    perf_table_number(table, "sun.rt.createVmBeginTime", UNIT_NONE, management_wall_clock_millis(vm_info.start_nanos));
    add_text(table, "sun.rt.javaCommand", vm_info_property("sun.java.command") ?: "");
    add_text(table, "java.rt.vmArgs", joined_arguments());
    add_text(table, "java.rt.vmFlags", "");
    add_text(table, "sun.rt.jvmCapabilities", flags.DisableAttachMechanism ? "00" : "10");
#define ADD_PROPERTY(key) add_text(table, "java.property." key, vm_info_property(key))
    ADD_PROPERTY("java.home");
    ADD_PROPERTY("java.class.path");
    ADD_PROPERTY("java.vm.name");
    ADD_PROPERTY("java.vm.vendor");
    ADD_PROPERTY("java.vm.version");
    ADD_PROPERTY("java.vm.info");
    ADD_PROPERTY("java.vm.specification.version");
}
