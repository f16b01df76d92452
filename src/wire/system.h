// Raw system calls. The agent uses these rather than libc's wrappers, which set errno, are
// cancellation points, and may be intercepted by a sanitizer, an allocator or the agent itself.
// Failures come back as negative errno values.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    SYSTEM_PAGE_SIZE = 4096
};

static inline long system_call6(long number, long first, long second, long third, long fourth,
                                long fifth, long sixth) {
    register long r10 __asm__("r10") = fourth;
    register long r8 __asm__("r8") = fifth;
    register long r9 __asm__("r9") = sixth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...) \
    system_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

// Zeroed private memory whose pages cost nothing until they are touched, or NULL.
static inline void *system_allocate(size_t size) {
    long address = SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return address < 0 ? NULL : (void *)address;
}
