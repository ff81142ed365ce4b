#include "engine/log.h"

#include "base/events.h"
#include "base/flags.h"
#include "engine/perf_map.h"

#include <stdio.h>

#define NAME_BYTES 512

/* Scripts match these, so baseline code keeps the label that it has in released logs and perf maps. */
const char *const mode_names[] = {"quick", "profiling", "optimized"};
#define AS_NAME(name, ...) #name,
const char *const trap_reason_names[] = {TRAP_REASONS(AS_NAME)};

static int64_t start_nanos;

void log_start(void) { start_nanos = os_nanos(); }

/* A name may hold any character, and must not start a line of its own. */
void describe_body(const MethodBody *body, char *text, size_t capacity) {
    const Method *method = body->method;
    snprintf(text, capacity, "%s.%s%s", method->holder->name->text, method->name->text, method->descriptor->text);
    for (; *text; text++)
        if ((uint8_t)*text < ' ') *text = '?';
}

static void print_line(const Code *code, const char *event) {
    char name[NAME_BYTES], loop[16] = "";
    describe_body(code->body, name, sizeof name);
    if (code->osr_bci != NO_OSR) snprintf(loop, sizeof loop, " @ %d", code->osr_bci);
    fprintf(vm_output(), "%7ld %5u %-9s %s%s: %s\n", (os_nanos() - start_nanos) / 1000000, code->id,
            mode_names[code->mode], name, loop, event);
}

static void log_installation(const Code *code, const char *how, int64_t nanos) {
    char text[NAME_BYTES];
    if (flags.PerfMap) perf_map_add(code);
    if (!flags.PrintCompilation) return;
    snprintf(text, sizeof text, "%u bytes to %u of code and %u of data%s in %ld us", code->body->bytecode->length,
             code->bytes, code->metadata_bytes, how, nanos / 1000);
    print_line(code, text);
}

void log_compilation(const Code *code, int64_t nanos) {
    EMIT(COMPILATION, .compilation = {code, nanos});
    log_installation(code, "", nanos);
}

void log_restoration(const Code *code, int64_t nanos) { log_installation(code, " from the cache", nanos); }

void log_retirement(const Code *code, const char *why) {
    if (flags.PrintCompilation) print_line(code, why);
}

void log_refusal(const CompileTask *task) {
    log_retirement(&(Code){.body = task->body, .id = task->id, .osr_bci = task->osr_bci, .mode = task->mode},
                   "over the compiler's budget");
}

void log_deoptimization(const CompiledFrame *frame, TrapReason reason) {
    const Position *position = compiled_frame_position(frame);
    EMIT(TRAP, .trap = {frame->code, meta_pointer(position->body), position->bci, reason});
    if (!flags.PrintDeoptimization) return;
    char name[NAME_BYTES], event[2 * NAME_BYTES];
    describe_body(meta_pointer(position->body), name, sizeof name);
    snprintf(event, sizeof event, "deoptimized for %s at %d in %s", trap_reason_names[reason], position->bci, name);
    print_line(frame->code, event);
}
