#include "query/findings/runtime_findings.h"

#include "base/order.h"
#include "query/findings/runtime_sentences.h"
#include "query/kinds.h"
#include "query/stacks/frame_roles.h"

enum {
    SMALLEST_NANOSECONDS = 1000000,
    MAX_FINDINGS = 100,
};

// Nanoseconds, on the high side: the samples bring an estimate down, but nothing brings it up.
static const double CALL_PRICE = 50, OBJECT_PRICE = 25, BYTE_PRICE = 0.25, SURVIVOR_PRICE = 100;

static const struct {
    const char *name, *of;
    bool is_estimated;
} costs[COST_CPU] = {
    [COST_DISPATCH] = {"dispatch", KIND_DISPATCH, true},
    [COST_CONVERSION] = {"conversion", KIND_CONVERT, true},
    [COST_ALLOCATION] = {"allocation", KIND_ALLOC, true},
    [COST_SURVIVAL] = {"survival", KIND_SURVIVED, true},
    [COST_COMPILATION] = {"compilation", KIND_COMPILE, false},
    [COST_RECOMPILATION] = {"recompilation", KIND_COMPILE, false},
    [COST_SAFEPOINT] = {"safepoint", KIND_SAFEPOINT, false},
    [COST_FORCED_COLLECTION] = {"collection", KIND_GC, false},
};

static double share_of(double part, uint64_t whole) {
    return part < (double)whole ? part / (double)whole : part > 0;
}

static double excess(uint64_t whole, uint64_t part) {
    return whole > part ? (double)(whole - part) : 0;
}

// Much marking is of the runtime's own roots, however few objects survive. That part stays with the
// allocations that made the collection run.
static double marking_time(const struct runtime_lines *lines, uint64_t survivors) {
    double priced = (double)survivors * SURVIVOR_PRICE;
    double shared =
        (double)lines->mark_time * share_of((double)survivors, lines->all[COST_SURVIVAL].count);
    return priced < shared ? priced : shared;
}

static void price_line(const struct runtime_lines *lines, const struct runtime_line *line,
                       double *times) {
    const struct line_sum *sums = line->sums, *converted = &sums[COST_CONVERSION];
    // What conversions allocate is among the line's objects, and must not count twice.
    double objects = excess(sums[COST_ALLOCATION].count, converted->count);
    double bytes = excess(sums[COST_ALLOCATION].value, converted->value);
    double converted_bytes = (double)converted->value;
    double calling = (double)sums[COST_DISPATCH].count * CALL_PRICE;
    double converting = (double)converted->count * OBJECT_PRICE + converted_bytes * BYTE_PRICE;
    double allocating = bytes > 0 ? objects * OBJECT_PRICE + bytes * BYTE_PRICE : 0;
    double priced = calling + converting + allocating, sampled = (double)sums[COST_CPU].value;
    double scale = lines->all[COST_CPU].count && priced > sampled ? sampled / priced : 1;

    double sweeping =
        (double)lines->pauses.value - marking_time(lines, lines->own[COST_SURVIVAL].count);
    sweeping = sweeping > 0 ? sweeping : 0;
    uint64_t all_bytes = lines->all[COST_ALLOCATION].value;
    for (enum runtime_cost cost = 0; cost < COST_CPU; cost++)
        times[cost] = (double)sums[cost].value;
    times[COST_FORCED_COLLECTION] =
        excess(sums[COST_FORCED_COLLECTION].value, sums[COST_SAFEPOINT].value);
    times[COST_DISPATCH] = calling * scale;
    times[COST_CONVERSION] = converting * scale + sweeping * share_of(converted_bytes, all_bytes);
    times[COST_ALLOCATION] = allocating * scale + sweeping * share_of(bytes, all_bytes);
    times[COST_SURVIVAL] = marking_time(lines, sums[COST_SURVIVAL].count);
}

static void add_findings(struct runtime_findings *findings, const struct runtime_line *line) {
    double times[COST_CPU];
    price_line(&findings->lines, line, times);
    for (enum runtime_cost cost = 0; cost < COST_CPU; cost++) {
        if (times[cost] < SMALLEST_NANOSECONDS)
            continue;
        struct runtime_finding finding = {
            .cost = cost,
            .name = costs[cost].name,
            .of = costs[cost].of,
            .site = line->sums[cost].largest,
            .time = times[cost] < (double)INT64_MAX ? (uint64_t)times[cost] : INT64_MAX,
            .is_estimated = costs[cost].is_estimated,
            .line = line};
        finding.site.value = line->sums[cost].value;
        finding.site.count = line->sums[cost].count;
        ARRAY_PUSH(findings->rows, finding);
    }
}

static int compare_findings(const void *left_finding, const void *right_finding) {
    const struct runtime_finding *left = left_finding, *right = right_finding;
    if (left->time != right->time)
        return ORDER_OF(right->time, left->time);
    if (left->line != right->line)
        return ORDER_OF(left->line, right->line);
    return (int)left->cost - (int)right->cost;
}

// Without any event of the runtime in the selection, the general report serves better.
static bool is_of_julia(const struct runtime_findings *findings) {
    const struct trace *trace = findings->trace;
    const struct runtime_lines *lines = &findings->lines;
    if (!lines->rows.count && !lines->compilations.count && !lines->collections.count &&
        !lines->all[COST_DISPATCH].count && !lines->all[COST_ALLOCATION].count)
        return false;
    return julia_was_recorded(trace);
}

bool runtime_findings_make(struct runtime_findings *findings, const struct trace *trace,
                           struct filter filter, struct error *error) {
    *findings = (struct runtime_findings){.trace = trace};
    if (!runtime_lines_make(&findings->lines, trace, filter, error))
        return false;
    findings->is_julia = is_of_julia(findings);
    ARRAY_EACH (line, findings->lines.rows)
        add_findings(findings, line);
    ARRAY_SORT(findings->rows, compare_findings);
    if (findings->rows.count > MAX_FINDINGS)
        findings->rows.count = MAX_FINDINGS;
    ARRAY_EACH (finding, findings->rows)
        finding->sentence = runtime_sentence(findings, finding);
    return true;
}

void runtime_findings_clear(struct runtime_findings *findings) {
    ARRAY_EACH (finding, findings->rows)
        free(finding->sentence);
    free(findings->rows.items);
    runtime_lines_clear(&findings->lines);
    *findings = (struct runtime_findings){0};
}
