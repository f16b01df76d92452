#include "agent/function_hooks.h"

// clang-format off
__asm__(FUNCTION_HOOK_MACROS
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
        ".popsection\n"

        FUNCTION_HOOK("function_return_hook", "function_calls_return"));
// clang-format on
