#include "symbols/debug_search.h"

#include "symbols/debug_sections.h"
#include "symbols/download.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>

#define SYSTEM_DEBUG_PREFIX "/usr/lib/debug/"

struct wanted {
    const char *build_id;
    bool has_checksum;
    GElf_Word checksum;
    struct debug_file *found;
};

static bool matches(const struct wanted *wanted, const struct elf_file *file) {
    if (wanted->build_id[0] && file->build_id[0])
        return strcmp(wanted->build_id, file->build_id) == 0;
    return wanted->has_checksum &&
           libdeflate_crc32(0, file->mapping.data, file->mapping.size) == wanted->checksum;
}

// Takes over `path`, which may be NULL. Returns whether the search is over.
static bool try_path(const struct wanted *wanted, char *path) {
    struct debug_file candidate = {.path = path};
    if (path && elf_file_open(&candidate.file, path) && matches(wanted, &candidate.file)) {
        bool has_dwarf = debug_sections_has(&candidate.file, "info");
        if (has_dwarf || !wanted->found->path) {
            debug_file_close(wanted->found);
            *wanted->found = candidate;
            return has_dwarf;
        }
    }
    debug_file_close(&candidate);
    return false;
}

static bool try_build_id(const struct debug_search *search, const struct wanted *wanted) {
    const char *id = wanted->build_id;
    return id[0] && try_path(wanted, allocate_format("%s/.build-id/%.2s/%s.debug",
                                                     search->directory, id, id + 2));
}

static void try_download(struct debug_search *search, const struct wanted *wanted) {
    if (search->may_download && wanted->build_id[0])
        try_path(wanted, download_debug_file(&search->client, wanted->build_id));
}

// Links are relative to where a file really is.
static char *directory_of(const char *path) {
    char *directory = realpath(path, NULL);
    if (!directory)
        directory = allocate_format("%s%s", path[0] == '/' ? "" : "./", path);
    *strrchr(directory, '/') = '\0';
    return directory;
}

static bool try_debug_link(const struct debug_search *search, const struct image *image,
                           struct wanted *wanted) {
    const char *link = dwelf_elf_gnu_debuglink(image->file.elf, &wanted->checksum);
    if (!link)
        return false;
    wanted->has_checksum = true;
    char *directory = directory_of(image->path);
    bool done = try_path(wanted, allocate_format("%s/.debug/%s", directory, link)) ||
                try_path(wanted, allocate_format("%s%s/%s", search->directory, directory, link)) ||
                try_path(wanted, allocate_format("%s/%s", directory, link));
    free(directory);
    return done;
}

bool debug_search_image(struct debug_search *search, const struct image *image,
                        struct debug_file *found) {
    struct wanted wanted = {.build_id = image->file.build_id, .found = found};
    if (!try_build_id(search, &wanted) && !try_debug_link(search, image, &wanted))
        try_download(search, &wanted);
    return found->path != NULL;
}

struct debug_search debug_search_installed(void) {
    return (struct debug_search){.directory = allocate_copy("/usr/lib/debug")};
}

void debug_search_installed_symbols(const struct image *image, struct debug_file *found) {
    struct debug_search search = debug_search_installed();
    struct elf_section section;
    if (!elf_file_find_section(&image->file, ".symtab", &section))
        debug_search_image(&search, image, found);
    debug_search_clear(&search);
}

static char *shared_path(const struct debug_search *search, const char *referrer,
                         const char *link) {
    size_t prefix = strlen(SYSTEM_DEBUG_PREFIX);
    if (strncmp(link, SYSTEM_DEBUG_PREFIX, prefix) == 0)
        return allocate_format("%s/%s", search->directory, link + prefix);
    if (link[0] == '/')
        return allocate_copy(link);
    char *directory = directory_of(referrer);
    char *path = allocate_format("%s/%s", directory, link);
    free(directory);
    return path;
}

bool debug_search_shared(struct debug_search *search, const char *referrer, const char *link,
                         const char *build_id, struct debug_file *found) {
    struct wanted wanted = {.build_id = build_id, .found = found};
    if (!try_path(&wanted, shared_path(search, referrer, link)) && !try_build_id(search, &wanted) &&
        !found->path)
        try_download(search, &wanted);
    return found->path != NULL;
}

void debug_search_clear(struct debug_search *search) {
    download_end(search->client);
    free(search->directory);
    *search = (struct debug_search){0};
}

void debug_file_close(struct debug_file *file) {
    elf_file_close(&file->file);
    free(file->path);
    file->path = NULL;
}
