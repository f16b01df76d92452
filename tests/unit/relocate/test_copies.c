#include "installation.h"
#include "stepping.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <cmocka.h>

enum {
    ARGUMENTS = 6,
    MOST_VISITS = 256,
    REP_PREFIX = 0xf3,
};

struct hard_case {
    const char *name;
    size_t parts;
    bool is_reentrant;
};

static const struct hard_case hard_cases[] = {
    {"tiny", 1, true},
    {"loops_to_entry", 1, true},
    {"loops_into_first_bytes", 1, true},
    {"relative_operands", 1, true},
    {"counts_in_rcx", 1, true},
    {"repeats", 1, true},
    {"keeps_state", 1, true},
    {"reads_returned_flags", 1, true},
    {"recurses", 1, true},
    {"tail_calls", 1, true},
    {"falls_out", 1, true},
    {"crowded_calls", 1, true},
    {"shows_return_address", 1, true},
    {"switches", 2, true},
    {"computes_target", 1, true},
    {"interprets", 1, true},
    {"has_cold_part", 2, true},
    {"has_nameless_part", 2, true},
    {"ends_in_nameless_part", 2, true},
    {"jumps_through_thunk", 1, true},
    {"returns_twice", 1, false},
    {"catches", 1, false},
};

// The instructions of the original in the order that they ran.
struct truth {
    const struct installation *installation;
    uint64_t argument, result;
    size_t count;
    struct visit {
        uint64_t address, stack_pointer;
        uint64_t next; // whatever ran after it
        uint8_t code[3];
    } visits[MOST_VISITS];
};

static bool record_visit(void *context, uint64_t address, uint64_t stack_pointer) {
    struct truth *truth = context;
    uint64_t original = address - truth->installation->place.bias;
    struct visit *last = truth->count ? &truth->visits[truth->count - 1] : NULL;
    if (last && !last->next) {
        if (last->address == original && *(const uint8_t *)address == REP_PREFIX)
            return true;
        last->next = original;
    }
    if (installation_contains(truth->installation, address)) {
        struct visit *visit = &truth->visits[truth->count++];
        *visit = (struct visit){.address = original, .stack_pointer = stack_pointer};
        memcpy(visit->code, (const void *)address, sizeof visit->code);
    }
    return truth->count < MOST_VISITS;
}

static bool is_counted_jump(const struct visit *visit) {
    const uint8_t *code = visit->code;
    code += code[0] == 0x3e || code[0] == 0x41; // notrack, or a high register
    if (code[0] >> 4 == 7 || (code[0] & 0xfc) == 0xe0)
        return visit->next != visit->address + 2;
    if (code[0] == 0x0f && code[1] >> 4 == 8)
        return visit->next != visit->address + 6;
    return code[0] == 0xff && (code[1] >> 3 & 7) == 4;
}

static uint64_t total_of(const struct copy_counts *counts) {
    uint64_t total = 0;
    ARRAY_EACH (row, counts->instructions)
        total += row->count;
    return total;
}

// The counts are those of the first `length` visits, `times` over.
static void assert_instructions(const struct truth *truth, const struct copy_counts *counts,
                                size_t length, uint64_t times) {
    assert_int_equal(counts->unfinished.count + counts->unpaired + counts->escaped, 0);
    assert_int_equal(total_of(counts), length * times);
    ARRAY_EACH (row, counts->instructions) {
        uint64_t expected = 0;
        for (size_t index = 0; index < length; index++)
            expected += truth->visits[index].address == row->address;
        assert_int_equal(row->count, expected * times);
    }
}

static void assert_jumps(const struct truth *truth, const struct copy_counts *counts) {
    const struct installation *installation = truth->installation;
    uint64_t missing = 0;
    for (size_t index = 0; index < truth->count; index++)
        missing += is_counted_jump(&truth->visits[index]);
    ARRAY_EACH (jump, counts->jumps) {
        uint64_t expected = 0;
        for (const struct visit *visit = truth->visits; visit < truth->visits + truth->count;
             visit++) {
            bool has_left =
                !installation_contains(installation, visit->next + installation->place.bias);
            expected += visit->address == jump->address &&
                        (jump->target ? visit->next == jump->target : has_left);
        }
        assert_int_equal(jump->count, expected);
        missing -= jump->count;
    }
    assert_int_equal(missing, 0);
}

