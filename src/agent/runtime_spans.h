// What any runtime can report of its compilations and collections. Each call concerns the calling
// thread, and does nothing if its source is off. `frame` is the __builtin_frame_address(0) of a
// hook that is still running; the stack is that of its caller.
#pragma once

#include "wire/wire.h"

#include <stddef.h>

// Says that the runtime reports a source, so that having no events of it means that there were
// none.
void runtime_offers(enum wire_flag source);

// A unit, and an event of kind `compile` under the stack. They may nest. Until the outermost ends,
// the thread's stack is pinned: see thread.h.
void compilation_begin(const char *name, const void *frame);
void compilation_tag(const char *key, const char *value);
void compilation_end(void);

// A scope of the innermost compilation or collection. A phase, compilation or collection that
// begins directly inside it interrupts it rather than nests, so that no time counts for two phases.
void phase_begin(enum wire_flag source, const char *name, uint64_t stamp);
void phase_end(enum wire_flag source);

// What a task takes with it when it stops in the middle of a compilation.
struct suspended_compilations {
    uint64_t task, pinned_stack;
    size_t depth;
};

struct suspended_compilations compilations_suspend(void);

// On whichever thread the task now runs.
void compilations_resume(struct suspended_compilations suspended);

// `stamp` may lie in the past. The kind is given last, since a collector may change its mind.
void collection_begin(uint64_t stamp, const void *frame);
void collection_safepoint(uint64_t nanoseconds, const void *frame);
void collection_end(const char *kind, uint64_t freed_bytes);
