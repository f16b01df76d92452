// Encodes memory changes, in the order in which they happened. The functions are inline because
// the recorder calls them for every malloc and free.
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "trace/format.h"

enum {
    CHANGE_TICK_NS = 1000000
};

struct change_writer {
    byte_array bytes;
    uint64_t time;
    uint32_t highest_class;
    uint64_t total_changes;
    int64_t total[ACCOUNT_COUNT][MEASURE_COUNT];
    struct block_header header; // of the block being filled

    // Gains of regions that are not written yet. Nothing has been lost since the first of them, so
    // their order makes no difference to any peak.
    ARRAY(struct trace_holding) sums;
    struct map sum_of_class; // positions from 1, once there are too many to search
    uint64_t sums_time;      // of the latest
};

void change_writer_write_sums(struct change_writer *writer);

// Ends the summing, so that what has been gained so far gets its time.
static inline void change_writer_end_sums(struct change_writer *writer) {
    if (writer->sums.count)
        change_writer_write_sums(writer);
}

// A gain in the account of regions, at the time given before it. Sums end by themselves before any
// loss, and at each tick.
void change_writer_sum_at(struct change_writer *writer, uint64_t time);
void change_writer_sum(struct change_writer *writer, uint32_t class,
                       const struct trace_amount *gain);

// Changes from now on happened at `time`. Time never goes back.
static inline void change_writer_set_time(struct change_writer *writer, uint64_t time) {
    change_writer_end_sums(writer);
    if (time <= writer->time)
        return;
    bytes_append_varint(&writer->bytes, CHANGE_TIME);
    bytes_append_varint(&writer->bytes, time - writer->time);
    writer->time = time;
}

// The same, rounded down to a tick, which is all that most changes need.
static inline void change_writer_tick(struct change_writer *writer, uint64_t time) {
    if (time / CHANGE_TICK_NS > writer->time / CHANGE_TICK_NS)
        change_writer_set_time(writer, time - time % CHANGE_TICK_NS);
}

static inline void change_writer_count(struct change_writer *writer, enum trace_account account,
                                       enum trace_measure measure, int64_t bytes) {
    int64_t total = (int64_t)((uint64_t)writer->total[account][measure] + (uint64_t)bytes);
    writer->total[account][measure] = total;
    if (total > (int64_t)writer->header.maximum[account][measure])
        writer->header.maximum[account][measure] = (uint64_t)total;
}

// One block, with the sizes of its class.
static inline void change_writer_gain(struct change_writer *writer, enum trace_account account,
                                      uint32_t class, uint64_t requested, uint64_t allocated) {
    bool is_next = class == writer->highest_class + 1;
    bytes_append_varint(&writer->bytes,
                        is_next ? CHANGE_NEW_CLASS : CHANGE_FIRST_CLASS + 2 * (uint64_t) class);
    if (class > writer->highest_class)
        writer->highest_class = class;
    writer->header.rows++;
    change_writer_count(writer, account, MEASURE_REQUESTED, (int64_t)requested);
    change_writer_count(writer, account, MEASURE_ALLOCATED, (int64_t)allocated);
}

static inline void change_writer_lose(struct change_writer *writer, enum trace_account account,
                                      uint32_t class, uint64_t requested, uint64_t allocated) {
    bytes_append_varint(&writer->bytes, CHANGE_FIRST_CLASS + 2 * (uint64_t) class + 1);
    writer->header.rows++;
    change_writer_count(writer, account, MEASURE_REQUESTED, (int64_t)-requested);
    change_writer_count(writer, account, MEASURE_ALLOCATED, (int64_t)-allocated);
}

// Any gain or loss. `code` is CHANGE_AMOUNT or CHANGE_ABANDON.
static inline void change_writer_amount(struct change_writer *writer, enum change_code code,
                                        enum trace_account account, uint32_t class,
                                        const struct trace_amount *amount) {
    if (account == ACCOUNT_REGIONS)
        change_writer_end_sums(writer);
    bytes_append_varint(&writer->bytes, code);
    bytes_append_varint(&writer->bytes, class);
    bytes_append_varint(&writer->bytes, zigzag_encode(amount->blocks));
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        bytes_append_varint(&writer->bytes, zigzag_encode(amount->bytes[measure]));
        change_writer_count(writer, account, measure, amount->bytes[measure]);
    }
    if (class > writer->highest_class)
        writer->highest_class = class;
    writer->header.rows++;
}

// The same gains and losses for a loop that cannot afford a mispredicted branch: the state is a
// local variable, and nothing else may use the writer until the run has ended. It is for the
// process's account, and for classes that have gained before.
struct change_run {
    uint8_t *next;
    int64_t requested, allocated, most_requested, most_allocated;
};

// The bytes of the varint for a gain of the class, or zero if there are more than four.
static inline uint32_t change_run_code(uint32_t class) {
    uint64_t value = CHANGE_FIRST_CLASS + 2 * (uint64_t) class;
    uint32_t bytes = 0;
    if (value >> 28)
        return 0;
    for (unsigned shift = 0; value; shift += 8, value >>= 7)
        bytes |= (uint32_t)((value & 0x7f) | (value > 0x7f ? 0x80 : 0)) << shift;
    return bytes;
}

static inline struct change_run change_run_begin(struct change_writer *writer,
                                                 size_t most_changes) {
    ARRAY_RESERVE(writer->bytes, writer->bytes.count + most_changes * sizeof(uint32_t));
    const int64_t *total = writer->total[ACCOUNT_PROCESS];
    const uint64_t *maximum = writer->header.maximum[ACCOUNT_PROCESS];
    return (struct change_run){writer->bytes.items + writer->bytes.count, total[MEASURE_REQUESTED],
                               total[MEASURE_ALLOCATED], (int64_t)maximum[MEASURE_REQUESTED],
                               (int64_t)maximum[MEASURE_ALLOCATED]};
}

// `sign` is 1 for a gain and -1 for a loss.
static inline void change_run_add(struct change_run *run, uint32_t code, int64_t sign,
                                  uint16_t requested, uint16_t allocated) {
    uint32_t varint = code | (sign < 0);
    memcpy(run->next, &varint, sizeof varint);
    run->next += 1 + (unsigned)(31 ^ __builtin_clz(code)) / 8;
    run->requested = (int64_t)((uint64_t)run->requested + (uint64_t)(sign * requested));
    run->allocated = (int64_t)((uint64_t)run->allocated + (uint64_t)(sign * allocated));
    run->most_requested =
        run->requested > run->most_requested ? run->requested : run->most_requested;
    run->most_allocated =
        run->allocated > run->most_allocated ? run->allocated : run->most_allocated;
}

static inline void change_run_end(struct change_writer *writer, struct change_run run,
                                  size_t changes) {
    writer->bytes.count = (size_t)(run.next - writer->bytes.items);
    writer->header.rows += (uint32_t)changes;
    writer->total[ACCOUNT_PROCESS][MEASURE_REQUESTED] = run.requested;
    writer->total[ACCOUNT_PROCESS][MEASURE_ALLOCATED] = run.allocated;
    writer->header.maximum[ACCOUNT_PROCESS][MEASURE_REQUESTED] = (uint64_t)run.most_requested;
    writer->header.maximum[ACCOUNT_PROCESS][MEASURE_ALLOCATED] = (uint64_t)run.most_allocated;
}
