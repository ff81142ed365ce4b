/* See arch/calls.h. */
#include "arch/calls.h"

        .intel_syntax noprefix
        .text

        .globl arch_call
        .hidden arch_call
        .type arch_call, @function
        .globl arch_call_c
        .hidden arch_call_c
arch_call_c:
arch_call:
        .cfi_startproc
        push rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov rbp, rsp
        .cfi_def_cfa_register rbp
        push rbx
        push r12
        push r13
        push r14
        push r15
        push rax                        /* Aligns the stack. */
        .cfi_offset rbx, -24
        .cfi_offset r12, -32
        .cfi_offset r13, -40
        .cfi_offset r14, -48
        .cfi_offset r15, -56
        mov r11, rdi
        mov r10, rsi
        mov r15, rdx
        mov rax, rcx
        mov ecx, [r10 + ARGUMENTS_STACK_COUNT]
        test ecx, ecx
        jnz 3f
1:      cmp dword ptr [r10 + ARGUMENTS_FLOAT_COUNT], 0
        je 2f
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movsd xmm\n, [r10 + 8 * (INT_ARGUMENT_REGISTERS + \n)]
        .endr
2:      mov rdi, [r10]
        mov rsi, [r10 + 8]
        mov rdx, [r10 + 16]
        mov rcx, [r10 + 24]
        mov r8, [r10 + 32]
        mov r9, [r10 + 40]
        call r11
        mov rbx, [rbp - 8]
        mov r12, [rbp - 16]
        mov r13, [rbp - 24]
        mov r14, [rbp - 32]
        mov r15, [rbp - 40]
        .cfi_remember_state
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_restore_state
3:      test cl, 1
        jz 4f
        push rax
4:      push qword ptr [r10 + ARGUMENTS_STACK + 8 * rcx - 8]
        dec ecx
        jnz 4b
        jmp 1b
        .cfi_endproc
        .size arch_call, . - arch_call

        .globl arch_jump_to_interpreter
        .hidden arch_jump_to_interpreter
        .type arch_jump_to_interpreter, @function
arch_jump_to_interpreter:
        jmp [rip + arch_interpreter_stub]
        .size arch_jump_to_interpreter, . - arch_jump_to_interpreter

        .bss
        .balign 8
        .globl arch_interpreter_stub
        .hidden arch_interpreter_stub
arch_interpreter_stub:
        .zero 8

        .section .note.GNU-stack, "", @progbits
