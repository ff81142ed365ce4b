/* Work stealing. Each worker has a private stack of tasks, so pushing and popping need no atomics, and no other
 * worker can reach into it. A worker that runs out counts itself idle and sets `work_is_wanted`. Busy workers read
 * that flag between tasks, and the first to see it moves the older half of its stack into the shared offer, which an
 * idle worker takes. When all workers are idle and the offer is empty, no task is left anywhere, and the run ends. */
#include "gc/workers.h"

#include "arch/spin.h"
#include "base/lock.h"
#include "base/native_stack.h"
#include "base/vector.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#define WORKER_STACK_BYTES (256 * KB)
#define KEPT_TASKS 4096
#define OFFER_TASKS 1024
#define SPINS 200
#define YIELDS 50
#define NAP_NANOS 50000

static int hired = 1;
static WorkersLock lock; /* Guards the run and the offer. */

static struct {
    void (*job)(int worker);
    uint32_t number; /* Helpers sleep on it. */
    uint32_t places; /* For workers; cut to `joined` when the work has run out. */
    uint32_t joined;
    uint32_t unfinished; /* Helpers. */
} run;

static struct {
    uint32_t count, idle;
    Task tasks[OFFER_TASKS];
} offer;

uint32_t work_is_wanted CACHE_ALIGNED;

static void await_change(uint32_t *word, uint32_t value) {
    for (int spins = 0; LOAD_ACQUIRE(*word) == value; spins++)
        if (spins < SPINS)
            arch_spin_pause();
        else
            os_futex_wait(word, value, -1);
}

static void *serve(UNUSED void *argument) {
    for (uint32_t seen = 0;;) {
        await_change(&run.number, seen);
        lock_acquire(&lock);
        seen = run.number;
        uint32_t worker = run.joined;
        bool has_place = worker < run.places;
        if (has_place) {
            STORE_RELAXED(run.joined, worker + 1);
            __atomic_add_fetch(&run.unfinished, 1, __ATOMIC_RELAXED);
        }
        lock_release(&lock);
        if (!has_place) continue;
        run.job((int)worker);
        if (__atomic_sub_fetch(&run.unfinished, 1, __ATOMIC_ACQ_REL) == 0) os_futex_wake(&run.unfinished, 1);
    }
    return NULL;
}

int workers_hire(int wanted) {
    if (hired >= wanted) return wanted;
    sigset_t others; /* The program's signals are not for these threads; faults and a profiler's are. */
    sigfillset(&others);
    sigdelset(&others, SIGSEGV);
    sigdelset(&others, SIGBUS);
    sigdelset(&others, SIGPROF);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, native_stack_bytes_for(WORKER_STACK_BYTES));
    pthread_attr_setsigmask_np(&attributes, &others);
    for (pthread_t thread; hired < MIN(wanted, MOST_WORKERS); hired++) {
        if (pthread_create(&thread, &attributes, serve, NULL) != 0) break;
        pthread_setname_np(thread, "GC worker"); /* A short pause may end before the thread has run. */
    }
    pthread_attr_destroy(&attributes);
    return hired;
}

void workers_run(int count, void (*job)(int worker)) {
    lock_acquire(&lock);
    run.job = job;
    run.places = (uint32_t)count;
    run.joined = 1;
    offer.idle = work_is_wanted = 0;
    if (count > 1) STORE_RELEASE(run.number, run.number + 1);
    lock_release(&lock);
    if (count > 1) os_futex_wake(&run.number, count - 1);
    job(0);
    lock_acquire(&lock);
    run.places = run.joined;
    lock_release(&lock);
    for (uint32_t left; (left = LOAD_ACQUIRE(run.unfinished));) await_change(&run.unfinished, left);
}

static size_t task_count(const WorkStack *stack) { return (size_t)(stack->top - stack->base); }

static void move_stack(WorkStack *stack, Task *base, size_t count, size_t capacity) {
    stack->base = base;
    stack->top = base + count;
    stack->end = base + capacity;
}

static void grow_anyway(WorkStack *stack, size_t room) {
    size_t count = task_count(stack), capacity = MAX(count + room + OFFER_TASKS, KEPT_TASKS);
    move_stack(stack, os_reallocate(stack->base, capacity * sizeof(Task)), count, capacity);
}

bool work_try_grow(WorkStack *stack, size_t room) {
    size_t count = task_count(stack), capacity = 2 * (count + room);
    if (count <= OFFER_TASKS) {
        grow_anyway(stack, room);
        return true;
    }
    if (stack->was_refused) return false;
    Task *base = vector_try_resize(stack->base, count * sizeof(Task), capacity * sizeof(Task));
    if (base) move_stack(stack, base, count, capacity);
    stack->was_refused = !base;
    return base;
}

void work_grow(WorkStack *stack, size_t room) {
    if (!work_try_grow(stack, room)) grow_anyway(stack, room);
}

void work_release(WorkStack *stack) {
    stack->top = stack->base;
    stack->was_refused = false;
    if (stack->end - stack->base <= KEPT_TASKS) return;
    os_free(stack->base);
    *stack = (WorkStack){0};
}

/* The oldest tasks tend to be the biggest. The newest fill their place. */
void work_offer(WorkStack *stack) {
    LOCK_SCOPE(&lock);
    if (offer.count || !offer.idle) return;
    size_t count = MIN((size_t)(stack->top - stack->base) / 2, OFFER_TASKS);
    memcpy(offer.tasks, stack->base, count * sizeof(Task));
    stack->top -= count;
    memcpy(stack->base, stack->top, count * sizeof(Task));
    STORE_RELAXED(offer.count, (uint32_t)count);
    STORE_RELAXED(work_is_wanted, false);
}

static void await_offer(void) {
    for (int tries = 0; !LOAD_RELAXED(offer.count) && LOAD_RELAXED(offer.idle) < LOAD_RELAXED(run.joined); tries++)
        if (tries < SPINS)
            arch_spin_pause();
        else if (tries < SPINS + YIELDS)
            sched_yield();
        else
            os_futex_wait(&offer.count, 0, NAP_NANOS);
}

bool work_steal(WorkStack *stack) {
    LOCK_SCOPE(&lock);
    STORE_RELAXED(offer.idle, offer.idle + 1);
    while (!offer.count) {
        if (offer.idle == run.joined) {
            run.places = run.joined;
            if (run.joined > 1) os_futex_wake(&offer.count, INT_MAX);
            return false;
        }
        STORE_RELAXED(work_is_wanted, true);
        lock_release(&lock);
        await_offer();
        lock_acquire(&lock);
    }
    work_reserve(stack, offer.count);
    stack->top = mempcpy(stack->top, offer.tasks, offer.count * sizeof(Task));
    STORE_RELAXED(offer.count, 0);
    STORE_RELAXED(offer.idle, offer.idle - 1);
    STORE_RELAXED(work_is_wanted, offer.idle > 0);
    return true;
}
