// Two threads pass a byte back and forth through pipes, and so do nothing but switch.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int there[2], back[2];

static void *answer(void *unused) {
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
        continue;
    return unused;
}

int main(int argc, char **argv) {
    pthread_t partner;
    if (argc != 2 || pipe(there) || pipe(back) || pthread_create(&partner, NULL, answer, NULL))
        return 1;
    char byte = 0;
    for (long turns = strtol(argv[1], NULL, 10); turns > 0; turns--)
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            return 1;
    close(there[1]);
    return pthread_join(partner, NULL);
}
