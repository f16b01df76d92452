// Patches real functions: glibc's, and those of whichever allocator the program is linked with.
#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

void *operator_new(size_t size) __asm__("_Znwm");
void operator_delete(void *block) __asm__("_ZdlPv");

// Each hook passes on three arguments, which is enough for all the functions here.
#define HOOK(name)                                                 \
    static long (*name##_original)(long, long, long);              \
    static volatile int name##_calls;                              \
    static long name##_hook(long first, long second, long third) { \
        name##_calls++;                                            \
        return name##_original(first, second, third);              \
    }

HOOK(malloc)
HOOK(calloc)
HOOK(realloc)
HOOK(free)
HOOK(operator_new)
HOOK(operator_delete)
HOOK(execve)
HOOK(debug_state)

#define PATCH(name) patch_symbol(name, name##_hook, (void **)&name##_original)

static void patch_symbol(void *function, void *hook, void **trampoline) {
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    assert_true(dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT));
    const char *refusal = patch_entry(function, symbol ? symbol->st_size : 0, hook, trampoline);
    if (refusal)
        fail_msg("%s of %s: %s", place.dli_sname, place.dli_fname, refusal);
}

static void execve_is_hooked(void **state) {
    (void)state;
    PATCH(execve);
    char *arguments[] = {"", NULL};
    assert_int_equal(execv("", arguments), -1);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(execve_calls, 1);
}

static void the_loader_reports_to_the_hook(void **state) {
    (void)state;
    void *debug_state = (void *)_r_debug.r_brk;
    PATCH(debug_state);
    assert_non_null(dlopen("libresolv.so.2", RTLD_NOW));
    assert_true(debug_state_calls > 0);
}

static void the_allocator_is_hooked(void **state) {
    (void)state;
    PATCH(malloc);
    PATCH(calloc);
    PATCH(realloc);
    PATCH(free);
    PATCH(operator_new);
    // Some allocators make the two one function.
    void *volatile delete_address = operator_delete;
    int delete_is_free = delete_address == (void *)free;
    if (!delete_is_free)
        PATCH(operator_delete);

    const int rounds = 2000;
    for (int round = 1; round <= rounds; round++) {
        size_t size = (size_t)round * 97;
        char *zeroed = calloc(1, size), *object = operator_new(size);
        char *grown = realloc(memset(malloc(size), 7, size), 2 * size);
        assert_int_equal(zeroed[size - 1] + grown[size - 1], 7);
        operator_delete(memset(object, 1, size));
        free(grown);
        free(zeroed);
    }
    assert_true(malloc_calls >= rounds && calloc_calls >= rounds && realloc_calls >= rounds);
    assert_true(free_calls >= 2 * rounds);
    assert_int_equal(operator_new_calls, rounds);
    assert_true(delete_is_free || operator_delete_calls >= rounds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(execve_is_hooked),
        cmocka_unit_test(the_loader_reports_to_the_hook),
        cmocka_unit_test(the_allocator_is_hooked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
