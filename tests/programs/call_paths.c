// Allocates at the end of random chains of calls through awkward frames, and prints each chain with
// the size. Successive chains share some outer frames, and equal frames lie at equal addresses.
#include "known.h"

#include <alloca.h>
#include <signal.h>
#include <string.h>

enum {
    MAX_DEPTH = 12
};

static uint64_t state = 1;
static const char *path[MAX_DEPTH + 1];
static int depth;

typedef void step(void);
static step small, twin, large, variable, realigned, in_handler;

FRAME static void leaf(void) {
    size_t size = 1 + next_random(&state) % 500;
    free(keep(malloc(size)));
    for (int index = 0; index < depth; index++)
        printf("%s;", path[index]);
    printf("leaf %zu\n", size);
}

INLINE void go_on(const char *name) {
    static step *const steps[] = {small,    twin,     small,     twin,      large,
                                  variable, variable, realigned, in_handler};
    path[depth++] = name;
    for (uint32_t calls = 1 + next_random(&state) % 2; calls; calls--) {
        uint32_t choice = next_random(&state);
        // The last two need the general unwinder, and would hide the fast one if they were common.
        (depth == MAX_DEPTH || choice % 5 == 0 ? leaf
                                               : steps[choice / 5 % (choice % 16 ? 7 : 9)])();
    }
    depth--;
}

FRAME static void small(void) {
    go_on("small");
}

FRAME static void twin(void) {
    go_on("twin");
}

FRAME static void large(void) {
    char room[5000];
    keep(room);
    go_on("large");
}

FRAME static void variable(void) {
    keep(alloca(16 + next_random(&state) % 3 * 32));
    go_on("variable");
}

FRAME static void realigned(void) {
    _Alignas(128) char room[128];
    keep(room);
    keep(alloca(16 + next_random(&state) % 3 * 32));
    go_on("realigned");
}

FRAME static void handler(int number) {
    (void)number;
    go_on("in_handler;handler");
}

FRAME static void in_handler(void) {
    raise(SIGUSR1);
}

int main(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
    for (int turn = 0; turn < 1500; turn++)
        go_on("main");
    return 0;
}
