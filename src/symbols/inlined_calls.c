#include "symbols/inlined_calls.h"

#include "symbols/debug_info.h"
#include "symbols/debug_sections.h"
#include "symbols/dwarf_units.h"
#include "symbols/image_view.h"

#include <dwarf.h>

enum {
    DEPTH_LIMIT = 1000 // keeps a damaged file from exhausting the stack
};

struct search {
    struct debug_info *info;
    struct inlined_call_visitor *visitor;
    range_table ranges;
};

static bool has_code(struct search *search, Dwarf_Die *die) {
    search->ranges.count = 0;
    return dwarf_add_code_ranges(&search->ranges, die, 0);
}

static void consider(struct search *search, Dwarf_Die *call, Dwarf_Die *function) {
    const char *name = dwarf_diename(call);
    if (!name || !search->visitor->wants(search->visitor, name) || !has_code(search, call) ||
        !has_code(search, function))
        return;
    const char *callee = debug_info_name(search->info, call);
    const char *holder = debug_info_name(search->info, function);
    if (callee)
        search->visitor->visit(search->visitor,
                               &(struct inlined_call){callee, holder ? holder : ""});
}

static void walk(struct search *search, Dwarf_Die *parent, Dwarf_Die *function, int depth) {
    Dwarf_Die die;
    if (depth > DEPTH_LIMIT || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && function)
            consider(search, &die, function);
        if (!dwarf_hasattr(&die, DW_AT_declaration))
            walk(search, &die, tag == DW_TAG_subprogram ? &die : function, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

bool image_visit_inlined_calls(const struct image *image, bool reads_debug_file,
                               struct inlined_call_visitor *visitor) {
    struct image *view = image_view_open(image);
    if (!view)
        return false;
    struct debug_file separate = {0};
    struct search search = {.visitor = visitor};
    if (reads_debug_file || debug_sections_has(&view->file, "info"))
        search.info = debug_info_open_installed(view, &separate);
    bool has_dwarf = search.info;
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; has_dwarf && dwarf_get_units(debug_info_dwarf(search.info), next,
                                                             &next, NULL, NULL, &unit, NULL) == 0;)
        walk(&search, &unit, NULL, 0);
    free(search.ranges.items);
    debug_info_close(search.info);
    debug_file_close(&separate);
    image_view_close(view);
    return has_dwarf;
}
