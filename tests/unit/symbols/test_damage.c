#include "support.h"

#include "symbols/object.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ROUNDS = 400,
    OBJECT_ADDRESS = 0x1000,
    MAX_SECTIONS = 64,
};

static struct image *open_bytes(const void *data, size_t size) {
    int descriptor = memfd_create("image", 0);
    assert_int_equal(write(descriptor, data, size), size);
    return image_open(descriptor, FIXTURES "damaged");
}

static void foreign_files_are_refused(void **state) {
    (void)state;
    assert_null(open_bytes("", 0));
    assert_null(open_bytes("#!/bin/sh\n", 10));
    assert_null(image_open(open(FIXTURES, O_RDONLY), FIXTURES));
    byte_array bytes = read_file(FIXTURES "gcc_5");
    ((Elf64_Ehdr *)bytes.items)->e_machine = EM_AARCH64;
    assert_null(open_bytes(bytes.items, bytes.count));
    free(bytes.items);
}

static void without_section_headers_the_unwind_table_remains(void **state) {
    (void)state;
    byte_array bytes = read_file(FIXTURES "gcc_5");
    struct image *image = open_bytes(bytes.items, ((Elf64_Ehdr *)bytes.items)->e_shoff);
    uint64_t function = file_address(loaded_symbol(FIXTURES "gcc_5", "find_places")), start, size;
    assert_true(cfi_function_range(image_cfi(image), function + 1, &start, &size));
    assert_int_equal(start, function);
    image_close(image);
    free(bytes.items);
}

static void name_all_code(struct image *image) {
    struct namer *namer = namer_create(false);
    for (uint64_t address = 0x1000; address < 0x1300; address += 7) {
        struct named_frames named = namer_name(namer, image, address);
        assert_true(named.count > 0);
        for (size_t index = 0; index < named.count; index++) {
            assert_true(strlen(named.frames[index].function) > 0);
            assert_non_null(named.frames[index].file);
        }
    }
    namer_destroy(namer);
}

// Most of so small a file is padding, which is not worth damaging.
static void damage(byte_array *bytes, unsigned *seed) {
    for (int left = 1 + rand_r(seed) % 12; left;) {
        size_t offset = (size_t)rand_r(seed) % (bytes->count - 4);
        if (bytes->items[offset]) {
            bytes->items[offset + rand_r(seed) % 4] = (uint8_t)rand_r(seed);
            left--;
        }
    }
}

static void damaged_files_still_give_frames(void **state) {
    (void)state;
    const char *const paths[] = {FIXTURES "gcc_4", FIXTURES "gcc_lto", FIXTURES "clang_5",
                                 FIXTURES "zlib",  FIXTURES "dwz",     FIXTURES "linked"};
    size_t opened = 0;
    for (unsigned round = 0; round < ROUNDS * COUNT_OF(paths); round++) {
        unsigned seed = round;
        byte_array bytes = read_file(paths[round % COUNT_OF(paths)]);
        damage(&bytes, &seed);
        size_t size = round % 23 ? bytes.count : (size_t)rand_r(&seed) % bytes.count;
        struct image *image = open_bytes(bytes.items, size);
        if (image) {
            name_all_code(image);
            opened++;
        }
        image_close(image);
        free(bytes.items);
    }
    assert_true(opened > ROUNDS);
}

static struct image *open_object(const byte_array *bytes, size_t section_count) {
    uint64_t addresses[MAX_SECTIONS];
    for (size_t index = 0; index < MAX_SECTIONS; index++)
        addresses[index] = OBJECT_ADDRESS;
    return object_open(bytes->items, bytes->count, addresses, section_count, "[jit]");
}

static void check_code(struct object_visitor *visitor, uint64_t start, uint64_t end) {
    (void)visitor, (void)end;
    assert_int_not_equal(start, 0);
}

static void check_function(struct object_visitor *visitor, const char *symbol, uint64_t start) {
    (void)visitor, (void)start;
    assert_in_range(strlen(symbol), 0, 1 << 16);
}

static void an_object_is_linked_where_it_was_loaded_even_if_damaged(void **state) {
    (void)state;
    byte_array bytes = read_file(FIXTURES "object");
    size_t section_count = ((Elf64_Ehdr *)bytes.items)->e_shnum, opened = 0;
    assert_null(open_object(&bytes, section_count + 1));
    struct subject subject = {open_object(&bytes, section_count), namer_create(false)};
    struct named_frame frame = subject_name(&subject, OBJECT_ADDRESS);
    assert_string_equal(frame.function, "main");
    assert_string_equal(basename(frame.file), "program.c");
    assert_int_equal(frame.type, FRAME_JIT);
    assert_int_equal(image_function_start(subject.image, OBJECT_ADDRESS + 1), OBJECT_ADDRESS);
    subject_close(&subject);
    free(bytes.items);

    for (unsigned round = 0; round < 5 * ROUNDS; round++) {
        bytes = read_file(FIXTURES "object");
        damage(&bytes, &(unsigned){round});
        struct image *image = open_object(&bytes, section_count);
        if (image) {
            object_visit(image, &(struct object_visitor){check_code, check_function});
            name_all_code(image);
            opened++;
        }
        image_close(image);
        free(bytes.items);
    }
    assert_true(opened > ROUNDS);
}

static void a_small_file_survives_being_overwritten(void **state) {
    (void)state;
    copy_file(FIXTURES "gcc_5", "library");
    struct subject subject = subject_open("library");
    copy_file(FIXTURES "symbols", "library");
    assert_places(&subject, FIXTURES "gcc_5");
    subject_close(&subject);
}

static void a_large_file_that_is_lost_gives_no_false_names(void **state) {
    (void)state;
    uint64_t address = file_address(loaded_symbol(FIXTURES "symbols", "public_sized"));
    const char *const replacements[] = {"/dev/null", FIXTURES "symbols_ibt"};
    for (size_t index = 0; index < COUNT_OF(replacements); index++) {
        copy_file(FIXTURES "symbols", "library");
        struct subject subject = subject_open("library");
        assert_string_equal(subject_name(&subject, address).function, "public_sized");
        copy_file(replacements[index], "library");
        assert_int_equal(subject_name(&subject, address).type, FRAME_UNNAMED);
        assert_true(namer_flags(subject.namer, subject.image) & MODULE_UNREADABLE);
        subject_close(&subject);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_files_are_refused),
        cmocka_unit_test(without_section_headers_the_unwind_table_remains),
        cmocka_unit_test(damaged_files_still_give_frames),
        cmocka_unit_test(an_object_is_linked_where_it_was_loaded_even_if_damaged),
        SCRATCH_TEST(a_small_file_survives_being_overwritten),
        SCRATCH_TEST(a_large_file_that_is_lost_gives_no_false_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
