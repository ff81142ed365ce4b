#include "inspect/profile/sampler.h"

#include "base/os.h"
#include "inspect/profile/cpu_timer.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MOST_READERS 4
#define MOST_VISITS 16 /* In one round, so that the cost does not grow with the threads. */
#define MOST_PARKING_FRAMES 16
#define LEAST_ROUNDS 10
#define HANDLER_BYTES (2 * KB) /* For the frames of the signal handler's callees. */
#define LONGEST_KERNEL_TICK (10 * NANOS_PER_MILLI)

static SamplerLock lock; /* Guards changes of these. */
static const SampleReader *readers[MOST_READERS];
static int wishes[MOST_READERS][SAMPLE_OF_WALL + 1]; /* Their rates. */
static int cpu_rate, wall_rate;
static uint32_t generation; /* Counts the changes. */

static uint32_t reading; /* The threads that may be inside a reader. */

static void deliver(const Sample *sample) {
    for (int i = 0; i < MOST_READERS; i++) {
        const SampleReader *reader = __atomic_load_n(&readers[i], __ATOMIC_SEQ_CST);
        if (reader && LOAD_ORDERED_BY(sampler_add, wishes[i][sample->kind])) reader->read(sample);
    }
}

static void deliver_sample(void *sample) { deliver(sample); }

static bool try_to_deliver(Sample *sample) {
    __atomic_add_fetch(&reading, 1, __ATOMIC_SEQ_CST);
    bool is_delivered = capture_try(deliver_sample, sample);
    __atomic_sub_fetch(&reading, 1, __ATOMIC_SEQ_CST);
    return is_delivered;
}

/* Which thread a tick hits is up to the kernel. So a sample weighs what its own thread has used since its last. */
static int64_t take_cpu_nanos(void) {
    static __thread struct {
        int64_t nanos;
        uint32_t generation;
    } last;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    int64_t nanos = now.tv_sec * NANOS_PER_SECOND + now.tv_nsec, used = nanos - last.nanos;
    if (last.generation != LOAD_HINT(generation)) {
        struct timespec tick;
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
        used = MAX(MIN(tick.tv_nsec, LONGEST_KERNEL_TICK), NANOS_PER_SECOND / MAX(LOAD_HINT(cpu_rate), 1));
    }
    last.nanos = nanos;
    last.generation = LOAD_HINT(generation);
    return used;
}

typedef struct {
    const ucontext_t *context;
    CapturedStack stack;
} Interruption;

static void capture(void *argument) {
    Interruption *interruption = argument;
    capture_interrupted(interruption->context, &interruption->stack);
}

/* The time still counts if the stack cannot be read. */
static void deliver_interrupted(Sample sample) {
    if (try_to_deliver(&sample)) return;
    sample.stack = &(CapturedStack){.is_cut = true};
    try_to_deliver(&sample);
}

static NOINLINE void take_samples(const siginfo_t *info, const ucontext_t *context, int capacity) {
    Thread *t = current_thread;
    CapturedFrame frames[capacity];
    Interruption interruption = {context, {.frames = frames, .capacity = capacity}};
    if (!capture_try(capture, &interruption)) interruption.stack.is_cut = true;
    if (info->si_code != SI_TKILL)
        deliver_interrupted((Sample){SAMPLE_OF_CPU, take_cpu_nanos(), t, &interruption.stack, NULL});
    int64_t owed = t ? __atomic_exchange_n(&t->owed_wall_nanos, 0, RELAXED_COUNT) : 0;
    if (owed) deliver_interrupted((Sample){SAMPLE_OF_WALL, owed, t, &interruption.stack, NULL});
}

/* A host may have given the thread a signal stack of a few kilobytes. What is in use of it so far is mostly the saved
 * registers. A fault saves them once more, and so does the dynamic linker at a function's first call. */
static int frames_that_fit(const stack_t *signal_stack) {
    int wanted = current_thread ? MOST_CAPTURED_FRAMES : MOST_C_FRAMES; /* Another thread may have a small stack. */
    size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)signal_stack->ss_sp;
    if (room >= signal_stack->ss_size) return wanted;
    size_t reserve = 2 * (signal_stack->ss_size - room) + HANDLER_BYTES;
    return room > reserve ? (int)MIN((room - reserve) / sizeof(CapturedFrame), (size_t)wanted) : 0;
}

static void handle_signal(UNUSED int number, siginfo_t *info, void *context) {
    int capacity = frames_that_fit(&((const ucontext_t *)context)->uc_stack);
    if (!capacity) return;
    int saved = errno;
    take_samples(info, context, capacity);
    errno = saved;
}

/* A queue or a condition parks its threads too, but they wait for work. */
const Class *sampler_parking_lock(const CapturedStack *stack) {
    const Symbol *const locks[] = {SYMBOL("java/util/concurrent/locks/ReentrantLock"),
                                   SYMBOL("java/util/concurrent/locks/ReentrantReadWriteLock$ReadLock"),
                                   SYMBOL("java/util/concurrent/locks/ReentrantReadWriteLock$WriteLock"),
                                   SYMBOL("java/util/concurrent/locks/StampedLock"),
                                   SYMBOL("java/util/concurrent/Semaphore")};
    for (int i = 0; i < MIN(stack->count, MOST_PARKING_FRAMES); i++) {
        const Class *holder = ((const Method *)meta_pointer(stack->frames[i].method))->holder;
        for (size_t j = 0; j < COUNT_OF(locks); j++)
            if (holder->name == locks[j]) return holder;
    }
    return NULL;
}

