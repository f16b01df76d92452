// Finds separate debug files. A candidate is used only if its build id or checksum matches.
#pragma once

#include "symbols/image_private.h"

struct debug_search {
    char *directory; // such as /usr/lib/debug
    bool may_download;
    struct debuginfod_client *client; // once a download has been tried
};

struct debug_file {
    struct elf_file file;
    char *path;
};

// Of the system's own directory, without downloads.
struct debug_search debug_search_installed(void);

// Tries the build id, then .gnu_debuglink, then debuginfod. A file with DWARF ends the search; one
// with only symbols is the result if there is no better.
bool debug_search_image(struct debug_search *search, const struct image *image,
                        struct debug_file *found);

// The installed debug file of an image that has no .symtab of its own, if there is one.
void debug_search_installed_symbols(const struct image *image, struct debug_file *found);

// The file to which dwz moved what the debug file at `referrer` shares with others.
bool debug_search_shared(struct debug_search *search, const char *referrer, const char *link,
                         const char *build_id, struct debug_file *found);

void debug_search_clear(struct debug_search *search);
void debug_file_close(struct debug_file *file);
