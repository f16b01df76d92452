// Spends its time in a function with inlined calls and a cold part, and none in another.
#include "known.h"

#include <string.h>

static volatile unsigned sink;

__attribute__((cold, noinline)) static void complain(unsigned value) {
    fprintf(stderr, "unlikely: %u\n", value);
}

INLINE unsigned inner(unsigned value) {
    return value * 2654435761U ^ sink;
}

INLINE unsigned outer(unsigned value) {
    sink = value >> 3;
    return inner(value + 1) >> 1;
}

FRAME static void hot(const char *text) {
    unsigned value = (unsigned)strlen(text);
    for (int turn = 0; turn < 1000000; turn++) {
        value = outer(value);
        if (value == 0x7fffffff && sink == 1) {
            complain(value);
            complain(sink);
        }
    }
}

FRAME static void *idle(void) {
    return keep(malloc(1000));
}

int main(int count, char **arguments) {
    free(idle());
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < 0.2)
        hot(arguments[0]);
    if (count > 1)
        CHECK(unlink(arguments[0]) == 0);
}
