#include "engine/queue.h"

#include "base/flags.h"
#include "base/ledger.h"
#include "cache/records.h"
#include "engine/code_reuse.h"
#include "engine/installed.h"
#include "engine/log.h"
#include "engine/stale_profiles.h"
#include "engine/tiering.h"
#include "engine/transitions.h"
#include "jit/history.h"
#include "link/loading.h"
#include "link/sources.h"
#include "model/code_cache.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#define COMPILER_STACK_BYTES (4 * MB)
#define SWEEP_BYTES (512 * KB)
#define CLEARING_NANOS 1000000000 /* A cache that is too small is not emptied more often than this. */
#define RESPAWN_NANOS (50 * NANOS_PER_MILLI)
#define IDLE_NANOS 1000000000
#define PROCESSORS_PER_THREAD 2
#define MOST_THREADS 8
#define BACKLOG_PER_THREAD 8
#define ROOM_PER_THREAD (64 * MB) /* Under a memory limit: twice what a compilation may take. */
/* Cold code is looked for once the cache has grown by this factor since the last time, and is either half full or
 * past this size and this interval. */
#define EVICTION_GROWTH 1.25
#define EVICTION_LEAST_BYTES (4 * MB)
#define EVICTION_NANOS 10000000000

#define MOST_TASKS_FOR_STORE 256

typedef VECTOR(CompileTask) Tasks;

enum { FOR_STORE = MODE_OPTIMIZED + 1, LIST_COUNT }; /* The other lists are those of the modes. */

static struct {
    CompileQueueLock lock; /* Guards the rest, and each history's is_requested. */
    Condition has_work, has_finished;
    Tasks waiting[LIST_COUNT];
    enum { NOT_STARTED, STARTED, REFUSED } thread;
    int64_t respawn_nanos;    /* After a refusal, tasks wait, and the first request past this time tries again. */
    uint32_t assistants;      /* Further threads, which last only while there is a backlog. */
    uint32_t idle, compiling; /* Threads. */
    uint32_t pauses;
    uint32_t next_id;
    int64_t compile_nanos;
    CompileCounts counts;
} queue;

static bool *request_flag(const CompileTask *task) {
    return &history_of(task->body)->is_requested[task->osr_bci != NO_OSR];
}

/* An interpreted method loses most by waiting, so baseline tasks come first. Next come the methods that wait for
 * optimized code, since they run slow profiling code meanwhile. */
static Tasks *most_urgent(void) {
    if (queue.pauses) return NULL;
    static const int order[] = {MODE_BASELINE, MODE_OPTIMIZED, MODE_PROFILING, FOR_STORE};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (queue.waiting[order[i]].count) return &queue.waiting[order[i]];
    return NULL;
}

/* A method that waits asks again at intervals of its counter, so the busiest has asked most often. */
static uint32_t urgency_of(const CompileTask *task) { return task->body->history->reminders; }

uint32_t queue_take_id(void) { return __atomic_add_fetch(&queue.next_id, 1, RELAXED_WHOLE); }

static bool take_task(CompileTask *task) {
    LOCK_SCOPE(&queue.lock);
    Tasks *tasks = most_urgent();
    if (!tasks) return false;
    uint32_t best = 0;
    for (uint32_t i = 1; i < MIN(tasks->count, 256); i++)
        if (urgency_of(&tasks->items[i]) > urgency_of(&tasks->items[best])) best = i;
    *task = tasks->items[best];
    tasks->items[best] = tasks->items[--tasks->count];
    if (!task->is_for_store) task->id = queue_take_id();
    queue.compiling++;
    return true;
}

static void finish_task(const CompileTask *task, int64_t nanos, int64_t *count) {
    LOCK_SCOPE(&queue.lock);
    ++*count;
    *request_flag(task) = false;
    task->body->history->reminders = 0;
    queue.compile_nanos += nanos;
    queue.compiling--;
    if (!flags.BackgroundCompilation || queue.pauses) condition_broadcast(&queue.has_finished);
}

