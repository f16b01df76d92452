// cmocka, and a hook that counts its calls.
#pragma once

#include "agent/patch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef long unary(long);

static unary *original;
static int hook_calls;

static inline long counting_hook(long argument) {
    hook_calls++;
    return original(argument);
}

static inline void assert_patched(unary *function, size_t size) {
    hook_calls = 0;
    const char *refusal = patch_entry(function, size, counting_hook, (void **)&original);
    if (refusal)
        fail_msg("refused: %s", refusal);
}

static inline void assert_refused(unary *function, size_t size, const char *reason) {
    uint8_t before[16];
    memcpy(before, function, sizeof before);
    void *untouched = NULL;
    const char *refusal = patch_entry(function, size, counting_hook, &untouched);
    if (!refusal || !strstr(refusal, reason))
        fail_msg("expected \"%s\", got \"%s\"", reason, refusal ? refusal : "a patch");
    assert_null(untouched);
    assert_memory_equal(before, function, sizeof before);
}
