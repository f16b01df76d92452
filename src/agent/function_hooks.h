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
