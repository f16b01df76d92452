#include "record/agent/sweep_records.h"

#include "record/agent/runtime_records.h"

static inline void tally_add(struct class_tally *tally, ledger_index class) {
    if (__builtin_expect(!tally->counts.items[class]++, 0))
        ARRAY_PUSH(tally->classes, class);
}

static void write_survivors(struct process *process, ledger_index class, uint32_t count,
                            uint64_t time) {
    struct recording *recording = process->recording;
    const struct trace_class *key = &process->ledger.classes.items[class].key;
    struct trace_event event = {.time = time,
                                .context = key->context,
                                .stack = key->stack,
                                .weight = count * key->requested,
                                .count = count,
                                .label = key->label};
    event_sums_add(&recording->sums, recording->writer,
                   recording_kind(recording, KIND_SURVIVED, "bytes", SHAPE_EVENT), &event);
}

static void write_dead(struct process *process, ledger_index class, uint32_t count, uint64_t time) {
    change_writer_tick(process->ledger.changes, time);
    ledger_change_blocks(&process->ledger, class, -(int64_t)count);
}

static void tally_write(struct class_tally *tally, const struct played_record *record,
                        void (*write)(struct process *, ledger_index, uint32_t, uint64_t)) {
    ARRAY_EACH (class, tally->classes) {
        if (*class)
            write(record->process, *class, tally->counts.items[*class], record->time);
        tally->counts.items[*class] = 0;
    }
    tally->classes.count = 0;
}

void sweep_play(const struct played_record *record) {
    const struct link *link = record->ring->slot->link;
    uint64_t first = record->words[0], kept = record->words[1], count = record->words[2];
    struct tracked_classes *tracked =
        record->small < link->slots.count ? &link->slots.items[record->small]->tracked : NULL;
    if (!tracked || kept > first || first > tracked->classes.count ||
        count > tracked->classes.count - first || count > record->rest_count * 64) {
        recording_note(link->recording, SOURCE_OBJECTS,
                       "a collection named objects that are not known, so dead ones show as live");
        return;
    }
    struct survival *survival = &record->process->survival;
    ARRAY_EXTEND(survival->dead.counts, record->process->ledger.classes.count);
    ARRAY_EXTEND(survival->living.counts, record->process->ledger.classes.count);
    ledger_index *classes = tracked->classes.items;
    for (size_t index = 0; index < count; index++) {
        ledger_index class = classes[first + index];
        if (!(record->rest[index / 64] >> index % 64 & 1)) {
            tally_add(&survival->dead, class);
            continue;
        }
        classes[kept++] = class;
        if (first + index >= tracked->survivors)
            tally_add(&survival->living, class);
    }
    if (first + count == tracked->classes.count)
        tracked->classes.count = tracked->survivors = kept;
    tally_write(&survival->living, record, write_survivors);
    tally_write(&survival->dead, record, write_dead);
}

// Blocks from malloc are freed one by one as the sweep goes on.
void sweep_play_begin(const struct played_record *record) {
    struct survival *survival = &record->process->survival;
    MAP_EACH (block, survival->young_blocks)
        map_put(&survival->swept_blocks, block->key, block->value);
    map_clear(&survival->young_blocks);
}

void sweep_play_end(const struct played_record *record) {
    struct process *process = record->process;
    struct survival *survival = &process->survival;
    MAP_EACH (block, survival->swept_blocks) {
        const uint32_t *place = block_map_find(&process->blocks, block->key);
        if (place && *place == block->value && !map_get(&survival->young_blocks, block->key))
            write_survivors(process, *place, 1, record->time);
    }
    map_clear(&survival->swept_blocks);
}
