// The way from a patched function into the agent, and from a stub.
//
// Both hooks preserve every register, not just those that the ABI asks for: a compiler that has
// seen the callee keeps values in whichever ones it leaves alone.
#pragma once

#include <stdint.h>

// What the hooks put on the stack, below the return address.
struct function_registers {
    uint64_t arguments[6];
    uint64_t rax, r10, r11, rbp;
    uint64_t tag; // of the patch
    uint64_t return_address;
    uint64_t stack_arguments[];
};

// For patch_entry_tagged. It goes on where function_calls_enter says.
void function_entry_hook(void);

// SSE instructions leave the rest of a wider register as it is, and the agent has no x87 code, so
// saving the xmm registers keeps every floating-point argument and result.
#ifdef __AVX__
#error "build the agent without AVX: it would clear the upper halves of the program's registers"
#endif

// clang-format off
#define FUNCTION_HOOK_MACROS \
    ".macro save_registers\n" \
    "  lea -8(%rsp), %rsp\n .cfi_def_cfa_offset 16\n" \
    "  push %rbp\n .cfi_def_cfa_offset 24\n .cfi_offset rbp, -24\n" \
    "  mov %rsp, %rbp\n .cfi_def_cfa_register rbp\n" \
    "  .irp name, r11, r10, rax, r9, r8, rcx, rdx, rsi, rdi\n push %\\name\n .endr\n" \
    "  mov %rsp, %rdi\n" \
    "  sub $256, %rsp\n and $-16, %rsp\n" \
    "  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" \
    "    movaps %xmm\\number, 16 * \\number(%rsp)\n" \
    "  .endr\n" \
    ".endm\n" \
    ".macro restore_registers\n" \
    "  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" \
    "    movaps 16 * \\number(%rsp), %xmm\\number\n" \
    "  .endr\n" \
    "  lea -72(%rbp), %rsp\n" \
    "  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n pop %\\name\n .endr\n" \
    "  pop %rbp\n .cfi_def_cfa rsp, 16\n .cfi_restore rbp\n" \
    "  lea 8(%rsp), %rsp\n .cfi_def_cfa_offset 8\n" \
    ".endm\n"

// Assembly, to follow those macros, for a function that calls `handler` and changes no register.
#define FUNCTION_HOOK(name, handler) \
    ".pushsection wick_hooks, \"ax\", @progbits\n" \
    ".hidden " name "\n .globl " name "\n .type " name ", @function\n" \
    name ":\n .cfi_startproc\n" \
    "  endbr64\n" \
    "  save_registers\n" \
    "  call " handler "\n" \
    "  restore_registers\n" \
    "  ret\n" \
    ".cfi_endproc\n .size " name ", . - " name "\n" \
    ".popsection\n"
// clang-format on
