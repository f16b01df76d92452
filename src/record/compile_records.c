#include "record/compile_records.h"

uint32_t compile_pinned_stack(struct thread *thread) {
    return stacks_with_marker(thread->process->recording, 0, MARK_COMPILER);
}
