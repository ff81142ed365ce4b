#include "thread/threads.h"

#include "base/c_heap.h"
#include "base/flags.h"
#include "base/os.h"
#include "heap/allocate.h"
#include "heap/barrier.h"
#include "heap/handles.h"
#include "thread/host_stacks.h"
#include "thread/safepoint.h"
#include "thread/stack_grant.h"
#include "thread/stack_walk.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define THREAD_LOCAL_BYTES (16 * KB) /* The C library keeps its own data at the top of a stack. */
#define SMALLEST_STACK_BYTES (96 * KB)
#define LARGEST_STACK_BYTES (4 * GB)
#define ENDLESS_STACK_BYTES GB /* As under ulimit -s unlimited. */
#define USUAL_HOST_STACK_BYTES (8 * MB)
#define SIGNAL_STACK_BYTES (64 * KB)
#define FIRST_LOCK_CAPACITY 7

const void *thread_jni_functions;

typedef struct {
    Thread thread;
    MAY_GC void (*body)(Thread *t, void *argument);
    void *argument;
    char name[16]; /* As much as the kernel keeps. */
    bool has_signal_stack;
    uint8_t blocked_faults; /* A bit for each of fault_signals that was blocked when it attached. */
} Record;

/* Records are reused but never freed, so that it is always safe to signal a thread that may just have ended. */
static SpareThreadsLock spare_lock;
static Thread *spare_records;

static Thread *record_take(void) {
    LOCK_SCOPE(&spare_lock);
    Thread *t = spare_records;
    if (!t) return os_allocate(sizeof(Record));
    spare_records = t->next;
    return memset(t, 0, sizeof(Record));
}

static size_t java_stack_bytes(size_t requested) {
    size_t bytes = requested ? requested : (size_t)flags.ThreadStackSize * KB;
    return align_up(MIN(MAX(bytes, SMALLEST_STACK_BYTES), LARGEST_STACK_BYTES), OS_PAGE_BYTES);
}

size_t thread_native_stack_bytes(size_t stack_bytes) {
    return native_stack_bytes_for(java_stack_bytes(stack_bytes) + NATIVE_ZONE_BYTES + THREAD_LOCAL_BYTES);
}

/* One mapping holds the side stack, its reserve and the signal stack. An interpreted frame is smaller than HotSpot's,
 * so a side stack of the size that the user asked for allows at least as deep a recursion. */
static size_t mapping_bytes(size_t stack_bytes) { return stack_bytes + SIDE_STACK_RESERVE_BYTES + SIGNAL_STACK_BYTES; }

static uint32_t next_hash_seed(void) {
    static uint32_t count;
    return __atomic_add_fetch(&count, 1, RELAXED_COUNT) * 0x9e3779b9u | 1;
}

MAY_GC static void change_list(void (*change)(Thread *), Thread *thread) {
    Thread *t = current_thread;
    if (t) safe_region_enter(t);
    change(thread);
    if (t) safe_region_leave(t);
}

Thread *thread_create(size_t stack_bytes) {
    stack_bytes = java_stack_bytes(stack_bytes);
    Slot *side_stack = os_map(AREA_STACKS, NULL, mapping_bytes(stack_bytes));
    if (!side_stack) return NULL;
    Thread *t = record_take();
    t->jni_functions = thread_jni_functions;
    t->card_table = card_table;
    t->armed_slots = armed_slots;
    t->heap_base = ref_encoding.base;
    t->state = THREAD_SAFE;
    t->stack_bytes = stack_bytes;
    t->side_stack = side_stack;
    t->side_stack_limit = side_stack + stack_bytes / sizeof(Slot);
    t->locks = t->locks_top = (HeldLock *)os_allocate((FIRST_LOCK_CAPACITY + 1) * sizeof(HeldLock)) + 1;
    t->locks_end = t->locks + FIRST_LOCK_CAPACITY;
    t->hash_state = next_hash_seed();
    change_list(threads_add, t);
    return t;
}

void thread_discard(Thread *child) {
    change_list(threads_remove, child);
    handles_free(child);
    VECTOR_FREE(&child->deleted_locals);
    thread_drop_lock_index(child);
    os_free(child->locks - 1);
    os_unmap(AREA_STACKS, child->side_stack, mapping_bytes(child->stack_bytes));
    LOCK_SCOPE(&spare_lock);
    child->next = spare_records;
    spare_records = child;
}

void thread_set_stack_limit(Thread *t, uintptr_t limit) {
    t->stack_limit = limit;
    stacks_follow_limit(t);
}

/* So that even an overflow in native code gets its crash report. An embedder's own signal stack is left in place. */
static bool install_signal_stack(const Thread *t) {
    stack_t ours = {.ss_sp = (char *)t->side_stack_limit + SIDE_STACK_RESERVE_BYTES, .ss_size = SIGNAL_STACK_BYTES};
    stack_t old;
    if (sigaltstack(&ours, &old) != 0) return false;
    if (old.ss_flags & SS_DISABLE) return true;
    sigaltstack(&old, NULL);
    return false;
}

