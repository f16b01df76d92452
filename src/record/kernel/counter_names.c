#include "record/kernel/counter_names.h"

#include "base/array.h"
#include "base/suggest.h"

#include <linux/perf_event.h>
#include <stdio.h>

// Primes, so that a period falls into step with no loop.
enum {
    OFTEN = 10000019,
    SOMETIMES = 1000003,
    SELDOM = 20011,
    SHORTEST_CLOCK_PERIOD = 10000, // the kernel would raise a shorter one and not say so
    LONGEST_NUMBER = 16,
};

#define HARDWARE(name, event, every) \
    { name, PERF_COUNT_HW_##event, .type = PERF_TYPE_HARDWARE, .period = (every) }
#define SOFTWARE(name, event, ...) \
    { name, PERF_COUNT_SW_##event, .type = PERF_TYPE_SOFTWARE, .period = 1, __VA_ARGS__ }
#define CACHE_EVENT(cache, operation, result)                                \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
     PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define CACHE(name, cache, operation, result, every) \
    { name, CACHE_EVENT(cache, operation, result), .type = PERF_TYPE_HW_CACHE, .period = (every) }

static const struct counter_choice counters[] = {
    HARDWARE("cycles", CPU_CYCLES, OFTEN),
    HARDWARE("cpu-cycles", CPU_CYCLES, OFTEN),
    HARDWARE("ref-cycles", REF_CPU_CYCLES, OFTEN),
    HARDWARE("bus-cycles", BUS_CYCLES, SOMETIMES),
    HARDWARE("instructions", INSTRUCTIONS, OFTEN),
    HARDWARE("branches", BRANCH_INSTRUCTIONS, SOMETIMES),
    HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS, SOMETIMES),
    HARDWARE("branch-misses", BRANCH_MISSES, SELDOM),
    HARDWARE("cache-references", CACHE_REFERENCES, SELDOM),
    HARDWARE("cache-misses", CACHE_MISSES, SELDOM),
    HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND, SOMETIMES),
    HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND, SOMETIMES),
    CACHE("L1-dcache-loads", L1D, READ, ACCESS, SOMETIMES),
    CACHE("L1-dcache-load-misses", L1D, READ, MISS, SELDOM),
    CACHE("L1-dcache-stores", L1D, WRITE, ACCESS, SOMETIMES),
    CACHE("L1-icache-load-misses", L1I, READ, MISS, SELDOM),
    CACHE("LLC-loads", LL, READ, ACCESS, SELDOM),
    CACHE("LLC-load-misses", LL, READ, MISS, SELDOM),
    CACHE("LLC-stores", LL, WRITE, ACCESS, SELDOM),
    CACHE("LLC-store-misses", LL, WRITE, MISS, SELDOM),
    CACHE("dTLB-load-misses", DTLB, READ, MISS, SELDOM),
    CACHE("dTLB-store-misses", DTLB, WRITE, MISS, SELDOM),
    CACHE("iTLB-load-misses", ITLB, READ, MISS, SELDOM),
    SOFTWARE("cpu-clock", CPU_CLOCK, .is_clock = true),
    SOFTWARE("task-clock", TASK_CLOCK, .is_clock = true),
    SOFTWARE("page-faults", PAGE_FAULTS),
    SOFTWARE("faults", PAGE_FAULTS),
    SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
    SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
    SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
    SOFTWARE("emulation-faults", EMULATION_FAULTS),
    SOFTWARE("context-switches", CONTEXT_SWITCHES, .needs_kernel = true),
    SOFTWARE("cs", CONTEXT_SWITCHES, .needs_kernel = true),
    SOFTWARE("cpu-migrations", CPU_MIGRATIONS, .needs_kernel = true),
    SOFTWARE("migrations", CPU_MIGRATIONS, .needs_kernel = true),
};

static bool is_number(const char *text, const char *digits) {
    return *text && strlen(text) <= LONGEST_NUMBER && !text[strspn(text, digits)];
}

static bool find(struct counter_choice *choice, struct error *error) {
    struct suggestions suggestions = {.wanted = choice->name};
    for (size_t row = 0; row < COUNT_OF(counters); row++) {
        if (strcmp(counters[row].name, choice->name) == 0) {
            *choice = counters[row];
            return true;
        }
        suggest_offer(&suggestions, counters[row].name);
    }
    if (choice->name[0] != 'r' || !is_number(choice->name + 1, "0123456789abcdefABCDEF"))
        return error_set(error, "there is no counter '%s'%s", choice->name,
                         suggestions.count ? suggest_finish(&suggestions).text
                                           : "; try cycles, cache-misses or page-faults");
    choice->type = PERF_TYPE_RAW;
    choice->config = strtoull(choice->name + 1, NULL, 16);
    choice->period = SOMETIMES;
    return true;
}

bool counter_choose(struct counter_choice *choice, const char *text, uint64_t clock_period,
                    struct error *error) {
    size_t length = strcspn(text, "/");
    *choice = (struct counter_choice){0};
    snprintf(choice->name, sizeof choice->name, "%.*s", (int)length, text);
    if (!find(choice, error))
        return false;
    if (choice->is_clock)
        choice->period = clock_period;
    if (!text[length])
        return true;
    const char *period = text + length + 1;
    int least = choice->is_clock ? SHORTEST_CLOCK_PERIOD : 1;
    choice->period = is_number(period, "0123456789") ? strtoull(period, NULL, 10) : 0;
    return choice->period >= (uint64_t)least ||
           error_set(error, "the period of %s must be a whole number from %d, not '%s'",
                     choice->name, least, period);
}
