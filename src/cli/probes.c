#include "base/order.h"
#include "cli/commands.h"
#include "formats/json.h"
#include "record/launch.h"
#include "render/table.h"
#include "symbols/libraries.h"
#include "symbols/usdt.h"

#include "base/regular_file.h"

#include <fcntl.h>
#include <sys/stat.h>

struct listing {
    struct json *json; // or else the table
    struct table table;
    size_t count;
};

static const struct command_option options[] = {
    {"json", 0, NULL, "print JSON, with every site", option_flag, 0}, {0}};

static const struct table_column columns[] = {{.title = "probe", .style = STYLE_STRONG},
                                              {.title = "sites", .is_number = true},
                                              {.title = "semaphore"},
                                              {.title = "arguments"},
                                              {.title = "file", .style = STYLE_FAINT}};

static int compare_names(const struct usdt_site *first, const struct usdt_site *second) {
    int order = strcmp(first->provider, second->provider);
    return order ? order : strcmp(first->name, second->name);
}

static int compare_sites(const void *left, const void *right) {
    const struct usdt_site *first = left, *second = right;
    int order = compare_names(first, second);
    return order ? order : ORDER_OF(first->address, second->address);
}

// "i32", "u64", "f64"
static const char *type_name(const struct operand *operand) {
    static const char *const names[][4] = {
        {"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}, {"", "", "f32", "f64"}};
    if (operand->form == OPERAND_UNREADABLE)
        return "?";
    return names[operand->is_float ? 2 : operand->is_signed][__builtin_ctz(operand->size)];
}

static void add_row(struct table *table, const char *path, const struct usdt_site *sites,
                    size_t count) {
    char types[USDT_MOST_ARGUMENTS * sizeof "u64, "] = "";
    for (size_t index = 0, used = 0; index < sites->argument_count; index++)
        used += (size_t)snprintf(types + used, sizeof types - used, "%s%s", index ? ", " : "",
                                 type_name(&sites->arguments[index]));
    table_add(table, "usdt:%s:%s", sites->provider, sites->name);
    table_add(table, "%zu", count);
    table_add(table, "%s", sites->semaphore ? "yes" : "");
    table_add(table, "%s", types);
    table_add(table, "%s", path);
}

static void add_object(struct json *json, const char *path, const struct usdt_site *sites,
                       size_t count) {
    json_open_object(json, NULL);
    json_text(json, "provider", sites->provider);
    json_text(json, "name", sites->name);
    json_text(json, "file", path);
    json_flag(json, "semaphore", sites->semaphore);
    json_open_array(json, "arguments");
    for (size_t index = 0; index < sites->argument_count; index++)
        json_text(json, NULL, type_name(&sites->arguments[index]));
    json_close_array(json);
    json_open_array(json, "sites");
    for (const struct usdt_site *site = sites; site < sites + count; site++) {
        json_open_object(json, NULL);
        json_number(json, "address", site->address);
        json_texts(json, "operands", site->texts, site->argument_count);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void list_file(struct listing *listing, const char *path) {
    int descriptor = regular_file_open(path, 0, &(struct stat){0});
    struct image *image = descriptor < 0 ? NULL : image_open(descriptor, path);
    if (!image) {
        command_say("cannot read %s, so its probes are not listed", path);
        return;
    }
    struct usdt_sites usdt = usdt_read(image);
    struct usdt_site *sites = usdt.list.items;
    if (sites)
        qsort(sites, usdt.list.count, sizeof *sites, compare_sites);
    for (size_t first = 0, end = 0; sites && first < usdt.list.count;
         first = end, listing->count++) {
        while (end < usdt.list.count && compare_names(&sites[first], &sites[end]) == 0)
            end++;
        if (listing->json)
            add_object(listing->json, path, &sites[first], end - first);
        else
            add_row(&listing->table, path, &sites[first], end - first);
    }
    if (usdt.damaged)
        command_say("%s has damaged USDT notes, which are not listed", path);
    usdt_clear(&usdt);
    image_close(image);
}

static void list(const struct libraries *libraries, bool wants_json) {
    struct listing listing = {.json = wants_json ? json_begin(stdout) : NULL,
                              .table = {.columns = columns, .column_count = COUNT_OF(columns)}};
    if (listing.json)
        json_open_array(listing.json, NULL);
    ARRAY_EACH (path, libraries->paths)
        list_file(&listing, *path);
    if (listing.json) {
        json_close_array(listing.json);
        json_end(listing.json);
    } else if (listing.count) {
        struct terminal terminal = terminal_open(stdout);
        table_finish(&listing.table, &terminal);
    }
    ARRAY_EACH (name, libraries->missing)
        command_say("cannot find the library %s, so its probes are not listed", *name);
    if (!listing.count)
        command_say("no USDT probes in %s or its libraries; --probe func:NAME needs none",
                    libraries->paths.items[0]);
}

int probes_run(const struct command *command, int argc, char **argv) {
    bool wants_json = false;
    int status = EXIT_SUCCESS;
    const struct option_group groups[] = {{"Options", options, &wants_json}, {0}};
    char **operands = command_parse(command, groups, argc, argv, &status);
    if (!operands)
        return status;
    if (!operands[0])
        return command_misused(command, "no program or library to list");
    if (operands[1])
        return command_misused(command, "unexpected argument '%s'", operands[1]);
    // A file here comes before a command of that name.
    struct stat file;
    bool is_here = stat(operands[0], &file) == 0 && S_ISREG(file.st_mode);
    char *found = is_here ? NULL : launch_find_program(operands[0]);
    struct libraries libraries;
    struct error error;
    if (libraries_find(&libraries, found ? found : operands[0], &error))
        list(&libraries, wants_json);
    else
        status = command_failed(&error);
    libraries_clear(&libraries);
    free(found);
    return status;
}
