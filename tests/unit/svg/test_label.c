#include "base/array.h"
#include "render/svg/svg_label.h"
#include "render/svg/svg_short_name.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_short_name(enum call_node_type type, const char *name, const char *expected) {
    char *short_name = svg_short_name(&(struct call_node){.name = name, .type = type});
    assert_string_equal(short_name, expected);
    free(short_name);
}

static void expect_label(const char *name, int columns, const char *expected) {
    char *label = svg_label(&(struct call_node){.name = name, .type = NODE_NATIVE}, columns);
    assert_string_equal(label, expected);
    free(label);
}

static void code_is_known_by_its_qualified_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back"},
        {"unsigned long* ns::make<char>(int) const &", "ns::make"},
        {"void (anonymous namespace)::Pass::run(llvm::Function&)", "Pass::run"},
        {"ns::(anonymous namespace)::run()", "ns::run"},
        {"walk(tree*) [clone .part.0]", "walk"},
        {"name[abi:cxx11](int)", "name"},
        {"bool std::operator< <char>(A<char>, A<char>)", "std::operator<"},
        {"Stream::operator<<(int)", "Stream::operator<<"},
        {"Pointer<int>::operator->() const", "Pointer::operator->"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"cooperator<int>(int)", "cooperator"},
        {"A::f(int) const::{lambda(int)#1}::operator()(int) const", "A::f::{lambda#1}::operator()"},
        {"std::enable_if<(3)>(2), void>::type run<3>()", "run"},
        {"decltype (f(x)) call<&A::operator> >(A)", "call"},
        {"<alloc::vec::Vec<T> as core::ops::Drop>::drop", "alloc::vec::Vec::drop"},
        {"<std::path::Path>::join", "std::path::Path::join"},
        {"core::ptr::drop_in_place<fn() -> u8>", "core::ptr::drop_in_place"},
        {"core::slice::<impl [T]>::sort", "core::slice::sort"},
        {"void parse<int>(char*) (parser.cc:12)", "parse (parser.cc:12)"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        expect_short_name(NODE_NATIVE, cases[index][0], cases[index][1]);
}

static void other_names_stay_whole(void **state) {
    (void)state;
    static const char *const names[] = {"",
                                        "two words",
                                        "open<(",
                                        "(x)",
                                        "<T",
                                        "main.(*T).Run",
                                        "<module>",
                                        "List.<init>",
                                        "f.<locals>.g",
                                        "block in <main>"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        expect_short_name(NODE_NATIVE, names[index], names[index]);
    expect_short_name(NODE_SCOPE, "inline calls (late)", "inline calls (late)");
}

static void labels_lose_the_least_telling_part_first(void **state) {
    (void)state;
    const char *name = "clang::Sema::Check(int)";
    expect_label(name, 23, name);
    expect_label(name, 22, "clang::Sema::Check");
    expect_label(name, 17, "Sema::Check");
    expect_label(name, 5, "Check");
    expect_label(name, 4, "Che…");
    expect_label(name, 2, "");
    char *signature = svg_label(
        &(struct call_node){.name = "scale(::Vector{Int64}, ::Int64)", .type = NODE_JIT}, 10);
    assert_string_equal(signature, "scale(::V…");
    free(signature);
    char *peer = svg_label(&(struct call_node){.name = "tcp [::1]:5432", .type = NODE_LABEL}, 10);
    assert_string_equal(peer, "tcp [::1]…");
    free(peer);
    expect_label("ns::sort()::{lambda()#1}::operator()()", 12, "sort::{lamb…");
    expect_label("größer", 5, "größ…");
    expect_label("関数の名前", 6, "関数…");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_is_known_by_its_qualified_name),
        cmocka_unit_test(other_names_stay_whole),
        cmocka_unit_test(labels_lose_the_least_telling_part_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
