#include "agent/stack_bounds.h"

#include "wire/system.h"

#include <errno.h>

// Further below the known part than this, a stack pointer is taken to be on another stack. Probing
// toward it would make the kernel grow the main thread's stack to its limit.
static const uint64_t MAX_STEP = 64 << 20;

struct stack_bounds (*stack_bounds_of_task)(void);

bool stack_page_is_readable(uint64_t address) {
    // The kernel reads the new mask before it rejects the invalid operation.
    return address >= SYSTEM_PAGE_SIZE &&
           SYSTEM_CALL(SYS_rt_sigprocmask, -1, address & -8UL, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool stack_bounds_extend(struct stack_bounds *bounds, uint64_t stack_pointer) {
    if (stack_pointer < bounds->floor || bounds->low - stack_pointer > MAX_STEP)
        return false;
    for (uint64_t page = bounds->low; page > stack_pointer;) {
        page = (page - 1) & -(uint64_t)SYSTEM_PAGE_SIZE;
        if (!stack_page_is_readable(page)) {
            bounds->floor = page + SYSTEM_PAGE_SIZE;
            return false;
        }
        bounds->low = page;
    }
    return true;
}

struct stack_bounds stack_bounds_around(struct stack_bounds *bounds, uint64_t stack_pointer) {
    if (stack_bounds_include(bounds, stack_pointer))
        return *bounds;
    struct stack_bounds none = {0}, task = stack_bounds_of_task ? stack_bounds_of_task() : none;
    return stack_pointer - task.low < task.high - task.low ? task : none;
}
