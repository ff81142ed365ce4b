/* -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS, and the flags of Java 8 that stand for it. */
#include "base/flags.h"
#include "inspect/log_settings.h"
#include "vm/options.h"

#include <string.h>

static LogOutput *gc_file; /* Of -Xloggc. */

/* Up to the next colon outside quotes. Empty if there is none. */
static char *next_part(char **rest) {
    char *part = *rest, *end = part;
    for (bool is_quoted = false; *end && (is_quoted || *end != ':'); end++) is_quoted ^= *end == '"';
    *rest = end + (*end != '\0');
    *end = '\0';
    return part;
}

static OptionVerdict disable_all(void) {
    for (LogOutput *output = &log_stdout; output; output = output->next) log_select(output, "all", LEVEL_OFF);
    log_stderr.next = gc_file = NULL;
    return OPTION_TAKEN;
}

OptionVerdict log_option_parse(const char *option) {
    char *rest = arena_format(&options_arena, "%s", option);
    const char *name = next_part(&rest);
    if (strcmp(name, "-Xloggc") == 0 && *rest) {
        gc_file = log_output_named(arena_format(&options_arena, "file=%s", rest));
        log_select(gc_file, "gc", LEVEL_INFO);
        return OPTION_TAKEN;
    }
    if (strcmp(name, "-Xlog") != 0) return OPTION_UNKNOWN;
    if (strcmp(rest, "async") == 0) return option_ignore(option);
    if (strcmp(rest, "disable") == 0) return disable_all();
    if (strcmp(rest, "help") == 0)
        return option_warn(option, "the tags are gc*, jfr*, safepoint, class+load and class+unload");

    LogSettings settings = {.selections = next_part(&rest)};
    LogOutput *output = log_output_named(next_part(&rest));
    settings.decorators = next_part(&rest);
    settings.rotation = rest;
    const char *problem = output ? log_settings_parse(&options_arena, &settings, output) : "No output has that number.";
    if (problem) return option_refuse("%s: %s", option, problem);
    if (!settings.unknown_tags) return OPTION_TAKEN;
    return option_warn(arena_format(&options_arena, "-Xlog:%s", settings.unknown_tags), "Tenure has no such log");
}

void log_flags_apply(void) {
    LogOutput *output = gc_file ?: &log_stdout;
    if (flags.PrintGC) log_select(output, "gc", LEVEL_INFO);
    if (flags.PrintGCDetails) log_select(output, "gc*", LEVEL_INFO);
    if (flags.PrintTenuringDistribution) log_select(output, "gc+age", LEVEL_TRACE);
    if (flags.PrintGCApplicationStoppedTime) log_select(output, "safepoint", LEVEL_INFO);
    if (flags.PrintGCDateStamps) output->decorators |= 1u << DECORATOR_TIME;
    if (!flags.UseGCLogFileRotation) return;
    output->kept_files = (size_t)MIN(flags.NumberOfGCLogFiles, MOST_KEPT_LOG_FILES);
    output->file_bytes = flags.GCLogFileSize;
}
