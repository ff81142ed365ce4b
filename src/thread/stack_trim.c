/* A safepoint does not stop C code, so a thread may wake while its native stack is trimmed. The kernel says where a
 * blocked thread's stack pointer is, and only code with a known appetite is trusted to stay near that. */
#include "thread/stack_trim.h"

#include "base/processor_time.h"
#include "base/table.h"
#include "model/class.h"
#include "model/loader.h"
#include "thread/safepoint.h"
#include "thread/stack_grant.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PARKED_MARGIN_BYTES (32 * KB) /* For the way to the safepoint, and a signal's handler. */
#define IO_MARGIN_BYTES (128 * KB)    /* More than a native method can count on. */
#define SIDE_MARGIN_BYTES (8 * KB)    /* For the arguments of a call that has no frame yet. */
#define SLICE_NANOS (2 * NANOS_PER_MILLI)

typedef struct {
    long number;
    uintptr_t first_argument, stack_pointer;
} SystemCall;

/* False if the thread is not blocked in one. */
static bool read_system_call(const Thread *thread, SystemCall *call) {
    char path[64], text[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", LOAD_ACQUIRE(thread->native_id));
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool is_read = read(descriptor, text, sizeof text - 1) > 0;
    close(descriptor);
    char *next = text;
    call->number = strtol(next, &next, 10);
    call->first_argument = strtoul(next, &next, 16);
    for (int argument = 2; argument <= 6; argument++) strtoul(next, &next, 16);
    call->stack_pointer = strtoul(next, &next, 16);
    return is_read && call->stack_pointer;
}

static bool is_in_native_method(const Thread *thread) { return thread->frame && thread->frame->kind == FRAME_NATIVE; }

static bool is_in_jdk_io(const Thread *thread) {
    static const char *const prefixes[] = {"java/io/", "java/net/", "sun/nio/"};
    if (!is_in_native_method(thread)) return false;
    const Class *holder = thread->frame->native->holder;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(holder->name->text, prefixes[i], strlen(prefixes[i])) == 0)
            return holder->lifetime->loader == boot_loader;
    return false;
}

/* Not os_discard: nothing needs the zeros, and the process's first stack is mapped only as far as it has grown. */
static void drop_pages(uintptr_t start, uintptr_t end) {
    start = align_up(start, OS_PAGE_BYTES);
    end = os_page_start(end);
    if (start < end) madvise((void *)start, end - start, MADV_DONTNEED);
}

/* A thread may be running on a stack that its host has made for a coroutine. */
static void trim_native_stack(Thread *thread, uintptr_t stack_pointer, size_t margin) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(thread->pthread, &attributes) != 0) return;
    void *bottom;
    size_t size;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    if (stack_pointer - (uintptr_t)bottom >= size) return;
    drop_pages((uintptr_t)bottom, stack_pointer - margin);
    stacks_lower_grant(thread, (StackDepth){stack_pointer - margin, thread->side_stack_limit});
}

bool thread_trim_stacks(Thread *thread) {
    SystemCall call;
    bool is_blocked = read_system_call(thread, &call);
    bool is_parked = is_blocked && call.number == SYS_futex && call.first_argument == (uintptr_t)&thread->signals;
    if (is_parked || (is_blocked && is_in_jdk_io(thread)))
        trim_native_stack(thread, call.stack_pointer, is_parked ? PARKED_MARGIN_BYTES : IO_MARGIN_BYTES);
    if (is_parked || !thread->frame || is_in_native_method(thread)) {
        const Slot *kept = thread_free_slots(thread) + SIDE_MARGIN_BYTES / sizeof(Slot);
        stacks_lower_grant(thread, (StackDepth){0, kept});
        drop_pages((uintptr_t)kept, (uintptr_t)thread->side_stack + thread->stack_bytes + SIDE_STACK_RESERVE_BYTES);
        drop_pages((uintptr_t)thread->locks_top, (uintptr_t)thread->locks_end);
    }
    return is_blocked;
}

/* Both tables map a thread to how long it had run when it was trimmed. Returns whether all are now in `seen`. */
static bool trim_for_a_slice(const Table *earlier, Table *seen) {
    int64_t deadline = 0;
    for (Thread *thread = threads; thread; thread = thread->next) {
        if (table_get(seen, thread)) continue;
        deadline = deadline ?: os_nanos() + SLICE_NANOS;
        void *const never = (void *)1, *run_time = (void *)(processor_nanos_of_thread(thread->native_id) | 1);
        bool is_trim = (run_time != never && table_get(earlier, thread) == run_time) || thread_trim_stacks(thread);
        table_put(seen, thread, is_trim ? run_time : never);
        if (os_nanos() > deadline) return false;
    }
    return true;
}

void threads_trim_stacks(Thread *t) {
    static Table earlier;
    Table seen = {0};
    for (bool is_done = false; !is_done;) {
        safepoint_begin(t);
        is_done = trim_for_a_slice(&earlier, &seen);
        safepoint_end(t);
    }
    table_free(&earlier);
    earlier = seen;
}
