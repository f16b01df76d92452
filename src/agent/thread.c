#include "agent/thread.h"

#include "agent/channel.h"
#include "agent/state.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

extern void *__libc_stack_end;

_Thread_local struct thread *thread_own;

static _Thread_local bool is_initial_thread, was_refused;
static struct thread *_Atomic all_threads;
static _Atomic long given_up; // how many of them are not THREAD_RUNNING
static pthread_key_t exit_key;

void thread_report_name(struct thread *thread) {
    char name[THREAD_NAME_SIZE] = {0};
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, name);
    ring_write(&thread->events, RECORD_THREAD_NAME, 0, NULL, 0, name, sizeof name);
}

bool thread_write_with_stack(struct thread *thread, enum record_type type, uint64_t stamp,
                             const uint64_t *fields, size_t field_count) {
    if (thread->pinned_stack)
        return ring_write_at(&thread->events, type, WIRE_PINNED_STACK, stamp, fields, field_count);
    struct wire_record *record =
        ring_reserve(&thread->events, type, field_count + call_stack_unsent(&thread->stack),
                     (uint32_t)thread->stack.sent, stamp);
    if (!record)
        return false;
    for (size_t field = 0; field < field_count; field++)
        record->words[field] = fields[field];
    call_stack_send(&thread->stack, record->words + field_count);
    ring_publish(&thread->events);
    return true;
}

void thread_give_up(struct thread *thread, enum thread_use use) {
    given_up += atomic_exchange(&thread->use, use) == THREAD_RUNNING;
}

static void on_thread_exit(void *unused) {
    (void)unused;
    if (!agent_is_recording() || !thread_own)
        return;
    thread_report_name(thread_own);
    ring_write(&thread_own->events, RECORD_THREAD_EXIT, 0, NULL, 0, NULL, 0);
    thread_give_up(thread_own, THREAD_EXITING);
}

void threads_initialise(void) {
    is_initial_thread = true;
    pthread_key_create(&exit_key, on_thread_exit);
    if (agent_settings.flags & WIRE_CPU)
        sampler_initialise();
}

static struct wire_slot *slot_of(const struct thread *thread) {
    return (struct wire_slot *)thread->events.shared;
}

void threads_forget(bool is_in_use) {
    for (struct thread *thread = all_threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread == thread_own && is_in_use) {
            // A signal handler forked in the middle of a hook, which will finish its record.
            SYSTEM_CALL(SYS_mmap, slot_of(thread), wire_slot_size(thread->slot),
                        PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        } else {
            SYSTEM_CALL(SYS_munmap, slot_of(thread), wire_slot_size(thread->slot));
            SYSTEM_CALL(SYS_munmap, thread->tracked.addresses,
                        thread->tracked.capacity * sizeof *thread->tracked.addresses);
            SYSTEM_CALL(SYS_munmap, thread,
                        signal_stack_is_own(&thread->signal_stack)
                            ? offsetof(struct thread, signal_stack)
                            : sizeof *thread);
        }
    }
    all_threads = thread_own = NULL;
    given_up = 0;
}

struct thread *threads_first(void) {
    return all_threads;
}

static bool is_gone(int tid) {
    return tid && SYSTEM_CALL(SYS_tgkill, SYSTEM_CALL(SYS_getpid), tid, 0) == -ESRCH;
}

// A thread that was first seen after its destructors never said that it was exiting.
static struct thread *reuse(bool doubts_running) {
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        int tid = thread->tid;
        enum thread_use use = thread->use;
        bool is_free =
            use == THREAD_FREE || ((use == THREAD_EXITING || doubts_running) && is_gone(tid));
        // Whoever clears the tid has the state; an unused one has the tid -1.
        if (is_free && tid && atomic_compare_exchange_strong(&thread->tid, &tid, 0)) {
            given_up -= atomic_exchange(&thread->use, THREAD_RUNNING) != THREAD_RUNNING;
            sampler_stop(&thread->sampler);
            return thread;
        }
    }
    return NULL;
}

static struct thread *create(void) {
    struct thread *thread = system_allocate(sizeof *thread);
    if (!thread)
        return NULL;
    struct wire_slot *slot = channel_add_slot(&thread->slot);
    if (!slot) {
        SYSTEM_CALL(SYS_munmap, thread, sizeof *thread);
        return NULL;
    }
    // It is mostly untouched, and a huge page would make all of it resident.
    SYSTEM_CALL(SYS_madvise, thread, sizeof *thread, MADV_NOHUGEPAGE);
    thread->events = (struct ring){.shared = &slot->events,
                                   .data = wire_event_data(slot),
                                   .size = wire_event_ring_size(thread->slot)};
    thread->sampler.ring = (struct ring){
        .shared = &slot->samples, .data = wire_sample_data(slot), .size = WIRE_SAMPLE_RING_SIZE};
    thread->sampler.bounds = &thread->bounds;
    thread->next = all_threads;
    while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
        continue;
    return thread;
}

struct thread *thread_claim(void) {
    if (all_threads)
        agent_process.has_threads = true;
    struct thread *thread = given_up > 0 ? reuse(false) : NULL;
    if (!thread)
        thread = create();
    return thread ? thread : reuse(true);
}

void thread_begin(struct thread *thread) {
    // libc puts a thread's descriptor at the top of its stack.
    uint64_t top = is_initial_thread ? (uint64_t)__libc_stack_end + 8 : (uint64_t)pthread_self();
    thread->bounds = (struct stack_bounds){.low = top, .high = top};
    thread->tid = (int)SYSTEM_CALL(SYS_gettid);
    call_stack_begin(&thread->stack);
    thread->pinned_stack = 0;
    thread_own = thread;

    bool is_sampled = agent_settings.flags & WIRE_CPU && sampler_prepare(&thread->sampler);
    if (agent_settings.flags & WIRE_CPU && !is_sampled)
        CHANNEL_NOTE(WIRE_CPU, "a thread could not create its CPU timer, so some of its time is in "
                               "no sample (see ulimit -i)");
    SYSTEM_CALL(SYS_prctl, PR_GET_NAME, thread->sampler.name);
    ring_write(&thread->events, RECORD_THREAD, (uint32_t)thread->tid,
               &(uint64_t){is_sampled ? top : 0}, 1, thread->sampler.name, THREAD_NAME_SIZE);
    pthread_setspecific(exit_key, thread);
    if (is_sampled && is_initial_thread)
        sampler_record_startup(&thread->sampler);
    if (is_sampled) {
        signal_stack_lend(&thread->signal_stack);
        sampler_start(&thread->sampler);
    }
}

struct thread *thread_adopt(void) {
    struct thread *thread = was_refused ? NULL : thread_claim();
    was_refused = !thread;
    if (thread)
        thread_begin(thread);
    else
        agent_process.header->lost_records++;
    return thread;
}
