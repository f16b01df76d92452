// Threads pass blocks round, so each is freed by another thread than its maker, and addresses are
// used again at once. At most one block of 1000 bytes is live for each of the four, and one
// between.
#include "known.h"

#include <pthread.h>
#include <stdatomic.h>

static void *_Atomic between;

FRAME static void *make(void) {
    return keep(malloc(1000));
}

FRAME static void *resize(void *block) {
    return keep(realloc(block, 3000));
}

FRAME static void *work(void *unused) {
    for (int turn = 0; turn < 100000; turn++) {
        void *block = atomic_exchange(&between, make());
        free(turn % 4 ? block : resize(block));
    }
    return unused;
}

FRAME static void *brief(void *unused) {
    (void)unused;
    pthread_setname_np(pthread_self(), "brief");
    return keep(malloc(50));
}

int main(void) {
    pthread_t threads[4];
    for (int index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, work, NULL);
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], NULL);
    for (int index = 0; index < 300; index++) {
        void *block;
        pthread_create(&threads[0], NULL, brief, NULL);
        pthread_join(threads[0], &block);
        free(block);
    }
    return 0;
}
