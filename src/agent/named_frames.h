// Gives a call a frame with a name, file and line of the caller's choosing, for an interpreter.
//
// The call is made from an instruction that stands for that frame alone, so every unwinder finds
// the frame at no extra cost, and nothing has to be undone when an exception passes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct named_frame {
    const void *code;
    bool is_new; // so the caller must describe it
};

// `key` is a hash that stands for one name, file and line. Once the frames are used up, this gives
// one that stacks do not show.
struct named_frame named_frame_find(uint64_t key);
void named_frame_describe(struct named_frame frame, const char *function, const char *file,
                          uint32_t line);

// Calls `function` with the first six arguments, from the frame with that `code`.
void *named_frame_call(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                       uintptr_t fifth, uintptr_t sixth, const void *function, const void *code);