static void check_whole_run(const struct truth *truth) {
    installation_reset();
    assert_int_equal(truth->installation->function(truth->argument), truth->result);
    struct copy_counts counts;
    installation_tally(truth->installation, &counts);
    assert_instructions(truth, &counts, truth->count, 1);
    assert_jumps(truth, &counts);
    copy_counts_free(&counts);
}

struct interruption {
    const struct truth *truth;
    uint64_t count, limit; // of instructions in the copy
    uint64_t address;
    bool has_failed;
};

static bool is_in_copy(struct interruption *interruption, uint64_t address) {
    const struct installation *installation = interruption->truth->installation;
    if (address - installation->place.address >= installation->copy.bytes.count)
        return false;
    interruption->address = address;
    interruption->count++;
    return true;
}

static bool run_again(void *context, uint64_t address, uint64_t stack_pointer) {
    (void)stack_pointer;
    struct interruption *interruption = context;
    const struct truth *truth = interruption->truth;
    if (is_in_copy(interruption, address))
        interruption->has_failed |= truth->installation->function(truth->argument) != truth->result;
    return true;
}

static void check_handler_that_runs_it(const struct truth *truth) {
    installation_reset();
    struct interruption interruption = {.truth = truth};
    assert_int_equal(
        stepping_run(truth->installation->function, truth->argument, run_again, &interruption),
        truth->result);
    assert_false(interruption.has_failed);
    struct copy_counts counts;
    installation_tally(truth->installation, &counts);
    assert_instructions(truth, &counts, truth->count, interruption.count + 1);
    copy_counts_free(&counts);
}

static bool compare_frame(void *context, uint64_t address, uint64_t stack_pointer) {
    struct interruption *interruption = context;
    if (!is_in_copy(interruption, address))
        return true;
    const struct truth *truth = interruption->truth;
    struct copy_alias alias = installation_alias(truth->installation, address);
    bool is_found = false;
    for (size_t index = 0; index < truth->count; index++)
        is_found |= truth->visits[index].address == alias.original &&
                    truth->visits[index].stack_pointer == stack_pointer + alias.depth;
    interruption->has_failed |= !is_found;
    return true;
}

// Returns how many instructions of the copy run.
static uint64_t check_aliases(const struct truth *truth) {
    installation_reset();
    struct interruption interruption = {.truth = truth};
    stepping_run(truth->installation->function, truth->argument, compare_frame, &interruption);
    assert_false(interruption.has_failed);
    return interruption.count;
}

static bool stop_at_limit(void *context, uint64_t address, uint64_t stack_pointer) {
    (void)stack_pointer;
    struct interruption *interruption = context;
    return !is_in_copy(interruption, address) || interruption->count < interruption->limit;
}

// Wherever a run is abandoned, the counts are those of its beginning, or are said not to be.
static void check_stops(const struct truth *truth, uint64_t length) {
    uint64_t reached = 0;
    for (uint64_t limit = 1; limit <= length; limit++) {
        installation_reset();
        struct interruption interruption = {.truth = truth, .limit = limit};
        stepping_run(truth->installation->function, truth->argument, stop_at_limit, &interruption);
        struct copy_counts known, unknown;
        installation_tally(truth->installation, &unknown);
        installation_count_stop(truth->installation, interruption.address);
        installation_tally(truth->installation, &known);
        if (!known.unfinished.count) {
            assert_instructions(truth, &known, total_of(&known), 1);
            assert_in_range(total_of(&known), reached, truth->count);
            reached = total_of(&known);
        }
        assert_true(unknown.unfinished.count || total_of(&unknown) == total_of(&known));
        copy_counts_free(&known);
        copy_counts_free(&unknown);
    }
    assert_int_equal(reached, truth->count);
}

static void test_hard_case(void **state) {
    const struct hard_case *hard_case = *state;
    struct installation installation;
    assert_null(installation_prepare(&installation, hard_case->name));
    assert_int_equal(installation.copy.parts.count, hard_case->parts);
    static struct truth truths[ARGUMENTS];
    for (uint64_t argument = 0; argument < ARGUMENTS; argument++) {
        struct truth *truth = &truths[argument];
        *truth = (struct truth){.installation = &installation, .argument = argument};
        installation.function(argument); // libgcc sets itself up, which is slow to step through
        truth->result = stepping_run(installation.function, argument, record_visit, truth);
    }
    installation_install(&installation);
    for (const struct truth *truth = truths; truth < truths + ARGUMENTS; truth++) {
        check_whole_run(truth);
        uint64_t length = check_aliases(truth);
        if (!hard_case->is_reentrant)
            continue;
        check_handler_that_runs_it(truth);
        check_stops(truth, length);
    }
    installation_remove(&installation);
}

