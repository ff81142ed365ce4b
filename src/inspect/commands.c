#include "inspect/commands.h"

#include "heap/barrier.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <stdarg.h>
#include <string.h>

static const Command *commands;
static size_t command_count;
static uint32_t is_java_allowed;

void commands_install(const Command *table, size_t count) {
    commands = table;
    command_count = count;
}

void commands_allow_java(void) {
    STORE_RELEASE(is_java_allowed, true);
    os_futex_wake(&is_java_allowed, INT32_MAX);
}

const Command *command_at(size_t index) { return index < command_count ? &commands[index] : NULL; }

const Command *command_find(const char *name, bool is_operation) {
    for (const Command *command = commands; command != commands + command_count; command++)
        if (!!(command->traits & COMMAND_IS_OPERATION) == is_operation && strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

bool request_refuse(const Request *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(request->out, format, arguments);
    va_end(arguments);
    fputc('\n', request->out);
    return false;
}

static bool is_setting(const char *word, const char *option, const char *value) {
    size_t length = strlen(option);
    return strncmp(word, option, length) == 0 && strcmp(word + length, value) == 0;
}

static bool turns_on(const char *word, const char *option) {
    return is_setting(word, option, "") || is_setting(word, option, "=true");
}

bool request_has(const Request *request, const char *option) {
    for (int i = 0; i < request->word_count; i++)
        if (turns_on(request->words[i], option)) return true;
    return false;
}

bool request_allows_only(const Request *request, const char *const *options) {
    for (int i = 0; i < request->word_count; i++) {
        const char *word = request->words[i], *const *option = options;
        while (*option && !turns_on(word, *option) && !is_setting(word, *option, "=false")) option++;
        if (!*option) return request_refuse(request, "Unknown argument '%s' in diagnostic command.", word);
    }
    return true;
}

static MAY_THROW bool prepare_thread(Thread *t, const Command *command) {
    if (!(command->traits & COMMAND_RUNS_JAVA) || java_thread_object(t)) return true;
    safe_region_enter(t);
    while (!LOAD_ACQUIRE(is_java_allowed)) os_futex_wait(&is_java_allowed, false, -1);
    safe_region_leave(t);
    return java_thread_adopt(t, java_thread_system_group(), "Attach Listener", true);
}

bool command_run(const Command *command, const Request *request) {
    Thread *t = request->thread;
    HANDLE_SCOPE(t);
    bool succeeded = prepare_thread(t, command) && command->run(request);
    const Object *exception = exception_take(t);
    if (!exception) return succeeded;
    const Object *message = object_load_ref(exception, offsets.Throwable_detailMessage);
    return request_refuse(request, "%s: %s", class_external_name(request->scratch, object_class(exception)),
                          message ? string_to_utf8(request->scratch, message) : "");
}

/* Takes the next word out of the text, in place. Quotes keep spaces together. NULL at the end. */
static char *next_word(char **text) {
    char *from = *text + strspn(*text, " \t\r\n"), *word = from, *to = from;
    if (!*from) return NULL;
    for (char quote = 0; *from && (quote || !strchr(" \t\r\n", *from)); from++) {
        bool may_open = to == word || to[-1] == '=';
        if (quote ? *from == quote : may_open && (*from == '"' || *from == '\''))
            quote ^= *from;
        else
            *to++ = *from;
    }
    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

bool command_run_line(Thread *t, const char *line, FILE *out) {
    SCRATCH_ARENA(scratch);
    VECTOR(const char *) words = {0};
    char *rest = arena_format(&scratch, "%s", line);
    const char *name = next_word(&rest) ?: "help";
    for (const char *word; (word = next_word(&rest));) VECTOR_PUSH_IN(&scratch, &words, word);
    Request request = {t, out, &scratch, words.items, (int)words.count};
    const Command *command = command_find(name, false);
    if (!command) return request_refuse(&request, "Unknown diagnostic command %s. 'help' lists them.", name);
    if (!command->usage && words.count > 0) return request_refuse(&request, "%s takes no arguments.", name);
    return command_run(command, &request);
}

bool command_jcmd(const Request *request) { return command_run_line(request->thread, request->words[0], request->out); }

bool command_help(const Request *request) {
    if (request->word_count > 0 && !request_has(request, "-all")) {
        const Command *command = command_find(request->words[0], false);
        if (!command) return request_refuse(request, "Help unavailable : '%s' : No such command", request->words[0]);
        fprintf(request->out, "%s\n%s\n\nSyntax: %s %s\n", command->name, command->summary, command->name,
                command->usage ?: "");
        return true;
    }
    fputs("The following commands are available:\n", request->out);
    for (const Command *command = commands; command != commands + command_count; command++) {
        if (command->traits & COMMAND_IS_OPERATION) continue;
        fprintf(request->out, "%s\n", command->name);
        if (request->word_count > 0) fprintf(request->out, "\t%s\n\n", command->summary);
    }
    fputs("\nFor more information about a specific command use 'help <command>'.\n", request->out);
    return true;
}
