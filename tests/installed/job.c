// One compilation, which holds 3,000,000 bytes in one scope and spins for a tenth of a second.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <wick.h>

static void *volatile held;

__attribute__((noinline)) static void hold_and_spin(void) {
    WICK_SCOPE("lowering");
    held = malloc(3000000);
    while (clock() < CLOCKS_PER_SEC / 10) {
    }
    free(held);
}

int main(void) {
    wick_unit_begin("known");
    hold_and_spin();
    wick_unit_end();
    puts("done");
    return 0;
}
