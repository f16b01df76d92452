// Executable memory within reach of a 32-bit displacement, shared by the patches of a
// neighbourhood, and the means to write to code.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Room for `size` bytes from which `lowest` and `highest` can both be reached, or 0. The same room
// is offered again until it is committed.
uint64_t patch_memory_find(uint64_t lowest, uint64_t highest, size_t size);
void patch_memory_commit(uint64_t address, size_t size);

// The same reach for a mapping of its own, which is the caller's and which nothing here lists.
uint64_t patch_memory_map(uint64_t lowest, uint64_t highest, size_t size);

// Safe in a signal handler.
bool patch_memory_contains(uint64_t address);

// Pages of code that are writable for the moment. They stay executable, since other threads, or
// the patcher itself, may be running in them.
struct patch_window {
    uint64_t pages[2];
    size_t count;
};

// `size` is at most a page. After a failure there is nothing to close.
bool patch_window_open(struct patch_window *window, uint64_t address, size_t size);
void patch_window_close(const struct patch_window *window);
