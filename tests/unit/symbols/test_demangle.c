#include "support.h"

#include "symbols/demangle.h"

#include <stdio.h>

static void symbols_become_names(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"parse.constprop.0.isra.0.cold", "parse"},
        {"parse.part.3", "parse"},
        {"parse.llvm.1234567", "parse"},
        {"parse.lto_priv.0", "parse"},
        {"main._omp_fn.0", "main._omp_fn.0"},
        {"runtime.partition", "runtime.partition"},
        {"_Znwm@GLIBCXX_3.4", "operator new(unsigned long)"},
        {"_ZNK1a1fEPKc.cold", "a::f(char const*) const"},
        {"_Z3maxIiET_S0_S0_.isra.0", "max<int>(int, int)"},
        {"_Z4callIFivEEvPT_", "call<int ()>(int (*)())"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"},
        {"_ZN32_$LT$a..part..B$u20$as$u20$C$GT$1f17h0123456789abcdefE", "<a::part::B as C>::f"},
        {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
        {"_Znot.mangled", "_Znot.mangled"},
        {"", ""},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(demangle(&arena, cases[index][0]), cases[index][1]);
    arena_clear(&arena);
}

static void long_symbols_are_demangled(void **state) {
    (void)state;
    char symbol[8000] = "_Z1f";
    for (size_t index = 0; index < 300; index++)
        snprintf(symbol + 4 + 5 * index, 6, "4type");
    struct arena arena = {0};
    assert_memory_equal(demangle(&arena, symbol), "f(type, type", 12);

    // Too deep to print, but it must not exhaust the stack.
    memset(symbol + 4, 'P', sizeof symbol - 6);
    symbol[sizeof symbol - 2] = 'c';
    assert_string_equal(demangle(&arena, symbol), symbol);
    arena_clear(&arena);
}

// Each parameter is a template of the one before it, twice over.
static void explosive_symbols_are_cut(void **state) {
    (void)state;
    char *symbol = allocate_copy("_Z1f1aIiiE");
    for (const char *digit = "0123456789ABCDEFGH"; *digit; digit++) {
        char *longer = allocate_format("%sS_IS%c_S%c_E", symbol, *digit, *digit);
        free(symbol);
        symbol = longer;
    }
    struct arena arena = {0};
    const char *name = demangle(&arena, symbol);
    assert_in_range(strlen(name), 10000, 20000);
    assert_string_equal(name + strlen(name) - 3, "...");
    arena_clear(&arena);
    free(symbol);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_become_names),
        cmocka_unit_test(long_symbols_are_demangled),
        cmocka_unit_test(explosive_symbols_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
