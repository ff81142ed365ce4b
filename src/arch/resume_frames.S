/* See resume_frames.h. */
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
        ret
        .cfi_endproc
        .size arch_resume_frames, . - arch_resume_frames

        .section .note.GNU-stack, "", @progbits
