#include "arch/cpu.h"

#include <sys/platform/x86.h>

CpuFeatures cpu;

/* The C library has asked the processor already. Asking again is slow in a virtual machine, where CPUID traps. */
void cpu_detect(bool baseline, bool allows_avx512) {
    if (baseline) return;
    cpu = (CpuFeatures){
        .vectors = CPU_FEATURE_ACTIVE(AVX2),
        .crc32 = CPU_FEATURE_ACTIVE(PCLMULQDQ),
        .crc32c = CPU_FEATURE_ACTIVE(SSE4_2),
        .rounding = CPU_FEATURE_ACTIVE(SSE4_1),
        .sse4_1 = CPU_FEATURE_ACTIVE(SSE4_1),
        .popcnt = CPU_FEATURE_ACTIVE(POPCNT),
        .lzcnt = CPU_FEATURE_ACTIVE(LZCNT),
        .bmi1 = CPU_FEATURE_ACTIVE(BMI1),
        .bmi2 = CPU_FEATURE_ACTIVE(BMI2),
        .fma = CPU_FEATURE_ACTIVE(FMA),
        .f16c = CPU_FEATURE_ACTIVE(F16C),
        .avx2 = CPU_FEATURE_ACTIVE(AVX2),
        .avx512 = allows_avx512 && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(AVX512BW) &&
                  CPU_FEATURE_ACTIVE(AVX512VL) && CPU_FEATURE_ACTIVE(BMI2),
        .byte_shuffles = CPU_FEATURE_ACTIVE(SSE4_2),
        .pclmul = CPU_FEATURE_ACTIVE(PCLMULQDQ),
        .aes = CPU_FEATURE_ACTIVE(AES),
        .vaes = CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(VAES) && CPU_FEATURE_ACTIVE(VPCLMULQDQ),
        .sha = CPU_FEATURE_ACTIVE(SHA),
    };
    cpu.avx512_vbmi2 = cpu.avx512 && CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512CD) &&
                       CPU_FEATURE_ACTIVE(AVX512_VBMI) && CPU_FEATURE_ACTIVE(AVX512_VBMI2) &&
                       CPU_FEATURE_ACTIVE(AVX512_BITALG) && CPU_FEATURE_ACTIVE(AVX512_VPOPCNTDQ);
}
