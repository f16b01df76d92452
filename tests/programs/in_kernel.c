// Spends 0.3 s in the kernel, and then 0.3 s reading the clock through the vDSO.
#include "known.h"

#include <fcntl.h>

FRAME static void reading(void) {
    static char buffer[1 << 20];
    int file = open("/dev/zero", O_RDONLY);
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        CHECK(read(file, buffer, sizeof buffer) == sizeof buffer);
}

FRAME static void timing(void) {
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < 0.6)
        for (int turn = 0; turn < 10000; turn++)
            seconds_of(CLOCK_MONOTONIC);
}

int main(void) {
    reading();
    timing();
    return 0;
}