static void assert_counts(const struct copy_counts *counts, const uint64_t *expected, size_t size) {
    assert_int_equal(counts->instructions.count, size);
    for (size_t index = 0; index < size; index++)
        assert_int_equal(counts->instructions.items[index].count, expected[index]);
}

static sigjmp_buf after_fault;
static volatile uint64_t fault_address;

static void on_fault(int number, siginfo_t *information, void *context) {
    (void)number, (void)information;
    fault_address = (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(after_fault, 1);
}

static void
test_a_fault_in_a_block_is_exact_if_its_place_is_known_and_reported_if_not(void **state) {
    (void)state;
    static struct installation installation;
    assert_null(installation_prepare(&installation, "loads"));
    installation_install(&installation);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    installation.function((uint64_t)&installation);
    if (!sigsetjmp(after_fault, true))
        installation.function(0);

    struct copy_counts counts;
    installation_tally(&installation, &counts);
    assert_counts(&counts, (uint64_t[]){1, 1, 1, 1, 1}, 5);
    assert_int_equal(counts.entries, 2);
    assert_int_equal(counts.unfinished.count, 1);
    copy_counts_free(&counts);
    installation_count_stop(&installation, fault_address);
    installation_tally(&installation, &counts);
    assert_counts(&counts, (uint64_t[]){2, 2, 1, 1, 1}, 5);
    assert_int_equal(counts.unfinished.count, 0);
    copy_counts_free(&counts);
    installation_remove(&installation);
}

static void test_system_calls_that_return_twice_and_never(void **state) {
    (void)state;
    struct installation installation;
    assert_null(installation_prepare(&installation, "forks"));
    installation_install(&installation);
    assert_true(waitpid((pid_t)installation.function(0), NULL, 0) > 0);
    struct copy_counts counts;
    installation_tally(&installation, &counts);
    assert_counts(&counts, (uint64_t[]){1, 1, 2, 2, 1, 1, 1, 1}, 8);
    assert_int_equal(counts.unfinished.count + counts.escaped, 0);
    copy_counts_free(&counts);
    installation_remove(&installation);
}

static void test_flags_that_assembly_returns_are_kept(void **state) {
    (void)state;
    struct installation caller, callee;
    assert_null(installation_prepare(&caller, "reads_returned_flags"));
    assert_null(installation_prepare(&callee, "returns_flags"));
    installation_install(&callee);
    for (uint64_t argument = 0; argument < ARGUMENTS; argument++)
        assert_int_equal(caller.function(argument), argument <= 2);
    installation_remove(&callee);
    counting_copy_free(&caller.copy);
}

static void test_refusals(void **state) {
    (void)state;
    static const char *const refusals[][2] = {
        {"too_short", "it is too short, and no padding follows it"},
        {"is_jumped_into", "other code jumps into its body"},
        {"is_jumped_into_from_afar", "other code jumps into its body"},
        {"skips_prefix", "it jumps into the middle of an instruction"},
        {"calls_inside", "it calls into its own body"},
        {"reads_itself", "it reads or writes its own code"},
        {"uses_gs", "it uses the register gs, which holds the counters"},
        {"clones", "it makes the system call clone"},
        {"has_two_entries", "another function starts inside it"},
        {"is_missing", "its address or size is unknown"},
    };
    for (size_t index = 0; index < COUNT_OF(refusals); index++) {
        struct installation installation;
        const char *refusal = installation_prepare(&installation, refusals[index][0]);
        assert_string_equal(refusal ? refusal : refusals[index][0], refusals[index][1]);
    }
}

int main(void) {
    struct CMUnitTest cases[COUNT_OF(hard_cases)];
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        cases[index] = (struct CMUnitTest){.name = hard_cases[index].name,
                                           .test_func = test_hard_case,
                                           .initial_state = (void *)&hard_cases[index]};
    const struct CMUnitTest others[] = {
        cmocka_unit_test(
            test_a_fault_in_a_block_is_exact_if_its_place_is_known_and_reported_if_not),
        cmocka_unit_test(test_system_calls_that_return_twice_and_never),
        cmocka_unit_test(test_flags_that_assembly_returns_are_kept),
        cmocka_unit_test(test_refusals),
    };
    return cmocka_run_group_tests(cases, installation_set_up, installation_tear_down) +
           cmocka_run_group_tests(others, installation_set_up, installation_tear_down);
}