/* Compiled code relies on faults, and the kernel kills a process whose thread has blocked one. */
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

static void mask_faults(int how, unsigned chosen, sigset_t *before) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        if (chosen >> i & 1) sigaddset(&set, fault_signals[i]);
    pthread_sigmask(how, &set, before);
}

static uint8_t unblock_faults(void) {
    sigset_t before;
    mask_faults(SIG_UNBLOCK, ~0u, &before);
    unsigned blocked = 0;
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        blocked |= (unsigned)sigismember(&before, fault_signals[i]) << i;
    return (uint8_t)blocked;
}

MAY_GC static void occupy(Thread *t) {
    current_thread = t;
    c_heap_note_thread();
    t->pthread = pthread_self();
    STORE_RELEASE(t->native_id, gettid());
    ((Record *)t)->has_signal_stack = install_signal_stack(t);
    ((Record *)t)->blocked_faults = unblock_faults();
    safe_region_leave(t);
    host_stacks_set_limit(t);
}

Thread *thread_attach(size_t stack_bytes) {
    size_t room = TRY(host_stacks_survey());
    /* As in HotSpot, the host has chosen the size of the stack, whatever -Xss says. */
    size_t all = MAX(room > ENDLESS_STACK_BYTES ? USUAL_HOST_STACK_BYTES : room, java_stack_bytes(0));
    Thread *t = TRY(thread_create(stack_bytes ?: all) ?: thread_create(stack_bytes));
    t->is_foreign = true;
    occupy(t);
    return t;
}

static size_t allocated_by_ended;

size_t threads_allocated_bytes(void) {
    size_t bytes = allocated_by_ended;
    for (const Thread *thread = threads; thread; thread = thread->next) bytes += thread_allocated_bytes(thread);
    return bytes;
}

void thread_detach(Thread *t) {
    tlab_retire(t);
    __atomic_add_fetch(&allocated_by_ended, thread_allocated_bytes(t), RELAXED_COUNT);
    t->allocated_bytes = 0;
    safe_region_enter(t);
    if (((Record *)t)->has_signal_stack) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    if (((Record *)t)->blocked_faults) mask_faults(SIG_BLOCK, ((Record *)t)->blocked_faults, NULL);
    current_thread = NULL;
    thread_discard(t);
}

void thread_set_native_name(const char *name) { prctl(PR_SET_NAME, name); }

MAY_GC static void *run_thread(void *argument) {
    Record *record = argument;
    thread_set_native_name(record->name);
    host_stacks_survey();
    occupy(&record->thread);
    record->body(&record->thread, record->argument);
    thread_detach(&record->thread);
    return NULL;
}

bool thread_launch(Thread *child, const char *name, MAY_GC void (*body)(Thread *t, void *argument), void *argument) {
    Record *record = (Record *)child;
    record->body = body;
    record->argument = argument;
    snprintf(record->name, sizeof record->name, "%s", name);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, thread_native_stack_bytes(child->stack_bytes));
    pthread_t pthread;
    int error = pthread_create(&pthread, &attributes, (void *(*)(void *))run_thread, record);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

bool thread_spawn(const char *name, size_t stack_bytes, MAY_GC void (*body)(Thread *t, void *argument),
                  void *argument) {
    Thread *child = TRY(thread_create(stack_bytes));
    if (thread_launch(child, name, body, argument)) return true;
    thread_discard(child);
    return false;
}

bool thread_spawn_once(SpawnState *state, const char *name, size_t stack_bytes,
                       MAY_GC void (*body)(Thread *t, void *unused)) {
    if (!COMPARE_AND_SET(*state, SPAWN_NOT_YET, SPAWN_UNDER_WAY)) return true;
    bool is_spawned = thread_spawn(name, stack_bytes, body, NULL);
    STORE_RELEASE(*state, is_spawned ? SPAWN_DONE : SPAWN_NOT_YET);
    return is_spawned;
}

void thread_visit_record(Thread *t, RefVisitor *visitor) {
    visitor->visit(visitor, &t->object);
    visitor->visit(visitor, &t->current);
    visitor->visit(visitor, &t->exception);
    visitor->visit(visitor, &t->stop_exception);
    visitor->visit(visitor, &t->blocked_on);
    handles_visit(t, visitor);
}

void thread_visit_roots(Thread *t, RefVisitor *visitor, void (*reach_class)(Class *type)) {
    thread_visit_record(t, visitor);
    thread_drop_lock_index(t); /* Its keys are addresses. */
    for (HeldLock *held = t->locks; held < t->locks_top; held++) visitor->visit(visitor, &held->object);
    frames_visit(t->frame, NULL, visitor, reach_class);
}
