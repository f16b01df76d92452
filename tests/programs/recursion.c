// Allocates and burns CPU at the given depth, and then on a coroutine's stack.
#include "known.h"

#include <ucontext.h>

FRAME static void descend(int depth) {
    char room[100];
    keep(room);
    if (depth > 1) {
        descend(depth - 1);
        return;
    }
    keep(malloc(12345));
    burn(0.2);
}

FRAME static void coroutine(void) {
    keep(malloc(54321));
    burn(0.1);
}

int main(int argc, char **argv) {
    descend(argc > 1 ? atoi(argv[1]) : 1);
    static char room[65536];
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = room, .ss_size = sizeof room};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    return swapcontext(&here, &there);
}
