// Code that tempts an unwinder: odd_code function|loader|copy|timer
#include "known.h"

#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096
};

// Has no table, and spins with a frame pointer to two words of which the second is `bait`.
void mislead(const void *bait);
// Has a table, but the byte before it has none, as with the function that makecontext returns to.
void lone_function(void);
// Has no table, but a true frame.
void spin_in_frame(void);
__asm__(".text\n"
        ".type mislead, @function\n"
        "mislead: push %rbp\n push %rdi\n push $0\n mov %rsp, %rbp\n push $0\n push $0\n"
        "mov $1000000, %ecx\n 1: dec %ecx\n jnz 1b\n add $32, %rsp\n pop %rbp\n ret\n"
        ".size mislead, . - mislead\n"
        "lone_function: .cfi_startproc\n ret\n .cfi_endproc\n"
        ".balign 64\n .type spin_in_frame, @function\n"
        "spin_in_frame: push %rbp\n mov %rsp, %rbp\n"
        "mov $1000000, %ecx\n 1: dec %ecx\n jnz 1b\n pop %rbp\n ret\n"
        ".size spin_in_frame, . - spin_in_frame\n");

extern const char __executable_start[]; // NOLINT: the linker's name

// As V8 does with its builtins.
static void *map_again(const char *code) {
    size_t offset = (size_t)(code - __executable_start);
    char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mmap(page, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
               open("/proc/self/exe", O_RDONLY), (off_t)(offset - offset % PAGE)) == page);
    return page + offset % PAGE;
}

FRAME static void idle_handler(int number) {
    (void)number;
}

// Its signal is due on every tick, and so whenever wick's is.
static void start_timer(void) {
    signal(SIGPROF, idle_handler);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    timer_t timer;
    CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 1000}, {0, 1000}}, NULL) == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    void (*copy)(void) = strcmp(argv[1], "copy") == 0 ? map_again((char *)spin_in_frame) : NULL;
    const void *bait =
        strcmp(argv[1], "loader") == 0 ? (void *)(_r_debug.r_ldbase + 8) : (void *)lone_function;
    if (strcmp(argv[1], "timer") == 0)
        start_timer();
    while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < 0.15)
        copy ? copy() : mislead(bait);
}
