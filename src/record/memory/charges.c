#include "record/memory/charges.h"

enum {
    SEARCHED_PARTS = 16
};

static struct charge *find_part(struct charges *charges, ledger_index class) {
    size_t position = charges->parts.count;
    for (size_t tried = 0; position > charges->sealed && tried < SEARCHED_PARTS; tried++)
        if (charges->parts.items[--position].class == class)
            return &charges->parts.items[position];
    position = map_get(&charges->index, class);
    if (position)
        return &charges->parts.items[position - 1];
    ARRAY_PUSH(charges->parts, {.class = class});
    // This pushes the oldest of the searched parts out of reach.
    if (charges->parts.count - charges->sealed > SEARCHED_PARTS) {
        position = charges->parts.count - SEARCHED_PARTS;
        map_put(&charges->index, charges->parts.items[position - 1].class, position);
    }
    return &charges->parts.items[charges->parts.count - 1];
}

void charges_take_over(struct charges *charges, ledger_index class,
                       const struct trace_amount *amount) {
    trace_amount_add(&find_part(charges, class)->amount, amount, 1);
}

void charges_add(struct charges *charges, struct ledger *ledger, ledger_index class,
                 const struct trace_amount *amount) {
    charges_take_over(charges, class, amount);
    ledger_add_to_sum(ledger, class, amount);
}

size_t charges_seal(struct charges *charges) {
    map_clear(&charges->index);
    return charges->sealed = charges->parts.count;
}

void charges_release(struct charges *charges, struct ledger *ledger, size_t position) {
    while (charges->parts.count > position) {
        const struct charge *part = &charges->parts.items[--charges->parts.count];
        struct trace_amount loss = {0};
        trace_amount_add(&loss, &part->amount, -1);
        ledger_change(ledger, part->class, &loss);
    }
    charges_seal(charges);
}

bool charges_change_backing(struct charges *charges, struct ledger *ledger, ledger_index class,
                            int64_t bytes) {
    if (bytes > 0) {
        // Only the newest part may grow, or a later return would not undo the latest taking.
        charges->sealed = charges->parts.count ? charges->parts.count - 1 : 0;
        charges_add(charges, ledger, class,
                    &(struct trace_amount){.bytes[MEASURE_BACKING] = bytes});
    }
    while (bytes < 0 && charges->parts.count) {
        struct charge *part = &charges->parts.items[charges->parts.count - 1];
        int64_t *held = &part->amount.bytes[MEASURE_BACKING];
        int64_t change = bytes > -*held ? bytes : -*held;
        ledger_change(ledger, part->class,
                      &(struct trace_amount){.bytes[MEASURE_BACKING] = change});
        *held += change;
        bytes -= change;
        charges->parts.count -= !*held;
    }
    return bytes >= 0;
}

void charges_clear(struct charges *charges) {
    free(charges->parts.items);
    map_clear(&charges->index);
    *charges = (struct charges){0};
}
