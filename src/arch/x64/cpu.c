#include "arch/cpu.h"

#include <cpuid.h>

CpuFeatures cpu;

void cpu_detect(bool baseline, bool allows_avx512) {
    if (baseline) return;
    unsigned a, b, c = 0, d;
    __get_cpuid(0x80000001, &a, &b, &c, &d);
    __builtin_cpu_init();
    unsigned basic = 0, extended = 0, wide = 0;
    __get_cpuid(1, &a, &b, &basic, &d);
    __get_cpuid_count(7, 0, &a, &extended, &wide, &d);
    cpu = (CpuFeatures){
        .vectors = __builtin_cpu_supports("avx2"),
        .crc32 = __builtin_cpu_supports("pclmul"),
        .crc32c = __builtin_cpu_supports("sse4.2"),
        .rounding = __builtin_cpu_supports("sse4.1"),
        .sse4_1 = __builtin_cpu_supports("sse4.1"),
        .popcnt = __builtin_cpu_supports("popcnt"),
        .lzcnt = c & bit_LZCNT,
        .bmi1 = __builtin_cpu_supports("bmi"),
        .bmi2 = __builtin_cpu_supports("bmi2"),
        .fma = __builtin_cpu_supports("fma"),
        .f16c = basic & bit_F16C && __builtin_cpu_supports("avx"),
        .avx2 = __builtin_cpu_supports("avx2"),
        .avx512 = allows_avx512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("bmi2"),
        .sse4_2 = __builtin_cpu_supports("sse4.2"),
        .pclmul = __builtin_cpu_supports("pclmul"),
        .aes = __builtin_cpu_supports("aes"),
        .vaes = __builtin_cpu_supports("avx2") && wide & bit_VAES && wide & bit_VPCLMULQDQ,
        .sha = extended & bit_SHA,
    };
    unsigned later = bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ;
    cpu.avx512_vbmi2 = cpu.avx512 && extended & bit_AVX512DQ && extended & bit_AVX512CD && (wide & later) == later;
}
