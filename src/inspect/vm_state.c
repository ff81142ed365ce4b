#include "inspect/vm_state.h"

#include "gc/usage.h"
#include "inspect/latest_events.h"
#include "inspect/live_flags.h"
#include "inspect/memory_commands.h"
#include "inspect/plain_text.h"
#include "model/hooks.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <inttypes.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_THREAD_NAME 1024
#define MOST_THREADS 100000 /* A damaged list may have no end. */

static int64_t origin_nanos;

void vm_state_prepare(int64_t start_nanos) {
    origin_nanos = start_nanos;
    latest_events_start(start_nanos);
}

void thread_name_print(FILE *out, const Thread *thread) {
    char text[3 * LONGEST_THREAD_NAME + 1];
    const Object *name = java_thread_name(java_thread_object(thread));
    text[name ? string_get_utf8(name, 0, MIN(string_length(name), LONGEST_THREAD_NAME), text) : 0] = '\0';
    plain_text_print(out, text);
}

static void print_summary(FILE *out) {
    struct utsname system;
    uname(&system);
    int64_t millis = (os_nanos() - origin_nanos) / NANOS_PER_MILLI;
    fprintf(out, "VM: " VM_NAME " " TENURE_VERSION "\nSystem: %s %s %s, glibc %s\n", system.sysname, system.release,
            system.machine, gnu_get_libc_version());
    fprintf(out, "Time: %ld s after 1970; uptime %" PRId64 ".%03" PRId64 " s\n", time(NULL), millis / 1000,
            millis % 1000);
    hooks.print_arguments(out);
}

static void print_flags(FILE *out) {
    fputs("Flags:\n", out);
    flags_print_own(out);
}

static void print_heap(FILE *out) {
    fputs("Heap:\n", out);
    heap_info_print(out);
    fprintf(out, " Compiled code   used %zuK\n", off_heap_usage(OFF_HEAP_CODE).used / KB);
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
        const CollectorUsage *usage = gc_collector_usage(kind);
        fprintf(out, " %s: %" PRId64 " collections in %" PRId64 " ms\n", usage->name, usage->count,
                usage->nanos / NANOS_PER_MILLI);
    }
}

static void print_threads(FILE *out) {
    fputs("Java threads:\n", out);
    int count = 0;
    for (const Thread *thread = threads; thread && count < MOST_THREADS; thread = thread->next, count++) {
        if (!thread->object) continue;
        fputs("\t\"", out);
        thread_name_print(out, thread);
        fprintf(out, "\" nid=%d%s\n", thread->native_id,
                java_thread_is_daemon(java_thread_object(thread)) ? " daemon" : "");
    }
}

static void copy_file(FILE *out, const char *path) {
    fprintf(out, "%s:\n", path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    char part[4 * KB];
    for (;;) {
        ssize_t bytes = read(descriptor, part, sizeof part);
        if (bytes <= 0) break;
        fwrite(part, 1, (size_t)bytes, out);
    }
    close(descriptor);
}

static void print_status(FILE *out) { copy_file(out, "/proc/self/status"); }
static void print_limits(FILE *out) { copy_file(out, "/proc/self/limits"); }
static void print_mappings(FILE *out) { copy_file(out, "/proc/self/maps"); }

bool vm_state_print_section(FILE *out, size_t index) {
    static void (*const sections[])(FILE * out) = {print_summary, print_flags,  print_heap,   latest_events_print,
                                                   print_threads, print_status, print_limits, print_mappings};
    if (index >= COUNT_OF(sections)) return false;
    sections[index](out);
    fputc('\n', out);
    return true;
}

bool command_vm_info(const Request *request) {
    safepoint_begin(request->thread);
    for (size_t i = 0; vm_state_print_section(request->out, i); i++) continue;
    safepoint_end(request->thread);
    return true;
}
