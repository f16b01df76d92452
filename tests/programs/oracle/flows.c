// Every way in which compiled C enters, crosses and leaves a function: flows LIBRARY
#include "cases.h"

#include <alloca.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static volatile long sink;
static __thread long own_total;

CASE long case_short_circuit(long value) {
    if (value % 64)
        return value;
    for (long step = 0; step < value; step += 7)
        sink += step;
    return -value;
}

CASE long case_recursion(long depth) {
    return depth < 2 ? depth : case_recursion(depth - 1) + case_recursion(depth - 2);
}

CASE long case_tail_odd(long value);

CASE long case_tail_even(long value) {
    return value <= 0 ? 1 : case_tail_odd(value - 1);
}

CASE long case_tail_odd(long value) {
    return value <= 0 ? 0 : case_tail_even(value - 1);
}

CASE long case_tail_to_libc(const char *text, int base) {
    return base < 2 ? -1 : strtol(text, NULL, base);
}

CASE long case_tail_by_pointer(long (*next)(long), long value) {
    return value % 3 ? next(value * 5 + 1) : 0;
}

// Optimised, the loop's head is the entry.
CASE void case_back_to_entry(volatile long *left) {
    while ((*left -= 3) > 0)
        continue;
}

CASE long case_jump_table(int choice, long value) {
    switch (choice) {
    case 0:
        return value + 11;
    case 1:
        sink++;
        __attribute__((fallthrough));
    case 2:
        return value * 7;
    case 3:
        return case_recursion(value % 5);
    case 4:
    case 6:
        return value ^ sink;
    case 7:
        return value / 9;
    case 20:
        return sink--;
    default:
        return 0;
    }
}

CASE long case_computed_goto(const unsigned char *code) {
    static const void *const steps[] = {&&stop, &&add, &&twice, &&again, &&unused};
    long value = 0, repeats = 40;
    goto *steps[*code++];
add:
    value += 3;
    goto *steps[*code++];
twice:
    value = value * 2 % 1001;
    goto *steps[*code++];
again:
    if (repeats--)
        code -= 3;
    goto *steps[*code++];
unused:
    value = sink;
stop:
    return value;
}

// No table of addresses gives these targets away.
CASE long case_label_differences(int choice) {
    static const int distances[] = {0, (int)(&&second - &&first), (int)(&&third - &&first)};
    long value = choice;
    goto *(&&first + distances[choice % 3]);
first:
    value += sink & 1;
second:
    value *= 3 + (sink & 1);
third:
    return value;
}

RARE static void complain(long value) {
    sink += value;
}

CASE long case_cold_part(long value) {
    if (value % 17 == 0) {
        complain(value);
        if (value % 34 == 0)
            return -1;
        complain(1);
    }
    if (value < 0)
        abort();
    return value * 3;
}

CASE long case_cold_table(int choice) {
    switch (choice) {
    case 0:
        complain(2);
        return 5;
    case 1:
        return sink & 3;
    case 2:
        complain(3);
        complain(4);
        return 7;
    case 3:
        return sink++ & 1;
    case 4:
        return sink-- & 7;
    case 9:
        abort();
    default:
        return 0;
    }
}

// One comparison feeds several branches.
CASE long case_live_flags(double left, double right) {
    if (left < right)
        return sink & 1;
    if (left == right)
        return 2;
    return isunordered(left, right) ? 3 : sink & 4;
}

// A leaf keeps its locals below the stack pointer.
CASE long case_red_zone(int choice) {
    volatile long kept[12];
    for (int index = 0; index < 12; index++)
        kept[index] = (long)index * choice;
    switch (choice % 6) {
    case 0:
        return kept[11] + kept[0];
    case 1:
        return kept[10] * 3;
    case 2:
        return kept[9] - kept[1];
    case 3:
        return kept[8] ^ kept[11];
    case 4:
        return kept[7] / 5;
    default:
        return kept[6];
    }
}

CASE long case_arguments(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double sum = 0;
    while (count--)
        sum += va_arg(rest, double);
    va_end(rest);
    return (long)sum;
}

CASE long case_growing_frame(int size) {
    struct {
        long words[90];
    } zeroed = {{0}};
    char *room = alloca((size_t)size + 1);
    __asm__ volatile("" : : "r"(&zeroed), "r"(room) : "memory");
    memset(room, 1, (size_t)size + 1);
    return room[size] + zeroed.words[size];
}

CASE static int case_called_by_libc(const void *left, const void *right) {
    return *(const int *)left < *(const int *)right ? -1 : *(const int *)left > *(const int *)right;
}

CASE long case_sort(void) {
    int values[100];
    for (int index = 0; index < 100; index++)
        values[index] = index * 37 % 101;
    qsort(values, 100, sizeof *values, case_called_by_libc);
    return values[50];
}

