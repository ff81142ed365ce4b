#include "inspect/profile/profile.h"

#include "base/console.h"
#include "base/events.h"
#include "base/ledger.h"
#include "base/os.h"
#include "base/profile_forms.h"
#include "heap/sampling.h"
#include "inspect/pages.h"
#include "inspect/profile/findings.h"
#include "inspect/profile/parked_waits.h"
#include "inspect/profile/sampler.h"
#include "model/code.h"
#include "runtime/exceptions.h"
#include "runtime/shutdown.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define ALL_MEASURES ((1u << MEASURE_TRAPS) - 1)
#define CPU_RATE 1000
#define WALL_RATE 100 /* Beside the other measures. Alone it has CPU_RATE. */
#define HIGHEST_RATE 100000
#define ALLOCATION_MEAN_BYTES (2 * MB) /* Likewise, alone it has an eighth. */
#define LONGEST_SECONDS 1000000
#define UNCOLLECTED_NANOS (60 * (int64_t)NANOS_PER_SECOND) /* Then its client is taken to have died. */

typedef struct {
    unsigned measures;
    long rate, seconds;
} Wishes;

static struct {
    bool is_asked;
    Wishes wishes;
    ProfileForm form;
    const char *path; /* NULL for stderr. */
} launch;

/* Only running threads take it, and none polls meanwhile. So it is free while the world is stopped. */
static ProfileLock lock;
static struct {
    CallTree *tree;    /* NULL between profiles. */
    CallTree *filling; /* The same until sampling ends. */
    unsigned measures;
    int64_t start_nanos, end_nanos;
    bool is_for_launch;
    Promise promise;
} session;

static uint32_t event_readers; /* The threads that may be adding an event to the tree. */

static bool wants(Measure measure) { return session.measures >> measure & 1; }

static void add(Measure measure, uint32_t first, const CapturedStack *stack, uint32_t last, int64_t weight) {
    call_tree_weigh(session.tree, measure, call_tree_path(session.tree, measure, first, stack, last), weight);
}

/* A thread that runs no Java code is known by its name. */
static uint32_t thread_label(const CapturedStack *stack) {
    char name[16] = "";
    if (stack->count && stack->frames[stack->count - 1].whereabouts != IN_C) return 0;
    prctl(PR_GET_NAME, name);
    return call_tree_label(session.tree, "thread ", name);
}

static void read_sample(const Sample *sample) {
    Measure measure = sample->kind == SAMPLE_OF_CPU ? MEASURE_CPU : MEASURE_WALL;
    if (wants(measure)) add(measure, thread_label(sample->stack), sample->stack, 0, sample->nanos);
    if (sample->lock && wants(MEASURE_LOCKS))
        add(MEASURE_LOCKS, 0, sample->stack, call_tree_label(session.tree, "", sample->lock->name->text),
            sample->nanos);
}

static NOINLINE void add_allocation(const AllocationSample *sample) {
    CapturedFrame frames[MOST_CAPTURED_FRAMES];
    CapturedStack stack = {.frames = frames, .capacity = MOST_CAPTURED_FRAMES};
    capture_stopped(current_thread, &stack);
    add(MEASURE_ALLOCATION, thread_label(&stack), &stack, 0, (int64_t)sample->weight);
}

static const char *describe_trap(TrapReason reason) {
    switch (reason) {
    case TRAP_UNREACHED: return "a path that had never run";
    case TRAP_NULL_CHECK: return "a null";
    case TRAP_RANGE_CHECK: return "an index out of range";
    case TRAP_CLASS_CHECK: return "a failed cast";
    case TRAP_ZERO_CHECK: return "a division by zero";
    case TRAP_RECEIVER: return "an object of a class that was new there";
    case TRAP_EXCEPTION: return "an exception";
    case TRAP_INTRINSIC: return "a case that an intrinsic leaves out";
    case TRAP_INTERPRET: return "a class that has been loaded, or is not ready";
    default: return "a guess that has turned out wrong, as about a loop's range";
    }
}

static void add_trap(const TrapEvent *trap) {
    CapturedFrame frame = {
        {{meta_ref(trap->body->method), meta_ref(trap->body)}}, (uint16_t)trap->bci, IN_OPTIMIZED_CODE};
    add(MEASURE_TRAPS, 0, &(CapturedStack){&frame, 1, 1, false},
        call_tree_label(session.tree, "", describe_trap(trap->reason)), 1);
}

