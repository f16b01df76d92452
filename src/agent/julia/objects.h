// What the parts of the source `objects` share.
#pragma once

#include "agent/heap_owners.h"
#include "agent/julia/values.h"

// Julia takes large objects and the buffers of large arrays from malloc. They end when it frees
// them, which for a buffer that is resized is not in a collection.
void julia_blocks_load(void);
void julia_blocks_start(void);

struct julia_blocks {
    struct heap_block fresh;  // from malloc, and about to be reported as an allocation
    struct heap_block buffer; // reported, and waiting for the array that gives it a type
    uintptr_t resized_type;   // of the array whose buffer is being replaced
};

extern _Thread_local struct julia_blocks julia_blocks;

// For an allocation while either block waits. True if it was that of `fresh`, and so is recorded.
bool julia_blocks_report(struct thread *thread, julia_value value, uintptr_t tag,
                         const void *hook_frame);

// The tags that stand for no type: Julia 1.10's generated code does not say what it allocates.
enum {
    JULIA_UNKNOWN_TAG = 0xdeadaa03
};
extern uintptr_t julia_buffer_tag;

struct julia_text;
const char *julia_print_tag(struct julia_text *text, uintptr_t tag);

// Gives the thread's latest object its type, if that was unknown when it was allocated.
void julia_objects_catch_up(struct thread *thread, struct thread *owner);
