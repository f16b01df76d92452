// An allocator in the caller's own file, so that gcc knows which registers it leaves alone.
#include <stddef.h>
#include <stdio.h>

static _Alignas(16) char pool[1 << 20];
static size_t used, frees;

__attribute__((noinline)) void *malloc(size_t size) {
    used += (size + 15) & ~15UL;
    return pool + sizeof pool - used;
}

__attribute__((noinline)) void free(void *block) {
    frees += block != NULL;
}

int main(int argc, char **argv) {
    (void)argv;
    double sum = argc;
    for (int turn = 0; turn < 50; turn++) {
        free(malloc(100));
        sum = sum * 1.5 + turn;
    }
    printf("%zu %f\n", frees, sum);
    return 0;
}
