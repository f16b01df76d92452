#include "support.h"

// Each function NAME has a probe at NAME_site, and ends at NAME_end.
// clang-format off
#define FUNCTION(name, before, after)                                                  \
    extern unary name;                                                                 \
    extern char name##_site[], name##_end[];                                           \
    __asm__(".text\n .p2align 4\n" #name ":\n" before "\n" #name "_site: nop\n" after \
            "\n" #name "_end:\n .fill 16, 1, 0xcc")

FUNCTION(straight, "push %rbx; lea 1(%rdi), %rbx", "mov %rbx, %rax; pop %rbx; ret");
FUNCTION(joined, "test %rdi, %rdi; jz 1f", "1: lea 1(%rdi), %rax; ret");
FUNCTION(with_table, "test %rdi, %rdi; jnz 1f; jmp *%rsi; 1:", "lea 1(%rdi), %rax; ret");
FUNCTION(with_cold_part, "test %rdi, %rdi; jz straight", "lea 1(%rdi), %rax; ret");
// clang-format on

__attribute__((used)) static volatile int hits;
void count_hit(void);
__asm__(".text\n count_hit: incl hits(%rip); ret");

#define PATCH_PROBE(name) \
    patch_probe(name, (size_t)(name##_end - (char *)(name)), name##_site, count_hit)

static void a_probe_calls_its_hook_and_the_function_goes_on(void **state) {
    (void)state;
    assert_null(PATCH_PROBE(straight));
    assert_int_equal(straight(4), 5);
    assert_int_equal(straight(6), 7);
    assert_int_equal(hits, 2);
    assert_non_null(PATCH_PROBE(straight));
}

static void a_probe_that_a_branch_may_pass_is_refused(void **state) {
    (void)state;
    assert_string_equal(PATCH_PROBE(joined), "its function branches to what follows it");
    const char *unseen = "its function has branches that cannot be followed";
    assert_string_equal(PATCH_PROBE(with_table), unseen);
    assert_string_equal(PATCH_PROBE(with_cold_part), unseen);
    assert_int_equal(joined(0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_calls_its_hook_and_the_function_goes_on),
        cmocka_unit_test(a_probe_that_a_branch_may_pass_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
