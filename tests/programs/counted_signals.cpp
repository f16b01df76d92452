// Signal handlers that interrupt a counted function and do not simply return to it.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <execinfo.h>
#include <fstream>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

// f_load has two instructions before its load, two after, and two at `recovery`. f_spin stores how
// often its loop has stored. f_wait sleeps in the system call pause. f_trap runs one
// instruction before an illegal one.
extern "C" long f_load(long *place), f_spin(volatile long *turns), f_wait(), f_trap();
extern "C" char trap[], load[], after_load[], recovery[];
__asm__(
    ".macro begin name\n .p2align 4\n .type \\name, @function\n \\name: .cfi_startproc\n .endm\n"
    ".macro end name\n .cfi_endproc\n .size \\name, . - \\name\n .endm\n"
    ".text\n begin f_load\n"
    "  mov $1, %eax\n add %eax, %eax\n"
    "load: add (%rdi), %rax\n"
    "after_load: inc %rax\n ret\n"
    "recovery: mov $7, %eax\n ret\n"
    "end f_load\n begin f_spin\n"
    "1: nop\n incq (%rdi)\n nop\n jmp 1b\n"
    "end f_spin\n begin f_wait\n"
    "1: mov $34, %eax\n syscall\n jmp 1b\n"
    "end f_wait\n begin f_trap\n"
    "  mov $1, %eax\n"
    "trap: ud2\n"
    "end f_trap");

enum {
    ROUNDS = 100
};

static const char *scene;
static sigjmp_buf way_out;
static long *page;

static bool is(const char *name) {
    return strcmp(scene, name) == 0;
}

static bool backtrace_shows_load() {
    void *frames[16];
    int count = backtrace(frames, 16);
    for (int index = 0; index + 2 < count; index++)
        if (frames[index] == load)
            return true;
    return false;
}

static void on_fault(int, siginfo_t *, void *context) {
    greg_t &address = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
    if (address != (greg_t)load || !backtrace_shows_load())
        _exit(3);
    if (is("jump"))
        siglongjmp(way_out, 1);
    if (is("throw"))
        throw 0;
    if (is("retry"))
        mprotect(page, 1, PROT_READ);
    else
        address = (greg_t)(is("skip") ? after_load : recovery);
}

static long run_fault() {
    static long (*volatile function)(long *) = f_load;
    mprotect(page, 1, PROT_NONE);
    try {
        return sigsetjmp(way_out, 1) ? 0 : function(page);
    } catch (int) {
        return 0;
    }
}

static long run_faults() {
    page = (long *)mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {}, previous;
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    sigaction(SIGSEGV, &action, &previous);
    long sum = 0;
    for (int round = 0; round < ROUNDS && previous.sa_sigaction == on_fault; round++)
        sum += run_fault();
    return sum;
}

static long run_timeouts() {
    static volatile long turns, rounds;
    signal(SIGALRM, [](int) { siglongjmp(way_out, 1); });
    sigsetjmp(way_out, 1);
    if (rounds++ == ROUNDS)
        return turns;
    ualarm(200, 0);
    return f_spin(&turns);
}

static volatile long waiter, destructions;

static void *wait_for_cancellation(void *) {
    struct guard {
        ~guard() {
            destructions = 1;
        }
    } guard;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
    waiter = gettid();
    return (void *)f_wait();
}

// The thread must be past its own instructions, from which no destructor would run.
static bool is_paused(pid_t tid) {
    std::ifstream file("/proc/self/task/" + std::to_string(tid) + "/syscall");
    int number = 0;
    return file >> number && number == SYS_pause;
}

static long run_cancellation() {
    pthread_t thread;
    pthread_create(&thread, nullptr, wait_for_cancellation, nullptr);
    while (!waiter || !is_paused((pid_t)waiter))
        usleep(1000);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
    return destructions;
}

static long run_trap() {
    static void *volatile place;
    struct sigaction action = {};
    action.sa_sigaction = [](int, siginfo_t *information, void *) {
        place = information->si_addr;
        siglongjmp(way_out, 1);
    };
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGILL, &action, nullptr);
    return sigsetjmp(way_out, 1) ? place == trap : f_trap();
}

static long run_vfork() {
    static volatile long value;
    signal(SIGUSR1, [](int) { value = 1; });
    if (vfork() == 0) {
        signal(SIGUSR1, [](int) { value = 2; });
        _exit(0);
    }
    wait(nullptr);
    raise(SIGUSR1);
    long addend = value;
    return f_load(&addend);
}

int main(int, char **arguments) {
    scene = arguments[1];
    printf("%ld\n", is("timeout")  ? run_timeouts()
                    : is("cancel") ? run_cancellation()
                    : is("trap")   ? run_trap()
                    : is("vfork")  ? run_vfork()
                                   : run_faults());
}
