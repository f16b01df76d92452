#include "base/allocate.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static const size_t PAGE = 4096, HUGE_PAGE = 2 << 20;

static void *checked(void *block) {
    if (!block) {
        fputs("wick: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

// Large tables are read at random, and on small pages most such reads would miss the TLB as well.
static void *with_huge_pages(void *block, size_t size) {
    if (size >= HUGE_PAGE)
        madvise((char *)block - (uintptr_t)block % PAGE, size + PAGE, MADV_HUGEPAGE);
    return block;
}

void *allocate_zeroed(size_t count, size_t size) {
    return with_huge_pages(checked(calloc(count ? count : 1, size)), count * size);
}

// Arrays grow in order, and keep small pages: a virtual machine may have to get a fresh huge page
// from its host, which takes longer than the misses that it spares.
void *allocate_resized(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, count ? count : 1, size));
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
