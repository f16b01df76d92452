#include "record/waits/wait_threads.h"

#include "record/stacks.h"

enum {
    MOST_UNSEEN = 256,
    PATIENCE_NS = 1000 * 1000 * 1000,
    FARTHEST_CLASS = 3,
    PREEMPTED_CLASSES = 1 << 8,
};

struct waiter *wait_threads_find(const struct wait_threads *threads, uint32_t tid) {
    return map_get_pointer(&threads->by_tid, tid);
}

struct waiter *wait_threads_get(struct wait_threads *threads, struct process *process,
                                uint32_t tid) {
    struct waiter *waiter = wait_threads_find(threads, tid);
    if (waiter && waiter->process == process)
        return waiter;
    if (waiter)
        wait_threads_remove(threads, waiter); // its end was missed, and the tid is in use again
    waiter = allocate_zeroed(1, sizeof *waiter);
    *waiter = (struct waiter){.process = process, .tid = tid, .position = threads->waiters.count};
    ARRAY_PUSH(threads->waiters, waiter);
    map_put(&threads->by_tid, tid, (uint64_t)waiter);
    return waiter;
}

void wait_threads_note_sampling(struct wait_threads *threads, const char *text) {
    if (!threads->is_sampled)
        recording_mark_sampled(threads->rows.recording, SOURCE_OFF_CPU, text);
    threads->is_sampled = true;
}

void waiter_begin(struct waiter *waiter, uint64_t time) {
    struct thread *thread = process_thread(waiter->process, waiter->tid);
    const activity_stack *activities = &thread->activities.stack;
    waiter->is_waiting = true;
    waiter->is_preempted = false;
    waiter->is_paused = waiter->process->pauses;
    waiter->peeks = 0;
    waiter->scope = activities->count ? activities->items[activities->count - 1].inside.scope : 0;
    waiter->wait = (struct wait){.start = time, .context = thread->context};
}

uint32_t wait_class_of(uint64_t duration) {
    return (uint32_t)(63 - __builtin_clzl(duration | 1)) / 2;
}

static void write_wait(struct wait_threads *threads, struct waiter *waiter, struct wait wait) {
    struct recording *recording = waiter->process->recording;
    if (!wait.context) {
        struct thread *thread = process_thread(waiter->process, waiter->tid);
        thread_context(thread);
        wait.context = thread->root_context;
    }
    if (!wait.site.stack)
        wait.site.stack = stacks_with_marker(recording, 0, MARK_NOT_SAMPLED);
    process_seen_at(waiter->process, wait.start + wait.duration);
    wait_rows_add(&threads->rows, &wait);
}

static void remember_site(struct waiter *waiter, uint32_t class, struct wait_site site) {
    map_put(&waiter->stand_ins, map_pair(waiter->scope, class),
            map_pair(site.stack, site.cause << 1 | site.is_truncated));
}

static bool find_stand_in(const struct waiter *waiter, uint32_t scope, uint32_t class,
                          struct wait_site *site) {
    uint64_t packed = map_get(&waiter->stand_ins, map_pair(scope, class));
    if (packed)
        *site = (struct wait_site){(uint32_t)(packed >> 32), (uint32_t)packed >> 1, packed & 1};
    return packed;
}

void waiter_disown_site(struct waiter *waiter, uint32_t class) {
    struct wait_site site;
    if (find_stand_in(waiter, waiter->scope, class, &site) && site.stack == waiter->wait.site.stack)
        map_remove(&waiter->stand_ins, map_pair(waiter->scope, class));
}

static void write_unseen(struct wait_threads *threads, struct waiter *waiter) {
    ARRAY_EACH (unseen, waiter->unseen) {
        struct wait_site *site = &unseen->wait.site;
        for (uint32_t distance = 0; distance <= FARTHEST_CLASS; distance++)
            if (find_stand_in(waiter, unseen->scope, unseen->class - distance, site) ||
                find_stand_in(waiter, unseen->scope, unseen->class + distance, site))
                break;
        write_wait(threads, waiter, unseen->wait);
    }
    waiter->unseen.count = 0;
}

static void write_by_estimate(struct wait_threads *threads, struct waiter *waiter, struct wait wait,
                              uint32_t class) {
    wait_threads_note_sampling(threads,
                               "some waits came too fast for a stack each, or began before wick, "
                               "so their stacks and reasons are sampled; times are exact");
    if (find_stand_in(waiter, waiter->scope, class, &wait.site)) {
        write_wait(threads, waiter, wait);
    } else if (waiter->is_preempted) {
        // A thread is preempted wherever it happens to be running.
        wait.site.stack = process_thread(waiter->process, waiter->tid)->sampled_stack;
        wait.site.cause = WAIT_PREEMPTED;
        write_wait(threads, waiter, wait);
    } else {
        ARRAY_PUSH(waiter->unseen, {wait, waiter->scope, class});
        if (waiter->unseen.count >= MOST_UNSEEN)
            write_unseen(threads, waiter);
    }
}

// To write a wait would list the process, and a child that is about to exec is not worth listing.
static bool hold_if_unborn(struct waiter *waiter, const struct wait *wait) {
    if (waiter->process->row.id ||
        !process_may_be_spawning(waiter->process, wait->start + wait->duration))
        return false;
    uint64_t start = waiter->unborn.duration ? waiter->unborn.start : wait->start;
    uint64_t duration = waiter->unborn.duration + wait->duration;
    if (wait->duration > waiter->unborn.duration)
        waiter->unborn = *wait;
    waiter->unborn.start = start;
    waiter->unborn.duration = duration;
    return true;
}

void wait_threads_end(struct wait_threads *threads, struct waiter *waiter, uint64_t duration,
                      uint32_t class) {
    struct wait wait = waiter->wait;
    uint64_t end = wait.start + duration, delay = waiter->process->recording->options->delay;
    waiter->is_waiting = false;
    class += waiter->is_preempted ? PREEMPTED_CLASSES : 0;
    if (wait.site.cause)
        remember_site(waiter, class, wait.site);
    wait.start = wait.start > delay ? wait.start : delay;
    if (end <= wait.start || waiter->is_paused)
        return;
    wait.duration = end - wait.start;
    if (hold_if_unborn(waiter, &wait))
        return;
    if (wait.site.cause)
        write_wait(threads, waiter, wait);
    else
        write_by_estimate(threads, waiter, wait, class);
}

void wait_threads_flush(struct wait_threads *threads) {
    uint64_t now = threads->rows.recording->merged_time;
    ARRAY_EACH (waiter, threads->waiters)
        if ((*waiter)->unseen.count && (*waiter)->unseen.items->wait.start + PATIENCE_NS < now)
            write_unseen(threads, *waiter);
    wait_rows_write(&threads->rows);
}

void wait_threads_remove(struct wait_threads *threads, struct waiter *waiter) {
    write_unseen(threads, waiter);
    if (waiter->unborn.duration && waiter->process->row.id)
        write_wait(threads, waiter, waiter->unborn);
    struct waiter *last = threads->waiters.items[--threads->waiters.count];
    last->position = waiter->position;
    threads->waiters.items[last->position] = last;
    map_remove(&threads->by_tid, waiter->tid);
    map_clear(&waiter->stand_ins);
    free(waiter->unseen.items);
    free(waiter);
}

void wait_threads_close(struct wait_threads *threads) {
    wait_rows_close(&threads->rows);
    free(threads->waiters.items);
    map_clear(&threads->by_tid);
}
