// Finds the calls that a SystemStackError has ended, for which Ruby has no events.
//
// Frames grow downward, so a call at or below a new one is over. So is one whose frame now holds
// other code, such as that of the rescue clause.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    RUBY_KEPT_FRAMES = 4096
};

// The beginning of rb_control_frame_t.
struct ruby_frame {
    const void *instruction, *operands, *code;
};

// The outermost open calls of those that the running fiber has made since it was switched in.
struct ruby_frames {
    size_t count;
    struct ruby_call {
        const struct ruby_frame *frame;
        const void *code;
        uint64_t place;
    } calls[RUBY_KEPT_FRAMES];
};

static inline void ruby_frames_leave(struct ruby_frames *frames, uint64_t place) {
    while (frames->count && frames->calls[frames->count - 1].place <= place)
        frames->count--;
}

// Returns the place of the outermost call that it found to be over, or zero.
static inline uint64_t ruby_frames_enter(struct ruby_frames *frames, const struct ruby_frame *frame,
                                         uint64_t place) {
    uint64_t dead = 0;
    for (; frames->count; frames->count--) {
        const struct ruby_call *call = &frames->calls[frames->count - 1];
        if (call->place > place && call->frame->code == call->code)
            break;
        dead = call->place;
    }
    if (frames->count < RUBY_KEPT_FRAMES)
        frames->calls[frames->count++] = (struct ruby_call){frame, frame->code, place};
    return dead;
}
