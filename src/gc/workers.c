/* Work stealing with split deques. The newer end of a worker's deque is its private stack, so pushing and popping need
 * no atomics. The older end is a small public ring, from which any worker takes half with one compare-and-swap.
 *
 * A worker that finds nothing anywhere counts itself idle. Busy workers read that count between tasks, and while it is
 * above zero they keep their rings filled. An owner empties its own ring before it turns idle, and a thief stops being
 * idle before it takes. So when all workers are idle no task is left anywhere, and the run ends. */
#include "gc/workers.h"

#include "arch/spin.h"
#include "base/native_stack.h"
#include "base/vector.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#define WORKER_STACK_BYTES (256 * KB)
#define KEPT_TASKS 4096
#define RING_TASKS 256
#define SPARE_TASKS 1024
#define SPINS 1000 /* Some tens of microseconds, which bridges the gap between two runs of a pause. */
#define YIELDS 50
#define NAP_NANOS 50000

/* A run's state is one word, so that a worker joins only while another is still busy. */
#define ONE_BUSY 1u
#define ONE_JOINED (1u << 8)
#define ONE_PLACE (1u << 16)
#define COUNT_IN(state, one) ((state) / (one) % 256)

static int hired = 1;

static struct {
    void (*job)(int worker);
    uint32_t number; /* Helpers sleep on it. */
    uint32_t sleepers;
    uint32_t finished; /* Helpers. */
    uint32_t state CACHE_ALIGNED;
} run;

/* Only its owner adds, at `bottom`, and only while it is empty. Both counts only rise. */
typedef struct {
    uint64_t top, bottom;
    Task tasks[RING_TASKS];
} CACHE_ALIGNED Ring;

static Ring rings[MOST_WORKERS];
static __thread uint32_t own_number;

uint32_t idle_workers CACHE_ALIGNED;

static void await_change(uint32_t *word, uint32_t value) {
    for (int spins = 0; spins < SPINS && LOAD_ACQUIRE(*word) == value; spins++) arch_spin_pause();
    __atomic_add_fetch(&run.sleepers, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(word, __ATOMIC_SEQ_CST) == value) os_futex_wait(word, value, -1);
    __atomic_sub_fetch(&run.sleepers, 1, RELAXED_COUNT);
}

static void announce_change(uint32_t *word, int waiters) {
    __atomic_add_fetch(word, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&run.sleepers, __ATOMIC_SEQ_CST)) os_futex_wake(word, waiters);
}

static bool change_state(uint32_t seen, uint32_t wanted) {
    return __atomic_compare_exchange_n(&run.state, &seen, wanted, false, __ATOMIC_ACQ_REL, RELAXED_GUESS);
}

static bool join(void) {
    for (;;) {
        uint32_t state = LOAD_GUESS(run.state);
        own_number = COUNT_IN(state, ONE_JOINED);
        TRY(COUNT_IN(state, ONE_BUSY) && own_number < COUNT_IN(state, ONE_PLACE));
        if (change_state(state, state + ONE_JOINED + ONE_BUSY)) return true;
    }
}

