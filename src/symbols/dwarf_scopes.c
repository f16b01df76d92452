#include "symbols/dwarf_scopes.h"

#include "symbols/dwarf_units.h"

#include <dwarf.h>

enum {
    DEPTH_LIMIT = 1000 // keeps a damaged file from exhausting the stack
};

struct function {
    Dwarf_Die die;
    ARRAY(struct dwarf_scope) scopes; // callers before their callees
    range_table ranges;
};

struct unit {
    ARRAY(struct function) functions;
    range_table ranges;
    bool is_complete;
};

static bool may_nest_functions(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_inlined_subroutine;
}

// Most functions are defined at the top or in a namespace, and the types around them are most of a
// unit. So types and functions are entered only in a second pass, once an address is not found.
static void add_functions(struct unit *unit, Dwarf_Die *parent, bool is_nested, int depth) {
    Dwarf_Die die;
    if (depth > DEPTH_LIMIT || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && is_nested == unit->is_complete &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)) &&
            dwarf_add_code_ranges(&unit->ranges, &die, unit->functions.count))
            ARRAY_PUSH(unit->functions, {.die = die});
        if (tag == DW_TAG_namespace || tag == DW_TAG_module)
            add_functions(unit, &die, is_nested, depth + 1);
        else if (unit->is_complete && may_nest_functions(tag))
            add_functions(unit, &die, true, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct unit *unit, Dwarf_Die *die) {
    add_functions(unit, die, false, 0);
    ranges_sort(&unit->ranges);
}

static struct function *find_function(struct dwarf_scopes *scopes, Dwarf_Die *die,
                                      uint64_t address) {
    struct unit *unit = map_get_pointer(&scopes->units, (uint64_t)die->addr);
    if (!unit) {
        unit = allocate_zeroed(1, sizeof *unit);
        map_put(&scopes->units, (uint64_t)die->addr, (uint64_t)unit);
        index_unit(unit, die);
    }
    if (!unit->is_complete && !ranges_find(&unit->ranges, address)) {
        unit->is_complete = true;
        index_unit(unit, die);
    }
    const struct range *range = ranges_find(&unit->ranges, address);
    return range ? &unit->functions.items[range->value] : NULL;
}

static void add_calls(struct function *function, Dwarf_Die *parent, size_t caller, int depth) {
    Dwarf_Die die;
    if (depth > DEPTH_LIMIT || dwarf_child(parent, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine) {
            size_t index = function->scopes.count;
            dwarf_add_code_ranges(&function->ranges, &die, index);
            ARRAY_PUSH(function->scopes, {.die = die, .caller_distance = index - caller});
            add_calls(function, &die, index, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            add_calls(function, &die, caller, depth + 1);
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

struct dwarf_scope *dwarf_scopes_find(struct dwarf_scopes *scopes, Dwarf_Die *unit,
                                      uint64_t address) {
    struct function *function = find_function(scopes, unit, address);
    if (!function)
        return NULL;
    if (!function->scopes.count) {
        ARRAY_PUSH(function->scopes, {.die = function->die});
        add_calls(function, &function->die, 0, 0);
        ranges_sort(&function->ranges);
    }
    size_t innermost = 0;
    for (const struct range *range = ranges_find(&function->ranges, address); range;
         range = ranges_find_next(range, address))
        if (range->value > innermost)
            innermost = range->value;
    return &function->scopes.items[innermost];
}

void dwarf_scopes_clear(struct dwarf_scopes *scopes) {
    MAP_EACH (entry, scopes->units) {
        struct unit *unit = (struct unit *)entry->value;
        ARRAY_EACH (function, unit->functions) {
            free(function->scopes.items);
            free(function->ranges.items);
        }
        free(unit->functions.items);
        free(unit->ranges.items);
        free(unit);
    }
    map_clear(&scopes->units);
}
