#include "arch/cpu.h"

#include <cpuid.h>

CpuFeatures cpu;

void cpu_detect(bool baseline) {
    if (baseline) return;
    unsigned a, b, c = 0, d;
    __get_cpuid(0x80000001, &a, &b, &c, &d);
    __builtin_cpu_init();
    cpu = (CpuFeatures){
        .sse4_1 = __builtin_cpu_supports("sse4.1"),
        .popcnt = __builtin_cpu_supports("popcnt"),
        .lzcnt = c & bit_LZCNT,
        .bmi1 = __builtin_cpu_supports("bmi"),
        .bmi2 = __builtin_cpu_supports("bmi2"),
        .fma = __builtin_cpu_supports("fma"),
        .avx2 = __builtin_cpu_supports("avx2"),
    };
}
