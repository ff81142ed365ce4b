/* See arch/resume_frames.h. */
        .intel_syntax noprefix
        .text

        .globl arch_resume_frames
        .hidden arch_resume_frames
        .type arch_resume_frames, @function
arch_resume_frames:
        .cfi_startproc
        push rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov rbp, rsp
        .cfi_def_cfa_register rbp
        sub rsp, rsi
        mov rax, rdx
        mov rsi, rbp
        mov rdx, rcx
        call rax
        mov rbp, rax
        mov rax, rdx
        movq xmm0, rdx
        leave
        .cfi_def_cfa rsp, 8
        pop rcx                         /* No call came from there, so a return would be mispredicted. */
        .cfi_def_cfa_offset 0
        .cfi_register rip, rcx
        jmp rcx
        .cfi_endproc
        .size arch_resume_frames, . - arch_resume_frames

        .globl arch_leave_stub
        .hidden arch_leave_stub
        .type arch_leave_stub, @function
arch_leave_stub:
        mov r15, rdi
        mov rbp, rsi
        leave
        pop rcx
        jmp rcx
        .size arch_leave_stub, . - arch_leave_stub

        .section .note.GNU-stack, "", @progbits
