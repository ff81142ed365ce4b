#include "inspect/thread_dump.h"

#include "base/flags.h"
#include "base/text_stream.h"
#include "engine/contexts.h"
#include "inspect/plain_text.h"
#include "inspect/thread_locks.h"
#include "link/initialize.h"
#include "link/modules.h"
#include "memory/limit.h"
#include "model/well_known.h"
#include "runtime/backtrace.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MOST_UNPRINTED 4
#define PRINTING_PATIENCE_SECONDS 2
#define USUAL_LINE_BYTES 128

void frame_describe(const StackWalk *walk, char *text, size_t capacity) {
    char place[PLACE_BYTES];
    trace_entry_place((TraceEntry){walk->method, walk->body, walk->body ? walk->bci : 0}, place);
    snprintf(text, capacity, "%s.%s(%s)", walk->method->holder->name->text, walk->method->name->text, place);
    for (char *slash = text; (slash = strchr(slash, '/'));) *slash = '.';
}

static const char *describe_status(ThreadStatus status) {
    switch (status) {
    case STATUS_NEW: return "NEW";
    case STATUS_TERMINATED: return "TERMINATED";
    case STATUS_RUNNABLE: return "RUNNABLE";
    case STATUS_SLEEPING: return "TIMED_WAITING (sleeping)";
    case STATUS_IN_WAIT: return "WAITING (on object monitor)";
    case STATUS_IN_TIMED_WAIT: return "TIMED_WAITING (on object monitor)";
    case STATUS_PARKED: return "WAITING (parking)";
    case STATUS_PARKED_TIMED: return "TIMED_WAITING (parking)";
    case STATUS_BLOCKED: return "BLOCKED (on object monitor)";
    }
    UNREACHABLE();
}

static const char *describe_activity(const Thread *thread, ThreadStatus status) {
    if (status == STATUS_RUNNABLE) return class_awaited_by(thread) ? "in Object.wait()" : "runnable";
    if (status == STATUS_BLOCKED) return "waiting for monitor entry";
    return thread->blocked_on ? "in Object.wait()" : "waiting on condition";
}

typedef struct {
    FILE *out;
    Arena scratch; /* For text; emptied after each thread. */
    LockOwners owners;
} Dump;

static const char *name_of(Dump *dump, const Object *thread) {
    return plain_text(&dump->scratch, string_to_utf8(&dump->scratch, java_thread_name(thread)));
}

static const char *name_of_class(Dump *dump, const Class *type) {
    return plain_text(&dump->scratch, class_external_name(&dump->scratch, type));
}

static const char *kind_of(Dump *dump, const Object *object) {
    const char *name = name_of_class(dump, object_class(object));
    if (object_class(object) != known.Class) return name;
    return arena_format(&dump->scratch, "%s for %s", name, name_of_class(dump, mirror_class(object)));
}

static void print_lock(Dump *dump, const char *relation, const Object *object) {
    fprintf(dump->out, "\t- %s<0x%016" PRIxPTR "> (a %s)\n", relation, (uintptr_t)object, kind_of(dump, object));
}

static void print_frame(Dump *dump, const StackWalk *walk) {
    const Class *holder = walk->method->holder;
    char place[PLACE_BYTES];
    trace_entry_place((TraceEntry){walk->method, walk->body, walk->body ? walk->bci : 0}, place);
    const char *module = class_module_label(&dump->scratch, holder);
    fputc('\t', dump->out);
    print_line(dump->out, "at %s.%s(%s%s%s)", class_external_name(&dump->scratch, holder), walk->method->name->text,
               module ?: "", module ? "/" : "", place);
}