MAY_GC static void compile_for_store(Thread *t, const CompileTask *task) {
    Code *code = NULL;
    if (records_are_written()) compile(t, task, &code);
    if (code) code_free(code);
}

/* That is done on a processor that would be idle. A loop's code gets no such twin, as a frame might never leave it. */
MAY_GC static void ask_for_twin(Thread *t, CompileTask task) {
    task.is_for_store = true;
    if (task.osr_bci != NO_OSR) return;
    if (!flags.BackgroundCompilation) return compile_for_store(t, &task);
    if (os_processor_count() == 1) return;
    LOCK_SCOPE(&queue.lock);
    Tasks *tasks = &queue.waiting[FOR_STORE];
    for (uint32_t i = 0; i < tasks->count; i++)
        if (tasks->items[i].body == task.body && tasks->items[i].version == task.version) return;
    if (tasks->count < MOST_TASKS_FOR_STORE) VECTOR_PUSH(tasks, task);
}

MAY_GC static void run_task_for_store(Thread *t, const CompileTask *task) {
    compile_for_store(t, task);
    LOCK_SCOPE(&queue.lock);
    queue.compiling--;
    if (queue.pauses) condition_broadcast(&queue.has_finished);
}

/* A method that does not fit a full cache, or a full memory, stays as it is, and asks again later. */
MAY_GC static void run_task(Thread *t, CompileTask *task) {
    static int64_t last_clearing;
    int64_t start = os_nanos();
    Code *code = NULL;
    bool is_wanted = task->id >= flags.CompileFirst && task->id <= flags.CompileLast;
    task->version = reuse_choose_version(task);
    CompileOutcome outcome = is_wanted ? compile(t, task, &code) : CLASS_HAS_DIED;
    if (code) tiering_prepare_counter(code);
    bool needs_twin = code && code->has_program_numbers, is_installed = code && code_install(code);
    if (is_installed) log_compilation(code, os_nanos() - start);
    if (is_installed && code->has_old_profile) queue_start_sampling();
    if (is_installed && needs_twin) ask_for_twin(t, *task);
    if (task->is_thorough && outcome != COMPILED && outcome != CLASS_HAS_DIED)
        STORE_HINT(task->body->history->heat, HEAT_TOO_LARGE);
    if (outcome == OVER_BUDGET) {
        if (!task->is_thorough) task->body->history->modes_over_budget |= 1 << task->mode;
        log_refusal(task);
    }
    if (!is_wanted || (outcome == OVER_BUDGET && task->mode == MODE_BASELINE && !task->body->compiled))
        tiering_give_up(task->body);
    finish_task(task, os_nanos() - start,
                is_installed ? &queue.counts.installed
                : code       ? &queue.counts.outdated
                             : &queue.counts.failed);
    if (outcome == CACHE_IS_FULL || outcome == LACKS_MEMORY) tiering_back_off(task->body);
    if (outcome != CACHE_IS_FULL || start - LOAD_HINT(last_clearing) < CLEARING_NANOS) return;
    STORE_HINT(last_clearing, start);
    code_sweep(t, EVICT_ALL);
}

static int64_t trim_time; /* When to free the memory of the last compilation; 0 once that is done. */

/* Linking calls and moving to huge pages pay off slowly, so short runs are spared them. */
static bool is_time_to_link(void) {
    static int64_t due;
    if (!code_optimized_since_sweep()) return false;
    if (!due) due = os_nanos() + IDLE_NANOS / 2; /* An idle thread wakes after that, to trim. */
    if (os_nanos() < due) return false;
    due = 0;
    return true;
}

