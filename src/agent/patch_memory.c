#include "agent/patch_memory.h"

#include "wire/system.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    AREA_SIZE = 64 * 1024,
    AREA_LIMIT = 1024,
    CODE_ALIGNMENT = 16,
    REACH = INT32_MAX - 2 * AREA_SIZE,
    STACK_GUARD_GAP = 1024 * 1024,
    SEARCH_GROWTH = 16,
};

struct area {
    uint64_t start;
    size_t used;
};

static struct area areas[AREA_LIMIT];
static _Atomic size_t area_count;

extern void *__libc_stack_end;

static uint64_t distance(uint64_t first, uint64_t second) {
    return first > second ? first - second : second - first;
}

static bool reaches(uint64_t start, size_t size, uint64_t lowest, uint64_t highest) {
    return distance(start + size, lowest) <= REACH && distance(start, highest) <= REACH;
}

// The lowest address that the main thread's stack may need.
static uint64_t stack_floor(void) {
    struct rlimit limit = {.rlim_cur = REACH};
    SYSTEM_CALL(SYS_getrlimit, RLIMIT_STACK, &limit);
    uint64_t depth = limit.rlim_cur < REACH ? limit.rlim_cur : REACH;
    return (uint64_t)__libc_stack_end - depth - STACK_GUARD_GAP;
}

// Maps an area at `start`, or where the kernel likes if that is 0. Returns 0 on failure.
static uint64_t map_area(uint64_t start, size_t size, uint64_t lowest, uint64_t highest) {
    long mapped =
        SYSTEM_CALL(SYS_mmap, start, size, PROT_READ | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | (start ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    if (mapped < 0)
        return 0;
    if (reaches((uint64_t)mapped, size, lowest, highest))
        return (uint64_t)mapped;
    SYSTEM_CALL(SYS_munmap, mapped, size);
    return 0;
}

// Searches downward, in steps that lengthen, so as to cross a large mapping in a few system calls.
static uint64_t map_below(uint64_t limit, uint64_t lowest, uint64_t highest, size_t size) {
    uint64_t start = 0, origin = limit & -(uint64_t)AREA_SIZE, floor = stack_floor();
    for (uint64_t steps = (size + AREA_SIZE - 1) / AREA_SIZE; !start && steps * AREA_SIZE < origin;
         steps += 1 + steps / SEARCH_GROWTH) {
        uint64_t candidate = origin - steps * AREA_SIZE;
        if (!reaches(candidate, size, lowest, highest))
            break;
        if (candidate + size <= floor || candidate > (uint64_t)__libc_stack_end)
            start = map_area(candidate, size, lowest, highest);
    }
    return start;
}

// The kernel's own choice is near the libraries. The space above an executable comes last, and from
// its far end, because brk grows into it; but one that is not position-independent has only 4 MB
// below it.
uint64_t patch_memory_map(uint64_t lowest, uint64_t highest, size_t size) {
    uint64_t start = map_area(0, size, lowest, highest);
    if (!start)
        start = map_below(lowest, lowest, highest, size);
    return start ? start : map_below(lowest + REACH, lowest, highest, size);
}

static struct area *area_of(uint64_t address) {
    for (size_t index = 0, count = area_count; index < count; index++)
        if (address - areas[index].start < AREA_SIZE)
            return &areas[index];
    return NULL;
}

uint64_t patch_memory_find(uint64_t lowest, uint64_t highest, size_t size) {
    size_t count = area_count;
    for (const struct area *area = areas; area < areas + count; area++)
        if (area->used + size <= AREA_SIZE && reaches(area->start, AREA_SIZE, lowest, highest))
            return area->start + area->used;

    uint64_t start = count < AREA_LIMIT ? patch_memory_map(lowest, highest, AREA_SIZE) : 0;
    if (start) {
        areas[count].start = start;
        area_count = count + 1;
    }
    return start;
}

void patch_memory_commit(uint64_t address, size_t size) {
    area_of(address)->used += (size + CODE_ALIGNMENT - 1) & -(size_t)CODE_ALIGNMENT;
}

bool patch_memory_contains(uint64_t address) {
    return area_of(address) != NULL;
}

// A JIT's pages may be writable already, and must stay so. To find out without /proc, the kernel
// is asked to add zero to a word of the page, atomically.
static bool is_writable(uint64_t page) {
    uint32_t nobody_waits = 0;
    return SYSTEM_CALL(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}

bool patch_window_open(struct patch_window *window, uint64_t address, size_t size) {
    window->count = 0;
    for (uint64_t page = address & -(uint64_t)SYSTEM_PAGE_SIZE; page < address + size;
         page += SYSTEM_PAGE_SIZE) {
        if (is_writable(page))
            continue;
        if (SYSTEM_CALL(SYS_mprotect, page, SYSTEM_PAGE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC)) {
            patch_window_close(window);
            return false;
        }
        window->pages[window->count++] = page;
    }
    return true;
}

void patch_window_close(const struct patch_window *window) {
    for (size_t index = 0; index < window->count; index++)
        SYSTEM_CALL(SYS_mprotect, window->pages[index], SYSTEM_PAGE_SIZE, PROT_READ | PROT_EXEC);
}
