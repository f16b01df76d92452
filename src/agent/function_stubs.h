// Return addresses that lead through the agent.
//
// A stub stands for one return address for ever, whichever thread uses it. So no unwinder needs to
// know of calls in progress: the stubs' rule in .eh_frame finds the real address from the stub's
// own, which serves C++ exceptions, backtrace and debuggers alike. Nor can a longjmp, a switch of
// stacks or a second return ever send the program to the wrong place.
#pragma once

#include "agent/ring.h"

#define FUNCTION_STUB_SIZE 8
#define FUNCTION_STUB_COUNT 32768

extern const char function_stubs[] __attribute__((visibility("hidden")));
extern _Atomic uint64_t function_stub_targets[FUNCTION_STUB_COUNT];

static inline bool function_stubs_contain(uint64_t address) {
    return address - (uint64_t)function_stubs < (uint64_t)FUNCTION_STUB_COUNT * FUNCTION_STUB_SIZE;
}

// The return address that `address` stands for, which is itself unless it is in a stub.
static inline uint64_t function_stubs_original(uint64_t address) {
    return function_stubs_contain(address)
               ? function_stub_targets[(address - (uint64_t)function_stubs) / FUNCTION_STUB_SIZE]
               : address;
}

// The stub for a return address, or 0 if none is left. A new one is announced on the ring.
uint64_t function_stubs_find(uint64_t return_address, struct ring *ring);

// For a forked child.
void function_stubs_announce(struct ring *ring);

// The stubs' personality routine ends a scope as an exception passes. LLVM's unwinder tells frames
// apart by their stack pointers, takes a stub for the frame that catches, and aborts if the stub's
// routine does not catch. So with that unwinder the stubs must have none.
void function_stubs_drop_personality(void);
