#include "arch/cpu.h"

#include <sys/auxv.h>

CpuFeatures cpu;

void cpu_detect(bool baseline, UNUSED bool allows_avx512) {
    if (baseline) return;
    unsigned long has = getauxval(AT_HWCAP);
    cpu = (CpuFeatures){
        .vectors = true, .byte_shuffles = true, .rounding = true, .popcnt = true, .fma = true, .f16c = true};
    cpu.crc32 = cpu.crc32c = has & HWCAP_CRC32;
    cpu.aes = has & HWCAP_AES;
    cpu.pclmul = has & HWCAP_PMULL;
    cpu.sha = has & HWCAP_SHA2;
    cpu.lse = has & HWCAP_ATOMICS;
}
