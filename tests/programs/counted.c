// Calls functions a known number of times, for --instructions. The first argument is the scene.
#include "known.h"
#include "wick.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

// Runs 3 + 3 * turns instructions.
long f_known(long turns);
__asm__(".text\n .globl f_known\n .type f_known, @function\n"
        "f_known: .cfi_startproc\n"
        "  mov $0, %eax\n mov %rdi, %rcx\n"
        "1: add %rcx, %rax\n dec %rcx\n jnz 1b\n"
        "  ret\n"
        ".cfi_endproc\n .size f_known, . - f_known");

static void call(long times) {
    while (times--)
        CHECK(f_known(5) == 15);
}

static pthread_key_t key;
static pthread_barrier_t barrier;

static void at_thread_exit(void *round) {
    call(1);
    if (round == (void *)1)
        pthread_setspecific(key, (void *)2);
}

static void *work(void *times) {
    pthread_setspecific(key, (void *)1);
    call(1);
    pthread_barrier_wait(&barrier);
    call((long)times - 3);
    return NULL;
}

static void run_threads(int rounds, int count, long times) {
    static pthread_t threads[1000];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    pthread_key_create(&key, at_thread_exit);
    pthread_barrier_init(&barrier, NULL, count);
    while (rounds--) {
        for (int index = 0; index < count; index++)
            CHECK(pthread_create(&threads[index], &attributes, work, (void *)times) == 0);
        for (int index = 0; index < count; index++)
            pthread_join(threads[index], NULL);
    }
}

static void on_timer(union sigval value) {
    (void)value;
    call(2000000);
    pthread_barrier_wait(&barrier);
}

// libc starts this thread without its public pthread_create.
static void run_timer(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    pthread_barrier_init(&barrier, NULL, 2);
    call(1);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    call(2000000 - 1);
    pthread_barrier_wait(&barrier);
}

static int in_child(void *unused) {
    (void)unused;
    call(700);
    _exit(0);
}

static void run_child(const char *way) {
    static _Alignas(16) char stack[1 << 18];
    call(10);
    pid_t child = strcmp(way, "fork") == 0    ? fork()
                  : strcmp(way, "_Fork") == 0 ? _Fork()
                  : strcmp(way, "clone") == 0 ? clone(in_child, stack + sizeof stack, SIGCHLD, NULL)
                                              : syscall(SYS_fork);
    if (!child)
        in_child(NULL);
    call(20);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// The parent has run no counted code yet.
static void run_vfork(char *program) {
    pid_t child = vfork();
    if (!child) {
        call(3);
        execl(program, program, "calls", "700", NULL);
        _exit(1);
    }
    call(27);
    waitpid(child, NULL, 0);
}

static volatile long handled;

static void on_signal(int number) {
    (void)number;
    call(1);
    handled++;
}

static void run_signals(void) {
    long calls = 0;
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; handled < 200; calls += 100)
        call(100);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", calls + handled);
}

FRAME long f_load(volatile long *place) {
    return place[0] * 3 + place[1];
}

static void run_fault(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    f_load(NULL);
}

static void run_pauses(void) {
    for (int round = 0; round < 20; round++) {
        call(3);
        wick_pause();
        call(1000);
        wick_pause();
        wick_resume();
        call(1000);
        wick_resume();
    }
}

static void run_library(const char *path) {
    for (int round = 0; round < 3; round++) {
        void *library = dlopen(path, RTLD_NOW);
        CHECK(library);
        long (*known)(long) = dlsym(library, "f_known");
        for (int turn = 0; turn < 100; turn++)
            CHECK(known(5) == 15);
        dlclose(library);
        CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
}

FRAME void f_leaf(void) {
    free(keep(malloc(1000))); // allocates
}

FRAME long f_spin(long turns) {
    volatile long sum = 0;
    // On one line, since the processor decides on which instruction of a loop the samples land.
    // clang-format off
    while (turns--) sum += turns % 3 ? turns : sum >> 1; // spins
    // clang-format on
    return sum;
}

FRAME void f_outer(void) {
    f_leaf(); // calls leaf
    usleep(50000);
    double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + 0.25;
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < end)
        f_spin(1000000); // calls spin
}

long g_inlined(long value) {
    return value * value / 7 + getpid();
}

__attribute__((flatten)) FRAME long g_holder(long value) {
    return g_inlined(value) + 1;
}

int main(int count, char **arguments) {
    const char *scene = arguments[1];
    if (strcmp(scene, "calls") == 0) {
        call(atol(arguments[2]));
    } else if (strcmp(scene, "threads") == 0) {
        run_threads(atoi(arguments[2]), atoi(arguments[3]), atol(arguments[4]));
    } else if (strcmp(scene, "timer") == 0) {
        run_timer();
    } else if (strcmp(scene, "child") == 0) {
        run_child(arguments[2]);
    } else if (strcmp(scene, "vfork") == 0) {
        run_vfork(arguments[0]);
    } else if (strcmp(scene, "exec") == 0) {
        call(30);
        execl(arguments[0], arguments[0], "calls", "700", NULL);
    } else if (strcmp(scene, "kill") == 0) {
        call(1234);
        raise(SIGKILL);
    } else if (strcmp(scene, "signals") == 0) {
        run_signals();
    } else if (strcmp(scene, "fault") == 0) {
        run_fault();
    } else if (strcmp(scene, "pauses") == 0) {
        run_pauses();
    } else if (strcmp(scene, "halves") == 0) {
        call(1000);
        puts("half");
        fflush(stdout);
        getchar();
        wick_pause(); // waits for the recorder, however far behind it is
        wick_resume();
        call(7);
    } else if (strcmp(scene, "library") == 0) {
        run_library(arguments[2]);
    } else if (strcmp(scene, "stacks") == 0) {
        f_outer();
    } else if (strcmp(scene, "inlined") == 0) {
        g_holder(count);
    } else if (strcmp(scene, "no-room") == 0) {
        call(1);
        setrlimit(RLIMIT_AS, &(struct rlimit){0, RLIM_INFINITY});
        run_child("fork");
    } else if (strcmp(scene, "libc") == 0) {
        for (int turn = 0; turn < 100; turn++)
            CHECK(getppid() && rand() >= 0);
        run_threads(1, 2, 3);
        run_child("fork");
        printf("%.3f %s\n", 1.0 / 3, strerror(2));
    }
    return 0;
}
