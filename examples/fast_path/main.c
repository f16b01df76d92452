// Translates every address of every segment, ROUNDS times, and prints a checksum.
#include "translate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SEGMENTS = 1000,
    SEGMENT_SIZE = 5493,
    SPACING = 8192,
};

int main(int argc, char **argv) {
    static struct segment segments[SEGMENTS];
    for (uint64_t index = 0; index < SEGMENTS; index++)
        segments[index] = (struct segment){index * SPACING, SEGMENT_SIZE, 1 + index * SEGMENT_SIZE};
    struct map map = {.segments = segments, .count = SEGMENTS};
    uint64_t checksum = 0;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--)
        for (uint64_t start = 0; start < (uint64_t)SEGMENTS * SPACING; start += SPACING)
            for (uint64_t address = start; address < start + SEGMENT_SIZE; address++)
                checksum += translate(&map, address);
    printf("checksum %" PRIu64 ", %" PRIu64 " searches\n", checksum, map.searches);
    return 0;
}
