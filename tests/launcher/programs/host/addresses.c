/* Hosts that have taken the addresses which the VM would like. */
#include "host.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define PAGE 4096
#define STRAY_PAGE_STRIDE (48 * MB)

static bool take(uintptr_t address, size_t bytes) {
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    return mmap((void *)address, bytes, PROT_NONE, options, -1, 0) != MAP_FAILED;
}

/* They cannot be touched, so any use of one by the VM is a crash. */
SCENARIO(stray_pages) {
    for (uintptr_t end = 32 * GB; end > STRAY_PAGE_STRIDE; end -= STRAY_PAGE_STRIDE) take(end - PAGE, PAGE);
    create();
    CHECK(guest("churn") && guest("exhaust") && guest("churn"));
}

SCENARIO(plain) {
    create();
    CHECK(guest("churn"));
}

/* As AddressSanitizer does. */
SCENARIO(no_room_below_16_tb) {
    CHECK(take(0x7fff8000, (size_t)16 << 40));
    create();
    CHECK(guest("churn") && guest("catchNull"));
}

/* The kernel starts the break anywhere in the first GB. */
SCENARIO(large_break) {
    CHECK(brk((void *)(1200 * MB)) == 0);
    create();
    CHECK(guest("churn"));
    CHECK(sbrk(300 * MB) != (void *)-1);
}

SCENARIO(no_low_memory_at_first) {
    static bool is_taken[2 * GB / MB];
    for (size_t i = 1; i < sizeof is_taken; i++) is_taken[i] = take(i * MB, MB);
    CHECK(try_to_create(NULL, 0) == JNI_ERR);
    for (size_t i = 1; i < sizeof is_taken; i++)
        if (is_taken[i]) munmap((void *)(i * MB), MB);
    create();
    CHECK(guest("catchNull"));
}

/* The limit counts what mlockall would touch, and what strict overcommit would charge. */
SCENARIO(data_limit) {
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){300 * MB, 300 * MB}) == 0);
    create();
    CHECK(guest("exhaust") && guest("catchNull") && guest("collectOnNewThread"));
}
