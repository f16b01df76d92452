// Programs that are hard to leave undisturbed. The first argument picks one.
#include "known.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static atomic_bool is_over;
static volatile sig_atomic_t signals;

FRAME static void counted(long count) {
    while (count--)
        free(keep(malloc(64)));
}

static void *churn(void *unused) {
    while (!is_over)
        free(keep(malloc(32)));
    return unused;
}

static void *on_thread(void *unused) {
    counted(1000);
    return unused;
}

static void closes_descriptors(void) {
    CHECK(open("/dev/null", O_RDONLY) == 3);
    closefrom(0);
    pthread_t thread;
    pthread_create(&thread, NULL, on_thread, NULL);
    pthread_join(thread, NULL);
    counted(500000);
    CHECK(open("/dev/null", O_RDONLY) == 0);
}

static void forks_among_threads(void) {
    pthread_t threads[3];
    for (int index = 0; index < 3; index++)
        pthread_create(&threads[index], NULL, churn, NULL);
    for (int turn = 0; turn < 40; turn++) {
        if (fork() == 0) {
            counted(10);
            _exit(0);
        }
        int status;
        CHECK(wait(&status) > 0 && status == 0);
    }
    is_over = 1;
    for (int index = 0; index < 3; index++)
        pthread_join(threads[index], NULL);
}

static void *load_and_unload(void *name) {
    for (int turn = 0; turn < 150; turn++) {
        void *library = dlopen(name, RTLD_NOW);
        CHECK(library);
        printf("%p\n", dlsym(library, "entry"));
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
    return NULL;
}

// The libraries are found through $ORIGIN.
static void swaps_libraries(void) {
    pthread_t churner, loader;
    pthread_create(&churner, NULL, churn, NULL);
    pthread_create(&loader, NULL, load_and_unload, "libalpha.so");
    load_and_unload("libomega.so");
    pthread_join(loader, NULL);
    is_over = 1;
    pthread_join(churner, NULL);
}

// Each file takes the name in turn, and is gone before the recorder can have looked.
static void replaces_library(void) {
    for (int turn = 0; turn < 2; turn++) {
        CHECK(rename(turn ? "libomega.so" : "libalpha.so", "plugin.so") == 0);
        void *library = dlopen("./plugin.so", RTLD_NOW);
        unlink("plugin.so");
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}

static void count_signal(int number) {
    (void)number;
    signals++;
}

static void counts_interrupts(void) {
    signal(SIGINT, count_signal);
    puts("ready");
    fflush(stdout);
    while (!signals)
        usleep(1000);
    usleep(300000);
    printf("%d\n", signals);
    exit(7);
}

static void sleeps_between_work(void) {
    for (int turn = 0; turn < 1000; turn++) {
        burn(0.0002);
        CHECK(poll(NULL, 0, turn % 2) == 0);
    }
}

static void is_killed(void) {
    counted(300000);
    keep(malloc(4242));
    raise(SIGKILL);
}

static void waits_then_allocates(void) {
    counted(1000);
    puts("ready");
    fflush(stdout);
    getchar();
    counted(1000000);
    CHECK(system("true") == 0);
    puts("finished");
}

static void frees_unknown_block(void) {
    // A block that fills its own mapping, as glibc makes them.
    size_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[1] = 4096 | 2;
    free(keep(page + 2));
}

static void many_sizes(void) {
    uint64_t state = 1;
    for (int turn = 0; turn < 1500000; turn++)
        free(keep(malloc(next_random(&state) % 100000)));
    puts("finished");
}

static void *idle(void *barrier) {
    counted(1);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void thousand_threads(void) {
    static pthread_t threads[1000];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 1000);
    for (int index = 0; index < 1000; index++)
        CHECK(pthread_create(&threads[index], NULL, idle, &barrier) == 0);
    for (int index = 0; index < 1000; index++)
        pthread_join(threads[index], NULL);
}

static void finds_auxiliary_vector(void) {
    char **entry = environ;
    while (*entry++)
        continue;
    unsigned long *vector = (unsigned long *)entry;
    while (vector[0] && vector[0] != AT_PAGESZ)
        vector += 2;
    CHECK(vector[1] == 4096);
}

FRAME static void *brief(void *unused) {
    burn(0.001);
    return unused;
}

static void brief_threads(void) {
    for (int turn = 0; turn < 400; turn++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief, NULL);
        pthread_join(thread, NULL);
    }
    printf("%f\n", seconds_of(CLOCK_PROCESS_CPUTIME_ID) - seconds_of(CLOCK_THREAD_CPUTIME_ID));
}

FRAME static void after_libcs_thread(void) {
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_THREAD}, &timer);
    burn(0.3);
}

static void binds_deeply(void) {
    ((void (*)(void))dlsym(dlopen("./libalpha.so", RTLD_NOW | RTLD_DEEPBIND), "entry"))();
}

static sigjmp_buf escape;

static void jump_out(int number) {
    siglongjmp(escape, number);
}

static void jumps_out_of_a_hook(void) {
    signal(SIGSEGV, jump_out);
    if (!sigsetjmp(escape, 1))
        CHECK(posix_memalign(keep(NULL), 16, 16) == 0);
    counted(10);
}

static void forks_without_descriptors(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void opens_a_namespace(void) {
    CHECK(dlmopen(LM_ID_NEWLM, "./libalpha.so", RTLD_NOW));
}

// Counts down from its argument, with neither an unwind table nor a frame.
void spin_without_table(long turns);
__asm__(".text\n .type spin_without_table, @function\n"
        "spin_without_table: push %rbp\n xor %ebp, %ebp\n 1: dec %rdi\n jnz 1b\n pop %rbp\n ret\n"
        ".size spin_without_table, . - spin_without_table");

FRAME static void calls_assembly(void) {
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        spin_without_table(1000000);
}

#define CASE(name)                   \
    if (strcmp(argv[1], #name) == 0) \
    return name(), 0

int main(int argc, char **argv) {
    CHECK(argc > 1);
    CASE(closes_descriptors);
    CASE(forks_among_threads);
    CASE(swaps_libraries);
    CASE(replaces_library);
    CASE(counts_interrupts);
    CASE(sleeps_between_work);
    CASE(is_killed);
    CASE(forks_without_descriptors);
    CASE(opens_a_namespace);
    CASE(calls_assembly);
    CASE(brief_threads);
    CASE(after_libcs_thread);
    CASE(binds_deeply);
    CASE(jumps_out_of_a_hook);
    CASE(waits_then_allocates);
    CASE(frees_unknown_block);
    CASE(many_sizes);
    CASE(thousand_threads);
    CASE(finds_auxiliary_vector);
    return 98;
}
