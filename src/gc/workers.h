/* The threads that share a collector's work, and the stacks on which they keep it. The caller is worker 0. */
#pragma once

#include "base/base.h"

#define MOST_WORKERS 64
#define CACHE_ALIGNED __attribute__((aligned(64)))

/* How many of `wanted` there are, after starting any that are missing: the system may refuse threads. */
int workers_hire(int wanted);
/* Runs `job` on up to `count` workers, and waits for them. One that the system has not scheduled by the time the work
 * runs out is left out, so the job must be able to finish on worker 0 alone. */
void workers_run(int count, void (*job)(int worker));

/* The next index of a range that workers share out. */
static inline uint32_t workers_claim(uint32_t *next, uint32_t count) {
    return __atomic_fetch_add(next, count, RELAXED_WHOLE);
}

typedef uint64_t Task;

/* Private to its worker, so pushing and popping need no atomics. Zero-filled memory is an empty stack. */
typedef struct {
    Task *base, *top, *end;
    bool was_refused; /* It does not ask for more memory again until it is released. */
} WorkStack;

bool work_try_grow(WorkStack *stack, size_t room); /* A stack that is nearly empty is never refused. */
void work_grow(WorkStack *stack, size_t room);     /* Never fails, but may add little more than `room`. */
void work_release(WorkStack *stack);               /* Drops its tasks, and its memory unless that is small. */

static inline bool work_is_empty(const WorkStack *stack) { return stack->top == stack->base; }
/* After a refusal the caller keeps the work elsewhere: see gc/overflow.h. */
static inline bool work_try_reserve(WorkStack *stack, size_t room) {
    return LIKELY((size_t)(stack->end - stack->top) >= room) || work_try_grow(stack, room);
}
static inline void work_reserve(WorkStack *stack, size_t room) {
    if (UNLIKELY((size_t)(stack->end - stack->top) < room)) work_grow(stack, room);
}
static inline void work_push(WorkStack *stack, Task task) {
    work_reserve(stack, 1);
    *stack->top++ = task;
}

/* Work stealing. A busy worker that sees an idle one makes its oldest tasks public, for others to steal. */
extern uint32_t idle_workers;

void work_offer(WorkStack *stack);
static inline void work_share(WorkStack *stack) {
    if (UNLIKELY(LOAD_HINT(idle_workers)) && stack->top - stack->base > 1) work_offer(stack);
}
/* Waits for tasks. False once every worker of the run is waiting here. */
bool work_steal(WorkStack *stack);
