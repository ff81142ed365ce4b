/* The commands of jcmd and the options at launch. The JDK has a class for each command, which parses its words. */
#include "base/console.h"
#include "base/flags.h"
#include "inspect/log.h"
#include "jdk/jfr/recorder.h"
#include "jdk/jni/native.h"
#include "jdk/optional_modules.h"
#include "jdk/vm_info.h"
#include "runtime/calls.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

static MAY_THROW Object *make_command(Thread *t, Binding constructor) {
    if (!flags.FlightRecorder) TRY(throw_new(t, ILLEGAL_ARGUMENT, "-XX:-FlightRecorder has turned the recorder off"));
    TRY(optional_module_load(t, "jdk.jfr"));
    return call_bound_constructor(t, TRY(boot_class(t, binding_row(constructor)->holder)), constructor, NULL);
}

/* To the log if `out` is NULL. */
static MAY_THROW bool print_lines(Thread *t, FILE *out, Slot result) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Handle lines = handle_new(t, ref_decode(result.ref));
    for (int32_t i = 0; i < array_length(handle_get(lines)); i++) {
        const char *line = TRY(native_platform_text(t, &scratch, array_load_ref(handle_get(lines), i)));
        if (out)
            fprintf(out, "%s\n", line);
        else if (log_wants(TOPIC_JFR_STARTUP, LEVEL_INFO))
            log_line(TOPIC_JFR_STARTUP, LEVEL_INFO, "%s", line);
    }
    return true;
}

/* At launch there is no `out`. */
static MAY_THROW bool execute(Thread *t, Binding constructor, const char *words, FILE *out) {
    HANDLE_SCOPE(t);
    Handle command = handle_new(t, TRY(make_command(t, constructor)));
    Handle source = handle_new(t, TRY(string_from_c(t, out ? "attach" : "internal")));
    const Object *text = TRY(native_platform_string(t, words));
    Slot result;
    TRY(call_bound(t, object_class(handle_get(command)), AbstractDCmd_execute,
                   ARGS(slot_handle(command), slot_handle(source), slot_object(text), slot_int(out ? ' ' : ',')),
                   &result));
    return print_lines(t, out, result);
}

/* The request's words have lost the quotes that kept their spaces. */
static MAY_THROW bool run(const Request *request, Binding constructor) {
    if (!binding_row(constructor))
        return request_refuse(request, "JDK %d does not have this command.", jdk_release.number);
    const char *line = "";
    for (int i = 0; i < request->word_count; i++) {
        const char *word = request->words[i], *sign = strchr(word, '='), *value = sign ? sign + 1 : word;
        const char *quote = !strchr(value, ' ') ? "" : strchr(value, '"') ? "'" : "\"";
        line = arena_format(request->scratch, "%s%s%.*s%s%s%s", line, i ? " " : "", (int)(value - word), word, quote,
                            value, quote);
    }
    return execute(request->thread, constructor, line, request->out);
}

bool command_jfr_check(const Request *request) { return run(request, DCmdCheck_new); }
bool command_jfr_dump(const Request *request) { return run(request, DCmdDump_new); }
bool command_jfr_start(const Request *request) { return run(request, DCmdStart_new); }
bool command_jfr_stop(const Request *request) { return run(request, DCmdStop_new); }
bool command_jfr_view(const Request *request) { return run(request, DCmdView_new); }

/* The parameters of DCmdConfigure.execute, in their order, and then the settings that mean nothing to Tenure. */
static const struct {
    char name[24], other_name[24], type;
} settings[] = {
    {"repositorypath", "repository", 'L'},
    {"dumppath", "", 'L'},
    {"stackdepth", "", 'I'},
    {"globalbuffercount", "numglobalbuffers", 'J'},
    {"globalbuffersize", "", 'J'},
    {"thread_buffer_size", "threadbuffersize", 'J'},
    {"memorysize", "", 'J'},
    {"maxchunksize", "", 'J'},
    {"preserve-repository", "samplethreads", 'Z'}, /* JDK 17 has the second in its place. */
    {"old-object-queue-size", "retransform", 0},
};

