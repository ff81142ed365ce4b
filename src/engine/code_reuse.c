#include "engine/code_reuse.h"

#include "base/flags.h"
#include "cache/records.h"
#include "engine/installed.h"
#include "engine/log.h"
#include "engine/queue.h"
#include "engine/tiering.h"
#include "engine/transitions.h"
#include "interp/interpreter.h"
#include "jit/history.h"
#include "jit/stored/stored.h"
#include "link/package_access.h"
#include "runtime/exceptions.h"

/* The calls at which a method looks. Its code can be used once all that it mentions has been loaded. */
static const int32_t calls_at_lookup[] = {8, 20, 48};
#define EARLY_LOOKUPS ((int)COUNT_OF(calls_at_lookup))

#define ALL_VERSIONS ((1 << VERSION_COUNT) - 1)
#define OPTIMIZED_VERSIONS (1 << VERSION_FIRST_OPTIMIZED | 1 << VERSION_LAST_OPTIMIZED)
#define HAS_BEEN_SOUGHT (1 << VERSION_COUNT)

static bool has_early_lookups;

void reuse_start(void) {
    has_early_lookups = !flags.CompileAtOnce && flags.CompileThreshold > calls_at_lookup[EARLY_LOOKUPS - 1];
    if (has_early_lookups) calls_before_engine = calls_at_lookup[0];
}

/* Two loops that share an entry only miss some code. */
static uint8_t *used_versions(MethodBody *body, int32_t osr_bci) {
    CompileHistory *history = history_of(body);
    return &history->used_versions[osr_bci == NO_OSR ? 0 : 1 + osr_bci % (COUNT_OF(history->used_versions) - 1)];
}

/* Using a version rules out the earlier one of its mode. Returns false if it was spent already. */
static bool spend(MethodBody *body, int32_t osr_bci, int version) {
    uint8_t spent = (uint8_t)(1 << version | 1 << (version & ~1));
    return !(__atomic_fetch_or(used_versions(body, osr_bci), spent, __ATOMIC_RELAXED) >> version & 1);
}

static int unused_versions(MethodBody *body, int32_t osr_bci) {
    if (!stored_is_usable()) return 0;
    if (osr_bci == NO_OSR && !body->stored_versions)
        body->stored_versions = HAS_BEEN_SOUGHT | stored_versions(body, NO_OSR);
    int versions = osr_bci == NO_OSR ? body->stored_versions & ALL_VERSIONS : stored_versions(body, osr_bci);
    return versions ? versions & ~LOAD_RELAXED(*used_versions(body, osr_bci)) : 0;
}

MAY_GC static bool install(Thread *t, MethodBody *body, int32_t osr_bci, int version) {
    if (has_security_manager()) return false; /* A sandboxed class might forge its fingerprint. */
    int64_t start = os_nanos();
    transitions_generate_stubs();
    Code *code = TRY(restore_code(t, body, osr_bci, version, interpreter_link));
    if (!spend(body, osr_bci, version)) return code_free(code), false;
    code->id = queue_take_id();
    code->has_old_profile = code->mode == MODE_OPTIMIZED && tiering_gains_from_profile(body);
    tiering_prepare_counter(code);
    TRY(code_install(code));
    log_restoration(code, os_nanos() - start);
    if (code->has_old_profile) queue_start_sampling();
    return true;
}

MAY_GC static bool install_best(Thread *t, MethodBody *body, int32_t osr_bci, int versions) {
    for (int version = VERSION_COUNT; version-- && !exception_is_pending(t);)
        if (versions >> version & 1 && install(t, body, osr_bci, version)) return true;
    return false;
}

bool reuse_stored_code(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode least) {
    body->early_lookups = EARLY_LOOKUPS;
    int wanted = least == MODE_BASELINE ? ALL_VERSIONS : OPTIMIZED_VERSIONS;
    return install_best(t, body, osr_bci, unused_versions(body, osr_bci) & wanted);
}

bool reuse_try_early(Thread *t, MethodBody *body) {
    int look = LOAD_RELAXED(body->early_lookups);
    if (!has_early_lookups || look == EARLY_LOOKUPS) return false;
    int versions = unused_versions(body, NO_OSR);
    bool is_last = !versions || install_best(t, body, NO_OSR, versions) || look == EARLY_LOOKUPS - 1;
    body->early_lookups = (uint8_t)(is_last ? EARLY_LOOKUPS : look + 1);
    body->calls_left = (is_last ? tiering_calls_until_hot() : calls_at_lookup[look + 1]) - calls_at_lookup[look];
    return true;
}

bool reuse_awaits_optimized(MethodBody *body) { return unused_versions(body, NO_OSR) & OPTIMIZED_VERSIONS; }

void reuse_no_more(MethodBody *body) {
    CompileHistory *history = history_of(body);
    for (size_t i = 0; i < COUNT_OF(history->used_versions); i++)
        STORE_RELAXED(history->used_versions[i], ALL_VERSIONS);
}

/* Baseline code that follows optimized code would be ready too late to be of use. The JDK's part is for every program,
 * so it holds nothing that a profile has shaped. Another run may be within the budget, and needs its counters. */
int8_t reuse_choose_version(const CompileTask *task) {
    MethodBody *body = task->body;
    bool is_optimized = task->mode == MODE_OPTIMIZED;
    if (task->mode == MODE_PROFILING || (!is_optimized && body->history->optimized_bytes)) return NO_VERSION;
    if (body->history->modes_over_budget) return NO_VERSION;
    if (is_optimized && records_are_for_jdk() && tiering_gains_from_profile(body)) return NO_VERSION;
    int first = is_optimized ? VERSION_FIRST_OPTIMIZED : VERSION_FIRST_BASELINE;
    if (spend(body, task->osr_bci, first)) return (int8_t)first;
    spend(body, task->osr_bci, first + 1);
    return (int8_t)(first + 1);
}
