// Starts each new thread under the agent, so that it is sampled even if it never allocates.
#include "agent/start.h"
#include "agent/symbols.h"
#include "agent/thread.h"

#include <pthread.h>
#include <threads.h>

// The tail call leaves no frame, and passes on a result of any type.
HOOK static void *start_thread(void *argument) {
    struct thread *thread = argument;
    thread_begin(thread);
    return thread->routine(thread->argument);
}

static struct thread *prepare(void *(*routine)(void *), void *argument) {
    bool is_wanted = agent_ensure_started() && agent_settings.flags & WIRE_CPU;
    struct thread *thread = is_wanted ? thread_claim() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
    }
    return thread;
}

static int finish(struct thread *thread, int failure) {
    if (failure) {
        thread_give_up(thread, THREAD_FREE);
        thread->tid = -1;
    }
    return failure;
}

EXPORTED_HOOK int pthread_create(pthread_t *restrict handle,
                                 const pthread_attr_t *restrict attributes,
                                 void *(*routine)(void *), void *restrict argument) {
    static __typeof__(pthread_create) *next;
    if (!next)
        next = symbols_find_next("pthread_create").address;
    struct thread *thread = prepare(routine, argument);
    return thread ? finish(thread, next(handle, attributes, start_thread, thread))
                  : next(handle, attributes, routine, argument);
}

EXPORTED_HOOK int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument) {
    static int (*next)(thrd_t *, void *, void *);
    if (!next)
        next = symbols_find_next("thrd_create").address;
    struct thread *thread = prepare((void *)routine, argument);
    return thread ? finish(thread, next(handle, start_thread, thread))
                  : next(handle, routine, argument);
}
