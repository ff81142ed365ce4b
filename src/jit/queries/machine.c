#include "jit/queries/machine.h"

#include "heap/barrier.h"

#define FEATURE_COUNT (sizeof cpu / sizeof(bool))
_Static_assert(FEATURE_COUNT + BARRIER_COUNT <= 64, "each has a bit");

static __thread MachineReads own_reads;

static bool is_granted(size_t place) {
    if (place < FEATURE_COUNT) return ((const bool *)&cpu)[place];
    const bool *is_in_use = barriers[place - FEATURE_COUNT].is_in_use;
    return !is_in_use || *is_in_use;
}

static bool ask(size_t place) {
    bool answer = is_granted(place);
    own_reads.asked |= (uint64_t)1 << place;
    own_reads.granted |= (uint64_t)answer << place;
    return answer;
}

bool query_cpu_feature(const bool *feature) { return ask((size_t)(feature - (const bool *)&cpu)); }

bool query_uses_barrier(BarrierKind kind) { return ask(FEATURE_COUNT + kind); }

void machine_reads_clear(void) { own_reads = (MachineReads){0}; }

MachineReads machine_reads(void) { return own_reads; }

/* Code may do without a feature of the processor, and may have the barriers of a marking that never begins. */
static bool only_costs_speed(size_t place, bool was_granted) {
    if (place < FEATURE_COUNT) return !was_granted;
    return was_granted && barriers[place - FEATURE_COUNT].is_in_use == &barrier_has_satb;
}

bool machine_suits(MachineReads reads, bool as_fast) {
    for (uint64_t left = reads.asked; left; left &= left - 1) {
        size_t place = (size_t)__builtin_ctzll(left);
        bool was_granted = reads.granted >> place & 1;
        if (was_granted != is_granted(place) && (as_fast || !only_costs_speed(place, was_granted))) return false;
    }
    return true;
}
