#include "agent/sampler.h"

#include "agent/channel.h"
#include "agent/code_questions.h"
#include "agent/patch.h"
#include "agent/signal_hooks.h"
#include "agent/state.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <ucontext.h>

enum {
    // The calling thread's CPU time as the scheduler tick counts it, with and without the kernel's.
    CLOCK_ALL_TICKS = -4,
    CLOCK_USER_TICKS = -3,
    SIGNAL_HAS_RESTORER = 0x04000000,
    KERNEL_CONTEXT_SIZE = 304, // of its ucontext, which the signal's information follows
};

struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static void (*_Atomic libc_handler)(int, siginfo_t *, void *);
static _Thread_local struct sampler *own_sampler;

// Returns from a handler. Its unwind rules are the offsets of the registers in a ucontext_t.
void sampler_return(void);
__asm__(
    ".pushsection .text\n"
    ".cfi_startproc simple\n .cfi_signal_frame\n .cfi_def_cfa rsp, 0\n"
    ".cfi_offset r12, 72\n .cfi_offset r13, 80\n .cfi_offset r14, 88\n .cfi_offset r15, 96\n"
    ".cfi_offset rbp, 120\n .cfi_offset rbx, 128\n .cfi_offset rsp, 160\n .cfi_offset rip, 168\n"
    "nop\n"
    ".hidden sampler_return\n .globl sampler_return\n"
    "sampler_return: movq $15, %rax\n syscall\n nop\n"
    ".cfi_endproc\n .popsection");

static uint64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    SYSTEM_CALL(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct wire_cpu_time sampler_cpu_time(void) {
    uint64_t user = read_clock(CLOCK_USER_TICKS);
    return (struct wire_cpu_time){user, read_clock(CLOCK_ALL_TICKS) - user};
}

// The time since the last call, less what perf has sampled of it.
//
// Ticks are a fair sample of a thread that may end before the next one, so a young thread goes by
// them. Under load they can miss a third of a thread's time, so later they only divide the exact
// time between the program and the kernel.
static struct wire_cpu_time take_time(struct sampler *sampler, bool is_young, bool is_deep) {
    struct wire_cpu_time now = sampler_cpu_time();
    uint64_t exact = read_clock(CLOCK_THREAD_CPUTIME_ID);
    struct wire_cpu_time spent = {
        now.user > sampler->accounted.user ? now.user - sampler->accounted.user : 0,
        now.kernel > sampler->accounted.kernel ? now.kernel - sampler->accounted.kernel : 0};
    uint64_t ticked = spent.user + spent.kernel, elapsed = exact - sampler->exact_time;
    if (!is_young && ticked) {
        spent.kernel = spent.user ? elapsed / 1024 * (spent.kernel * 1024 / ticked) : elapsed;
        spent.user = elapsed - spent.kernel;
    }
    sampler->accounted = now;
    sampler->exact_time = exact;
    if (!is_young && !is_deep && agent_settings.flags & WIRE_PERF)
        spent.user = 0;
    if (!is_young && !is_deep && agent_settings.flags & WIRE_PERF_KERNEL)
        spent.kernel = 0;
    return spent;
}

static void record(struct sampler *sampler, struct wire_cpu_time spent, const uint64_t *frames,
                   size_t count) {
    struct wire_record *sample =
        ring_reserve(&sampler->ring, RECORD_SAMPLE, 2 + count, 0, agent_stamp());
    if (!sample)
        return;
    sample->words[0] = spent.user;
    sample->words[1] = spent.kernel;
    memcpy(sample->words + 2, frames, count * sizeof *frames);
    ring_publish(&sampler->ring);
}

static void notice_name(struct sampler *sampler) {
    char name[THREAD_NAME_SIZE] = {0};
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, name);
    if (memcmp(name, sampler->name, sizeof name) == 0)
        return;
    memcpy(sampler->name, name, sizeof name);
    ring_write(&sampler->ring, RECORD_THREAD_NAME, 0, NULL, 0, name, sizeof name);
}

static bool is_young(struct sampler *sampler) {
    if (sampler->young_until && read_clock(CLOCK_THREAD_CPUTIME_ID) > sampler->young_until)
        sampler->young_until = 0;
    return sampler->young_until;
}

