/* Events and output, from when they happen until the next step takes them. */
#include "base/utf8.h"
#include "inspect/explain/paths.h"
#include "inspect/steps/contents.h"
#include "inspect/steps/recording.h"
#include "link/loading.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"

#include <string.h>

#define MOST_ROUTINE_EVENTS 32 /* Between two steps. Exceptions have as many places of their own. */
#define MOST_OUTPUT_BYTES (256 * KB)

typedef struct {
    const char *kind, *text;
    const char *detail; /* A class's loader, an exception's handler, or the thread that an exception has ended. */
    uint32_t object;
    size_t before, after;
} StepEvent;

typedef struct {
    bool is_error;
    VECTOR(char) text;
} Output;

static Arena arena;
static VECTOR(StepEvent) events;
static VECTOR(Output) outputs;
static uint32_t omitted_events;
static size_t output_bytes;
static bool is_output_cut;

static bool admits_event(uint32_t most) {
    omitted_events += events.count >= most;
    return events.count < most;
}

void notice_load(const Class *type) {
    if (!admits_event(MOST_ROUTINE_EVENTS)) return;
    VECTOR_PUSH(&events, ((StepEvent){.kind = classes_have(type) ? "load" : "unrecorded",
                                      .text = type_text(&arena, type),
                                      .detail = loader_text(&arena, loader_object(type->loader))}));
}

void notice_collection(bool is_full, const char *cause, size_t before, size_t after) {
    if (!admits_event(MOST_ROUTINE_EVENTS)) return;
    VECTOR_PUSH(&events,
                ((StepEvent){.kind = is_full ? "full" : "minor", .text = cause, .before = before, .after = after}));
}

static const char *exception_text(const Object *exception) {
    const char *type = type_text(&arena, object_class(exception)), *message = exception_message(&arena, exception);
    return message ? arena_format(&arena, "%s: %s", type, message) : type;
}

void notice_exception(const Object *exception, const char *handler) {
    VECTOR_PUSH(&events, ((StepEvent){.kind = "exception",
                                      .text = exception_text(exception),
                                      .detail = handler,
                                      .object = object_follow(exception)}));
}

void notice_uncaught(const Object *exception, const Object *thread) {
    if (!admits_event(2 * MOST_ROUTINE_EVENTS)) return;
    VECTOR_PUSH(&events, ((StepEvent){.kind = "uncaught",
                                      .text = exception_text(exception),
                                      .detail = string_to_utf8(&arena, java_thread_name(thread))}));
}

void notice_output(bool is_error, const char *bytes, size_t count) {
    is_output_cut |= count > MOST_OUTPUT_BYTES - output_bytes;
    count = MIN(count, MOST_OUTPUT_BYTES - output_bytes);
    if (!count) return;
    output_bytes += count;
    if (!outputs.count || outputs.items[outputs.count - 1].is_error != is_error)
        VECTOR_PUSH(&outputs, ((Output){.is_error = is_error}));
    Output *output = &outputs.items[outputs.count - 1];
    for (size_t i = 0; i < count; i++) {
        char form[2] = {bytes[i]};
        int length = bytes[i] ? 1 : utf8_put(form, 0);
        for (int k = 0; k < length; k++) VECTOR_PUSH_IN(&arena, &output->text, form[k]);
    }
}

static void write_event(Json *json, const StepEvent *event) {
    json_open(json, NULL, '{');
    json_text(json, "kind", event->kind);
    json_text(json, "text", event->text);
    if (event->detail) json_text(json, "detail", event->detail);
    if (event->object) json_number(json, "object", event->object);
    if (event->before) json_number(json, "before", (int64_t)event->before);
    if (event->before) json_number(json, "after", (int64_t)event->after);
    json_close(json, '}');
}

static void write_outputs(Json *json) {
    json_open(json, "output", '[');
    for (Output *output = outputs.items; output < outputs.items + outputs.count; output++) {
        VECTOR_PUSH_IN(&arena, &output->text, '\0');
        json_open(json, NULL, '{');
        json_bool(json, "error", output->is_error);
        json_text(json, "text", output->text.items);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void notices_write(Json *json) {
    json_open(json, "events", '[');
    if (omitted_events)
        write_event(json, &(StepEvent){.kind = "omitted", .text = arena_format(&arena, "%u", omitted_events)});
    for (uint32_t i = 0; i < events.count; i++) write_event(json, &events.items[i]);
    json_close(json, ']');
    if (outputs.count) write_outputs(json);
    if (is_output_cut) json_bool(json, "outputCut", true);
    events.count = outputs.count = omitted_events = 0;
    is_output_cut = false;
    arena_free(&arena);
}
