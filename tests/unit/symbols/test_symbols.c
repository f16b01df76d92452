#include "support.h"

#include "symbols/kernel_symbols.h"
#include "symbols/packages.h"

#include <dlfcn.h>
#include <elf.h>
#include <inttypes.h>
#include <unistd.h>

static void assert_unnamed(struct subject *subject, uint64_t address, const char *base_name,
                           uint64_t start) {
    char *expected = allocate_format("%s+0x%" PRIx64, base_name, start);
    assert_string_equal(subject_name(subject, address).function, expected);
    assert_int_equal(subject_name(subject, address).type, FRAME_UNNAMED);
    free(expected);
}

static void check_layout(const char *path, uint32_t flags) {
    struct subject subject = subject_open(path);
    uint64_t start = file_address(loaded_symbol(path, "public_sized"));
    assert_string_equal(subject_name(&subject, start).function, "public_sized");
    assert_string_equal(subject_name(&subject, start + 7).function, "public_sized");
    assert_unnamed(&subject, start + 8, basename(path), start + 8);
    assert_string_equal(subject_name(&subject, start + 23).function, "unsized");
    assert_string_equal(subject_name(&subject, start + 31).function, "after_unsized");
    assert_unnamed(&subject, start + 32, basename(path), start + 32);
    assert_unnamed(&subject, start + 39, basename(path), start + 32);
    assert_int_equal(namer_flags(subject.namer, subject.image), flags);
    subject_close(&subject);
}

static void symbols_cover_only_their_own_code(void **state) {
    (void)state;
    check_layout(FIXTURES "symbols", MODULE_NO_LINES);
    check_layout(FIXTURES "symbols_stripped", MODULE_NO_LINES | MODULE_NO_SYMBOLS);
}

static void stubs_are_named_after_their_target(void **state) {
    (void)state;
    const char *const paths[] = {FIXTURES "symbols_stripped", FIXTURES "symbols_ibt"};
    for (size_t index = 0; index < COUNT_OF(paths); index++) {
        struct subject subject = subject_open(paths[index]);
        void *(*stub_address)(int) = loaded_symbol(paths[index], "stub_address");
        for (uint64_t offset = 0; offset < 16; offset++) {
            uint64_t first = file_address(stub_address(0)), second = file_address(stub_address(1));
            assert_string_equal(subject_name(&subject, first + offset).function, "getpid@plt");
            assert_string_equal(subject_name(&subject, second + offset).function, "getppid@plt");
        }
        subject_close(&subject);
    }
}

static void libc_has_its_public_names(void **state) {
    (void)state;
    const char *const names[] = {"malloc", "free", "write", "pthread_create", "fopen"};
    Dl_info libc;
    assert_true(dladdr(loaded_symbol("libc.so.6", "malloc"), &libc));
    struct subject subject = subject_open(libc.dli_fname);
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        uint64_t address = file_address(loaded_symbol("libc.so.6", names[index]));
        assert_string_equal(subject_name(&subject, address).function, names[index]);
    }
    subject_close(&subject);
}

static void a_static_program_has_addresses_and_unwind_tables(void **state) {
    (void)state;
    byte_array bytes = read_file(FIXTURES "static");
    uint64_t entry = ((Elf64_Ehdr *)bytes.items)->e_entry, start, size, address;
    struct subject subject = subject_open(FIXTURES "static");
    assert_string_equal(subject_name(&subject, entry).function, "main");
    assert_true(cfi_function_range(image_cfi(subject.image), entry + 1, &start, &size));
    assert_int_equal(start, entry);
    assert_true(image_address_of_offset(subject.image, 0x2000, &address));
    assert_int_equal(address, 0x402000);
    assert_false(image_address_of_offset(subject.image, bytes.count & -4096UL, &address));
    subject_close(&subject);
    free(bytes.items);
}

static void the_vdso_is_named(void **state) {
    (void)state;
    struct subject subject = {image_open_vdso(), namer_create(false)};
    assert_non_null(subject.image);
    assert_non_null(image_cfi(subject.image));
    uint64_t address = file_address(loaded_symbol("linux-vdso.so.1", "__vdso_clock_gettime"));
    assert_string_equal(subject_name(&subject, address).function, "clock_gettime");
    subject_close(&subject);
}

static void write_text(const char *path, const char *text) {
    write_file(path, text, strlen(text));
}

static void kernel_addresses_are_named(void **state) {
    (void)state;
    write_text("kallsyms", "0000000000000000 T hidden\n"
                           "ffffffffc0000000 t in_module\t[module]\n"
                           "ffffffff81000000 T first\n"
                           "ffffffff81000000 t alias\n"
                           "ffffffff81000100 t second.isra.0\n"
                           "ffffffff81000200 D data\n");
    struct kernel_symbols symbols = {0};
    kernel_symbols_load(&symbols, "kallsyms");
    assert_string_equal(kernel_symbols_find(&symbols, 0xffffffff810000ff), "first");
    assert_string_equal(kernel_symbols_find(&symbols, 0xffffffff81000100), "second");
    assert_string_equal(kernel_symbols_find(&symbols, 0xffffffffc0000010), "in_module");
    assert_null(kernel_symbols_find(&symbols, 0xffffffff81000200));
    assert_null(kernel_symbols_find(&symbols, 0xffffffffd0000000));
    assert_null(kernel_symbols_find(&symbols, 16));
    kernel_symbols_clear(&symbols);
}

static void debug_packages_are_found(void **state) {
    (void)state;
    write_text("libc6:amd64.list", "/.\n/lib/absent/libc.so.6\n");
    write_text("libllvm14:amd64.list", "/usr/lib/absent/libLLVM-14.so.1\n");
    write_text("python3.11-minimal.list", "/usr/bin/absent/python3.11");
    char *shell = realpath("/bin/sh", NULL);
    write_text("shell.list", shell);
    assert_int_equal(symlink("/bin/sh", "link"), 0);
    const char *const cases[][2] = {
        {"/usr/lib/absent/libc.so.6", "libc6-dbg"},
        {"/lib/absent/libLLVM-14.so.1", "libllvm14-dbgsym"},
        {"/usr/bin/absent/python3.11", "python3.11-dbg"},
        {"link", "shell-dbgsym"},
        {"/usr/lib/absent/libc.so", ""},
    };
    struct packages packages = {.database = "."};
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(packages_find_debug(&packages, cases[index][0]), cases[index][1]);
    packages_clear(&packages);
    free(shell);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_cover_only_their_own_code),
        cmocka_unit_test(stubs_are_named_after_their_target),
        cmocka_unit_test(libc_has_its_public_names),
        cmocka_unit_test(a_static_program_has_addresses_and_unwind_tables),
        cmocka_unit_test(the_vdso_is_named),
        SCRATCH_TEST(kernel_addresses_are_named),
        SCRATCH_TEST(debug_packages_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
