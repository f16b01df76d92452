#include "render/change_text.h"

static struct change_text with_sign(uint64_t base, uint64_t current, const char *size) {
    struct change_text change;
    snprintf(change.text, sizeof change.text, "%s%s",
             current == base  ? ""
             : current > base ? "+"
                              : "-",
             size);
    return change;
}

struct change_text change_format(uint64_t base, uint64_t current, enum quantity_unit unit) {
    return with_sign(base, current,
                     base == current ? "0"
                                     : quantity_format(change_size(base, current), unit).text);
}

struct change_text change_format_share(uint64_t base, uint64_t current, uint64_t whole) {
    if (!whole || base == current)
        return with_sign(0, 0, whole ? "0%" : "");
    double percent = 100 * (double)change_size(base, current) / (double)whole;
    struct quantity_text size;
    snprintf(size.text, sizeof size.text, percent < 0.1 ? "%.2f%%" : "%.1f%%", percent);
    return with_sign(base, current, percent < 0.01 ? "<0.01%" : size.text);
}

void change_json(struct json *json, const char *key, uint64_t base, uint64_t current,
                 enum quantity_unit unit) {
    struct change_text change =
        with_sign(base, current, quantity_format_plain(change_size(base, current), unit).text);
    json_verbatim(json, key, change.text + (current > base));
}

char *change_of_total(const struct comparison *comparison) {
    struct figures totals = comparison_totals(comparison);
    enum quantity_unit unit = comparison->profiles[SIDE_CURRENT].unit;
    uint64_t base = totals.values[SIDE_BASE], current = totals.values[SIDE_CURRENT];
    if (comparison->normalizes)
        return allocate_format("%s, and the base is scaled to that",
                               quantity_format(current, unit).text);
    bool is_noise = noise_judge(&comparison->noise, &totals, 1) == VERDICT_NOISE;
    return allocate_format("%s -> %s%s%s%s", quantity_format(base, unit).text,
                           quantity_format(current, unit).text, base ? ", " : "",
                           change_format_share(base, current, base).text,
                           is_noise ? ", within sampling noise" : "");
}

char *regression_text(const struct regression *regression, enum quantity_unit unit) {
    char *place = *regression->file ? allocate_format(", most at %s:%u", basename(regression->file),
                                                      regression->line)
                                    : allocate_copy("");
    struct change_text share =
        change_format_share(regression->base, regression->current, regression->whole);
    char *text = allocate_format(
        "%s grew from %s to %s (%s%s%s)%s", regression->name ? regression->name : "the total",
        quantity_format(regression->base, unit).text,
        quantity_format(regression->current, unit).text, *share.text ? share.text : "the base has",
        !*share.text       ? " nothing"
        : regression->name ? " of "
                           : "",
        *share.text && regression->name ? quantity_format(regression->whole, unit).text : "",
        place);
    free(place);
    return text;
}
