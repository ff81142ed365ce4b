#include "inspect/log.h"

#include "base/console.h"
#include "base/lock.h"
#include "base/os.h"
#include "base/release.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DECORATION_BYTES (HOST_NAME_MAX + 1)
#define USUAL_KEPT_FILES 5
#define USUAL_FILE_BYTES (20 * MB)

LogOutput log_stderr = {.decorators = USUAL_DECORATORS};
LogOutput log_stdout = {.decorators = USUAL_DECORATORS, .next = &log_stderr};

static LogLock lock; /* Guards the outputs' files and widths. */
static int64_t origin_nanos;

#define FOR_EACH_OUTPUT(output) for (LogOutput *output = &log_stdout; output; output = LOAD_ACQUIRE(output->next))

const char *log_topic_tags(LogTopic topic) {
#define AS_TAGS(name, tags) tags,
    static const char tags[][24] = {LOG_TOPICS(AS_TAGS)};
    return topic == TOPIC_GC_HEAP_EXIT ? jdk_release.exit_log_tags : tags[topic];
}

const char *log_level_name(LogLevel level) {
    static const char names[][8] = {"off", "error", "warning", "info", "debug", "trace"};
    return names[level];
}

LogOutput *log_file(const char *name) {
    static Arena memory;
    LogOutput **link = &log_stderr.next;
    while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next;
    if (*link) return *link;
    LogOutput *output = ARENA_NEW(&memory, LogOutput);
    *output = (LogOutput){.name = arena_format(&memory, "%s", name),
                          .path = file_name_expand(&memory, name),
                          .decorators = USUAL_DECORATORS,
                          .kept_files = USUAL_KEPT_FILES,
                          .file_bytes = USUAL_FILE_BYTES};
    STORE_RELEASE(*link, output);
    return output;
}

static void warn_once(LogOutput *output, const char *action) {
    int cause = errno;
    if (output->path && !output->has_failed)
        fprintf(console_errors(), "Tenure warning: cannot %s the log file %s: %m\n", action, output->path);
    errno = cause;
    output->has_failed = true;
}

static void older_name(const LogOutput *output, size_t number, char name[PATH_MAX]) {
    int digits = snprintf(NULL, 0, "%zu", output->kept_files - 1);
    snprintf(name, PATH_MAX, "%s.%0*zu", output->path, digits, number);
}

/* The number that the first rotated file gets: the first that no file has, or else that of the oldest file. */
static size_t first_number(const LogOutput *output) {
    size_t oldest = 0;
    int64_t oldest_nanos = INT64_MAX;
    for (size_t number = 0; number < output->kept_files; number++) {
        char name[PATH_MAX];
        struct stat file;
        older_name(output, number, name);
        if (stat(name, &file) != 0) return number;
        int64_t nanos = file.st_mtim.tv_sec * NANOS_PER_SECOND + file.st_mtim.tv_nsec;
        if (nanos < oldest_nanos) {
            oldest = number;
            oldest_nanos = nanos;
        }
    }
    return oldest;
}

static void put_aside(LogOutput *output) {
    char name[PATH_MAX];
    older_name(output, output->next_number, name);
    if (rename(output->path, name) != 0) warn_once(output, "rotate");
    output->next_number = (output->next_number + 1) % output->kept_files;
}

/* If it fails, the file that was open stays in use. */
static void begin_file(LogOutput *output, int mode) {
    int descriptor = open(output->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | mode, 0666);
    output->written_bytes = 0;
    if (!file_begin_appending(&output->file, descriptor, output->path)) warn_once(output, "open");
}

/* If the path is a symbolic link, rotation must rename its target and leave the link alone. The kernel is asked to
 * follow the link, since it knows which links are safe, and which stand for a descriptor, as /dev/stdout does. */
static void follow_link(LogOutput *output) {
    int created = access(output->path, F_OK) == 0 ? -1 : open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (created >= 0) close(created);
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS};
    int target = (int)syscall(SYS_openat2, AT_FDCWD, output->path, &how, sizeof how);
    if (target < 0) return;
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", target);
    output->path = realpath(name, NULL) ?: output->path;
    close(target);
}

/* Only a regular file is ever renamed. */
static void open_file(LogOutput *output) {
    struct stat file;
    if (lstat(output->path, &file) == 0 && S_ISLNK(file.st_mode)) follow_link(output);
    bool exists = lstat(output->path, &file) == 0;
    output->rotates = output->kept_files > 0 && (!exists || S_ISREG(file.st_mode));
    if (output->rotates) output->next_number = first_number(output);
    if (output->rotates && exists && file.st_size) put_aside(output);
    begin_file(output, exists && S_ISREG(file.st_mode) && !output->rotates ? O_TRUNC : 0);
    if (!output->file.descriptor.is_open) memset(output->levels, LEVEL_OFF, sizeof output->levels);
}

void log_open(int64_t start_nanos) {
    origin_nanos = start_nanos;
    for (LogOutput *output = log_stderr.next; output; output = output->next) open_file(output);
}

static bool has_topic(const LogOutput *output) {
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
        if (output->levels[topic] != LEVEL_OFF) return true;
    return false;
}

