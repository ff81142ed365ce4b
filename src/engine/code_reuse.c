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

#include <string.h>

/* A method looks for stored code at these calls. It tries more than once, because the code can be used only when all
 * the classes that it mentions have been loaded. */
static const int32_t calls_at_lookup[] = {8, 20, 48};
#define EARLY_LOOKUPS ((int)COUNT_OF(calls_at_lookup))

#define ALL_VERSIONS ((1 << VERSION_COUNT) - 1)
#define VERSIONS_BELOW(version) ((1 << (version)) - 1)
#define OPTIMIZED_VERSIONS (ALL_VERSIONS & ~VERSIONS_BELOW(VERSION_FIRST_OPTIMIZED))
#define HAS_BEEN_SOUGHT (1 << VERSION_COUNT)

static bool has_early_lookups;

void reuse_start(void) {
    has_early_lookups = !flags.CompileAtOnce && flags.CompileThreshold > calls_at_lookup[EARLY_LOOKUPS - 1];
    if (has_early_lookups) calls_before_engine = calls_at_lookup[0];
}

/* Two loops may share an entry. The worst that follows is that one of them misses its stored code. */
static uint8_t *used_versions(MethodBody *body, int32_t osr_bci) {
    CompileHistory *history = history_of(body);
    return &history->used_versions[osr_bci == NO_OSR ? 0 : 1 + osr_bci % (COUNT_OF(history->used_versions) - 1)];
}

/* Using a version rules out the earlier one of its mode. Returns false if it was used already. */
static bool mark_used(MethodBody *body, int32_t osr_bci, int version) {
    uint8_t used = (uint8_t)(1 << version | 1 << (version & ~1));
    return !(__atomic_fetch_or(used_versions(body, osr_bci), used, RELAXED_COUNT) >> version & 1);
}

static int unused_versions(MethodBody *body, int32_t osr_bci) {
    if (!stored_serves(body)) return 0;
    if (osr_bci == NO_OSR && !body->stored_versions)
        body->stored_versions = HAS_BEEN_SOUGHT | stored_versions(body, NO_OSR);
    int versions = osr_bci == NO_OSR ? body->stored_versions & ALL_VERSIONS : stored_versions(body, osr_bci);
    return versions ? versions & ~LOAD_HINT(*used_versions(body, osr_bci)) : 0;
}

MAY_GC static bool install(Thread *t, MethodBody *body, int32_t osr_bci, int version) {
    if (has_security_manager()) return false; /* A sandboxed class might forge its fingerprint. */
    int64_t start = os_nanos();
    transitions_generate_stubs();
    Code *code = TRY(restore_code(t, body, osr_bci, version, interpreter_link));
    if (!mark_used(body, osr_bci, version)) {
        code_free(code);
        return false;
    }
    if (version >= VERSION_FIRST_THOROUGH) {
        reuse_only_thorough(body);
        /* The counts that shaped it are not stored, so if it has to go, the method starts from ordinary code. */
        STORE_HINT(body->history->heat, HEAT_ORDINARY);
    }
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
    int lookup = LOAD_HINT(body->early_lookups);
    if (!has_early_lookups || lookup == EARLY_LOOKUPS) return false;
    int versions = unused_versions(body, NO_OSR);
    bool is_last = !versions || install_best(t, body, NO_OSR, versions) || lookup == EARLY_LOOKUPS - 1;
    body->early_lookups = (uint8_t)(is_last ? EARLY_LOOKUPS : lookup + 1);
    body->calls_left = (is_last ? tiering_calls_until_hot() : calls_at_lookup[lookup + 1]) - calls_at_lookup[lookup];
    return true;
}

bool reuse_awaits_optimized(MethodBody *body) { return unused_versions(body, NO_OSR) & OPTIMIZED_VERSIONS; }

void reuse_no_more(MethodBody *body) {
    STORE_HINT(*used_versions(body, NO_OSR), ALL_VERSIONS);
    reuse_no_more_loops(body);
}

void reuse_no_more_loops(MethodBody *body) {
    CompileHistory *history = history_of(body);
    for (size_t i = 1; i < COUNT_OF(history->used_versions); i++) STORE_HINT(history->used_versions[i], ALL_VERSIONS);
}

void reuse_start_over(MethodBody *body) {
    memset(body->history->used_versions, 0, sizeof body->history->used_versions);
    body->early_lookups = 0;
    body->calls_left = calls_before_engine;
}

void reuse_only_thorough(MethodBody *body) {
    __atomic_fetch_or(used_versions(body, NO_OSR), VERSIONS_BELOW(VERSION_FIRST_THOROUGH), RELAXED_COUNT);
}

int8_t reuse_choose_version(const CompileTask *task) {
    MethodBody *body = task->body;
    bool is_optimized = task->mode == MODE_OPTIMIZED;
    if (task->mode == MODE_PROFILING || (task->is_thorough && task->osr_bci != NO_OSR)) return NO_VERSION;
    /* In a later run, baseline code that was made after optimized code would become usable too late to help. */
    if (!is_optimized && body->history->optimized_bytes) return NO_VERSION;
    /* A method that is over the budget gets code with no countdown, which a later run would never optimize. */
    if (body->history->modes_over_budget) return NO_VERSION;
    /* The JDK's part of the cache serves every program, so it holds nothing that one program's profile has shaped. */
    if (is_optimized && records_are_for_jdk() && tiering_gains_from_profile(body)) return NO_VERSION;
    int first = task->is_thorough ? VERSION_FIRST_THOROUGH
                : is_optimized    ? VERSION_FIRST_OPTIMIZED
                                  : VERSION_FIRST_BASELINE;
    if (mark_used(body, task->osr_bci, first)) return (int8_t)first;
    mark_used(body, task->osr_bci, first + 1);
    return (int8_t)(first + 1);
}
