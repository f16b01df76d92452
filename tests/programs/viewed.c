// A small run with some of everything that the viewer shows, and with memory known to the byte.
#include "known.h"

#include <wick.h>

FRAME static void *take(size_t size) {
    return keep(malloc(size)); // malloc
}

FRAME static void descend(int depth) {
    if (depth)
        descend(depth - 1); // recursion
    else
        take(70000); // bottom
}

FRAME static void compile(int number) {
    char name[32];
    snprintf(name, sizeof name, "Method%d", number);
    wick_unit_begin(name);
    wick_unit_tag("level", number % 2 ? "hot" : "cold");
    {
        WICK_SCOPE("</script><!--"); // scope
        take(100 * (size_t)(number * 7 % 12 + 1));
        burn(0.005);
    }
    wick_unit_end();
}

int main(void) {
    descend(5);
    for (int number = 0; number < 12; number++)
        compile(number);
    free(take(1));
    return 0;
}
