/* See arch/calls.h, call_on_stack.h, resume_frames.h and register_file.h. The registers are those of
 * jit/aarch64/registers.h: x9 has the Method and later the result, and x28 has the thread. */
#include "arch/calls.h"
#include "arch/register_file.h"

#define TRAMPOLINE_RUN 24

        .macro function name
        .balign 16
        .globl \name
        .hidden \name
        .type \name, %function
\name:
        .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro enter_frame
        stp x29, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov x29, sp
        .cfi_def_cfa_register x29
        .endm

        .macro leave_frame
        mov sp, x29
        ldp x29, x30, [sp], 16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
        .endm

/* x0 to x7, by ldp or stp. */
        .macro int_arguments op, base, offset
        \op x0, x1, [\base, \offset]
        \op x2, x3, [\base, \offset + 16]
        \op x4, x5, [\base, \offset + 32]
        \op x6, x7, [\base, \offset + 48]
        .endm

/* Those that C keeps, below the frame pointer. */
        .macro kept_registers op
        \op x19, x20, [x29, -16]
        \op x21, x22, [x29, -32]
        \op x23, x24, [x29, -48]
        \op x25, x26, [x29, -64]
        \op x27, x28, [x29, -80]
        \op d8, d9, [x29, -96]
        \op d10, d11, [x29, -112]
        \op d12, d13, [x29, -128]
        \op d14, d15, [x29, -144]
        .endm

/* Copies x12 bytes from x13 to the top of the stack. */
        .macro push_arguments
        sub x14, sp, x12
        and sp, x14, -16
        b 2f
1:      ldr x14, [x13, x12]
        str x14, [sp, x12]
2:      subs x12, x12, 8
        b.ge 1b
        .endm

/* Calls x0 with the Arguments at x1. A CallResult comes back in x0 and x1. */
        .macro call_with_arguments
        mov x11, x0
        mov x10, x1
        ldr w12, [x10, ARGUMENTS_STACK_COUNT]
        lsl x12, x12, 3
        add x13, x10, ARGUMENTS_STACK
        push_arguments
        int_arguments ldp, x10, 0
        ldp d0, d1, [x10, 64]
        ldp d2, d3, [x10, 80]
        ldp d4, d5, [x10, 96]
        ldp d6, d7, [x10, 112]
        blr x11
        fmov x1, d0
        .endm

        .text
function arch_call_c
        enter_frame
        call_with_arguments
        leave_frame
        ret
end arch_call_c

function arch_call
        enter_frame
        sub sp, sp, 144
        kept_registers stp
        mov x28, x2
        mov x9, x3
        dmb ishst                       /* As asm_publish. */
        call_with_arguments
        mov x0, x9
        kept_registers ldp
        leave_frame
        ret
end arch_call

function arch_jump_to_interpreter
        adrp x16, arch_interpreter_stub
        ldr x16, [x16, :lo12:arch_interpreter_stub]
        br x16
end arch_jump_to_interpreter

function arch_call_on_stack
        enter_frame
        mov sp, x1
        blr x0
        leave_frame
        ret
end arch_call_on_stack

function arch_resume_frames
        enter_frame
        sub sp, sp, x1
        mov x9, x2
        mov x1, x29
        mov x2, x3
        blr x9
        dmb ishst                       /* As in stub_emit_return. */
        mov x29, x0
        mov x9, x1
        fmov d0, x1
        leave_frame
        br x30                          /* No call came from there, so a return would be mispredicted. */
end arch_resume_frames

function arch_leave_stub
        mov x28, x0
        mov x29, x1
        leave_frame
        br x30
end arch_leave_stub

function arch_call_with_file
        enter_frame
        str x0, [sp, -16]!
        mov x10, x0
        ldp x12, x13, [x10, FILE_STACK_BYTES]
        push_arguments
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        ldr d\n, [x10, FILE_VECTORS + 16 * \n]
        .endr
        int_arguments ldp, x10, FILE_INTS
        ldr x8, [x10, FILE_INTS + 64]
        ldr x11, [x10]
        blr x11
        ldr x10, [x29, -16]
        stp x0, x1, [x10, FILE_INT_RESULTS]
        .irp n, 0, 1, 2, 3
        str d\n, [x10, FILE_VECTOR_RESULTS + 16 * \n]
        .endr
        leave_frame
        ret
end arch_call_with_file

/* x10 has the Trampoline. */
function arch_enter_from_trampoline
        enter_frame
        sub sp, sp, FILE_BYTES
        int_arguments stp, sp, FILE_INTS
        str x8, [sp, FILE_INTS + 64]
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        str d\n, [sp, FILE_VECTORS + 16 * \n]
        .endr
        add x9, x29, 16
        str x9, [sp, FILE_STACK]
        mov x0, x10
        mov x1, sp
        ldr x9, [x10, TRAMPOLINE_RUN]
        blr x9
        ldp x0, x1, [sp, FILE_INT_RESULTS]
        .irp n, 0, 1, 2, 3
        ldr d\n, [sp, FILE_VECTOR_RESULTS + 16 * \n]
        .endr
        leave_frame
        ret
end arch_enter_from_trampoline

        .section .data.rel.ro, "aw"
        .balign 16
        .globl arch_trampoline
        .hidden arch_trampoline
arch_trampoline:
        adr x10, .
        ldr x16, [x10, 16]
        br x16
        brk 0
        .quad arch_enter_from_trampoline
        .quad 0

        .bss
        .balign 8
        .globl arch_interpreter_stub
        .hidden arch_interpreter_stub
arch_interpreter_stub:
        .zero 8

        .section .note.GNU-stack, "", %progbits
