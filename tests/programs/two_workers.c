// Two named threads allocate known amounts from the same place, each for two units of its own.
#include "known.h"

#include <pthread.h>
#include <wick.h>

INLINE void inlined_part(size_t size) {
    free(keep(malloc(size))); // allocates
}

FRAME static void compile(const char *unit, size_t size) {
    wick_unit_begin(unit);
    for (int block = 0; block < 3; block++)
        inlined_part(size); // inlines
    wick_unit_end();
}

static void *work(void *name) {
    size_t size = *(char *)name == 'l' ? 1000 : 2000;
    pthread_setname_np(pthread_self(), name);
    compile("a.c", size);
    compile("b.c", size * 10);
    return NULL;
}

int main(void) {
    pthread_t left, right;
    pthread_create(&left, NULL, work, "left");
    pthread_create(&right, NULL, work, "right");
    pthread_join(left, NULL);
    pthread_join(right, NULL);
    burn(0.05);
    return 0;
}
