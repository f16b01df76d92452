// Knows nothing of wick. Each mode calls the functions named f_* in a way that the test counts, and
// checks that they still do what they should.
#include "known.h"

#include <complex.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <immintrin.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#ifdef __clang__
#define TAIL_CALLER __attribute__((noinline))
#else
#define TAIL_CALLER __attribute__((noipa, optimize("O2")))
#endif

static volatile int counter;

FRAME void f_leaf(void) {
    counter++;
}

FRAME int f_recurse(int depth) {
    f_leaf();
    return depth ? 1 + f_recurse(depth - 1) : 0;
}

TAIL_CALLER void f_tail_inner(void) {
    counter++;
    f_leaf();
}

TAIL_CALLER void f_tail_outer(void) {
    counter++;
    f_tail_inner();
}

FRAME static void nest(void) {
    CHECK(f_recurse(2) == 2);
    for (int turn = 0; turn < 5; turn++)
        f_tail_outer();
    f_leaf();
}

static jmp_buf landing;

FRAME void f_jumper(int depth) {
    if (!depth)
        longjmp(landing, 1);
    f_jumper(depth - 1);
}

// Its call of f_leaf is deeper in the stack than the frames that were skipped.
FRAME static void after_leaving(void) {
    char room[4096];
    keep(room);
    free(keep(malloc(777)));
    f_leaf();
}

FRAME void f_lander(void) {
    if (!setjmp(landing))
        f_jumper(1);
    after_leaving();
}

FRAME static void jump(void) {
    for (int turn = 0; turn < 3; turn++)
        f_lander();
}

FRAME void *f_thread(void *leaves_early) {
    for (int turn = 0; turn < 10000; turn++)
        f_leaf();
    if (leaves_early)
        pthread_exit(NULL);
    return NULL;
}

FRAME static void threads(void) {
    pthread_t handles[4];
    for (uintptr_t index = 0; index < 4; index++)
        CHECK(pthread_create(&handles[index], NULL, f_thread, (void *)(index % 2)) == 0);
    for (int index = 0; index < 4; index++)
        pthread_join(handles[index], NULL);
}

FRAME pid_t f_fork(void) {
    pid_t child = fork();
    f_leaf();
    return child;
}

FRAME void f_exit(void) {
    exit(0);
}

FRAME static void forks(void) {
    if (!f_fork())
        f_exit();
    if (!fork())
        execl("/proc/self/exe", "functions", "jump", NULL);
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}

static ucontext_t outside, inside;

FRAME void f_coroutine(void) {
    counter++;
    swapcontext(&inside, &outside);
    counter++;
}

FRAME void f_resume(void) {
    swapcontext(&outside, &inside);
}

FRAME static void coroutine(void) {
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, f_coroutine, 0);
    f_resume();
    f_leaf();
    f_resume();
    CHECK(counter == 3);
}

FRAME double f_mixed(long a, long b, long c, long d, long e, long f, long g, long h, ...) {
    double sum = (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h);
    va_list rest;
    va_start(rest, h);
    for (int index = 1; index <= 10; index++)
        sum += index * va_arg(rest, double);
    va_end(rest);
    return sum;
}

FRAME long double complex f_x87(long double value) {
    return value * (2 + 3 * I);
}

FRAME double complex f_pair(double value) {
    return value * (2 + 3 * I);
}

FRAME __int128 f_wide(__int128 value) {
    return value * 3;
}

FRAME __attribute__((target("avx"))) __m256d f_vector(__m256d value) {
    counter++;
    return value + value;
}

FRAME __attribute__((target("avx"))) static void check_vector(void) {
    __m256d result = f_vector((__m256d){1, 2, 3, 4});
    CHECK(result[0] == 2 && result[3] == 8);
}

FRAME void f_errno(void) {
    CHECK(errno == EDOM);
    errno = ERANGE;
}

// What gcc's -fipa-ra does with a callee that it knows to leave these registers alone.
__asm__(".type f_frugal, @function\n f_frugal: nopl 0(%rax, %rax)\n nop\n nop\n ret\n"
        ".size f_frugal, . - f_frugal");

