/* The log of jdk.jfr, as part of -Xlog. */
#include "base/console.h"
#include "heap/roots.h"
#include "inspect/log.h"
#include "jdk/jfr/java_events.h"
#include "runtime/named_fields.h"
#include "runtime/strings.h"

#include <string.h>

#define MOST_LOG_TAGS 32
enum { JAVA_TRACE = 1, JAVA_WARNING = 4, JAVA_ERROR = 5 };

static struct {
    Ref *object;    /* A LogTag. */
    LogTopic topic; /* TOPIC_COUNT if it has only warnings. */
} tags[MOST_LOG_TAGS];

static LogLevel level_of(int java_level) {
    return LEVEL_TRACE - (MIN(MAX(java_level, JAVA_TRACE), JAVA_ERROR) - JAVA_TRACE);
}

static bool is_logged(LogTopic topic, int java_level) {
    return topic != TOPIC_COUNT && log_wants(topic, level_of(java_level));
}

void java_log_follow_levels(void) {
    for (int i = 0; i < MOST_LOG_TAGS; i++) {
        if (!tags[i].object) continue;
        int level = JAVA_WARNING;
        while (level > JAVA_TRACE && is_logged(tags[i].topic, level - 1)) level--;
        STORE_RELEASE(BOUND_FIELD(root_get(tags[i].object), int32_t, LogTag_tagSetLevel), level);
    }
}

static LogTopic topic_named(const char *name) {
    static const char names[TOPIC_COUNT][20] = {[TOPIC_JFR] = "JFR",
                                                [TOPIC_JFR_EVENT] = "JFR_EVENT",
                                                [TOPIC_JFR_STARTUP] = "JFR_START",
                                                [TOPIC_JFR_SYSTEM] = "JFR_SYSTEM",
                                                [TOPIC_JFR_SYSTEM_EVENT] = "JFR_SYSTEM_EVENT"};
    LogTopic topic = 0;
    while (topic < TOPIC_COUNT && strcmp(names[topic], name) != 0) topic++;
    return topic;
}

BUILTIN(subscribe_log, JFR_VM, "subscribeLogLevel", "(L" JFR_CLASS("LogTag") ";I)V") {
    SCRATCH_ARENA(scratch);
    const Object *tag = argument_object(args, 0);
    uint32_t index = (uint32_t)args[1].i % MOST_LOG_TAGS;
    tags[index].topic = topic_named(string_to_utf8(&scratch, BOUND_REF(tag, Enum_name)));
    tags[index].object = root_add(&permanent_roots, tag);
    java_log_follow_levels();
    return NO_RESULT;
}

static void log_string(LogTopic topic, int java_level, const Object *string) {
    if (!string) return;
    SCRATCH_ARENA(scratch);
    const char *text = string_to_utf8(&scratch, string);
    if (is_logged(topic, java_level))
        log_line(topic, level_of(java_level), "%s", text);
    else if (java_level >= JAVA_WARNING)
        fprintf(console_errors(), "Flight recorder: %s\n", text);
}

BUILTIN(log_message, JFR_VM, "log", "(II" J_STRING ")V") {
    log_string(tags[(uint32_t)args[0].i % MOST_LOG_TAGS].topic, args[1].i, argument_object(args, 2));
    return NO_RESULT;
}

BUILTIN(log_event, JFR_VM, "logEvent", "(I[" J_STRING "Z)V") {
    const Object *lines = argument_object(args, 1);
    for (int32_t i = 0; lines && i < array_length(lines); i++)
        log_string(args[2].i ? TOPIC_JFR_SYSTEM_EVENT : TOPIC_JFR_EVENT, args[0].i, array_load_ref(lines, i));
    return NO_RESULT;
}
