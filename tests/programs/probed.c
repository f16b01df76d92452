// Fires USDT probes and calls functions a known number of times: probed MODE [COUNT|LIBRARY].
#define _SDT_HAS_SEMAPHORES 1

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#define SEMAPHORE(name) \
    __attribute__((section(".probes"))) volatile unsigned short test_##name##_semaphore

SEMAPHORE(hit);
SEMAPHORE(begin);
SEMAPHORE(end);
SEMAPHORE(text);

static long count;
volatile long sink;

static inline __attribute__((always_inline)) void hit(int site) {
    if (test_hit_semaphore)
        STAP_PROBE1(test, hit, site); // hit
}

FRAME void first_site(void) {
    hit(-1);
}

FRAME void second_site(void) {
    hit(2);
}

FRAME void *hits(void *unused) {
    for (long round = 0; round < count; round++) {
        first_site();
        second_site();
        second_site();
    }
    return unused;
}

FRAME void deep(void) {
    volatile char room[20000] = {0};
    hits(NULL);
    sink += room[0];
}

static void stay_on_this_cpu(void) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

FRAME void *take_turns(void *turns) {
    for (long turn = 0; turn < (long)turns; turn++) {
        hits(NULL);
        sched_yield();
    }
    return NULL;
}

// Four processes of three threads each, which take 1 to 4 turns.
FRAME void family(void) {
    stay_on_this_cpu();
    long turns = 1;
    for (long bit = 1; bit <= 2; bit++) {
        pid_t child = fork();
        if (child < 0)
            exit(3);
        turns += child ? bit : 0;
    }
    pthread_t threads[2];
    for (int index = 0; index < 2; index++)
        if (pthread_create(&threads[index], NULL, take_turns, (void *)turns))
            exit(4);
    take_turns((void *)turns);
    for (int index = 0; index < 2; index++)
        pthread_join(threads[index], NULL);
    for (int status; wait(&status) > 0;)
        if (status)
            exit(5);
}

// Many short children that overlap on one CPU, as a server's do.
FRAME void crowd(void) {
    stay_on_this_cpu();
    if (fork() == 0) {
        for (long turns = 1; turns <= 20; turns++)
            if (fork() == 0)
                _exit(take_turns((void *)turns) != NULL);
        take_turns((void *)30);
    }
    while (wait(NULL) > 0) {
    }
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

// Prints the least and the most time that each span can have taken.
FRAME void span(const char *name, int depth) {
    long outer = now();
    STAP_PROBE1(test, begin, name);
    long inner = now();
    usleep(5000);
    if (depth)
        span("inner", depth - 1);
    inner = now() - inner;
    STAP_PROBE(test, end);
    printf("%s %ld %ld\n", name, inner, now() - outer);
}

FRAME void spans(void) {
    STAP_PROBE(test, end);
    span("outer", 1);
    STAP_PROBE1(test, begin, "never ends");
}

struct record {
    long number;
    const char *name;
};

FRAME void text(const struct record *record, const char *words, int length) {
    STAP_PROBE3(test, text, record, words, length);
}

FRAME void texts(void) {
    static char long_text[5000];
    memset(long_text, 'x', sizeof long_text - 1);
    text(&(struct record){7, "seven"}, "one two", 3);
    text(&(struct record){-8, ""}, long_text + 2000, 2998);
    text(NULL, NULL, 0);
}

int table[4] = {10, 11, 12, 13};

// Written out, since a compiler chooses its own forms.
__asm__(".text\n"
        ".globl forms, refused\n"
        ".type forms, @function\n"
        "forms: .cfi_startproc\n"
        "  push $-5\n .cfi_adjust_cfa_offset 8\n"
        "  mov $0x11223344ffff80fe, %rax\n"
        "  mov $1, %ecx\n"
        "  mov $0x3ff8000000000000, %r9\n"
        "  lea table(%rip), %rdx\n"
        "1: nop\n"
        "  pop %rax\n .cfi_adjust_cfa_offset -8\n"
        "  ret\n .cfi_endproc\n"
        ".size forms, . - forms\n"
        ".type refused, @function\n"
        "refused: lock incq sink(%rip)\n ret\n"
        ".size refused, . - refused\n"
        ".pushsection .note.stapsdt, \"\", @note\n"
        ".balign 4\n .4byte 8, 3f - 2f, 3\n .asciz \"stapsdt\"\n"
        "2: .8byte 1b, 0, 0\n .asciz \"test\", \"forms\"\n"
        ".asciz \"-1@%al 1@%ah -2@%ax 4@%eax -4@$-7 -8@(%rsp) -4@8(%rdx) -4@4+table(%rip) "
        "-4@table+12(%rip) -4@-4(%rsp,%rcx,4) 8f@%r9 8f@%xmm0\"\n"
        "3: .balign 4\n .popsection\n");
void forms(void);

static jmp_buf escape;

FRAME void last_step(void) {
    usleep(2000);
    sink++;
}

FRAME void timed(int kind, double unused, unsigned char small, const char *name) {
    (void)unused;
    if (kind < 0)
        longjmp(escape, 1);
    if (kind == 1) {
        usleep(2000);
        sink += small + !name;
        return;
    }
    last_step();
}

FRAME void nothing(void) {}

FRAME void calls(void) {
    for (volatile int kind = -1; kind < 3; kind++)
        if (!setjmp(escape))
            timed(kind, 0.5, 200, "name");
    nothing();
    sink++;
}

FRAME void system_calls(void) {
    for (long round = 0; round < count; round++)
        sink += write(-3, "secret", 6);
}

// Tells the test that it is there, and waits to be told to go on.
static void meet(void) {
    printf("%d\n", test_hit_semaphore);
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv) {
    const char *mode = argv[1];
    count = argc > 2 ? atol(argv[2]) : 0;
    if (strcmp(mode, "hits") == 0)
        hits(NULL);
    if (strcmp(mode, "deep") == 0)
        deep();
    if (strcmp(mode, "family") == 0)
        family();
    if (strcmp(mode, "crowd") == 0)
        crowd();
    if (strcmp(mode, "spans") == 0)
        spans();
    if (strcmp(mode, "texts") == 0)
        texts();
    if (strcmp(mode, "forms") == 0)
        forms();
    if (strcmp(mode, "calls") == 0)
        calls();
    if (strcmp(mode, "system_calls") == 0)
        system_calls();
    if (strcmp(mode, "meet") == 0) {
        meet();
        hits(NULL);
        meet();
        meet();
    }
#ifdef LOADS
    if (strcmp(mode, "load") == 0 && !dlopen(argv[2], RTLD_NOW))
        return 6;
#endif
    return 0;
}
