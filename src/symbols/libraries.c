#include "symbols/libraries.h"

#include "base/interner.h"
#include "base/regular_file.h"
#include "base/text.h"
#include "symbols/elf_file.h"
#include "symbols/loader_cache.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LIBRARIES = 4096,
    MOST_INTERPRETERS = 4, // as in the kernel
    SCRIPT_LINE_SIZE = 256,
};

static const char SYSTEM_FOLDERS[] =
    "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib";
static const char LOADING_FUNCTIONS[] =
    "@(?(f)exec[lv]*|posix_spawn?(p)|system|popen|dl?(m)open|g_module_open*|lt_dlopen*)";

struct search {
    struct libraries *libraries;
    struct interner names, paths;
    ARRAY(char *) inherited; // for each path, the DT_RPATHs of the files that led to it
};

// What one file says about its needs.
struct needs {
    ARRAY(const char *) names;
    const char *rpath, *runpath;
};

// The loader passes over files for other machines too.
static bool add_path(struct search *search, const char *path, const char *inherited) {
    struct elf_file file;
    if (!elf_file_open(&file, path))
        return false;
    elf_file_close(&file);
    char *real = realpath(path, NULL);
    if (real && interner_add(&search->paths, real) > search->libraries->paths.count) {
        ARRAY_PUSH(search->libraries->paths, allocate_copy(real));
        ARRAY_PUSH(search->inherited, allocate_copy(inherited));
    }
    free(real);
    return true;
}

static bool add_from_folders(struct search *search, const char *folders, const char *name,
                             const char *inherited) {
    bool is_found = false;
    while (folders && *folders && !is_found) {
        size_t length = strcspn(folders, ":");
        char *path = allocate_format("%.*s/%s", (int)length, folders, name);
        is_found = length && add_path(search, path, inherited);
        free(path);
        folders += length + (folders[length] == ':');
    }
    return is_found;
}

static void add_name(struct search *search, const char *name, const char *runpath,
                     const char *inherited) {
    size_t known = search->names.texts.count;
    if (interner_add(&search->names, name) <= known)
        return;
    bool is_found =
        strchr(name, '/')
            ? add_path(search, name, inherited)
            : add_from_folders(search, runpath ? NULL : inherited, name, inherited) ||
                  add_from_folders(search, getenv("LD_LIBRARY_PATH"), name, inherited) ||
                  add_from_folders(search, runpath, name, inherited);
    char *cached = is_found ? NULL : loader_cache_find(name);
    if (!is_found && !(cached && add_path(search, cached, inherited)) &&
        !add_from_folders(search, SYSTEM_FOLDERS, name, inherited))
        ARRAY_PUSH(search->libraries->missing, allocate_copy(name));
    free(cached);
}

// NULL for NULL. The caller frees it.
static char *expand_origin(const char *text, const char *file) {
    static const char *const forms[] = {"$ORIGIN", "${ORIGIN}"};
    if (!text)
        return NULL;
    char *result = NULL;
    size_t size;
    FILE *stream = open_memstream(&result, &size);
    while (stream && *text) {
        const char *form = forms[text_starts_with(text, "${")];
        bool is_origin = text_starts_with(text, form);
        fwrite(is_origin ? file : text, 1, is_origin ? (size_t)(basename(file) - file) : 1, stream);
        text += is_origin ? strlen(form) : 1;
    }
    if (stream)
        fclose(stream);
    return result;
}

static struct needs read_needs(const struct elf_file *file) {
    struct needs needs = {0};
    struct elf_section section;
    if (!elf_file_find_section(file, ".dynamic", &section))
        return needs;
    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) && entry.d_tag != DT_NULL; index++) {
        const char *text = elf_strptr(file->elf, section.header.sh_link, entry.d_un.d_val);
        if (text && entry.d_tag == DT_NEEDED && needs.names.count < MOST_LIBRARIES)
            ARRAY_PUSH(needs.names, text);
        else if (entry.d_tag == DT_RPATH)
            needs.rpath = text;
        else if (entry.d_tag == DT_RUNPATH)
            needs.runpath = text;
    }
    return needs;
}

