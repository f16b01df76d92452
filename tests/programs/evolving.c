// A program that tests edit and rebuild: evolving SECONDS, of CPU time in each of two functions.
#include "known.h"

#include <wick.h>

FRAME static void parse(double seconds) {
    burn(seconds);
    free(keep(malloc(100000))); // tokens
    free(keep(malloc(300000))); // tree
}

FRAME static void optimise(double seconds) {
    burn(seconds);              // passes
    free(keep(malloc(200000))); // graph
}

FRAME static void legacy(void) {
    free(keep(malloc(50000)));
}

int main(int count, char **arguments) {
    double seconds = count > 1 ? atof(arguments[1]) : 0;
    wick_unit_begin("front");
    parse(seconds);
    wick_unit_end();
    wick_unit_begin("back");
    optimise(seconds);
    wick_unit_end();
    wick_unit_begin("old");
    legacy();
    wick_unit_end();
    return count > 2;
}
