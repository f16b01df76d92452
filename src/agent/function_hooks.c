#include "agent/function_hooks.h"

// SSE instructions leave the rest of a wider register as it is, and the agent has no x87 code, so
// saving the xmm registers keeps every floating-point argument and result.
#ifdef __AVX__
#error "build the agent without AVX: it would clear the upper halves of the program's registers"
#endif

// clang-format off
__asm__(".macro save_registers\n"
        "  lea -8(%rsp), %rsp\n .cfi_def_cfa_offset 16\n"
        "  push %rbp\n .cfi_def_cfa_offset 24\n .cfi_offset rbp, -24\n"
        "  mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n"
        "  .irp name, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n push %\\name\n .endr\n"
        "  mov %rsp, %rdi\n"
        "  sub $256, %rsp\n and $-16, %rsp\n"
        "  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps %xmm\\number, 16 * \\number(%rsp)\n"
        "  .endr\n"
        ".endm\n"

        ".macro restore_registers\n"
        "  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps 16 * \\number(%rsp), %xmm\\number\n"
        "  .endr\n"
        "  lea -72(%rbp), %rsp\n"
        "  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n pop %\\name\n .endr\n"
        "  pop %rbp\n .cfi_def_cfa rsp, 16\n .cfi_restore rbp\n"
        "  lea 8(%rsp), %rsp\n .cfi_def_cfa_offset 8\n"
        ".endm\n"

        ".pushsection wick_hooks, \"ax\", @progbits\n"
        ".hidden function_entry_hook\n .globl function_entry_hook\n"
        ".type function_entry_hook, @function\n"
        "function_entry_hook:\n .cfi_startproc\n"
        "  endbr64\n"
        "  save_registers\n"
        "  call function_calls_enter\n"
        "  mov %rax, 8(%rbp)\n" // over the tag; the red zone keeps it from signal handlers
        "  restore_registers\n"
        "  jmp *-8(%rsp)\n"
        ".cfi_endproc\n .size function_entry_hook, . - function_entry_hook\n"

        ".hidden function_return_hook\n .globl function_return_hook\n"
        ".type function_return_hook, @function\n"
        "function_return_hook:\n .cfi_startproc\n"
        "  save_registers\n"
        "  call function_calls_return\n"
        "  restore_registers\n"
        "  ret\n"
        ".cfi_endproc\n .size function_return_hook, . - function_return_hook\n"
        ".popsection");
// clang-format on
