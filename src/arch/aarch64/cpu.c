#include "arch/cpu.h"

#include <sys/auxv.h>

CpuFeatures cpu;

void cpu_detect(bool baseline, UNUSED bool allows_avx512) {
    if (baseline) return;
    cpu = (CpuFeatures){
        .rounding = true, .popcnt = true, .fma = true, .f16c = true, .lse = getauxval(AT_HWCAP) & HWCAP_ATOMICS};
}