/* `thread` is the carrier that runs `part` now, or NULL if a virtual thread lies above that. */
static void print_part(Dump *dump, const ExecutionContext *part, const Thread *thread) {
    const Object *awaited = thread ? thread_awaited_lock(thread) : NULL;
    const Class *initializing = thread ? class_awaited_by(thread) : NULL;
    const char *relation = thread && java_thread_status(java_thread_object(thread)) == STATUS_BLOCKED
                               ? "waiting to lock "
                           : part->blocked_on ? "waiting on "
                                              : "parking to wait for  ";
    HeldMonitors held = thread_held_monitors(&dump->scratch, part);
    uint32_t next = 0; /* The depths of monitors rise, but for those without a frame. */
    int64_t depth = 0, most = flags.MaxJavaStackTraceDepth ?: INT64_MAX;
    for (StackWalk walk = stack_walk_of(part); depth < most && stack_walk_next(&walk); depth++) {
        print_frame(dump, &walk);
        if (awaited && depth == 0) print_lock(dump, relation, awaited);
        if (initializing && depth == 0)
            fprintf(dump->out, "\t- waiting on the Class initialization monitor for %s\n",
                    name_of_class(dump, initializing));
        for (; next < held.count && held.items[next].depth <= depth; next++)
            if (held.items[next].depth == depth) print_lock(dump, "locked ", held.items[next].object);
    }
    for (uint32_t i = 0; i < held.count; i++)
        if (held.items[i].depth == NO_FRAME || held.items[i].depth >= depth)
            print_lock(dump, "locked ", held.items[i].object);
    arena_free(&dump->scratch);
}

static void print_stack(Dump *dump, const Thread *thread) {
    ExecutionContext carrier = context_of_platform_thread(thread), mounted = context_running_on(thread);
    if (!thread_has_mounted_frames(thread)) return print_part(dump, &carrier, thread);
    int64_t id = java_thread_id(ref_decode(mounted.thread));
    fprintf(dump->out, "   Carrying virtual thread #%" PRId64 "\n", id);
    print_part(dump, &carrier, NULL);
    fprintf(dump->out, "   Mounted virtual thread #%" PRId64 "\n", id);
    print_part(dump, &mounted, thread);
}

static void print_thread(Dump *dump, const Thread *thread) {
    const Object *object = java_thread_object(thread);
    ThreadStatus status = java_thread_status(object);
    fprintf(dump->out, "\"%s\" #%" PRId64 "%s prio=%d ", name_of(dump, object), java_thread_id(object),
            java_thread_is_daemon(object) ? " daemon" : "", java_thread_priority(object));
    clockid_t clock;
    struct timespec cpu;
    if (thread->native_id) {
        fprintf(dump->out, "os_prio=%d ", getpriority(PRIO_PROCESS, (id_t)thread->native_id));
        if (pthread_getcpuclockid(thread->pthread, &clock) == 0 && clock_gettime(clock, &cpu) == 0) {
            long hundredths = cpu.tv_sec * 100000 + cpu.tv_nsec / 10000;
            fprintf(dump->out, "cpu=%ld.%02ldms ", hundredths / 100, hundredths % 100);
        }
    }
    fprintf(dump->out, "tid=0x%016" PRIxPTR " nid=0x%x %s\n   java.lang.Thread.State: %s\n", (uintptr_t)thread,
            thread->native_id, describe_activity(thread, status), describe_status(status));
    print_stack(dump, thread);
    fputc('\n', dump->out);
}

static void print_synchronizers(Dump *dump, const Thread *thread) {
    fputs("   Locked ownable synchronizers:\n", dump->out);
    ObjectList owned = thread_owned_synchronizers(&dump->owners, thread);
    for (uint32_t i = 0; i < owned.count; i++) print_lock(dump, "", owned.items[i]);
    fputs(owned.count ? "\n" : "\t- None\n\n", dump->out);
}

/* Returns the number of threads in the cycle that `members` starts with. */
static uint32_t print_deadlock(Dump *dump, Object *const *members) {
    fputs("\nFound one Java-level deadlock:\n=============================\n", dump->out);
    uint32_t count = 0;
    for (const Object *owner = NULL; owner != members[0]; count++) {
        const Thread *thread = java_thread_record(members[count]);
        const Object *lock = thread_awaited_lock(thread);
        owner = thread_awaited_owner(&dump->owners, thread);
        fprintf(dump->out, "\"%s\":\n  ", name_of(dump, members[count]));
        if (thread->blocked_on)
            fprintf(dump->out, "waiting to lock monitor 0x%016" PRIxPTR " (object 0x%016" PRIxPTR ", a %s),\n",
                    (uintptr_t)lock, (uintptr_t)lock, name_of_class(dump, object_class(lock)));
        else
            fprintf(dump->out, "waiting for ownable synchronizer 0x%016" PRIxPTR ", (a %s),\n", (uintptr_t)lock,
                    kind_of(dump, lock));
        fprintf(dump->out, "  which is held by \"%s\"\n\n", name_of(dump, owner));
    }
    fputs("Java stack information for the threads listed above:\n"
          "===================================================\n",
          dump->out);
    for (uint32_t i = 0; i < count; i++) {
        fprintf(dump->out, "\"%s\":\n", name_of(dump, members[i]));
        print_stack(dump, java_thread_record(members[i]));
    }
    return count;
}

