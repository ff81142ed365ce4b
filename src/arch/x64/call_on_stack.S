/* See arch/call_on_stack.h. */
        .intel_syntax noprefix
        .text

        .globl arch_call_on_stack
        .hidden arch_call_on_stack
        .type arch_call_on_stack, @function
arch_call_on_stack:
        .cfi_startproc
        push rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov rbp, rsp
        .cfi_def_cfa_register rbp
        mov rsp, rsi
        call rdi
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_endproc
        .size arch_call_on_stack, . - arch_call_on_stack

        .section .note.GNU-stack, "", @progbits
