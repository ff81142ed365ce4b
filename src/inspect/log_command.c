#include "inspect/log_command.h"

#include "inspect/event_log.h"
#include "inspect/log_settings.h"
#include "thread/safepoint.h"

#include <string.h>

static LogCommandLock lock; /* One command at a time. It is held only in a safe region. */

static const char *value_after(const char *word, const char *key) {
    return strncmp(word, key, strlen(key)) == 0 ? word + strlen(key) : NULL;
}

static LogOutput silent_copy(const LogOutput *output) {
    return (LogOutput){
        .decorators = output->decorators, .kept_files = output->kept_files, .file_bytes = output->file_bytes};
}

static bool change_output(const Request *request) {
    const char *name = "";
    LogSettings settings = {.selections = "", .decorators = "", .rotation = ""};
    const struct {
        const char *key, **value;
    } arguments[] = {{"output=", &name},
                     {"what=", &settings.selections},
                     {"decorators=", &settings.decorators},
                     {"output_options=", &settings.rotation}};
    for (int i = 0; i < request->word_count; i++) {
        size_t k = 0;
        while (k < COUNT_OF(arguments) && !value_after(request->words[i], arguments[k].key)) k++;
        if (k == COUNT_OF(arguments))
            return request_refuse(request, "Unknown argument '%s' in diagnostic command.", request->words[i]);
        *arguments[k].value = value_after(request->words[i], arguments[k].key);
    }
    LogOutput *output = log_output_named(name);
    if (!output) return request_refuse(request, "There is no output %s. 'VM.log list' lists them.", name);
    LogOutput draft = silent_copy(output);
    memcpy(draft.levels, output->levels, sizeof draft.levels);
    const char *problem = log_settings_parse(request->scratch, &settings, &draft);
    if (problem) return request_refuse(request, "%s", problem);
    if (!log_change(output, &draft)) return request_refuse(request, "Cannot open the log file %s: %m", output->path);
    return !settings.unknown_tags || request_refuse(request, "Tenure has no such log: %s", settings.unknown_tags);
}

static void disable_all(void) {
    for (LogOutput *output = &log_stdout; output; output = output->next) {
        LogOutput draft = silent_copy(output);
        log_change(output, &draft);
    }
}

static bool obey(const Request *request) {
    LOCK_SCOPE(&lock);
    if (request->word_count == 0 || request_has(request, "list"))
        log_settings_print(request->out);
    else if (request_has(request, "disable"))
        disable_all();
    else if (request_has(request, "rotate"))
        log_rotate();
    else
        return change_output(request);
    return true;
}

bool command_log(const Request *request) {
    safe_region_enter(request->thread);
    bool is_done = obey(request);
    safe_region_leave(request->thread);
    event_log_follow_levels();
    return is_done;
}
