// Two functions that take turns, each in a scope of its name.
#include "wick.h"

#include <time.h>

static volatile unsigned long sink;

static inline void burn(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        for (int step = 0; step < 100000; step++)
            sink += step;
}

__attribute__((noinline)) static void first(void) {
    WICK_SCOPE("first");
    burn();
}

__attribute__((noinline)) static void second(void) {
    WICK_SCOPE("second");
    burn();
}

int main(void) {
    WICK_SCOPE("round");
    for (int turn = 0; turn < 2; turn++) {
        first();
        second();
    }
    return 0;
}
