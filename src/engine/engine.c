#include "engine/engine.h"

#include "arch/code_sync.h"
#include "arch/context.h"
#include "arch/cpu.h"
#include "base/console.h"
#include "base/flags.h"
#include "engine/code_reuse.h"
#include "engine/installed.h"
#include "engine/log.h"
#include "engine/queue.h"
#include "engine/tiering.h"
#include "jit/backend/stubs.h"
#include "jit/compiler.h"
#include "jit/history.h"
#include "jit/stored/stored.h"
#include "model/code_cache.h"

#include <stdio.h>

#define SMALLEST_CODE_CACHE (64 * KB)

static void drop_dead_code(void) {
    queue_forget_dead_classes();
    history_forget_dead_classes();
    drop_invalid_code();
}

MAY_GC static void evict_code(Thread *t) { code_sweep(t, EVICT_ALL); }

static bool is_compiler_on;

const char *engine_initialize(void) {
    if (flags.UseCompiler && !arch_can_sync_code()) {
        flags.UseCompiler = false;
        if (flags.PrintWarnings)
            fprintf(console_errors(),
                    "Tenure warning: nothing is compiled, so the program will be slow: on this processor compiled code "
                    "needs the system call membarrier, which the kernel or its sandbox refuses\n");
    }
    is_compiler_on = flags.UseCompiler && flags.TieredStopAtLevel;
    if (!is_compiler_on) return NULL;
    if (flags.ReservedCodeCacheSize < SMALLEST_CODE_CACHE)
        return "Invalid ReservedCodeCacheSize: it must be at least 64k";
    if (!flags_given.ReservedCodeCacheSize)
        flags.ReservedCodeCacheSize = MIN(flags.ReservedCodeCacheSize, os_address_space_limit() / 16 & -MB);
    if (flags.DisablePasses && !are_names_of_passes(flags.DisablePasses))
        return "Invalid DisablePasses: docs/compiler.md lists the passes";
    flags.ReservedCodeCacheSize = MIN(flags.ReservedCodeCacheSize, CALL_REACH_BYTES);
    if (!code_cache_initialize(flags.ReservedCodeCacheSize))
        return "Could not reserve executable memory for compiled code; -Xint needs none";
    if (flags.CompileAtOnce) flags.BackgroundCompilation = false;

    cpu_detect(!flags.UseCpuFeatures, flags.UseAVX512);
    log_start();
    calls_before_engine = tiering_calls_until_hot();
    reuse_start();
    hooks.method_is_hot = tiering_method_is_hot;
    hooks.loop_is_hot = tiering_loop_is_hot;
    hooks.class_added = invalidate_for_class;
    hooks.call_site_changed = invalidate_for_call_site;
    hooks.drop_dead_code = drop_dead_code;
    hooks.evict_code = evict_code;
    return NULL;
}

void engine_start(UNUSED Thread *t) {
    if (!is_compiler_on) return;
    stored_start();
    tiering_start();
}

void engine_loosen_final(Thread *t, const Field *field) {
    Class *holder = field->holder;
    if ((field->access & (ACC_STATIC | ACC_FINAL)) != (ACC_STATIC | ACC_FINAL) || finals_are_trusted(holder)) return;
    STORE_ORDERED_BY(hierarchy_lock, holder->has_loose_finals, true);
    invalidate_for_loose_finals(t, holder);
}

bool engine_describe_pc(const void *pc, char *text, size_t capacity) {
    const Code *code = code_find(pc);
    if (!code) return false;
    int length = snprintf(text, capacity, "compilation %u + %#tx: ", code->id, (const uint8_t *)pc - code->start);
    if ((size_t)length < capacity) describe_body(code->body, text + length, capacity - (size_t)length);
    return true;
}

bool engine_handle_fault(UNUSED int signal, void *context) {
    const uint8_t *after = context_pc(context) + 1;
    const Code *code = code_find(after);
    const Safepoint *safepoint = code ? code_safepoint(code, after) : NULL;
    if (!safepoint || safepoint->kind != SAFEPOINT_TRAP) return false;
    context_call(context, stubs.trap, after);
    return true;
}

EngineCounters engine_counters(void) {
    return (EngineCounters){queue_compile_nanos(), code_cache_used_bytes(), code_cache_peak_bytes(),
                            queue_compile_counts()};
}
