/* The entry of the methods that have no machine code. */
#include "arch/calls.h"
#include "arch/code_sync.h"
#include "base/os.h"

#include <string.h>
#include <sys/mman.h>

extern const char arch_jump_to_interpreter[];

const void *arch_enter_interpreter = arch_jump_to_interpreter;

bool arch_copy_interpreter_entry(void *page) {
#ifdef __aarch64__
    static const uint32_t jump_through_next_word[] = {0x58000050, 0xd61f0200}; /* ldr x16, .+8; br x16 */
#else
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
#endif
    const void *target = arch_jump_to_interpreter;
    TRY(os_map(AREA_CODE, page, OS_PAGE_BYTES));
    memcpy(mempcpy(page, jump_through_next_word, sizeof jump_through_next_word), &target, sizeof target);
    arch_code_written(page, sizeof jump_through_next_word);
    if (mprotect(page, OS_PAGE_BYTES, PROT_READ | PROT_EXEC) == 0) return true;
    os_unmap(AREA_CODE, page, OS_PAGE_BYTES);
    return false;
}
