#include "support.h"

#define PATCH(name)                  \
    extern unary name;               \
    extern const size_t name##_size; \
    assert_patched(name, name##_size)

#define REFUSE(name, reason)         \
    extern unary name;               \
    extern const size_t name##_size; \
    assert_refused(name, name##_size, reason)

extern unary return_address;

static void calls_go_through_the_hook(void **state) {
    (void)state;
    PATCH(plain);
    assert_int_equal(plain(4), 5);
    assert_int_equal(original(6), 7);
    assert_int_equal(hook_calls, 1);
    assert_refused(plain, plain_size, "already patched");

    // endbr64, two pushes, a lea of four bytes and the jump back.
    const uint64_t moved[] = {0, 4, 5, 6, 10}, unmoved[] = {0, 0, 1, 2, 6};
    for (size_t index = 0; index < 5; index++)
        assert_int_equal(patch_original_address((uint64_t)original + moved[index]),
                         (uint64_t)plain + unmoved[index]);
    assert_int_equal(patch_original_address((uint64_t)plain + 6), (uint64_t)plain + 6);
}

static void endbr64_begins_function_and_trampoline(void **state) {
    (void)state;
    PATCH(landing);
    assert_int_equal(landing(4), 6);
    assert_int_equal(hook_calls, 1);
    assert_memory_equal(landing, "\xf3\x0f\x1e\xfa", 4);
    assert_memory_equal(original, "\xf3\x0f\x1e\xfa", 4);
    assert_refused(landing, landing_size, "already patched");
}

static void relative_operands_keep_their_target(void **state) {
    (void)state;
    PATCH(relative_load);
    assert_int_equal(relative_load(4), 104);
    PATCH(relative_compare);
    assert_int_equal(relative_compare(0), 1);
}

static void jumps_keep_their_target(void **state) {
    (void)state;
    PATCH(short_condition);
    assert_int_equal(short_condition(1), 10);
    assert_int_equal(short_condition(0), 20);
    assert_int_equal(short_condition(-1), 30);
    PATCH(near_condition);
    assert_int_equal(near_condition(0), 10);
    assert_int_equal(near_condition(1), 20);
    PATCH(short_jump);
    assert_int_equal(short_jump(3), -3);
    PATCH(near_jump);
    assert_int_equal(near_jump(3), 6);
}

static void moved_calls_return_to_the_original_function(void **state) {
    (void)state;
    PATCH(direct_call);
    assert_int_equal(direct_call(0), (long)direct_call + 6);
    // Behind endbr64 and push %rbx: the push of the return address, then the jump.
    assert_int_equal(patch_original_address((uint64_t)original + 5), (uint64_t)direct_call + 1);
    assert_int_equal(patch_original_address((uint64_t)original + 11), (uint64_t)return_address);
    PATCH(relative_call);
    assert_int_equal(relative_call(0), (long)relative_call + 7);
    PATCH(register_call);
    assert_int_equal(register_call((long)return_address), (long)register_call + 6);
}

static void recursive_calls_are_hooked(void **state) {
    (void)state;
    PATCH(recursive);
    assert_int_equal(recursive(4), 12);
    assert_int_equal(hook_calls, 5);
}

static void short_functions_borrow_their_padding(void **state) {
    (void)state;
    PATCH(lone_return);
    lone_return(0);
    assert_int_equal(hook_calls, 1);
    assert_refused(lone_return, lone_return_size, "already patched");
    PATCH(landing_return);
    landing_return(0);
    assert_int_equal(hook_calls, 1);
    PATCH(trap_padded);
    assert_int_equal(trap_padded(9), 9);
}

static void unsafe_functions_are_refused_untouched(void **state) {
    (void)state;
    REFUSE(invalid, "cannot be decoded");
    REFUSE(breakpoint, "breakpoint");
    REFUSE(crowded, "no padding");
    REFUSE(before_nops, "no padding");
    REFUSE(runs_on, "runs on");
    REFUSE(inner_loop, "branches into");
    REFUSE(entry_loop, "back to its entry");
    REFUSE(landing_loop, "back to its entry");
    REFUSE(counter_jump, "jrcxz");
    REFUSE(early_call, "would return into");
    REFUSE(stack_call, "call that cannot be moved");
    assert_refused(return_address, 0, "size is unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_go_through_the_hook),
        cmocka_unit_test(endbr64_begins_function_and_trampoline),
        cmocka_unit_test(relative_operands_keep_their_target),
        cmocka_unit_test(jumps_keep_their_target),
        cmocka_unit_test(moved_calls_return_to_the_original_function),
        cmocka_unit_test(recursive_calls_are_hooked),
        cmocka_unit_test(short_functions_borrow_their_padding),
        cmocka_unit_test(unsafe_functions_are_refused_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
