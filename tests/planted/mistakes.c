/* Makes the mistake that its argument names, or none, to show that a checking build notices it. */
#include "base/lock.h"
#include "gc/workers.h"

#include <sched.h>
#include <string.h>

static SymbolLock lock;
static bool takes_lock;
static int count;
static uint32_t steps;

/* Once both workers are here, they count in turn. The waits are relaxed, so only the lock can order the two counts. */
static void count_up(int worker) {
    __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED);
    while (LOAD_RELAXED(steps) < 2 + (uint32_t)worker) sched_yield();
    if (takes_lock) lock_acquire(&lock);
    count++;
    if (takes_lock) lock_release(&lock);
    __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED);
    while (LOAD_RELAXED(steps) < 4) sched_yield();
}

int main(int argument_count, char **arguments) {
    ASSERT(argument_count == 2);
    const char *mistake = arguments[1];

    DEBUG_ASSERT(strcmp(mistake, "assertion") != 0);

    if (strcmp(mistake, "inversion") == 0) lock_acquire(&lock); /* workers_run takes a lock of a lower rank. */
    takes_lock = strcmp(mistake, "race") != 0;
    ASSERT(workers_hire(2) == 2);
    workers_run(2, count_up);
    return count != 2;
}
