/* Logs in the format of HotSpot's -Xlog. A line has a topic, which is a set of tags, and a level. Each output takes
 * the topics that it has selected, down to some level. */
#pragma once

#include "base/file.h"

#define LOG_TOPICS(X)                       \
    X(GC, "gc")                             \
    X(GC_INIT, "gc,init")                   \
    X(GC_START, "gc,start")                 \
    X(GC_TASK, "gc,task")                   \
    X(GC_HEAP, "gc,heap")                   \
    X(GC_HEAP_EXIT, "gc,heap,exit")         \
    X(GC_METASPACE, "gc,metaspace")         \
    X(GC_CPU, "gc,cpu")                     \
    X(GC_ERGO, "gc,ergo")                   \
    X(GC_AGE, "gc,age")                     \
    X(JFR, "jfr")                           \
    X(JFR_EVENT, "jfr,event")               \
    X(JFR_STARTUP, "jfr,startup")           \
    X(JFR_SYSTEM, "jfr,system")             \
    X(JFR_SYSTEM_EVENT, "jfr,event,system") \
    X(SAFEPOINT, "safepoint")               \
    X(CLASS_LOAD, "class,load")             \
    X(CLASS_UNLOAD, "class,unload")

#define AS_TOPIC(name, tags) TOPIC_##name,
typedef enum { LOG_TOPICS(AS_TOPIC) TOPIC_COUNT } LogTopic;
#undef AS_TOPIC

typedef enum { LEVEL_OFF, LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG, LEVEL_TRACE, LEVEL_COUNT } LogLevel;

/* In the order in which they are printed. */
#define LOG_DECORATORS(X)                  \
    X(TIME, "time", "t")                   \
    X(UTC_TIME, "utctime", "utc")          \
    X(UPTIME, "uptime", "u")               \
    X(TIME_MILLIS, "timemillis", "tm")     \
    X(UPTIME_MILLIS, "uptimemillis", "um") \
    X(TIME_NANOS, "timenanos", "tn")       \
    X(UPTIME_NANOS, "uptimenanos", "un")   \
    X(HOST, "hostname", "hn")              \
    X(PROCESS, "pid", "p")                 \
    X(THREAD, "tid", "ti")                 \
    X(LEVEL, "level", "l")                 \
    X(TAGS, "tags", "tg")

#define AS_DECORATOR(name, ...) DECORATOR_##name,
typedef enum { LOG_DECORATORS(AS_DECORATOR) DECORATOR_COUNT } LogDecorator;
#undef AS_DECORATOR

#define USUAL_DECORATORS (1u << DECORATOR_UPTIME | 1u << DECORATOR_LEVEL | 1u << DECORATOR_TAGS)

typedef struct LogOutput {
    const char *path; /* NULL for standard output and standard error. */
    uint8_t levels[TOPIC_COUNT];
    uint32_t decorators; /* A bit for each. */
    size_t kept_files;   /* 0: never rotate, and overwrite what an earlier run wrote. */
    size_t file_bytes;   /* At which it rotates; 0 for never. */

    struct LogOutput *next;
    const char *name; /* Of a file: as it was given, with any %p or %t. */
    File file;
    bool rotates, has_failed;
    size_t written_bytes, next_number;
    int widths[DECORATOR_COUNT]; /* Each decoration is padded to the widest so far. */
} LogOutput;

/* Options fill these in. The other outputs follow on their list. */
extern LogOutput log_stdout, log_stderr;
LogOutput *log_file(const char *name); /* Made on first use, and never freed. By one thread at a time. */

const char *log_topic_tags(LogTopic topic);
const char *log_level_name(LogLevel level);

/* Opens the files. One that cannot be opened is a warning. Uptime counts from `start_nanos`. */
void log_open(int64_t start_nanos);

/* While the VM runs, by one thread at a time: gives the output the draft's levels, decorators and rotation. A file is
 * open while it has a topic. False, with errno set, if it cannot be opened. */
bool log_change(LogOutput *output, const LogOutput *draft);
void log_rotate(void); /* Begins the next file of each output that rotates. */

bool log_wants(LogTopic topic, LogLevel level);
void log_line(LogTopic topic, LogLevel level, const char *format, ...) PRINTF_LIKE(3, 4);