static void *serve(UNUSED void *argument) {
    for (uint32_t seen = 0;;) {
        await_change(&run.number, seen);
        seen = LOAD_ACQUIRE(run.number);
        if (!join()) continue;
        run.job((int)own_number);
        announce_change(&run.finished, 1);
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
    run.job = job;
    STORE_ORDERED_BY(change_state, run.finished, 0);
    STORE_RELEASE(run.state, (uint32_t)count * ONE_PLACE + ONE_JOINED + ONE_BUSY);
    if (count > 1) announce_change(&run.number, count - 1);
    job(0);
    uint32_t helpers = COUNT_IN(__atomic_and_fetch(&run.state, ONE_PLACE - 1, __ATOMIC_ACQ_REL), ONE_JOINED) - 1;
    for (uint32_t finished; (finished = LOAD_ACQUIRE(run.finished)) < helpers;) await_change(&run.finished, finished);
}

static size_t task_count(const WorkStack *stack) { return (size_t)(stack->top - stack->base); }

static void move_stack(WorkStack *stack, Task *base, size_t count, size_t capacity) {
    stack->base = base;
    stack->top = base + count;
    stack->end = base + capacity;
}

static void grow_anyway(WorkStack *stack, size_t room) {
    size_t count = task_count(stack), capacity = MAX(count + room + SPARE_TASKS, KEPT_TASKS);
    move_stack(stack, os_reallocate(stack->base, capacity * sizeof(Task)), count, capacity);
}

bool work_try_grow(WorkStack *stack, size_t room) {
    size_t count = task_count(stack), capacity = 2 * (count + room);
    if (count <= SPARE_TASKS) {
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

static bool has_tasks(const Ring *ring) { return LOAD_ACQUIRE(ring->top) < LOAD_ACQUIRE(ring->bottom); }

/* The oldest tasks tend to be the biggest. In a deep stack the newest fill their place, which is quicker. */
void work_offer(WorkStack *stack) {
    Ring *ring = &rings[own_number];
    if (has_tasks(ring)) return;
    size_t count = MIN(task_count(stack) / 2, RING_TASKS);
    for (size_t i = 0; i < count; i++)
        STORE_ORDERED_BY(work_offer, ring->tasks[(ring->bottom + i) % RING_TASKS], stack->base[i]);
    STORE_RELEASE(ring->bottom, ring->bottom + count);
    stack->top -= count;
    if (task_count(stack) > RING_TASKS)
        memcpy(stack->base, stack->top, count * sizeof(Task));
    else
        memmove(stack->base, stack->base + count, task_count(stack) * sizeof(Task));
}

/* The tasks that it has read may have been overwritten, but then `top` has moved and the swap fails. */
static bool take_half(Ring *ring, WorkStack *stack) {
    for (;;) {
        uint64_t top = LOAD_ACQUIRE(ring->top), bottom = LOAD_ACQUIRE(ring->bottom);
        TRY(top < bottom);
        size_t count = (MIN(bottom - top, RING_TASKS) + 1) / 2;
        work_reserve(stack, count);
        for (size_t i = 0; i < count; i++)
            stack->top[i] = LOAD_ORDERED_BY(work_offer, ring->tasks[(top + i) % RING_TASKS]);
        if (!__atomic_compare_exchange_n(&ring->top, &top, top + count, false, __ATOMIC_ACQ_REL, RELAXED_GUESS))
            continue;
        stack->top += count;
        return true;
    }
}

/* Its own comes first. */
static Ring *find_tasks(void) {
    uint32_t joined = COUNT_IN(LOAD_HINT(run.state), ONE_JOINED);
    for (uint32_t i = 0; i < joined; i++)
        if (has_tasks(&rings[(own_number + i) % joined])) return &rings[(own_number + i) % joined];
    return NULL;
}

/* True, with the caller busy again, if there may be something to steal. */
static bool await_tasks(void) {
    __atomic_sub_fetch(&run.state, ONE_BUSY, __ATOMIC_ACQ_REL);
    for (int tries = 0;; tries++) {
        uint32_t state = LOAD_ACQUIRE(run.state);
        TRY(COUNT_IN(state, ONE_BUSY));
        if (find_tasks() && change_state(state, state + ONE_BUSY)) return true;
        if (tries < SPINS)
            arch_spin_pause();
        else if (tries < SPINS + YIELDS)
            sched_yield();
        else
            os_futex_wait(&run.state, state, NAP_NANOS);
    }
}

bool work_steal(WorkStack *stack) {
    for (;;) {
        for (Ring *ring; (ring = find_tasks());)
            if (take_half(ring, stack)) return true;
        __atomic_add_fetch(&idle_workers, 1, RELAXED_COUNT);
        bool goes_on = await_tasks();
        __atomic_sub_fetch(&idle_workers, 1, RELAXED_COUNT);
        TRY(goes_on);
    }
}
