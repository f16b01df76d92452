// Gives a call a frame with a name, file and line of the caller's choosing, for an interpreter.
//
// The call is made from an instruction that stands for that frame alone, so every unwinder finds
// the frame at no extra cost, and nothing has to be undone when an exception passes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NAMED_FRAME_COUNT 65536

enum {
    NAMED_FRAME_SIZE = 4
};

extern const char named_frames_code[] __attribute__((visibility("hidden")));

static inline bool named_frames_contain(uint64_t address) {
    return address - (uint64_t)named_frames_code < NAMED_FRAME_COUNT * NAMED_FRAME_SIZE;
}

struct named_frame {
    const void *code;
    bool is_new; // so the caller must describe it
};

// Precedes each call. `key` is a hash that stands for one name, file and line. Once the frames are
// used up, this gives one that stacks do not show.
struct named_frame named_frame_find(uint64_t key);

// A frame for a whole statement has its `last_line`; others have zero.
void named_frame_describe(struct named_frame frame, const char *function, const char *file,
                          uint32_t line, uint32_t last_line);

// Calls `function` with the first six arguments, from the frame with that `code`.
void *named_frame_call(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                       uintptr_t fifth, uintptr_t sixth, const void *function, const void *code);
