#include "record/memory/ledger.h"

enum {
    SPARE_CLASSES = 1 << 16
};

void ledger_create(struct ledger *ledger, struct trace_writer *writer) {
    *ledger = (struct ledger){
        .writer = writer, .changes = trace_writer_changes(writer), .sweep_at = SPARE_CLASSES};
    ARRAY_EXTEND(ledger->classes, 1);
    ARRAY_EXTEND(ledger->tallies, 1);
}

static struct trace_amount blocks_and_rest(const struct ledger *ledger,
                                           const struct ledger_class *class) {
    struct trace_amount amount = {ledger->tallies.items[class - ledger->classes.items].blocks, {0}};
    trace_amount_add(&amount, &class->held, 1);
    return amount;
}

static bool holds_anything(const struct ledger *ledger, const struct ledger_class *class) {
    struct trace_amount held = blocks_and_rest(ledger, class);
    return memcmp(&held, &(struct trace_amount){0}, sizeof held) != 0;
}

// Unsigned arithmetic, because the sizes are the target's word.
static struct trace_amount amount_of_blocks(const struct ledger_class *class, int64_t count) {
    uint64_t requested = class->account == ACCOUNT_REGIONS ? 0 : class->key.requested;
    return (struct trace_amount){count,
                                 {(int64_t)((uint64_t)count * requested),
                                  (int64_t)((uint64_t)count * class->key.allocated)}};
}

static struct trace_amount held_by(const struct ledger *ledger, const struct ledger_class *class,
                                   int sign) {
    struct trace_amount held = blocks_and_rest(ledger, class);
    struct trace_amount amount = {0}, of_blocks = amount_of_blocks(class, held.blocks);
    of_blocks.blocks = 0;
    trace_amount_add(&amount, &held, sign);
    trace_amount_add(&amount, &of_blocks, sign);
    return amount;
}

void ledger_destroy(struct ledger *ledger, bool abandon) {
    ARRAY_EACH (class, ledger->classes) {
        if (abandon && holds_anything(ledger, class)) {
            struct trace_amount amount = held_by(ledger, class, -1);
            change_writer_amount(ledger->changes, CHANGE_ABANDON, class->account, class->number,
                                 &amount);
        }
    }
    free(ledger->classes.items);
    free(ledger->tallies.items);
    free(ledger->unused.items);
    map_clear(&ledger->by_hash);
    *ledger = (struct ledger){.changes = ledger->changes};
}

void ledger_list_holdings(const struct ledger *ledger, holding_array *holdings) {
    ARRAY_EACH (class, ledger->classes)
        if (holds_anything(ledger, class))
            ARRAY_PUSH(*holdings, {class->number, held_by(ledger, class, 1)});
}

static uint64_t hash_of(const struct trace_class *key) {
    return hash_mix(map_pair(key->context, key->stack) ^ map_pair(key->category, key->label)
                                                             << 20) +
           key->requested + (key->allocated << 32);
}

// The key under which a class is, or would be, in the map: those that collide take the next ones.
static uint64_t probe(const struct ledger *ledger, const struct trace_class *key,
                      ledger_index *index) {
    uint64_t hash = hash_of(key);
    while ((*index = (ledger_index)map_get(&ledger->by_hash, hash)) &&
           memcmp(&ledger->classes.items[*index].key, key, sizeof *key) != 0)
        hash++;
    return hash;
}

// A program that keeps asking for new sizes would grow the ledger for as long as it runs. So
// classes that hold nothing are forgotten now and then, and are written again should they come
// back.
static void sweep(struct ledger *ledger) {
    struct map stacks = {0};
    map_clear(&ledger->by_hash);
    ledger->unused.count = 0;
    for (ledger_index index = 1; index < ledger->classes.count; index++) {
        struct ledger_class *class = &ledger->classes.items[index];
        map_put(&stacks, class->key.stack, true);
        if (holds_anything(ledger, class) || class->pins)
            map_put(&ledger->by_hash, probe(ledger, &class->key, &(ledger_index){0}), index);
        else
            ARRAY_PUSH(ledger->unused, index);
    }
    ledger->sweep_at = SPARE_CLASSES + 2 * ledger->by_hash.count + 8 * stacks.count;
    map_clear(&stacks);
}

static struct ledger_tally tally_for(const struct ledger_class *class) {
    const struct trace_class *key = &class->key;
    if (class->account != ACCOUNT_PROCESS || (key->requested | key->allocated) > UINT16_MAX)
        return (struct ledger_tally){0};
    return (struct ledger_tally){0, change_run_code(class->number), (uint16_t)key->requested,
                                 (uint16_t)key->allocated};
}

ledger_index ledger_find(struct ledger *ledger, const struct trace_class *key,
                         enum trace_account account) {
    ledger_index index;
    uint64_t hash = probe(ledger, key, &index);
    if (index)
        return index;
    if (ledger->by_hash.count >= ledger->sweep_at) {
        sweep(ledger);
        hash = probe(ledger, key, &index);
    }
    index = ledger->unused.count ? ledger->unused.items[--ledger->unused.count]
                                 : (ledger_index)ledger->classes.count++;
    ARRAY_RESERVE(ledger->classes, ledger->classes.count);
    struct trace_class row = *key;
    row.requested = account == ACCOUNT_REGIONS ? 0 : key->requested;
    ledger->classes.items[index] =
        (struct ledger_class){.key = *key,
                              .number = trace_writer_row(ledger->writer, TABLE_CLASSES, &row),
                              .account = account};
    ARRAY_EXTEND(ledger->tallies, ledger->classes.count);
    ledger->tallies.items[index] = tally_for(&ledger->classes.items[index]);
    map_put(&ledger->by_hash, hash, index);
    return index;
}

void ledger_change_blocks(struct ledger *ledger, ledger_index index, int64_t count) {
    struct ledger_class *class = &ledger->classes.items[index];
    if (count == 1) {
        ledger_gain(ledger, index);
    } else if (count == -1) {
        ledger_lose(ledger, index);
    } else {
        class->held.blocks += count;
        struct trace_amount amount = amount_of_blocks(class, count);
        change_writer_amount(ledger->changes, CHANGE_AMOUNT, class->account, class->number,
                             &amount);
    }
}

static struct ledger_class *hold(struct ledger *ledger, ledger_index index,
                                 const struct trace_amount *amount) {
    struct ledger_class *class = &ledger->classes.items[index];
    trace_amount_add(&class->held, amount, 1);
    return class;
}

void ledger_change(struct ledger *ledger, ledger_index index, const struct trace_amount *amount) {
    const struct ledger_class *class = hold(ledger, index, amount);
    change_writer_amount(ledger->changes, CHANGE_AMOUNT, class->account, class->number, amount);
}

void ledger_add_to_sum(struct ledger *ledger, ledger_index index, const struct trace_amount *gain) {
    change_writer_sum(ledger->changes, hold(ledger, index, gain)->number, gain);
}
