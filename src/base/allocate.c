#include "base/allocate.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static const size_t PAGE = 4096, HUGE_PAGE = 2 << 20, HEADER_ROOM = 64;

static void *checked(void *block) {
    if (!block) {
        fputs("wick: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

// Large tables are read at random, and on small pages most such reads would miss the TLB as well.
static void *with_huge_pages(void *block, size_t size) {
    size_t lead = (uintptr_t)block % PAGE;
    if (size >= HUGE_PAGE)
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
    return block;
}

// The kernel aligns a mapping to huge pages only if its length, with malloc's header, is a multiple
// of them. Otherwise its ends get small pages, and so does all of it when realloc moves it.
static size_t size_to_ask_for(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count ? count : 1, size, &total) || total > PTRDIFF_MAX)
        checked(NULL);
    if (total < HUGE_PAGE)
        return total;
    return (total + HEADER_ROOM + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE - HEADER_ROOM;
}

void *allocate_zeroed(size_t count, size_t size) {
    size_t total = size_to_ask_for(count, size);
    return with_huge_pages(checked(calloc(1, total)), total);
}

void *allocate_resized(void *block, size_t count, size_t size) {
    size_t total = size_to_ask_for(count, size);
    return with_huge_pages(checked(realloc(block, total)), total);
}

char *allocate_copy(const char *text) {
    return checked(strdup(text));
}

char *allocate_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}