FRAME static void check_scratch_registers(void) {
    long sum;
    __asm__ volatile(".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $5, %%\\name\n"
                     ".endr\n movq %%rax, %%xmm0\n movq %%rax, %%xmm15\n call f_frugal\n"
                     ".irp name, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n add %%\\name, %%rax\n"
                     ".endr\n paddq %%xmm15, %%xmm0\n movq %%xmm0, %%rcx\n add %%rcx, %%rax"
                     : "=a"(sum)
                     :
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm15");
    CHECK(sum == 55);
}

FRAME static void registers(void) {
    CHECK(f_mixed(1, 2, 3, 4, 5, 6, 7, 8, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 204 + 385);
    CHECK(f_x87(1.5L) == 3 + 4.5 * I);
    CHECK(f_pair(1.5) == 3 + 4.5 * I);
    CHECK(f_wide((__int128)7 << 64 | 5) == ((__int128)21 << 64 | 15));
    if (__builtin_cpu_supports("avx"))
        check_vector();
    errno = EDOM;
    f_errno();
    CHECK(errno == ERANGE);
    check_scratch_registers();
}

struct pass {
    long kind, number;
    const char *name;
};

FRAME void f_pass(const struct pass *pass) {
    keep((void *)pass);
    counter++;
}

FRAME static void *pass_names(void *unused) {
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + 4096, 4096, PROT_NONE);
    memcpy(page + 4096 - sizeof "edge", "edge", sizeof "edge");
    f_pass(&(struct pass){.name = "inline"});
    f_pass(&(struct pass){.name = "inline"});
    f_pass(&(struct pass){.name = page + 4096 - sizeof "edge"});
    f_pass(&(struct pass){.name = page + 4096});
    f_pass(&(struct pass){.name = NULL});
    f_pass((struct pass *)(page + 4096));
    f_pass((struct pass *)0x8000000000000000);
    f_pass(NULL);
    return unused;
}

// A process with threads has its memory read in another way.
FRAME static void names(void) {
    pass_names(NULL);
    pthread_t handle;
    CHECK(pthread_create(&handle, NULL, pass_names, NULL) == 0);
    pthread_join(handle, NULL);
}

// As gcc splits a function: its head, a part that callers may also enter, and a cold part.
__asm__(".macro function name, next\n .type \\name, @function\n \\name: nopl 1(%rax, %rax)\n"
        "jmp \\next\n .size \\name, . - \\name\n .endm\n"
        "function f_split, f_split.part.0\n function f_split.part.0, f_split.cold\n"
        "function f_split.cold, f_leaf");
void f_split(void);
void split_part(void) __asm__("f_split.part.0");

FRAME static void split(void) {
    f_split();
    split_part();
}

FRAME int f_dive(int depth) {
    return depth ? 1 + f_dive(depth - 1) : 0;
}

FRAME static void dive(void) {
    CHECK(f_dive(70000) == 70000);
    f_leaf();
}

FRAME void f_work(void) {
    void *frames[8];
    int count = backtrace(frames, 8);
    CHECK(count == 8);
    for (int turn = 0; turn < 1000; turn++)
        free(keep(malloc(1001)));
    burn(0.2);
}

// At -O2 the allocator returns straight to a stub.
TAIL_CALLER void *f_allocate(void) {
    counter++;
    return malloc(1002);
}

FRAME void f_outer(void) {
    f_work();
    free(f_allocate());
}

FRAME static void work(void) {
    f_outer();
    if (!fork())
        f_outer();
    wait(NULL);
}

// Spends its time in the hooks, so that samples land on each of their instructions.
FRAME static void busy(void) {
    for (int turn = 0; turn < 2000000; turn++)
        f_leaf();
}

FRAME static void load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    ((void (*)(void))dlsym(library, "entry"))();
    dlclose(library);
}

__asm__(".type spin, @function\n spin: dec %edi\n jnz spin\n nop\n ret\n .size spin, . - spin");
void spin(int turns);

FRAME static void refused(void) {
    spin(3);
    f_leaf();
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"nest", nest},           {"jump", jump},       {"threads", threads},
                 {"forks", forks},         {"names", names},     {"work", work},
                 {"registers", registers}, {"refused", refused}, {"coroutine", coroutine},
                 {"busy", busy},           {"split", split},     {"dive", dive}};
    for (size_t index = 0; index < sizeof modes / sizeof *modes; index++)
        if (strcmp(arguments[1], modes[index].name) == 0)
            modes[index].run();
    for (int index = 2; index < count; index++)
        load(arguments[index]);
    return 0;
}
