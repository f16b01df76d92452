#include "support.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct subject subject_open(const char *path) {
    int descriptor = open(path, O_RDONLY);
    assert_true(descriptor >= 0);
    struct image *image = image_open(descriptor, path);
    assert_non_null(image);
    return (struct subject){image, namer_create(false)};
}

void subject_close(struct subject *subject) {
    namer_destroy(subject->namer);
    image_close(subject->image);
}

struct named_frame subject_name(struct subject *subject, uint64_t address) {
    return namer_name(subject->namer, subject->image, address).frames[0];
}

void *loaded_symbol(const char *path, const char *symbol) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
    void *address = dlsym(library, symbol);
    assert_non_null(address);
    return address;
}

uint64_t file_address(const void *address) {
    Dl_info place;
    struct link_map *module;
    assert_true(dladdr1(address, &place, (void **)&module, RTLD_DL_LINKMAP));
    return (uint64_t)address - module->l_addr;
}

void run_places(const char *path, struct place places[PLACE_COUNT]) {
    void (*find_places)(struct place *) = loaded_symbol(path, "find_places");
    find_places(places);
}

// Innermost first. gcc does not record the parameters of the one that ends in an asterisk.
static const char *const expected_names[PLACE_COUNT][4] = {
    {"find_places"},
    {"shapes::box::inner(unsigned int, unsigned int) const", "shapes::middle<int>(int)",
     "shapes::outer(int)"},
    {"shapes::(anonymous namespace)::hidden*", "shapes::with_local_class()::local::method()"},
};

static void assert_place(struct named_frames named, const struct place *place,
                         const char *const *names) {
    char *source = realpath(FIXTURE_SOURCES "places.cpp", NULL);
    size_t depth = 0;
    for (; names[depth]; depth++) {
        assert_true(depth < named.count);
        const struct named_frame *frame = &named.frames[named.count - 1 - depth];
        size_t length = strcspn(names[depth], "*");
        if (!names[depth][length] || strncmp(frame->function, names[depth], length) != 0)
            assert_string_equal(frame->function, names[depth]);
        assert_string_equal(frame->file, source);
        assert_int_equal(frame->line, place->lines[depth]);
        assert_int_equal(frame->type, names[depth + 1] ? FRAME_INLINED : FRAME_NATIVE);
    }
    assert_int_equal(named.count, depth);
    free(source);
}

void assert_places(struct subject *subject, const char *path) {
    struct place places[PLACE_COUNT];
    run_places(path, places);
    for (size_t index = 0; index < PLACE_COUNT; index++)
        assert_place(
            namer_name(subject->namer, subject->image, file_address(places[index].address)),
            &places[index], expected_names[index]);
    assert_int_equal(namer_flags(subject->namer, subject->image), 0);
}

byte_array read_file(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    byte_array bytes = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        bytes_append(&bytes, block, size);
    fclose(file);
    return bytes;
}

void write_file(const char *path, const void *data, size_t size) {
    char *folder = allocate_copy(path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0700);
    }
    free(folder);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    if (size)
        assert_int_equal(fwrite(data, 1, size, file), size);
    fclose(file);
}

void copy_file(const char *from, const char *to) {
    byte_array bytes = read_file(from);
    write_file(to, bytes.items, bytes.count);
    free(bytes.items);
}

int enter_scratch(void **state) {
    *state = allocate_copy(FIXTURES "scratch-XXXXXX");
    return mkdtemp(*state) ? chdir(*state) || setenv("XDG_CACHE_HOME", *state, true) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_scratch(void **state) {
    int failed = chdir(FIXTURES) || nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}