static MAY_THROW bool parse_value(Thread *t, char type, const char *word, const char *text, Handle value) {
    size_t number = strcmp(text, "true") == 0;
    if (type == 'Z' && !number && strcmp(text, "false") != 0)
        return throw_new(t, ILLEGAL_ARGUMENT, "Invalid value in %s. Give true or false.", word);
    if ((type == 'I' || type == 'J') && (!parse_size(text, &number) || number > (type == 'I' ? INT32_MAX : INT64_MAX)))
        return throw_new(t, ILLEGAL_ARGUMENT, "Invalid value in %s. Give a whole number with an optional k, m or g.",
                         word);
    handle_set(value,
               TRY(type == 'L' ? native_platform_string(t, text) : box_new(t, type, slot_long((int64_t)number))));
    return true;
}

static bool starts_with_name(const char *word, const char *name) {
    return *name && strncmp(word, name, strlen(name)) == 0 && word[strlen(name)] == '=';
}

static MAY_THROW bool parse_setting(Thread *t, const char *word, const Handle *values) {
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        bool has_other_name = starts_with_name(word, settings[i].other_name);
        if (!has_other_name && !starts_with_name(word, settings[i].name)) continue;
        if (!settings[i].type || (settings[i].type == 'Z' && has_other_name != release_is_in(ONLY_17))) return true;
        return parse_value(t, settings[i].type, word, strchr(word, '=') + 1, values[i]);
    }
    return throw_new(t, ILLEGAL_ARGUMENT, "Unknown setting '%s' for the flight recorder", word);
}

static MAY_THROW bool configure(Thread *t, const char *const *words, int count, FILE *out) {
    HANDLE_SCOPE(t);
    Handle command = handle_new(t, TRY(make_command(t, DCmdConfigure_new))), values[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(settings); i++) values[i] = handle_new(t, NULL);
    for (int i = 0; i < count; i++) TRY(parse_setting(t, words[i], values));
    Slot args[2 + COUNT_OF(settings)] = {slot_handle(command), slot_int(out != NULL)}, result;
    for (size_t i = 0; i < COUNT_OF(settings); i++) args[2 + i] = slot_handle(values[i]);
    TRY(call_bound(t, object_class(handle_get(command)), DCmdConfigure_execute, args, &result));
    return !out || print_lines(t, out, result);
}

bool command_jfr_configure(const Request *request) {
    return configure(request->thread, request->words, request->word_count, request->out);
}

typedef VECTOR(const char *) Words;

static Words split(Arena *scratch, const char *text, const char *separators) {
    Words words = {0};
    for (char *rest = arena_format(scratch, "%s", text); rest;) {
        const char *word = strsep(&rest, separators);
        if (*word) VECTOR_PUSH_IN(scratch, &words, word);
    }
    return words;
}

/* A recording that starts at launch says so, unless an option has decided that. */
static void announce_by_default(void) {
    for (uint32_t i = 0; i < vm_info.arguments.count; i++) {
        const char *option = vm_info.arguments.items[i];
        if (strcmp(option, "-Xlog:disable") == 0) return;
        if (strncmp(option, "-Xlog:", strlen("-Xlog:")) == 0 && strstr(option, "jfr+startup")) return;
    }
    LogOutput draft = log_stdout;
    draft.levels[TOPIC_JFR_STARTUP] = MAX(draft.levels[TOPIC_JFR_STARTUP], (uint8_t)LEVEL_INFO);
    log_change(&log_stdout, &draft);
}

bool recorder_start_at_launch(Thread *t) {
    if (!*flags.FlightRecorderOptions && !*flags.StartFlightRecording) return true;
    SCRATCH_ARENA(scratch);
    Words options = split(&scratch, flags.FlightRecorderOptions, ",\n");
    Words recordings = split(&scratch, flags.StartFlightRecording, "\n");
    if (recordings.count) announce_by_default();
    if (options.count) TRY(configure(t, options.items, (int)options.count, NULL));
    for (uint32_t i = 0; i < recordings.count; i++) TRY(execute(t, DCmdStart_new, recordings.items[i], NULL));
    return true;
}
