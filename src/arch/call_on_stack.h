#pragma once

/* Runs `body` on the stack that ends at `top`, which is aligned to 16. An unwinder finds its way back to the caller. */
void arch_call_on_stack(void (*body)(void), void *top);
