/* What all stored code of one run has in common. */
#include "arch/calls.h"
#include "base/flags.h"
#include "base/release.h"
#include "cache/records.h"
#include "heap/barrier.h"
#include "jit/backend/stubs.h"
#include "jit/compile_commands.h"
#include "jit/stored/format.h"
#include "jit/stored/stored.h"
#include "link/versions.h"
#include "model/agent_notices.h"
#include "model/well_known.h"

static uint64_t setting; /* A hash of all else that shapes code; 0 while there is none. */

void stored_start(void) {
    if (flags.CompileAtOnce || flags.DeoptimizeAtRandom || flags.DisablePasses || flags.PrintIR || flags.VerifyIR ||
        flags_given.CompileFirst || flags_given.CompileLast)
        return;
    uint64_t parts[] = {card_table_is_near() ? (uintptr_t)card_table : 0,
                        ref_encoding.shift,
                        ref_encoding.base != 0,
                        jdk_release.bit,
                        flags.TieredStopAtLevel > 1,
                        known.Class->fingerprint,
                        compile_commands_hash(),
                        hash_content(0, &offsets, sizeof offsets)};
    STORE_RELEASE(setting, hash_content(0, parts, sizeof parts) | 1);
}

static bool agents_need_other_code(void) {
    return agent_needs.locals || agent_needs.watches || agent_needs.virtual_threads;
}

bool stored_serves(const MethodBody *body) {
    return LOAD_ACQUIRE(setting) && !agents_need_other_code() && pool_is_first_version(body->pool);
}

uint64_t stored_key(const MethodBody *body, int32_t osr_bci, int version) {
    const Class *holder = body->method->holder;
    uint64_t parts[] = {holder->fingerprint, (uint64_t)(body->method - holder->methods), (uint64_t)osr_bci,
                        (uint64_t)version};
    return record_key(RECORD_CODE, hash_content(setting, parts, sizeof parts));
}

uint8_t stored_versions(const MethodBody *body, int32_t osr_bci) {
    uint8_t versions = 0;
    for (int version = 0; stored_serves(body) && version < VERSION_COUNT; version++) {
        if (version == VERSION_FIRST_THOROUGH && !(versions >> VERSION_FIRST_OPTIMIZED)) break; /* It comes of that. */
        versions |= (uint8_t)(record_exists(stored_key(body, osr_bci, version)) << version);
    }
    return versions;
}

const void *stub_numbered(uint32_t number) {
    const void *const others[] = {arch_interpreter_stub, stubs.trap, stubs.unwind, stubs.is_subtype, stubs.dirty_card};
    if (number < RUNTIME_CALL_COUNT) return stubs.runtime[number];
    return number - RUNTIME_CALL_COUNT < COUNT_OF(others) ? others[number - RUNTIME_CALL_COUNT] : NULL;
}
