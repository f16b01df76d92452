#include "cli/fail_above.h"

#include "formats/importer.h"
#include "render/change_text.h"

enum {
    MOST_SAID = 10
};

const char *option_growth_limit(const char *text, void *value) {
    size_t length = strlen(text);
    struct import_weight percent;
    if (!length || text[length - 1] != '%' ||
        !import_parse_weight((struct slice){text, length - 1}, &percent) ||
        percent.decimals > QUANTITY_MOST_DECIMALS)
        return "a percentage, as in 5% or 0.5%";
    *(struct growth_limit *)value = (struct growth_limit){
        percent.digits, 100 * quantity_one(quantity_count_unit(percent.decimals))};
    return NULL;
}

static double percent_of(struct growth_limit limit) {
    return 100 * (double)limit.parts / (double)limit.whole;
}

bool fail_above_decide(regression_list regressions, enum quantity_unit unit,
                       struct growth_limit limit, const struct caveats *flaws,
                       struct error *error) {
    size_t count = regressions.count;
    for (size_t index = 0; index < count && index < MOST_SAID; index++) {
        char *text = regression_text(&regressions.items[index], unit);
        command_say("regression: %s", text);
        free(text);
    }
    free(regressions.items);
    if (flaws->lines.texts.count)
        return error_set(error, "--fail-above cannot decide: %s", flaws->lines.texts.items[0]);
    if (count)
        return error_set(error, "%s regression%s above %g%%",
                         quantity_format(count, QUANTITY_COUNT).text, count == 1 ? "" : "s",
                         percent_of(limit));
    command_say("no regression above %g%%", percent_of(limit));
    return true;
}

void fail_above_say_doubts(const struct comparison *comparison, struct growth_limit limit) {
    const struct profile *base = &comparison->profiles[SIDE_BASE];
    uint64_t whole = noise_scale(&comparison->noise, base->total);
    uint64_t least = noise_least_growth(&comparison->noise, base->total, 1);
    bool is_sampled = comparison->is_sampled[SIDE_BASE] || comparison->is_sampled[SIDE_CURRENT];
    if (!is_sampled && base->unit == QUANTITY_NANOSECONDS)
        command_say("these times are measured once, so the limit must allow for how runs vary");
    else if (is_sampled && whole && growth_exceeds(limit, 0, least, whole))
        command_say("with so few samples, the total must grow by %s to be told from noise; record "
                    "for longer or more often",
                    change_format_share(0, least, whole).text + 1);
}
