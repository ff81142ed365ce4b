#include "inspect/log_settings.h"

#include "base/flags.h"

#include <string.h>

#define AS_NAMES(name, long_name, short_name) long_name "," short_name,
static const char decorator_names[][20] = {LOG_DECORATORS(AS_NAMES)};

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

bool log_select(LogOutput *output, const char *wanted, LogLevel level) {
    SCRATCH_ARENA(scratch);
    char *tags = arena_format(&scratch, "%s", strcasecmp(wanted, "all") == 0 ? "*" : wanted);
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

static const char *parse_selections(Arena *scratch, LogSettings *settings, LogOutput *output) {
    for (char *rest = arena_format(scratch, "%s", *settings->selections ? settings->selections : "all"); rest;) {
        char *level_name = strsep(&rest, ",");
        const char *tags = strsep(&level_name, "="), *earlier = settings->unknown_tags;
        LogLevel level = 0;
        while (level < LEVEL_COUNT && strcasecmp(log_level_name(level), level_name ?: "info") != 0) level++;
        if (level == LEVEL_COUNT)
            return arena_format(scratch, "Invalid level '%s'. Give off, error, warning, info, debug or trace.",
                                level_name);
        if (!log_select(output, tags, level) && level >= LEVEL_INFO)
            settings->unknown_tags = earlier ? arena_format(scratch, "%s,%s", earlier, tags) : tags;
    }
    return NULL;
}

static const char *parse_decorators(Arena *scratch, const char *list, LogOutput *output) {
    if (!*list) return NULL;
    output->decorators = 0;
    if (strcasecmp(list, "none") == 0) return NULL;
    for (char *rest = arena_format(scratch, "%s", list); rest;) {
        const char *name = strsep(&rest, ",");
        LogDecorator decorator = 0;
        while (decorator < DECORATOR_COUNT && !has_word(decorator_names[decorator], ",", name, strlen(name)))
            decorator++;
        if (decorator == DECORATOR_COUNT) return arena_format(scratch, "Invalid decorator '%s'.", name);
        output->decorators |= 1u << decorator;
    }
    return NULL;
}

static const char *parse_rotation(Arena *scratch, const char *list, LogOutput *output) {
    for (char *rest = *list ? arena_format(scratch, "%s", list) : NULL; rest;) {
        char *value = strsep(&rest, ",");
        const char *key = strsep(&value, "=");
        size_t *place = strcmp(key, "filecount") == 0  ? &output->kept_files
                        : strcmp(key, "filesize") == 0 ? &output->file_bytes
                                                       : NULL;
        if (!place || !value || !parse_size(value, place) || output->kept_files > MOST_KEPT_LOG_FILES)
            return arena_format(scratch, "Invalid output option '%s'. Give filecount=N, up to %d, or filesize=BYTES.",
                                key, MOST_KEPT_LOG_FILES);
    }
    return NULL;
}

const char *log_settings_parse(Arena *scratch, LogSettings *settings, LogOutput *output) {
    return parse_decorators(scratch, settings->decorators, output) ?: parse_rotation(scratch, settings->rotation, output) ?: parse_selections(scratch, settings, output);
}

static LogOutput *output_numbered(const char *digits) {
    size_t number;
    LogOutput *output = parse_size(digits, &number) ? &log_stdout : NULL;
    while (output && number-- > 0) output = output->next;
    return output;
}

LogOutput *log_output_named(const char *name) {
    if (!*name || strcmp(name, "stdout") == 0) return &log_stdout;
    if (strcmp(name, "stderr") == 0) return &log_stderr;
    if (*name == '#') return output_numbered(name + 1);
    if (strncmp(name, "file=", strlen("file=")) == 0) name += strlen("file=");
    SCRATCH_ARENA(scratch);
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '"' && name[length - 1] == '"')
        name = arena_format(&scratch, "%.*s", (int)length - 2, name + 1);
    return log_file(name);
}

static void print_tags(FILE *out, LogTopic topic) {
    for (const char *c = log_topic_tags(topic); *c; c++) fputc(*c == ',' ? '+' : *c, out);
}

static void print_decorators(FILE *out, uint32_t decorators) {
    const char *separator = " ";
    for (LogDecorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!(decorators >> decorator & 1)) continue;
        fprintf(out, "%s%.*s", separator, (int)strcspn(decorator_names[decorator], ","), decorator_names[decorator]);
        separator = ",";
    }
    if (!decorators) fputs(" none", out);
}

static void print_output(FILE *out, int number, const LogOutput *output) {
    fprintf(out, " #%d: %s%s all=off", number, output->path ? "file=" : "",
            output->path
                ?: output == &log_stdout ? "stdout"
                                         : "stderr");
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++) {
        if (output->levels[topic] == LEVEL_OFF) continue;
        fputc(',', out);
        print_tags(out, topic);
        fprintf(out, "=%s", log_level_name(output->levels[topic]));
    }
    print_decorators(out, output->decorators);
    if (output->path) fprintf(out, " filecount=%zu,filesize=%zu", output->kept_files, output->file_bytes);
    fputc('\n', out);
}

void log_settings_print(FILE *out) {
    fputs("Available log levels:", out);
    for (LogLevel level = 0; level < LEVEL_COUNT; level++) fprintf(out, " %s", log_level_name(level));
    fputs("\nAvailable log decorators:", out);
    print_decorators(out, UINT32_MAX);
    fputs("\nAvailable log tags:", out);
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++) {
        fputc(' ', out);
        print_tags(out, topic);
    }
    fputs("\nLog output configuration:\n", out);
    int number = 0;
    for (const LogOutput *output = &log_stdout; output; output = output->next, number++)
        if (!output->path || output->file.descriptor.is_open) print_output(out, number, output);
}