bool log_change(LogOutput *output, const LogOutput *draft) {
    /* Opening may block. It needs no lock, since nobody writes to an output that has no topic. */
    if (output->path && !output->file.descriptor.is_open && has_topic(draft)) {
        output->kept_files = draft->kept_files;
        open_file(output);
        if (!output->file.descriptor.is_open) return false;
    }
    LOCK_SCOPE(&lock);
    output->decorators = draft->decorators;
    output->file_bytes = draft->file_bytes; /* The count of an open file stays, as the older files' names follow it. */
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
        STORE_ORDERED_BY(lock, output->levels[topic], draft->levels[topic]);
    if (output->file.descriptor.is_open && !has_topic(output)) file_close(&output->file);
    return true;
}

static void rotate(LogOutput *output) {
    put_aside(output);
    begin_file(output, 0);
}

void log_rotate(void) {
    LOCK_SCOPE(&lock);
    FOR_EACH_OUTPUT (output)
        if (has_topic(output) && output->rotates) rotate(output);
}

bool log_wants(LogTopic topic, LogLevel level) {
    FOR_EACH_OUTPUT (output)
        if (LOAD_RECHECKED_BY(lock, output->levels[topic]) >= level) return true;
    return false;
}

typedef struct {
    LogTopic topic;
    LogLevel level;
    int64_t nanos;
    struct timespec date;
} Moment;

static void describe_date(const Moment *moment, struct tm *(*convert)(const time_t *, struct tm *), char *text) {
    struct tm parts;
    convert(&moment->date.tv_sec, &parts);
    size_t length = strftime(text, DECORATION_BYTES, "%FT%T", &parts);
    length += (size_t)sprintf(text + length, ".%03ld", moment->date.tv_nsec / NANOS_PER_MILLI);
    strftime(text + length, DECORATION_BYTES - length, "%z", &parts);
}

static void describe(LogDecorator decorator, const Moment *moment, char text[DECORATION_BYTES]) {
    int64_t uptime = moment->nanos - origin_nanos, millis = uptime / NANOS_PER_MILLI;
    switch (decorator) {
    case DECORATOR_TIME: describe_date(moment, localtime_r, text); break;
    case DECORATOR_UTC_TIME: describe_date(moment, gmtime_r, text); break;
    case DECORATOR_UPTIME: sprintf(text, "%" PRId64 ".%03" PRId64 "s", millis / 1000, millis % 1000); break;
    case DECORATOR_TIME_MILLIS:
        sprintf(text, "%ldms", moment->date.tv_sec * 1000 + moment->date.tv_nsec / NANOS_PER_MILLI);
        break;
    case DECORATOR_UPTIME_MILLIS: sprintf(text, "%" PRId64 "ms", millis); break;
    case DECORATOR_TIME_NANOS: sprintf(text, "%" PRId64 "ns", moment->nanos); break;
    case DECORATOR_UPTIME_NANOS: sprintf(text, "%" PRId64 "ns", uptime); break;
    case DECORATOR_HOST: gethostname(text, DECORATION_BYTES); break;
    case DECORATOR_PROCESS: sprintf(text, "%d", getpid()); break;
    case DECORATOR_THREAD: sprintf(text, "%d", gettid()); break;
    case DECORATOR_LEVEL: sprintf(text, "%s", log_level_name(moment->level)); break;
    case DECORATOR_TAGS: sprintf(text, "%s", log_topic_tags(moment->topic)); break;
    case DECORATOR_COUNT: UNREACHABLE();
    }
}

static bool put_line(LogOutput *output, const char *line, size_t bytes) {
    if (output->path) return file_append(&output->file, line, bytes);
    return console_write(output == &log_stdout ? STDOUT_FILENO : STDERR_FILENO, line, bytes);
}

static void write_line(LogOutput *output, const Moment *moment, const char *message) {
    char head[DECORATOR_COUNT * (DECORATION_BYTES + 2)] = "", *end = head, *line;
    for (LogDecorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!(output->decorators >> decorator & 1)) continue;
        char text[DECORATION_BYTES] = "";
        describe(decorator, moment, text);
        output->widths[decorator] = MAX(output->widths[decorator], (int)strlen(text));
        end += sprintf(end, "[%-*s]", output->widths[decorator], text);
    }
    int length = asprintf(&line, "%s%s%s\n", head, *head ? " " : "", message);
    if (length < 0) return;
    if (put_line(output, line, (size_t)length))
        output->written_bytes += (size_t)length;
    else
        warn_once(output, "write");
    free(line);
    if (output->rotates && output->file_bytes && output->written_bytes >= output->file_bytes) rotate(output);
}

void log_line(LogTopic topic, LogLevel level, const char *format, ...) {
    if (!log_wants(topic, level)) return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    for (char *c = message; *c; c++) /* A class's name must not start a line of its own. */
        if ((uint8_t)*c < ' ') *c = '?';
    LOCK_SCOPE(&lock);
    Moment moment = {topic, level, os_nanos(), {0}};
    clock_gettime(CLOCK_REALTIME, &moment.date);
    FOR_EACH_OUTPUT (output)
        if (LOAD_ORDERED_BY(lock, output->levels[topic]) >= level) write_line(output, &moment, message);
    free(message);
}
