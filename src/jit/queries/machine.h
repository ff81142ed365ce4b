/* What the compiler asks about the processor and about the collector's barriers. Each answer is noted for the thread's
 * compilation, so that stored code serves every machine and collector that agree in what this one method asked. */
#pragma once

#include "arch/cpu.h"
#include "jit/barriers.h"

bool query_cpu_feature(const bool *feature); /* A member of `cpu`. */
#define CPU_HAS(feature) query_cpu_feature(&cpu.feature)
bool query_uses_barrier(BarrierKind kind);

/* A bit for each feature, and then one for each barrier. */
typedef struct {
    uint64_t asked, granted;
} MachineReads;

void machine_reads_clear(void);
MachineReads machine_reads(void); /* The calling thread's, since then. */
/* Whether code that got those answers runs correctly here. `as_fast` also refuses it if this run would do better. */
bool machine_suits(MachineReads reads, bool as_fast);
