// How a change is written, in tables, messages and JSON.
#pragma once

#include "formats/json.h"
#include "query/comparison/comparison.h"
#include "query/comparison/regressions.h"

struct change_text {
    char text[sizeof(struct quantity_text) + 1];
};

// "+1.20 s", "-312 KiB" or "0".
struct change_text change_format(uint64_t base, uint64_t current, enum quantity_unit unit);

// The change as a share of `whole`: "+12.3%", "-0.4%" or "0%"; "" if there is no whole.
struct change_text change_format_share(uint64_t base, uint64_t current, uint64_t whole);

// A number with a sign.
void change_json(struct json *json, const char *key, uint64_t base, uint64_t current,
                 enum quantity_unit unit);

// "1.00 s -> 1.50 s, +50.0%", and whether that is noise. The caller frees it.
char *change_of_total(const struct comparison *comparison);

// A sentence without a full stop, which the caller frees.
char *regression_text(const struct regression *regression, enum quantity_unit unit);
