// Redirects functions of the running program by writing a jump over their first instructions.
//
// The displaced instructions move to a trampoline within reach of the function, so that the
// original can still be called. A function that cannot be patched safely is refused with the
// reason, and is left as it was. Patches are never removed.
//
// Callers serialise these calls, and patch only code that no other thread can be running yet. The
// module allocates with raw system calls alone and leaves errno as it is.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Makes every call of `function`, which is `size` bytes long, go to `hook` with all registers and
// the stack unchanged. `*original`, unless that is NULL, is set before the jump is written. A
// function shorter than the jump is accepted if only padding follows it. Returns NULL, or the
// reason for a refusal as static text.
const char *patch_entry(void *function, size_t size, void *hook, void **original);

// The same, for a hook that serves many functions. It finds `tag`, unless that is zero, in the four
// bytes from -8(%rsp).
const char *patch_entry_tagged(void *function, size_t size, void *hook, uint32_t tag,
                               void **original);

// Makes the USDT probe at `site`, inside that function, call `hook`, which must change no register.
// The function must have calls of its own, so that it keeps nothing below the stack pointer.
const char *patch_probe(void *function, size_t size, void *site, void *hook);

// Whether the processor checks this thread's return addresses.
static inline bool patch_has_shadow_stack(void) {
    uint64_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer)); // a nop where there is none
    return pointer != 0;
}

// Code that the patcher wrote, and the original instruction at which an unwinder finds the same
// stack and registers.
struct patch_alias {
    uint64_t start, size, original;
};

// The aliases so far, in order of creation: the array only grows, and never moves. Both functions
// are safe in a signal handler.
const struct patch_alias *patch_aliases(size_t *count);

// The address that stands for `address`, which is itself unless it lies in an alias.
uint64_t patch_original_address(uint64_t address);
