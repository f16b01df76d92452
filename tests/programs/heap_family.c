// Each function of the malloc family, with sizes that the tests know. Prints the usable size of the
// block that it leaks.
#include "known.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

static void *held[16];

FRAME static void temporary(void) {
    for (int turn = 0; turn < 1000; turn++)
        free(keep(malloc(100)));
}

FRAME static void zeroed(void) {
    held[0] = keep(calloc(300, 70));
}

FRAME static void aligned(void) {
    CHECK(posix_memalign(&held[1], 256, 1000) == 0);
    held[2] = keep(aligned_alloc(64, 640));
    held[3] = keep(memalign(128, 50));
    held[4] = keep(valloc(5000));
}

FRAME static void first_size(void) {
    held[5] = keep(realloc(keep(NULL), 10));
    held[6] = keep(malloc(20));
}

FRAME static void grown(void) {
    held[5] = keep(realloc(held[5], 2000000));
    held[6] = keep(reallocarray(held[6], 30, 1000));
}

FRAME static void refused(void) {
    volatile size_t huge = SIZE_MAX / 2;
    errno = 0;
    CHECK(!keep(malloc(huge)) && errno == ENOMEM);
    CHECK(!keep(calloc(huge, 4)) && !keep(realloc(held[6], huge)));
    CHECK(posix_memalign(&held[7], 3, 100) == EINVAL);
    free(keep(NULL));
}

FRAME static void copied(void) {
    held[8] = keep(strdup(keep("eleven char")));
}

FRAME static void *leaked(void) {
    return keep(malloc(777));
}

FRAME static void after_the_peak(void) {
    free(keep(malloc(1000000)));
}

int main(void) {
    temporary();
    zeroed();
    aligned();
    first_size();
    grown();
    refused();
    copied();
    void *leak = leaked();
    for (int index = 0; index < 16; index++)
        free(held[index]);
    after_the_peak();
    printf("%zu\n", malloc_usable_size(leak));
    return 0;
}
