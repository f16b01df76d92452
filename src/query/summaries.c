#include "query/summaries.h"

#include "query/memory/tape.h"
#include "query/timeline/span_summaries.h"

#include <pthread.h>

enum part_name {
    PART_PEERS,
    PART_TAPE,
    PART_SPANS,
    PART_COUNT
};

struct part {
    pthread_mutex_t lock;
    bool was_tried;
    _Atomic bool is_made;
};

struct summaries {
    struct trace_attachment attachment;
    struct part parts[PART_COUNT];
    struct peers peers;
    struct tape tape;
    struct span_summaries spans;
};

static void release(struct trace_attachment *attachment) {
    struct summaries *summaries = (struct summaries *)attachment;
    for (enum part_name name = 0; name < PART_COUNT; name++)
        pthread_mutex_destroy(&summaries->parts[name].lock);
    peers_clear(&summaries->peers);
    tape_clear(&summaries->tape);
    span_summaries_clear(&summaries->spans);
    free(summaries);
}

void summaries_keep(const struct trace *trace) {
    struct summaries *summaries = allocate_zeroed(1, sizeof *summaries);
    summaries->attachment.release = release;
    for (enum part_name name = 0; name < PART_COUNT; name++)
        pthread_mutex_init(&summaries->parts[name].lock, NULL);
    trace_attach(trace, &summaries->attachment);
}

static struct summaries *summaries_of(const struct trace *trace) {
    return (struct summaries *)trace->attachment;
}

typedef bool part_maker(struct summaries *summaries, const struct trace *trace);

static bool have(const struct trace *trace, enum part_name name, part_maker *make) {
    struct summaries *summaries = summaries_of(trace);
    if (!summaries)
        return false;
    struct part *part = &summaries->parts[name];
    pthread_mutex_lock(&part->lock);
    if (!part->was_tried)
        part->is_made = make(summaries, trace);
    part->was_tried = true;
    pthread_mutex_unlock(&part->lock);
    return part->is_made;
}

static bool make_peers(struct summaries *summaries, const struct trace *trace) {
    summaries->peers = peers_make(trace);
    return true;
}

const struct peers *summaries_peers(const struct trace *trace) {
    return have(trace, PART_PEERS, make_peers) ? &summaries_of(trace)->peers : NULL;
}

static bool make_tape(struct summaries *summaries, const struct trace *trace) {
    return tape_make(&summaries->tape, trace, summaries_peers(trace), &(struct error){0});
}

const struct tape *summaries_tape(const struct trace *trace) {
    return have(trace, PART_TAPE, make_tape) ? &summaries_of(trace)->tape : NULL;
}

const struct tape *summaries_ready_tape(const struct trace *trace) {
    const struct summaries *summaries = summaries_of(trace);
    return summaries && summaries->parts[PART_TAPE].is_made ? &summaries->tape : NULL;
}

static bool make_spans(struct summaries *summaries, const struct trace *trace) {
    return span_summaries_make(&summaries->spans, trace, summaries_peers(trace));
}

const struct span_summaries *summaries_spans(const struct trace *trace) {
    return have(trace, PART_SPANS, make_spans) ? &summaries_of(trace)->spans : NULL;
}
