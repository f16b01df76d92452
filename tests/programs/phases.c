// Holds a base throughout. Spikes of 8, 3 and 5 MB come at 0.2, 0.6 and 1.0 s, each for an instant.
#include "known.h"

FRAME static void *base(void) {
    return keep(malloc(1000000));
}

FRAME static void first(void) {
    free(keep(malloc(8000000)));
}

FRAME static void second(void) {
    free(keep(malloc(3000000)));
}

FRAME static void third(void) {
    free(keep(malloc(5000000)));
}

int main(void) {
    void *block = base();
    usleep(200000);
    first();
    usleep(400000);
    second();
    usleep(400000);
    third();
    usleep(200000);
    free(block);
    puts("done");
    return 0;
}