static void read_event(const Event *event) {
    if (event->kind != EVENT_ALLOCATION_SAMPLE && event->kind != EVENT_TRAP) return;
    __atomic_add_fetch(&event_readers, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&session.filling, __ATOMIC_SEQ_CST)) {
        if (event->kind == EVENT_TRAP) add_trap(&event->trap);
        if (event->kind == EVENT_ALLOCATION_SAMPLE && wants(MEASURE_ALLOCATION)) add_allocation(&event->allocation);
    }
    __atomic_sub_fetch(&event_readers, 1, __ATOMIC_SEQ_CST);
}

static void watch_clock(void);
static const SampleReader sample_reader = {.read = read_sample}, clock_reader = {.tick = watch_clock};

/* These three need the lock, or a stopped world. */
static void stop_sampling(void) {
    if (!session.filling) return;
    __atomic_store_n(&session.filling, NULL, __ATOMIC_SEQ_CST);
    session.end_nanos = os_nanos();
    sampler_remove(&sample_reader);
    allocation_sampling_ask(SAMPLES_FOR_PROFILE, 0);
    parked_waits_stop();
    while (__atomic_load_n(&event_readers, __ATOMIC_SEQ_CST)) sched_yield();
}

static void end_session(void) {
    stop_sampling();
    sampler_remove(&clock_reader);
    promise_settle(&session.promise);
    session.tree = NULL;
}

static const char *begin_session(Wishes wishes, bool is_for_launch) {
    static EventReader reader;
    if (session.tree && (session.filling || session.is_for_launch)) return "another profile is being taken";
    if (session.tree) {
        call_tree_free(session.tree);
        end_session();
    }
    if (!promise_add(&session.promise, sizeof(CallTree) / 4, LINE_OPTIONAL)) return "the memory limit leaves no room";
    session.tree = call_tree_new();
    session.measures = wishes.measures ?: ALL_MEASURES;
    session.is_for_launch = is_for_launch;
    session.start_nanos = os_nanos();
    bool is_alone = wishes.measures != 0, waits = wants(MEASURE_WALL) || wants(MEASURE_LOCKS);
    int cpu_rate = wants(MEASURE_CPU) ? (int)wishes.rate ?: CPU_RATE : 0;
    int wall_rate = waits ? (int)wishes.rate ?: is_alone ? CPU_RATE : WALL_RATE : 0;
    const char *problem = session.tree ? sampler_add(&sample_reader, cpu_rate, wall_rate) : "there is no memory for it";
    if (problem) {
        if (session.tree) call_tree_free(session.tree);
        end_session();
        return problem;
    }
    session.end_nanos = wishes.seconds ? session.start_nanos + wishes.seconds * NANOS_PER_SECOND : INT64_MAX;
    STORE_RELEASE(session.filling, session.tree);
    sampler_add(&clock_reader, 0, 0);
    if (waits) parked_waits_start(session.tree, session.measures);
    if (wants(MEASURE_ALLOCATION))
        allocation_sampling_ask(SAMPLES_FOR_PROFILE, ALLOCATION_MEAN_BYTES / (is_alone ? 8 : 1));
    if (!reader.read) {
        reader.read = read_event;
        events_subscribe(&reader);
    }
    return NULL;
}

static void watch_clock(void) {
    LOCK_SCOPE(&lock);
    if (!session.tree) return;
    parked_waits_adapt();
    int64_t overdue = os_nanos() - session.end_nanos;
    if (overdue >= 0) stop_sampling();
    if (overdue < UNCOLLECTED_NANOS || session.is_for_launch) return;
    call_tree_free(session.tree);
    end_session();
}

MAY_GC static const char *begin(Wishes wishes, bool is_for_launch) {
    if (!sampler_prepare()) return "the system refuses a thread";
    LOCK_SCOPE(&lock);
    return begin_session(wishes, is_for_launch);
}

typedef struct {
    CallTree *tree;
    unsigned measures;
    int64_t nanos;
} Harvest;

static Harvest take_harvest(bool is_for_launch) {
    LOCK_SCOPE(&lock);
    CallTree *tree = session.is_for_launch == is_for_launch ? session.tree : NULL;
    if (tree) end_session();
    return (Harvest){tree, session.measures, session.end_nanos - session.start_nanos};
}

