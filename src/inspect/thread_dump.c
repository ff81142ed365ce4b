#include "inspect/thread_dump.h"

#include "inspect/thread_locks.h"
#include "runtime/java_thread.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void frame_describe(const StackWalk *walk, char *text, size_t capacity) {
    const Class *holder = walk->method->holder;
    Bytes source = attribute_find(holder->file->attributes, ATTRIBUTE_SourceFile);
    const char *file = source.data ? constant_utf8(&holder->file->constants, read_u16(source.data))->text : NULL;
    int line = walk->body && file ? bytecode_line(walk->body->bytecode, walk->bci) : -1;
    char number[16] = "";
    if (line >= 0) snprintf(number, sizeof number, ":%d", line);
    snprintf(text, capacity, "%s.%s(%s%s)", holder->name->text, walk->method->name->text,
             walk->body ? file ?: "Unknown Source" : "Native Method", number);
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

static void print_monitor(Arena *scratch, const char *relation, const Object *object) {
    printf("\t- %s <0x%016" PRIxPTR "> (a %s)\n", relation, (uintptr_t)object,
           class_external_name(scratch, object_class(object)));
}

static void print_held(Arena *scratch, const HeldMonitors *held, int depth) {
    for (uint32_t i = 0; i < held->count; i++)
        if (held->items[i].depth == depth) print_monitor(scratch, "locked", held->items[i].object);
}

static void print_thread(const Thread *thread) {
    SCRATCH_ARENA(scratch);
    const Object *object = java_thread_object(thread);
    ThreadStatus status = java_thread_status(object);
    printf("\n\"%s\" #%" PRId64 "%s prio=%d tid=%p nid=0x%x\n   java.lang.Thread.State: %s\n",
           string_to_utf8(&scratch, java_thread_name(object)), java_thread_id(object),
           java_thread_is_daemon(object) ? " daemon" : "", java_thread_priority(object), (const void *)thread,
           thread->native_id, describe_status(status));
    const Object *awaited = thread_awaited_lock(thread);
    const char *relation = status == STATUS_BLOCKED ? "waiting to lock"
                           : thread->blocked_on     ? "waiting on"
                                                    : "parking to wait for ";
    HeldMonitors held = thread_held_monitors(&scratch, thread);
    int depth = 0;
    for (StackWalk walk = stack_walk_begin(thread); stack_walk_next(&walk); depth++) {
        char text[1024];
        frame_describe(&walk, text, sizeof text);
        printf("\tat %s\n", text);
        if (awaited && depth == 0) print_monitor(&scratch, relation, awaited);
        print_held(&scratch, &held, depth);
    }
    print_held(&scratch, &held, NO_FRAME);
}

static void print_deadlocks(void) {
    SCRATCH_ARENA(scratch);
    ObjectList stuck = threads_deadlocked(&scratch, true);
    if (stuck.count > 0) puts("\nFound a Java-level deadlock:");
    for (uint32_t i = 0; i < stuck.count; i++) {
        const Thread *thread = java_thread_record(stuck.items[i]);
        printf("\"%s\" waits for a %s, which is held by \"%s\"\n",
               string_to_utf8(&scratch, java_thread_name(stuck.items[i])),
               class_external_name(&scratch, object_class(thread_awaited_lock(thread))),
               string_to_utf8(&scratch, java_thread_name(thread_awaited_owner(thread))));
    }
}

void thread_dump_print(Thread *t) {
    safepoint_begin(t);
    puts("Full thread dump Tenure 64-Bit Server VM (" TENURE_VERSION "):");
    const Thread *oldest = threads;
    while (oldest->next) oldest = oldest->next;
    for (const Thread *thread = oldest; thread; thread = thread->previous)
        if (java_thread_is_visible(thread)) print_thread(thread);
    print_deadlocks();
    putchar('\n');
    fflush(stdout);
    safepoint_end(t);
}