/* Nothing can be freed during the dump. If even this finds too little, the text is cut. */
static MAY_GC void make_room_for_text(Thread *t) {
    if (!ledger_is_kept()) return;
    size_t lines = 0;
    safepoint_begin(t);
    for (const Thread *thread = threads; thread; thread = thread->next) {
        size_t depth = 0, most = (size_t)flags.MaxJavaStackTraceDepth ?: SIZE_MAX;
        for (StackWalk walk = stack_walk_begin(thread); depth < most && stack_walk_next(&walk);) depth++;
        lines += depth;
    }
    safepoint_end(t);
    if (lines * USUAL_LINE_BYTES > ledger_rough_room() + MB) limit_make_running_room(t, lines * USUAL_LINE_BYTES);
}

static MAY_GC void write_dump(Thread *t, FILE *out, bool with_synchronizers) {
    make_room_for_text(t);
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%F %T", localtime_r(&now, &(struct tm){0}));
    fprintf(out, "%s\nFull thread dump " VM_NAME " (" TENURE_VERSION "):\n\n", date);
    SCRATCH_ARENA(lists);
    Dump dump = {.out = out};
    safepoint_begin(t);
    if (with_synchronizers) lock_owners_find_synchronizers(&dump.owners, &lists);
    const Thread *oldest = threads;
    while (oldest->next) oldest = oldest->next;
    for (const Thread *thread = oldest; thread; thread = thread->previous) {
        if (!java_thread_is_visible(thread)) continue;
        print_thread(&dump, thread);
        if (with_synchronizers) print_synchronizers(&dump, thread);
    }
    ObjectList stuck = threads_deadlocked(&dump.owners, &lists, true);
    int deadlocks = 0;
    for (uint32_t i = 0; i < stuck.count; deadlocks++) i += print_deadlock(&dump, &stuck.items[i]);
    safepoint_end(t);
    if (deadlocks) fprintf(out, "\nFound %d deadlock%s.\n\n", deadlocks, deadlocks > 1 ? "s" : "");
    arena_free(&dump.scratch);
    lock_owners_free(&dump.owners);
}

static uint32_t unprinted; /* Dumps that wait for standard output. */

static void *print_and_free(void *text) {
    static DumpPrintingLock lock; /* Keeps dumps apart. */
    LOCK_SCOPE(&lock);
    console_write(vm_output_descriptor(), text, strlen(text));
    free(text);
    __atomic_sub_fetch(&unprinted, 1, RELAXED_COUNT);
    return NULL;
}

/* Nobody may be reading standard output, and the caller has other signals or clients to serve. It still waits a
 * little, so that a SIGTERM right after the SIGQUIT does not cut the dump off. */
static void print_aside(char *text) {
    bool is_first = __atomic_add_fetch(&unprinted, 1, RELAXED_COUNT) == 1;
    pthread_t printer;
    if (pthread_create(&printer, NULL, print_and_free, text) != 0) {
        print_and_free(text); /* A process that can have no more threads is one whose dump is wanted. */
        return;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += is_first ? PRINTING_PATIENCE_SECONDS : 0;
    if (pthread_clockjoin_np(printer, NULL, CLOCK_MONOTONIC, &deadline) != 0) pthread_detach(printer);
}

void thread_dump_print(Thread *t) {
    GatheredText dump;
    FILE *out = LOAD_HINT(unprinted) < MOST_UNPRINTED ? text_stream_open(&dump) : NULL;
    if (!out) return;
    write_dump(t, out, flags.PrintConcurrentLocks);
    fclose(out);
    safe_region_enter(t);
    print_aside(dump.text);
    safe_region_leave(t);
}

bool command_thread_print(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"-l", "-e", NULL}));
    write_dump(request->thread, request->out, request_has(request, "-l"));
    return true;
}

bool operation_thread_dump(const Request *request) {
    write_dump(request->thread, request->out, strstr(request->words[0], "-l"));
    return true;
}

bool operation_data_dump(const Request *request) {
    thread_dump_print(request->thread);
    return true;
}