static void write_harvest(Harvest harvest, ProfileForm form, FILE *out) {
    Findings findings;
    findings_gather(&findings, harvest.tree, harvest.measures, harvest.nanos);
    (form == PROFILE_PAGE        ? findings_write_page
     : form == PROFILE_COLLAPSED ? findings_write_collapsed
                                 : findings_write_table)(&findings, out);
    arena_free(&findings.arena);
    call_tree_free(harvest.tree);
}

static const char *take_number(long *number, const char *text, long highest, const char *problem) {
    char *end;
    *number = strtol(text, &end, 10);
    return *end || *number < 1 || *number > highest ? problem : NULL;
}

static const char *take_wish(Wishes *wishes, const char *name, const char *value) {
    if (strcmp(name, "rate") == 0)
        return take_number(&wishes->rate, value, HIGHEST_RATE, "give 1 to 100000 samples a second");
    if (strcmp(name, "seconds") == 0)
        return take_number(&wishes->seconds, value, LONGEST_SECONDS, "give 1 to 1000000 seconds");
    if (strcmp(name, "by") != 0) return "give by, rate or seconds";
    for (Measure measure = 0; measure < MEASURE_TRAPS; measure++)
        if (strcmp(value, measure_words[measure]) == 0) {
            wishes->measures = 1u << measure;
            return NULL;
        }
    return "give cpu, wall, allocation or locks";
}

const char *profile_take_option(const char *name, const char *value) {
    if (strcmp(name, "profile") != 0) return take_wish(&launch.wishes, name, value);
    launch.is_asked = true;
    launch.form = profile_form_of(value);
    if (launch.form == PROFILE_FORM_COUNT) return PROFILE_FILE_ADVICE;
    launch.path = value ? whole_file_check(value) : NULL;
    return value && !launch.path ? strerror(errno) : NULL;
}

static void write_at_exit(void) {
    Harvest harvest = take_harvest(true);
    if (!launch.path) return write_harvest(harvest, launch.form, console_errors());
    WholeFile file;
    if (!exit_file_begin(&file, launch.path)) return;
    write_harvest(harvest, launch.form, file.out);
    exit_file_end(&file, launch.path);
}

const char *profile_check_options(void) {
    bool has_wish = launch.wishes.measures || launch.wishes.rate || launch.wishes.seconds;
    return has_wish && !launch.is_asked ? "--by, --rate and --seconds need --profile." : NULL;
}

bool profile_start_at_launch(Thread *t) {
    if (!launch.is_asked) return true;
    if (launch.form == PROFILE_COLLAPSED && !launch.wishes.measures) launch.wishes.measures = 1u << MEASURE_CPU;
    const char *problem = begin(launch.wishes, true);
    if (problem) return throw_new(t, "java/lang/InternalError", "Tenure cannot take the profile: %s", problem);
    shutdown_add_action(write_at_exit);
    return true;
}

MAY_GC static bool command_start(const Request *request) {
    Wishes wishes = {0};
    for (int i = 1; i < request->word_count; i++) {
        const char *word = request->words[i], *value = strchrnul(word, '=');
        const char *problem = take_wish(&wishes, arena_format(request->scratch, "%.*s", (int)(value - word), word),
                                        value + (*value != 0));
        if (problem) return request_refuse(request, "%s: %s.", word, problem);
    }
    const char *problem = begin(wishes, false);
    return !problem || request_refuse(request, "It cannot start: %s.", problem);
}

bool command_profile(const Request *request) {
    if (request->word_count && strcmp(request->words[0], "start") == 0) return command_start(request);
    ProfileForm form = 0;
    while (request->word_count > 1 && form < PROFILE_FORM_COUNT &&
           strcmp(request->words[1], profile_form_name(form)) != 0)
        form++;
    if (!request->word_count || request->word_count > 2 || strcmp(request->words[0], "stop") != 0 ||
        form == PROFILE_FORM_COUNT)
        return request_refuse(request, "Give start with its settings, or stop with one of text, html and collapsed.");
    Harvest harvest = take_harvest(false);
    if (!harvest.tree) return request_refuse(request, "No profile has been started by this command.");
    safe_region_enter(request->thread);
    write_harvest(harvest, form, request->out);
    safe_region_leave(request->thread);
    return true;
}
