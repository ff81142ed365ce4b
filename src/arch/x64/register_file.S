/* See arch/register_file.h. */
#include "arch/register_file.h"

#define TRAMPOLINE_RUN 24

        .intel_syntax noprefix
        .text

        .macro enter_frame
        .cfi_startproc
        push rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov rbp, rsp
        .cfi_def_cfa_register rbp
        .endm

        .macro leave_frame
        leave
        .cfi_def_cfa rsp, 8
        ret
        .cfi_endproc
        .endm

        .globl arch_call_with_file
        .hidden arch_call_with_file
        .type arch_call_with_file, @function
arch_call_with_file:
        enter_frame
        push rdi
        mov r10, rdi
        mov rcx, [r10 + FILE_STACK_BYTES]
        mov rsi, [r10 + FILE_STACK]
        sub rsp, rcx
        and rsp, -16
        jmp 2f
.Lcopy: mov rax, [rsi + rcx]
        mov [rsp + rcx], rax
2:      sub rcx, 8
        jge .Lcopy
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movq xmm\n, [r10 + FILE_VECTORS + 16 * \n]
        .endr
        mov rdi, [r10 + FILE_INTS]
        mov rsi, [r10 + FILE_INTS + 8]
        mov rdx, [r10 + FILE_INTS + 16]
        mov rcx, [r10 + FILE_INTS + 24]
        mov r8, [r10 + FILE_INTS + 32]
        mov r9, [r10 + FILE_INTS + 40]
        mov rax, [r10 + FILE_INTS + 48]
        call [r10]
        mov r10, [rbp - 8]
        mov [r10 + FILE_INT_RESULTS], rax
        mov [r10 + FILE_INT_RESULTS + 8], rdx
        movq [r10 + FILE_VECTOR_RESULTS], xmm0
        movq [r10 + FILE_VECTOR_RESULTS + 16], xmm1
        leave_frame
        .size arch_call_with_file, . - arch_call_with_file

/* r10 has the Trampoline. */
        .type arch_enter_from_trampoline, @function
arch_enter_from_trampoline:
        enter_frame
        sub rsp, FILE_BYTES
        mov [rsp + FILE_INTS], rdi
        mov [rsp + FILE_INTS + 8], rsi
        mov [rsp + FILE_INTS + 16], rdx
        mov [rsp + FILE_INTS + 24], rcx
        mov [rsp + FILE_INTS + 32], r8
        mov [rsp + FILE_INTS + 40], r9
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movq [rsp + FILE_VECTORS + 16 * \n], xmm\n
        .endr
        lea rax, [rbp + 16]
        mov [rsp + FILE_STACK], rax
        mov rdi, r10
        mov rsi, rsp
        call [r10 + TRAMPOLINE_RUN]
        mov rax, [rsp + FILE_INT_RESULTS]
        mov rdx, [rsp + FILE_INT_RESULTS + 8]
        movq xmm0, [rsp + FILE_VECTOR_RESULTS]
        movq xmm1, [rsp + FILE_VECTOR_RESULTS + 16]
        leave_frame
        .size arch_enter_from_trampoline, . - arch_enter_from_trampoline

        .section .data.rel.ro, "aw"
        .balign 16
        .globl arch_trampoline
        .hidden arch_trampoline
arch_trampoline:
.Lstart: lea r10, [rip + .Lstart]
        jmp [r10 + 16]
        .balign 16, 0xcc
        .quad arch_enter_from_trampoline
        .quad 0

        .section .note.GNU-stack, "", @progbits