static void add_needs(struct search *search, size_t index, const struct elf_file *file) {
    const char *path = search->libraries->paths.items[index];
    struct needs needs = read_needs(file);
    char *runpath = expand_origin(needs.runpath, path);
    char *rpath = runpath ? NULL : expand_origin(needs.rpath, path);
    char *inherited = allocate_format("%s:%s", rpath ? rpath : "", search->inherited.items[index]);
    ARRAY_EACH (need, needs.names) {
        char *name = expand_origin(*need, path);
        add_name(search, name ? name : *need, runpath, inherited);
        free(name);
    }
    free(inherited);
    free(rpath);
    free(runpath);
    free(needs.names.items);
}

static void add_preloads(struct search *search) {
    const char *preloads = getenv("LD_PRELOAD");
    char *copy = allocate_copy(preloads ? preloads : ""), *rest = copy;
    for (const char *name; (name = strsep(&rest, ": "));)
        if (*name)
            add_name(search, name, NULL, "");
    free(copy);
}

static bool may_load_more(const struct elf_file *file) {
    struct elf_section section;
    if (!elf_file_find_section(file, ".dynsym", &section))
        return false;
    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Sym symbol;
    for (int index = 1; gelf_getsym(data, index, &symbol); index++) {
        const char *name = elf_strptr(file->elf, section.header.sh_link, symbol.st_name);
        if (name && symbol.st_shndx == SHN_UNDEF &&
            fnmatch(LOADING_FUNCTIONS, name, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

// Replaces the path of a script by its interpreter's.
static bool follow_script(char **path) {
    char line[SCRIPT_LINE_SIZE] = "";
    int descriptor = regular_file_open(*path, 0, &(struct stat){0});
    if (descriptor < 0)
        return false;
    bool is_script = read(descriptor, line, sizeof line - 1) > 2 && text_starts_with(line, "#!");
    close(descriptor);
    if (!is_script)
        return false;
    const char *start = line + 2 + strspn(line + 2, " \t");
    free(*path);
    *path = allocate_format("%.*s", (int)strcspn(start, " \t\n"), start);
    return true;
}

static bool add_program(struct search *search, const char *program, struct error *error) {
    char *path = allocate_copy(program);
    for (int depth = 0; depth < MOST_INTERPRETERS && follow_script(&path); depth++)
        search->libraries->may_load_more = true;
    bool is_added = access(path, R_OK) == 0 || error_set(error, "cannot read %s: %m", path);
    if (is_added && !add_path(search, path, ""))
        is_added = error_set(error, "%s is not an x86-64 ELF program or library", path);
    free(path);
    return is_added;
}

bool libraries_find(struct libraries *libraries, const char *program, struct error *error) {
    *libraries = (struct libraries){0};
    struct search search = {.libraries = libraries};
    bool is_found = add_program(&search, program, error);
    if (is_found)
        add_preloads(&search);
    for (size_t index = 0; index < search.inherited.count && index < MOST_LIBRARIES; index++) {
        struct elf_file file;
        if (!elf_file_open(&file, libraries->paths.items[index]))
            continue;
        libraries->may_load_more |= index == 0 && may_load_more(&file);
        add_needs(&search, index, &file);
        elf_file_close(&file);
    }
    ARRAY_EACH (folders, search.inherited)
        free(*folders);
    free(search.inherited.items);
    interner_clear(&search.names);
    interner_clear(&search.paths);
    return is_found;
}

void libraries_clear(struct libraries *libraries) {
    ARRAY_EACH (path, libraries->paths)
        free(*path);
    ARRAY_EACH (name, libraries->missing)
        free(*name);
    free(libraries->paths.items);
    free(libraries->missing.items);
    *libraries = (struct libraries){0};
}