MAY_GC static void tidy_up(Thread *t) {
    static size_t bytes_at_eviction;
    static int64_t last_eviction;
    size_t used = code_cache_used_bytes();
    bool is_due = used > flags.ReservedCodeCacheSize / 2 ||
                  (used > EVICTION_LEAST_BYTES && os_nanos() - last_eviction > EVICTION_NANOS);
    if (is_due && (double)used > EVICTION_GROWTH * (double)bytes_at_eviction) {
        code_sweep(t, EVICT_COLD);
        bytes_at_eviction = code_cache_used_bytes();
        last_eviction = os_nanos();
    } else if (code_retired_bytes() > MAX(SWEEP_BYTES, code_cache_used_bytes() / 8)) {
        code_sweep(t, EVICT_NOTHING);
    } else if (is_time_to_link()) {
        code_sweep(t, EVICT_NOTHING);
        code_cache_use_huge_pages();
        metaspace_use_huge_pages();
    }
}

MAY_GC static void await_work(Thread *t) {
    safe_region_enter(t);
    lock_acquire(&queue.lock);
    queue.idle++;
    while (!most_urgent()) {
        int64_t until_trim = trim_time - os_nanos(), until_sample = stale_profiles_nanos_left();
        if (!until_sample || (trim_time && until_trim <= 0)) break;
        int64_t left = MIN(trim_time ? until_trim : INT64_MAX, until_sample);
        condition_wait(&queue.has_work, &queue.lock, left == INT64_MAX ? -1 : left);
    }
    queue.idle--;
    bool is_time_to_trim = !most_urgent() && trim_time && trim_time <= os_nanos();
    lock_release(&queue.lock);
    if (is_time_to_trim) {
        sources_close();
        arena_trim();
        trim_time = 0;
    }
    safe_region_leave(t);
}

/* The freeing of classes is paused. Returns whether there was a task. */
MAY_GC static bool run_next_task(Thread *t) {
    CompileTask task;
    TRY(take_task(&task));
    if (task.is_for_store)
        run_task_for_store(t, &task);
    else
        run_task(t, &task);
    return true;
}

/* False if none comes for a while. */
MAY_GC static bool await_backlog(Thread *t) {
    safe_region_enter(t);
    lock_acquire(&queue.lock);
    queue.idle++;
    int64_t deadline = os_nanos() + IDLE_NANOS / 2;
    while (!most_urgent() && os_nanos_until(deadline))
        condition_wait(&queue.has_work, &queue.lock, os_nanos_until(deadline));
    queue.idle--;
    bool has_work = most_urgent();
    lock_release(&queue.lock);
    safe_region_leave(t);
    return has_work;
}

static bool has_room_for(uint32_t threads) {
    return !ledger_is_kept() || ledger_room(LINE_OPTIONAL, false) >= (ptrdiff_t)(threads * ROOM_PER_THREAD);
}

MAY_GC static void assist(Thread *t, UNUSED void *argument) {
    while (await_backlog(t) && has_room_for(1)) {
        unloading_pause_freeing(t);
        run_next_task(t);
        unloading_resume_freeing(t);
    }
    __atomic_sub_fetch(&queue.assistants, 1, RELAXED_COUNT);
}

static uint32_t most_threads(void) {
    if (flags.CICompilerCount) return (uint32_t)MIN(flags.CICompilerCount, UINT8_MAX);
    int64_t processors = active_processor_count();
    return (uint32_t)MIN(processors / PROCESSORS_PER_THREAD, MOST_THREADS);
}

static bool has_backlog_for(uint32_t threads) {
    LOCK_SCOPE(&queue.lock);
    uint32_t count = 0;
    for (size_t i = 0; i < FOR_STORE; i++) count += queue.waiting[i].count;
    return !queue.idle && count >= threads * BACKLOG_PER_THREAD;
}

/* Returns the limit, which falls if the system refuses a thread. */
MAY_GC static uint32_t add_assistant_if_needed(uint32_t limit) {
    uint32_t threads = 1 + LOAD_HINT(queue.assistants);
    if (threads >= limit || !has_backlog_for(threads) || !has_room_for(threads + 1)) return limit;
    __atomic_add_fetch(&queue.assistants, 1, RELAXED_COUNT);
    if (thread_spawn("Extra compiler", COMPILER_STACK_BYTES, assist, NULL)) return limit;
    __atomic_sub_fetch(&queue.assistants, 1, RELAXED_COUNT);
    return threads;
}

