#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define PAGE 4096L
#define GIGABYTE (1L << 30)

// lea 1(%rdi), %rax; nop; ret
static const uint8_t increment[] = {0x48, 0x8d, 0x47, 0x01, 0x90, 0xc3};

__asm__(".pushsection .text\n"
        "in_executable: lea 1(%rdi), %rax; nop; ret\n"
        ".popsection");
extern unary in_executable;

static void assert_protection(const void *address, const char *expected) {
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    char line[4096], found[4] = "";
    while (fgets(line, sizeof line, maps)) {
        char *next;
        uint64_t start = strtoull(line, &next, 16), end = strtoull(next + 1, &next, 16);
        if ((uint64_t)address >= start && (uint64_t)address < end)
            memcpy(found, next + 1, 3);
    }
    fclose(maps);
    assert_string_equal(found, expected);
}

static uint8_t *map(void *address, size_t size, int protection) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
    return mmap(address, size, protection, flags, -1, 0);
}

static unary *place_function(uint8_t *address, int protection) {
    uint8_t *page = address - (uint64_t)address % PAGE;
    assert_int_equal(mprotect(page, 2 * PAGE, PROT_READ | PROT_WRITE), 0);
    memcpy(address, increment, sizeof increment);
    assert_int_equal(mprotect(page, 2 * PAGE, protection), 0);
    return (unary *)address;
}

static void the_executable_is_patched_without_blocking_brk(void **state) {
    (void)state;
    errno = EDOM;
    assert_patched(in_executable, sizeof increment);
    assert_int_equal(errno, EDOM);
    assert_int_equal(in_executable(1), 2);
    assert_int_equal(hook_calls, 1);
    assert_true((uint64_t)original < (uint64_t)sbrk(0));
    assert_protection(in_executable, "r-x");
    assert_protection(original, "r-x");
}

static void trampolines_keep_clear_of_the_stack(void **state) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    uint8_t *stack = (uint8_t *)((uint64_t)state & -PAGE), *code = MAP_FAILED;
    for (long pages = 1; code == MAP_FAILED && pages < 64; pages++)
        code = map(stack + pages * PAGE, 2 * PAGE, PROT_NONE);
    if (code == MAP_FAILED || limit.rlim_cur > GIGABYTE)
        skip(); // without address randomisation nothing fits above the stack
    assert_patched(place_function(code, PROT_READ | PROT_EXEC), sizeof increment);
    assert_true((uint64_t)original < (uint64_t)stack - limit.rlim_cur);
}

static void a_jump_may_straddle_two_pages(void **state) {
    (void)state;
    uint8_t *code = map(NULL, 2 * PAGE, PROT_NONE);
    unary *function = place_function(code + PAGE - 2, PROT_READ | PROT_EXEC);
    assert_patched(function, sizeof increment);
    assert_int_equal(function(1), 2);
    assert_int_equal(hook_calls, 1);
    assert_protection(code, "r-x");
    assert_protection(code + PAGE, "r-x");
}

static void writable_code_stays_writable(void **state) {
    (void)state;
    uint8_t *code = map(NULL, 2 * PAGE, PROT_NONE);
    assert_patched(place_function(code, PROT_READ | PROT_WRITE | PROT_EXEC), sizeof increment);
    assert_protection(code, "rwx");
}

static void thousands_of_patches_share_pages(void **state) {
    (void)state;
    const long count = 3000, spacing = 16;
    uint8_t *code = map(NULL, count * spacing + 2 * PAGE, PROT_NONE);
    size_t page_changes = 0;
    for (long index = 0; index < count; index++) {
        uint64_t previous_page = (uint64_t)original / PAGE;
        unary *function = place_function(code + index * spacing, PROT_READ | PROT_EXEC);
        assert_patched(function, sizeof increment);
        assert_int_equal(function(index), index + 1);
        assert_int_equal(patch_original_address((uint64_t)original), (uint64_t)function);
        page_changes += (uint64_t)original / PAGE != previous_page;
    }
    assert_in_range(page_changes, 1, count / 100);
}

static void code_without_room_nearby_is_refused(void **state) {
    (void)state;
    uint8_t *reserved = map(NULL, 6 * GIGABYTE, PROT_NONE);
    unary *function = place_function(reserved + 3 * GIGABYTE, PROT_READ | PROT_EXEC);
    assert_refused(function, sizeof increment, "within 2 GB");

    munmap(reserved + GIGABYTE, GIGABYTE);
    assert_patched(function, sizeof increment);
    assert_int_equal(function(1), 2);
}

static void unwritable_code_is_refused(void **state) {
    (void)state;
    int file = memfd_create("code", MFD_ALLOW_SEALING);
    assert_int_equal(write(file, increment, sizeof increment), sizeof increment);
    assert_int_equal(fcntl(file, F_ADD_SEALS, F_SEAL_FUTURE_WRITE), 0);
    void *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    assert_ptr_not_equal(code, MAP_FAILED);
    assert_refused(code, sizeof increment, "writable");
    close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_executable_is_patched_without_blocking_brk),
        cmocka_unit_test(trampolines_keep_clear_of_the_stack),
        cmocka_unit_test(a_jump_may_straddle_two_pages),
        cmocka_unit_test(writable_code_stays_writable),
        cmocka_unit_test(thousands_of_patches_share_pages),
        cmocka_unit_test(code_without_room_nearby_is_refused),
        cmocka_unit_test(unwritable_code_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