static void sample(struct sampler *sampler, const greg_t *machine) {
    static const uint8_t order[CFI_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    struct wire_cpu_time spent =
        take_time(sampler, is_young(sampler),
                  wire_is_deep(sampler->bounds->high, (uint64_t)machine[REG_RSP],
                               agent_settings.perf_stack_size));
    if (!(spent.user + spent.kernel) || !agent_records_costs(agent_stamp()))
        return;
    struct unwind_registers registers;
    for (size_t number = 0; number < CFI_REGISTER_COUNT; number++)
        registers.values[number] = (uint64_t)machine[order[number]];
    registers.values[CFI_RIP] = patch_original_address(registers.values[CFI_RIP]);
    notice_name(sampler);
    size_t count = unwinder_run(&sampler->unwinder, sampler->bounds, &registers);
    record(sampler, spent, sampler->unwinder.frames, count);
}

// When two signals are due at once, ours arrives before the first instruction of the other's
// handler, which has had none of the time. The kernel's arguments to that handler give it away.
static const greg_t *running_registers(const ucontext_t *context) {
    const greg_t *machine = context->uc_mcontext.gregs;
    for (int signals = 0; signals < NSIG; signals++) {
        greg_t other = machine[REG_RDX];
        if (other != machine[REG_RSP] + 8 || machine[REG_RSI] != other + KERNEL_CONTEXT_SIZE ||
            machine[REG_RAX] || (uint64_t)machine[REG_RDI] >= NSIG ||
            !stack_page_is_readable((uint64_t)machine[REG_RSI]))
            break;
        machine = ((const ucontext_t *)other)->uc_mcontext.gregs;
    }
    return machine;
}

static void on_signal(int number, siginfo_t *information, void *context) {
    if (information->si_code != SI_TIMER) {
        if (libc_handler)
            libc_handler(number, information, context);
    } else if (own_sampler && agent_is_recording() && !agent_process.header->is_stopped) {
        sample(own_sampler, running_registers(context));
        code_questions_answer(&own_sampler->ring);
    } else if (own_sampler) {
        sampler_stop(own_sampler);
    }
}

static void claim_signal(void) {
    struct kernel_action action = {0};
    SYSTEM_CALL(SYS_rt_sigaction, SAMPLE_SIGNAL, NULL, &action, sizeof action.mask);
    if (action.handler == on_signal)
        return;
    if (action.flags & SA_SIGINFO)
        libc_handler = action.handler;
    // On the alternate stack, because a runtime's small stacks have no room: see signal_stack.h.
    action = (struct kernel_action){on_signal,
                                    SA_SIGINFO | SA_RESTART | SA_ONSTACK | SIGNAL_HAS_RESTORER,
                                    sampler_return, UINT64_MAX};
    SYSTEM_CALL(SYS_rt_sigaction, SAMPLE_SIGNAL, &action, NULL, sizeof action.mask);
}

static bool is_sampling;

void sampler_reclaim_signal(void) {
    if (is_sampling)
        claim_signal();
}

void sampler_initialise(void) {
    is_sampling = true;
    if (!signal_hooks_install())
        CHANNEL_NOTE(
            WIRE_CPU,
            "some samples are missing from a program's first thread on: libc cannot be patched");
}

bool sampler_prepare(struct sampler *sampler) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = (pid_t)SYSTEM_CALL(SYS_gettid);
    sampler->has_timer =
        SYSTEM_CALL(SYS_timer_create, CLOCK_ALL_TICKS, &event, &sampler->timer) == 0;
    sampler->accounted = sampler_cpu_time();
    // The half makes up for the part of a period that perf loses when the thread ends.
    sampler->exact_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    sampler->young_until =
        sampler->exact_time + agent_settings.period_ns * (2 * WIRE_YOUNG_PERIODS + 1) / 2;
    return sampler->has_timer;
}

void sampler_start(struct sampler *sampler) {
    own_sampler = sampler;
    claim_signal();
    struct timespec period = {(time_t)(agent_settings.period_ns / 1000000000),
                              (long)(agent_settings.period_ns % 1000000000)};
    struct itimerspec setting = {period, period};
    SYSTEM_CALL(SYS_timer_settime, sampler->timer, 0, &setting, NULL);
}

void sampler_stop(struct sampler *sampler) {
    if (sampler->has_timer)
        SYSTEM_CALL(SYS_timer_delete, sampler->timer);
    sampler->has_timer = false;
}

void sampler_record_startup(struct sampler *sampler) {
    if (agent_settings.exec_pid != (uint64_t)SYSTEM_CALL(SYS_getpid))
        return;
    struct wire_cpu_time spent = {0}, before = agent_settings.exec_time, now = sampler->accounted;
    if (now.user > before.user && !(agent_settings.flags & WIRE_PERF))
        spent.user = now.user - before.user;
    if (now.kernel > before.kernel && !(agent_settings.flags & WIRE_PERF_KERNEL))
        spent.kernel = now.kernel - before.kernel;
    if (spent.user + spent.kernel)
        record(sampler, spent, &(uint64_t){WIRE_FRAME_STARTUP}, 1);
}