static const Class *awaited_lock(const Thread *t, const CapturedStack *stack) {
    ThreadStatus status = java_thread_status(java_thread_object(t));
    if (status == STATUS_BLOCKED && t->blocked_on) return object_class(ref_decode(t->blocked_on));
    return status == STATUS_PARKED || status == STATUS_PARKED_TIMED ? sampler_parking_lock(stack) : NULL;
}

/* The JDK's own services wait for the whole run, and would drown the program's threads. */
static bool is_service(const Thread *t) {
    const Object *thread = java_thread_object(t);
    return java_thread_group(thread) == java_thread_system_group() ||
           object_class(thread)->name == SYMBOL("jdk/internal/misc/InnocuousThread");
}

static void visit(const Thread *t, Thread *target, int64_t nanos) {
    static CapturedFrame frames[MOST_CAPTURED_FRAMES];
    if (LOAD_HINT(target->state) == THREAD_RUNNING) {
        __atomic_add_fetch(&target->owed_wall_nanos, nanos, RELAXED_COUNT);
        tgkill(getpid(), target->native_id, SIGPROF);
        return;
    }
    handshake_begin(t, target);
    if (java_thread_is_visible(target) && !is_service(target)) {
        CapturedStack stack = {.frames = frames, .capacity = MOST_CAPTURED_FRAMES};
        capture_stopped(target, &stack);
        if (stack.count) try_to_deliver(&(Sample){SAMPLE_OF_WALL, nanos, target, &stack, awaited_lock(target, &stack)});
    }
    handshake_end(t, target);
}

/* Visits every so many threads, from another start each time. */
MAY_GC static void make_round(Thread *t, int64_t *last_nanos) {
    static uint32_t rounds;
    threads_hold(t);
    uint32_t count = 0, index = rounds++;
    for (const Thread *other = threads; other; other = other->next) count += LOAD_HINT(other->object) != 0;
    uint32_t stride = count / MOST_VISITS + 1;
    int64_t now = os_nanos();
    for (Thread *other = threads; other; other = other->next)
        if (LOAD_HINT(other->object) && index++ % stride == 0) visit(t, other, (now - *last_nanos) * stride);
    *last_nanos = now;
    threads_release();
}

/* The pauses are uneven, so that no loop can keep step with them. */
MAY_GC static void make_rounds(Thread *t, UNUSED void *argument) {
    unsigned short dice[3] = {1};
    for (int64_t last_nanos = os_nanos();;) {
        uint32_t seen = LOAD_ACQUIRE(generation);
        int rate = LOAD_HINT(wall_rate);
        bool is_idle = true;
        for (int i = 0; i < MOST_READERS; i++) is_idle &= !LOAD_HINT(readers[i]);
        int64_t pause = NANOS_PER_SECOND / (rate ?: LEAST_ROUNDS);
        safe_region_enter(t);
        os_futex_wait(&generation, seen, is_idle ? -1 : pause / 2 + nrand48(dice) % pause);
        safe_region_leave(t);
        if (rate)
            make_round(t, &last_nanos);
        else
            last_nanos = os_nanos();
        for (int i = 0; i < MOST_READERS; i++) {
            const SampleReader *reader = LOAD_ACQUIRE(readers[i]);
            if (reader && reader->tick) reader->tick();
        }
    }
}

static void follow_readers(void) {
    int cpu = 0, wall = 0;
    for (int i = 0; i < MOST_READERS; i++) {
        cpu = MAX(cpu, readers[i] ? wishes[i][SAMPLE_OF_CPU] : 0);
        wall = MAX(wall, readers[i] ? wishes[i][SAMPLE_OF_WALL] : 0);
    }
    bool changes_timer = cpu != cpu_rate; /* Unless we have set it, it may be another profiler's. */
    STORE_HINT(cpu_rate, cpu);
    STORE_HINT(wall_rate, wall);
    STORE_RELEASE(generation, generation + 1);
    os_futex_wake(&generation, INT_MAX);
    if (changes_timer) cpu_timer_set_rate(cpu);
}

/* It stays for good, since a signal may still be on its way when sampling ends. */
static bool install_handler(void) {
    struct sigaction action;
    sigaction(SIGPROF, NULL, &action);
    if (action.sa_sigaction == handle_signal) return true;
    TRY(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    action = (struct sigaction){.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    return sigaction(SIGPROF, &action, NULL) == 0;
}

bool sampler_prepare(void) {
    static SpawnState visitor;
    return thread_spawn_once(&visitor, "Sampler", 0, make_rounds);
}

const char *sampler_add(const SampleReader *reader, int cpu, int wall) {
    LOCK_SCOPE(&lock);
    if (!install_handler()) return "another profiler in the process uses the signal SIGPROF";
    int slot = 0;
    while (slot < MOST_READERS && readers[slot]) slot++;
    ASSERT(slot < MOST_READERS);
    STORE_ORDERED_BY(deliver, wishes[slot][SAMPLE_OF_CPU], cpu);
    STORE_ORDERED_BY(deliver, wishes[slot][SAMPLE_OF_WALL], wall);
    STORE_RELEASE(readers[slot], reader);
    follow_readers();
    return NULL;
}

void sampler_remove(const SampleReader *reader) {
    {
        LOCK_SCOPE(&lock);
        for (int i = 0; i < MOST_READERS; i++)
            if (readers[i] == reader) __atomic_store_n(&readers[i], NULL, __ATOMIC_SEQ_CST);
        follow_readers();
    }
    while (__atomic_load_n(&reading, __ATOMIC_SEQ_CST)) sched_yield();
}
