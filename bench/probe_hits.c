// Fires one USDT probe many times, from a stack that is as deep as an ordinary program's.
#include <stdlib.h>
#include <sys/sdt.h>

enum {
    DEPTH = 12,
    FRAME_BYTES = 256,
};

__attribute__((noinline)) static void fire(long count) {
    for (long hit = 0; hit < count; hit++)
        STAP_PROBE1(bench, hit, hit % 16);
}

__attribute__((noinline)) static int descend(int depth, long count) {
    volatile char frame[FRAME_BYTES] = {0};
    if (depth)
        return descend(depth - 1, count) + frame[0];
    fire(count);
    return frame[0];
}

int main(int argc, char **argv) {
    return argc == 2 ? descend(DEPTH, strtol(argv[1], NULL, 10)) : 2;
}
