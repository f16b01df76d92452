// Takes long to link, as any program does on a busy machine: the loader runs an ifunc's resolver
// before any constructor, and so before wick's agent has started.
#include <sys/syscall.h>
#include <time.h>

static long call(long number, long first, long second, long third) {
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}

static int succeed(void) {
    return 0;
}

__attribute__((used)) static int (*resolve(void))(void) {
    static char noise[1 << 16];
    struct timespec used = {0};
    while (used.tv_nsec < 30000000) {
        call(SYS_getrandom, (long)noise, sizeof noise, 0);
        call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&used, 0);
    }
    call(SYS_nanosleep, (long)&(struct timespec){.tv_nsec = 400000000}, 0, 0);
    return succeed;
}

int resolved(void) __attribute__((ifunc("resolve")));

int main(void) {
    return resolved();
}
