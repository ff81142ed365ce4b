/* The entry of the methods that have no machine code. */
#include "arch/calls.h"
#include "base/os.h"

#include <string.h>
#include <sys/mman.h>

extern const char arch_jump_to_interpreter[];

const void *arch_enter_interpreter = arch_jump_to_interpreter;

bool arch_copy_interpreter_entry(void *page) {
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    const void *target = arch_jump_to_interpreter;
    TRY(os_map(AREA_CODE, page, OS_PAGE_BYTES));
    memcpy(mempcpy(page, jump_through_next_word, sizeof jump_through_next_word), &target, sizeof target);
    if (mprotect(page, OS_PAGE_BYTES, PROT_READ | PROT_EXEC) == 0) return true;
    os_unmap(AREA_CODE, page, OS_PAGE_BYTES);
    return false;
}
