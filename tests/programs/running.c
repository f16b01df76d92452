// A program to attach to: running MODE [ARGUMENT]. It sets itself up, prints "ready", and works
// once it reads a byte. It then prints "done", and ends when its input does.
#include "known.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    MOST_THREADS = 200, // that chains leave behind
    MOST_CHILDREN = 50,
    LARGE_SIZE = 128 << 20,
    PAGES_EACH = 16,
};

static pthread_barrier_t start;
static atomic_bool is_told;
static atomic_int thread_count;

static void say(const char *line) {
    CHECK(dprintf(1, "%s\n", line) > 0);
}

// epoll_wait fails with EINTR after any stop, even one without a handler.
static void await_word(void) {
    int waiter = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    CHECK(epoll_ctl(waiter, EPOLL_CTL_ADD, 0, &event) == 0);
    say("ready");
    CHECK(epoll_wait(waiter, &event, 1, -1) == 1);
    CHECK(read(0, &(char){0}, 1) == 1);
}

static pthread_t spawn_with(void *(*work)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, work, argument) == 0);
    return thread;
}

static pthread_t spawn(void *(*work)(void *)) {
    return spawn_with(work, NULL);
}

FRAME static void in_main(void) {
    burn(0.3);
}

FRAME static void *old_thread(void *unused) {
    pthread_barrier_wait(&start);
    burn(0.2);
    return unused;
}

FRAME static void *new_thread(void *unused) {
    burn(0.2);
    return unused;
}

FRAME static void old_grandchild(int gate) {
    CHECK(read(gate, &(char){0}, 1) == 1);
    burn(0.2);
}

FRAME static void new_child(void) {
    burn(0.2);
}

FRAME static void before_attaching(void) {
    burn(0.1);
}

static void shares(void) {
    int gate[2];
    CHECK(pipe(gate) == 0);
    if (!fork()) {
        close(gate[1]);
        if (!fork())
            old_grandchild(gate[0]);
        wait(NULL);
        _exit(0);
    }
    pthread_barrier_init(&start, NULL, 2);
    pthread_t old = spawn(old_thread);
    pthread_setname_np(old, "veteran");
    before_attaching();
    await_word();
    CHECK(write(gate[1], "", 1) == 1);
    pthread_barrier_wait(&start);
    pthread_t new = spawn(new_thread);
    if (!fork()) {
        new_child();
        _exit(0);
    }
    in_main();
    pthread_join(old, NULL);
    pthread_join(new, NULL);
    while (wait(NULL) > 0)
        continue;
}

FRAME static void touch_pages(void) {
    size_t size = PAGES_EACH * 4096;
    volatile char *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t offset = 0; offset < size; offset += 4096)
        pages[offset] = 1;
}

static sem_t go, finished;

static void *member(void *unused) {
    CHECK(sem_wait(&go) == 0);
    touch_pages();
    sem_post(&finished);
    return unused;
}

// Each makes the next, so a recorder that is one step behind misses them all. Most end at once.
static void *link_of_chain(void *number) {
    pthread_detach(pthread_self());
    usleep(100);
    bool is_last = is_told;
    bool stays = is_last || ((uintptr_t)number % 16 == 0 && thread_count < MOST_THREADS);
    thread_count += stays;
    if (is_last)
        sem_post(&finished);
    else
        spawn_with(link_of_chain, (char *)number + 1);
    return stays ? member(NULL) : NULL;
}

// Prints how many threads touched their pages.
static void crowd(int count, int chains) {
    sem_init(&go, 0, 0);
    sem_init(&finished, 0, 0);
    thread_count = count;
    for (int index = 0; index < count + chains; index++)
        spawn(index < count ? member : link_of_chain);
    await_word();
    is_told = true;
    for (int index = 0; index < chains; index++)
        sem_wait(&finished);
    for (int index = 0; index < thread_count; index++) {
        sem_post(&go);
        sem_wait(&finished);
        if (index % 8 == 0)
            usleep(1000); // so that no ring overflows
    }
    dprintf(1, "%d\n", thread_count);
}

static int litter_gate[2];

// Is nearly always inside a fork, which a large memory makes long. Keeps its latest children.
static void *breeder(void *unused) {
    pid_t children[MOST_CHILDREN] = {0};
    for (int turn = 0; !is_told; turn++) {
        pid_t *place = &children[turn % MOST_CHILDREN];
        if (*place)
            CHECK(kill(*place, SIGKILL) == 0 && waitpid(*place, NULL, 0) == *place);
        else
            thread_count++;
        if (!(*place = fork())) {
            close(litter_gate[1]);
            if (read(litter_gate[0], &(char){0}, 1) == 1)
                touch_pages();
            _exit(0);
        }
    }
    return unused;
}

// Prints how many children touched their pages.
static void litter(void) {
    CHECK(pipe(litter_gate) == 0);
    char *memory =
        mmap(NULL, LARGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, LARGE_SIZE, MADV_NOHUGEPAGE);
    memset(memory, 1, LARGE_SIZE);
    pthread_t thread = spawn(breeder);
    await_word();
    is_told = true;
    pthread_join(thread, NULL);
    say("ready");
    // These faults give the recorder something to write, and so show how far it has got.
    for (size_t page = 0; poll(&(struct pollfd){0, POLLIN, 0}, 1, 50) == 0; page++)
        ((volatile char *)memory)[page * 4096 % LARGE_SIZE] = 2;
    CHECK(read(0, &(char){0}, 1) == 1);
    for (int index = 0; index < thread_count; index++)
        CHECK(write(litter_gate[1], "", 1) == 1 && wait(NULL) > 0);
    dprintf(1, "%d\n", thread_count);
}

FRAME static void call_library(void *library) {
    CHECK(library);
    ((void (*)(void))dlsym(library, "library_work"))();
}

FRAME static void napping(void) {
    double begin = seconds_of(CLOCK_MONOTONIC);
    CHECK(usleep(400000) == 0);
    dprintf(1, "%f\n", seconds_of(CLOCK_MONOTONIC) - begin);
}

FRAME static void writing(int file) {
    static char block[1000];
    for (int index = 0; index < 50; index++)
        CHECK(write(file, block, sizeof block) == sizeof block);
}

FRAME void probed(int number) {
    keep(&number);
}

static void *outliving(void *unused) {
    await_word();
    in_main();
    say("done");
    exit(0);
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    const char *mode = argv[1];
    if (strcmp(mode, "shares") == 0) {
        shares();
    } else if (strcmp(mode, "crowd") == 0) {
        crowd(atoi(argv[2]), atoi(argv[3]));
    } else if (strcmp(mode, "litter") == 0) {
        litter();
    } else if (strcmp(mode, "library") == 0) {
        void *library = dlopen(argv[2], RTLD_NOW);
        await_word();
        call_library(library);
    } else if (strcmp(mode, "late-library") == 0) {
        await_word();
        call_library(dlopen(argv[2], RTLD_NOW));
    } else if (strcmp(mode, "headless") == 0) {
        spawn(outliving);
        pthread_exit(NULL);
    } else if (strcmp(mode, "calls") == 0) {
        int file = open("written", O_WRONLY | O_CREAT, 0666);
        await_word();
        napping();
        writing(file);
        for (int index = 0; index < 25; index++)
            probed(index);
    } else {
        await_word();
    }
    say("done");
    while (read(0, &(char){0}, 1) > 0)
        continue;
    return 7;
}
