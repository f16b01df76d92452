// A tracing collector of known behaviour, whose objects are numbers. Each round allocates 200,000:
// a tenth outlive one collection, and a hundredth all but a full one.
#include "known.h"

#include <wick.h>

enum {
    ROUNDS = 3,
    PER_ROUND = 200000,
};

static uintptr_t round_start;
static int is_last, questions;

static wick_fate fate_of(uintptr_t object) {
    questions++;
    if (object % 100 == 0)
        return is_last && object % 1000 ? WICK_DEAD : WICK_SETTLED;
    return object % 10 == 0 && object >= round_start ? WICK_ALIVE : WICK_DEAD;
}

FRAME static void allocate(void) {
    for (uintptr_t object = round_start; object < round_start + PER_ROUND; object++)
        wick_object_track(object, object % 2 ? "Odd" : "Even", 24, 32);
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++, round_start += PER_ROUND) {
        allocate();
        wick_object_sweep(fate_of, 0);
    }
    is_last = 1;
    wick_object_sweep(fate_of, 1);
    printf("%d\n", questions);
}