CASE long case_never_called(long value) {
    return value > 3 ? sink * value : sink;
}

static jmp_buf landing;

CASE long case_long_jump(int depth, int turn) {
    if (!depth && turn % 3 == 0)
        longjmp(landing, 1);
    long below = depth ? case_long_jump(depth - 1, turn) : 0;
    sink += below;
    return below + 1;
}

CASE long case_set_jump(int turn) {
    if (setjmp(landing))
        return -1;
    return case_long_jump(turn % 4, turn);
}

static sigjmp_buf out_of_handler;

CASE void case_handler(int number) {
    sink += case_jump_table(number % 8, 4);
    if (number == SIGUSR2)
        siglongjmp(out_of_handler, 1);
}

CASE long case_signalled(int turn) {
    if (sigsetjmp(out_of_handler, 1))
        return -1;
    raise(turn % 3 ? SIGUSR1 : SIGUSR2);
    return turn;
}

CASE void case_leave_thread(long number) {
    if (number % 2)
        pthread_exit((void *)own_total);
    own_total++;
}

CASE void *case_thread(void *number) {
    for (int turn = 0; turn < 20000; turn++)
        own_total += case_tail_even(turn % 5) + case_red_zone(turn);
    case_leave_thread((long)number);
    return (void *)own_total;
}

CASE long case_threads(void) {
    pthread_t threads[3];
    long sum = 0;
    for (long number = 0; number < 3; number++)
        pthread_create(&threads[number], NULL, case_thread, (void *)number);
    for (int number = 0; number < 3; number++) {
        void *result;
        pthread_join(threads[number], &result);
        sum += (long)result;
    }
    return sum;
}

static ucontext_t outer, inner;

CASE void case_coroutine(void) {
    for (;;) {
        sink += case_recursion(3);
        swapcontext(&inner, &outer);
    }
}

CASE long case_switch_stacks(int turns) {
    static char stack[1 << 16];
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&inner, case_coroutine, 0);
    while (turns--)
        swapcontext(&outer, &inner);
    return sink;
}

// Returns in both processes, which then run the same code at once.
CASE long case_fork(void) {
    fflush(stdout);
    pid_t child = fork();
    long sum = 0;
    for (int turn = 0; turn < 20000; turn++)
        sum += case_tail_odd(turn % 4);
    if (!child)
        _exit((int)(sum % 100));
    int status;
    waitpid(child, &status, 0);
    return sum + status;
}

CASE long case_load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    long (*function)(long, long (*)(long)) = dlsym(library, "case_in_library");
    long sum = 0;
    for (long value = 0; value < 100; value++)
        sum += function(value, case_short_circuit);
    return sum + dlclose(library);
}

CASE void case_at_exit(void) {
    SHOW(case_recursion(6));
}

CASE void case_exit(int status) {
    if (status >= 0)
        exit(status);
    sink++;
}

static void run_plain_flows(void) {
    SHOW_SUM(1000, case_short_circuit(turn));
    SHOW(case_recursion(15));
    SHOW_SUM(30, case_tail_even(turn));
    SHOW_SUM(17, case_tail_to_libc("101", turn));
    SHOW_SUM(50, case_tail_by_pointer(turn % 2 ? case_short_circuit : labs, turn));
    SHOW_SUM(9, (sink = turn * 10L, case_back_to_entry(&sink), sink));
    SHOW_SUM(500, case_jump_table(turn % 11, turn));
    SHOW(case_computed_goto((const unsigned char[]){1, 1, 2, 3, 2, 0}));
    SHOW_SUM(20, case_label_differences(turn));
    SHOW_SUM(200, case_cold_part(turn));
    SHOW_SUM(100, case_cold_table(turn % 7));
    SHOW_SUM(40, case_live_flags(turn % 7 ? turn % 5 : (double)NAN, 2));
    SHOW_SUM(40, case_red_zone(turn));
    SHOW_SUM(4, case_arguments(turn, 1.5, 2.5, 3.5));
    SHOW_SUM(80, case_growing_frame(turn));
    SHOW(case_sort());
}

int main(int argc, char **argv) {
    atexit(case_at_exit);
    signal(SIGUSR1, case_handler);
    signal(SIGUSR2, case_handler);
    run_plain_flows();
    SHOW_SUM(50, case_set_jump(turn));
    SHOW_SUM(10, case_signalled(turn));
    SHOW_SUM(2, case_threads());
    SHOW(case_switch_stacks(7));
    SHOW_SUM(2, case_load(argv[argc - 1]));
    SHOW(case_fork());
    SHOW_SUM(3, (case_exit(turn - 2), 0));
}
