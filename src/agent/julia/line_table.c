#include "agent/julia/line_table.h"

#include "agent/julia/library.h"

typedef int entry_visitor(julia_value map_entry, void *state);

static int (*is_resolved)(julia_value module, julia_value name);
static julia_value (*get_global)(julia_value module, julia_value name);
static int (*visit_map)(julia_value map, entry_visitor *visit, void *state);
static julia_value base, table_type;
static struct { int entries, places, table, definitions, method; } at;

bool line_table_learn(void) {
    julia_value info = julia_global("jl_code_info_type");
    is_resolved = julia_symbol(JULIA_RUNTIME, "ijl_binding_resolved_p").address;
    get_global = julia_symbol(JULIA_RUNTIME, "ijl_get_global").address;
    visit_map = julia_symbol(JULIA_RUNTIME, "jl_typemap_visitor").address;
    base = julia_global("jl_base_module");
    table_type = julia_global("jl_methtable_type");
    at.entries = julia_field_offset(info, "linetable");
    at.places = julia_field_offset(info, "codelocs");
    at.table = julia_field_offset(julia_global("jl_typename_type"), "mt");
    at.definitions = julia_field_offset(table_type, "defs");
    at.method = julia_field_offset(julia_global("jl_typemap_entry_type"), "func");
    return is_resolved && get_global && visit_map &&
           (at.entries | at.places | at.table | at.definitions | at.method) != JULIA_NO_FIELD &&
           julia_field_offset(julia_global("jl_lineinfonode_type"), "inlined_at") ==
               offsetof(struct line_entry, inlined_at);
}

const struct line_entry *line_table_entry(const struct julia_code *code, size_t number) {
    struct julia_list entries = julia_array_items(julia_field(code->info, at.entries));
    return number - 1 < entries.count ? (const struct line_entry *)entries.items[number - 1] : NULL;
}

size_t line_table_place(const struct julia_code *code, size_t statement) {
    struct julia_list places = julia_array_items(julia_field(code->info, at.places));
    return statement < places.count ? ((const uint32_t *)places.items)[statement] : 0;
}

const char *line_table_function(const struct line_entry *entry) {
    return julia_is(entry->function, julia.types.symbol) ? julia_symbol_text(entry->function) : "";
}

struct method_search {
    const struct line_entry *entry;
    int32_t line; // the nearest start of a method so far
    julia_value method;
};

static int consider_method(julia_value map_entry, void *state) {
    struct method_search *search = state;
    julia_value method = julia_field(map_entry, at.method);
    int32_t line = julia_method_line(method);
    if (julia_field(method, julia.at.method_name) == search->entry->function &&
        julia_field(method, julia.at.method_file) == search->entry->file &&
        line <= search->entry->line && line >= search->line) {
        search->method = line == search->line ? NULL : method;
        search->line = line;
    }
    return true;
}

// Reading a name that a module has not used yet would bind it, and so change the program.
static julia_value used_global(julia_value module, julia_value name) {
    return is_resolved(module, name) ? get_global(module, name) : NULL;
}

julia_value line_table_method(const struct line_entry *entry) {
    if (!*line_table_function(entry))
        return NULL;
    julia_value function = used_global(entry->module, entry->function);
    function = function ? function : used_global(base, entry->function);
    julia_value table =
        function ? julia_field(julia_field(julia_type_of(function), julia.at.type_name), at.table)
                 : NULL;
    struct method_search search = {.entry = entry};
    if (julia_is(table, table_type))
        visit_map(julia_field(table, at.definitions), consider_method, &search);
    return search.method;
}
