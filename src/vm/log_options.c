/* -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS, and the flags of Java 8 that stand for it. */
#include "base/file.h"
#include "base/flags.h"
#include "inspect/log.h"
#include "vm/options.h"

#include <string.h>

#define MOST_KEPT_FILES 1000

static LogOutput *gc_file; /* Of -Xloggc. */

static bool has_word(const char *list, const char *separator, const char *word, size_t length) {
    for (size_t own; *list; list += own + (list[own] != '\0')) {
        own = strcspn(list, separator);
        if (own == length && strncasecmp(list, word, length) == 0) return true;
    }
    return false;
}

static bool includes(const char *whole, const char *whole_separator, const char *part, const char *part_separator) {
    for (size_t length; *part; part += length + (part[length] != '\0')) {
        length = strcspn(part, part_separator);
        if (!has_word(whole, whole_separator, part, length)) return false;
    }
    return true;
}

/* `wanted` is "all", or tags joined by pluses, with a star if a topic may have more. False if no topic matches. */
static bool select_topics(LogOutput *output, const char *wanted, LogLevel level) {
    char *tags = arena_format(&options_arena, "%s", strcasecmp(wanted, "all") == 0 ? "*" : wanted);
    char *star = strchr(tags, '*');
    if (star) *star = '\0';
    bool has_matched = false;
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++) {
        const char *own = log_topic_tags(topic);
        if (!includes(own, ",", tags, "+") || (!star && !includes(tags, "+", own, ","))) continue;
        output->levels[topic] = (uint8_t)level;
        has_matched = true;
    }
    return has_matched;
}

static OptionVerdict parse_selections(const char *option, LogOutput *output, char *selections) {
    for (char *selection; (selection = strsep(&selections, ","));) {
        const char *tags = strsep(&selection, "=");
        LogLevel level = 0;
        while (level < LEVEL_COUNT && strcasecmp(log_level_name(level), selection ?: "info") != 0) level++;
        if (level == LEVEL_COUNT)
            return option_refuse("Invalid level '%s' in %s. Give off, error, warning, info, debug or trace.", selection,
                                 option);
        if (!select_topics(output, tags, level) && level >= LEVEL_INFO)
            option_warn(arena_format(&options_arena, "-Xlog:%s", tags), "Tenure has no such log");
    }
    return OPTION_TAKEN;
}

static OptionVerdict parse_decorators(const char *option, LogOutput *output, char *list) {
#define AS_NAMES(name, long_name, short_name) long_name "," short_name,
    static const char names[][20] = {LOG_DECORATORS(AS_NAMES)};
    output->decorators = 0;
    if (strcasecmp(list, "none") == 0) return OPTION_TAKEN;
    for (const char *name; (name = strsep(&list, ","));) {
        LogDecorator decorator = 0;
        while (decorator < DECORATOR_COUNT && !has_word(names[decorator], ",", name, strlen(name))) decorator++;
        if (decorator == DECORATOR_COUNT) return option_refuse("Invalid decorator '%s' in %s.", name, option);
        output->decorators |= 1u << decorator;
    }
    return OPTION_TAKEN;
}

static OptionVerdict parse_rotation(const char *option, LogOutput *output, char *list) {
    for (char *value; (value = strsep(&list, ","));) {
        const char *key = strsep(&value, "=");
        size_t *place = strcmp(key, "filecount") == 0  ? &output->kept_files
                        : strcmp(key, "filesize") == 0 ? &output->file_bytes
                                                       : NULL;
        if (!place || !value || !parse_size(value, place) || output->kept_files > MOST_KEPT_FILES)
            return option_refuse("Invalid output option '%s' in %s. Give filecount=N, up to %d, or filesize=BYTES.",
                                 key, option, MOST_KEPT_FILES);
    }
    return OPTION_TAKEN;
}

static LogOutput *file_named(const char *name) {
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '"' && name[length - 1] == '"')
        name = arena_format(&options_arena, "%.*s", (int)length - 2, name + 1);
    return log_file(file_name_expand(&options_arena, name));
}

static LogOutput *output_named(const char *name) {
    if (!*name || strcmp(name, "stdout") == 0 || strcmp(name, "#0") == 0) return &log_stdout;
    if (strcmp(name, "stderr") == 0 || strcmp(name, "#1") == 0) return &log_stderr;
    return file_named(strncmp(name, "file=", strlen("file=")) == 0 ? strchr(name, '=') + 1 : name);
}

/* Up to the next colon outside quotes. Empty if there is none. */
static char *next_part(char **rest) {
    char *part = *rest, *end = part;
    for (bool is_quoted = false; *end && (is_quoted || *end != ':'); end++) is_quoted ^= *end == '"';
    *rest = end + (*end != '\0');
    *end = '\0';
    return part;
}

static OptionVerdict disable_all(void) {
    for (LogOutput *output = &log_stdout; output; output = output->next) select_topics(output, "all", LEVEL_OFF);
    log_stderr.next = gc_file = NULL;
    return OPTION_TAKEN;
}

OptionVerdict log_option_parse(const char *option) {
    char *rest = arena_format(&options_arena, "%s", option);
    const char *name = next_part(&rest);
    if (strcmp(name, "-Xloggc") == 0 && *rest) {
        gc_file = file_named(rest);
        select_topics(gc_file, "gc", LEVEL_INFO);
        return OPTION_TAKEN;
    }
    if (strcmp(name, "-Xlog") != 0) return OPTION_UNKNOWN;
    if (strcmp(rest, "async") == 0) return option_ignore(option);
    if (strcmp(rest, "disable") == 0) return disable_all();
    if (strcmp(rest, "help") == 0)
        return option_warn(option, "the tags are gc*, safepoint, class+load and class+unload");

    char *selections = next_part(&rest);
    LogOutput *output = output_named(next_part(&rest));
    char *decorators = next_part(&rest);
    if (*decorators && parse_decorators(option, output, decorators) != OPTION_TAKEN) return OPTION_REFUSED;
    if (*rest && parse_rotation(option, output, rest) != OPTION_TAKEN) return OPTION_REFUSED;
    return parse_selections(option, output, *selections ? selections : arena_format(&options_arena, "all"));
}

void log_flags_apply(void) {
    LogOutput *output = gc_file ?: &log_stdout;
    if (flags.PrintGC) select_topics(output, "gc", LEVEL_INFO);
    if (flags.PrintGCDetails) select_topics(output, "gc*", LEVEL_INFO);
    if (flags.PrintTenuringDistribution) select_topics(output, "gc+age", LEVEL_TRACE);
    if (flags.PrintGCApplicationStoppedTime) select_topics(output, "safepoint", LEVEL_INFO);
    if (flags.PrintGCDateStamps) output->decorators |= 1u << DECORATOR_TIME;
    if (!flags.UseGCLogFileRotation) return;
    output->kept_files = (size_t)MIN(flags.NumberOfGCLogFiles, MOST_KEPT_FILES);
    output->file_bytes = flags.GCLogFileSize;
}