/* The first thread stays for good, and is the one that samples, sweeps and starts the others. */
MAY_GC static void serve(Thread *t, UNUSED void *argument) {
    transitions_generate_stubs();
    for (uint32_t limit = most_threads();;) {
        await_work(t);
        limit = add_assistant_if_needed(limit);
        unloading_pause_freeing(t);
        if (run_next_task(t) || LOAD_HINT(queue.assistants)) trim_time = os_nanos() + IDLE_NANOS;
        stale_profiles_sample_if_due(t);
        unloading_resume_freeing(t);
        tidy_up(t);
    }
}

/* With the lock, which it releases. */
MAY_GC static void rouse_thread(void) {
    if (queue.idle) condition_broadcast(&queue.has_work);
    bool must_start = queue.thread == NOT_STARTED || (queue.thread == REFUSED && os_nanos() >= queue.respawn_nanos);
    if (must_start) queue.thread = STARTED;
    lock_release(&queue.lock);
    if (!must_start || thread_spawn("Compiler", COMPILER_STACK_BYTES, serve, NULL)) return;
    LOCK_SCOPE(&queue.lock);
    queue.thread = REFUSED;
    queue.respawn_nanos = os_nanos() + RESPAWN_NANOS;
    condition_broadcast(&queue.has_finished);
}

void queue_start_sampling(void) {
    if (!stale_profiles_note_code() && LOAD_RECHECKED_BY(queue.lock, queue.thread) != REFUSED) return;
    lock_acquire(&queue.lock);
    rouse_thread();
}

void queue_add(MethodBody *body, int32_t osr_bci, CompileMode mode) {
    CompileTask task = tiering_task(body, osr_bci, mode);
    bool *is_requested = request_flag(&task);
    if (body->history->modes_over_budget >> task.mode & 1) return;
    lock_acquire(&queue.lock);
    if (*is_requested) return lock_release(&queue.lock);
    *is_requested = true;
    VECTOR_PUSH(&queue.waiting[task.mode], task);
    rouse_thread();
}

void queue_request(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode mode) {
    bool *is_requested = request_flag(&(CompileTask){.body = body, .osr_bci = osr_bci});
    body->history->reminders++;
    if (!LOAD_RECHECKED_BY(queue.lock, *is_requested)) {
        if (reuse_stored_code(t, body, osr_bci, mode)) return;
        queue_add(body, osr_bci, mode);
    } else if (LOAD_RECHECKED_BY(queue.lock, queue.thread) == REFUSED) {
        lock_acquire(&queue.lock);
        rouse_thread();
    }
    if (flags.BackgroundCompilation) return;
    safe_region_enter(t);
    lock_acquire(&queue.lock);
    while (*is_requested && queue.thread != REFUSED) condition_wait(&queue.has_finished, &queue.lock, -1);
    lock_release(&queue.lock);
    safe_region_leave(t);
}

void queue_pause(Thread *t) {
    safe_region_enter(t);
    lock_acquire(&queue.lock);
    queue.pauses++;
    while (queue.compiling) condition_wait(&queue.has_finished, &queue.lock, -1);
    lock_release(&queue.lock);
    safe_region_leave(t);
}

void queue_resume(void) {
    LOCK_SCOPE(&queue.lock);
    queue.pauses--;
    condition_broadcast(&queue.has_work);
}

void queue_forget_dead_classes(void) {
    LOCK_SCOPE(&queue.lock);
    for (Tasks *tasks = queue.waiting; tasks < queue.waiting + COUNT_OF(queue.waiting); tasks++)
        for (uint32_t i = tasks->count; i--;)
            if (pool_lifetime(tasks->items[i].body->pool)->is_dead) tasks->items[i] = tasks->items[--tasks->count];
}

int64_t queue_compile_nanos(void) { return LOAD_HINT(queue.compile_nanos); }

CompileCounts queue_compile_counts(void) {
    LOCK_SCOPE(&queue.lock);
    return queue.counts;
}
