#include "symbols/dwarf_names.h"

#include "symbols/demangle.h"
#include "symbols/ranges.h"

#include <dwarf.h>

enum {
    DEPTH_LIMIT = 64 // references in a damaged file may go round in a circle
};

static const char *qualified_name(struct dwarf_names *names, Dwarf_Die *die, int depth);

// Follows an inlined or out-of-line copy back to the entry that stands in its proper scope.
static Dwarf_Die declaration_of(Dwarf_Die die) {
    for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
        Dwarf_Attribute reference;
        Dwarf_Die next;
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
              dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        die = next;
    }
    return die;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

// Where each child begins. All that lies before the next child is inside it.
static const range_table *children_of(struct dwarf_names *names, Dwarf_Die *parent) {
    range_table *children = map_get_pointer(&names->children, (uint64_t)parent->addr);
    if (children)
        return children;
    children = allocate_zeroed(1, sizeof *children);
    map_put(&names->children, (uint64_t)parent->addr, (uint64_t)children);
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die))
        ranges_add(children, (uint64_t)die.addr, 0, 0);
    return children;
}

// The nearest namespace, type or function around `die`.
static bool find_scope(struct dwarf_names *names, Dwarf_Die *die, Dwarf_Die *scope) {
    Dwarf_Die parent;
    if (!dwarf_diecu(die, &parent, NULL, NULL))
        return false;
    int language = dwarf_srclang(&parent);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return false;
    bool found = false;
    for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
        const struct range *child = ranges_before(children_of(names, &parent), (uint64_t)die->addr);
        if (!child || child->start == (uint64_t)die->addr ||
            !dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), (void *)child->start, &parent))
            break;
        if (dwarf_tag(&parent) != DW_TAG_lexical_block) {
            *scope = parent;
            found = true;
        }
    }
    return found;
}

static const char *own_name(Dwarf_Die *die) {
    const char *name = text_attribute(die, DW_AT_name);
    if (name && name[0])
        return name;
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
        return "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return "{unnamed type}";
    default:
        return NULL;
    }
}

static bool is_julia(Dwarf_Die *die) {
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) && dwarf_srclang(&unit) == DW_LANG_Julia;
}

// Julia ends the name of an inlined function with a semicolon.
static const char *julia_name(struct dwarf_names *names, Dwarf_Die *die) {
    const char *name = own_name(die);
    size_t length = name ? strlen(name) : 0;
    return name ? arena_copy(&names->arena, name, length - (name[length - 1] == ';')) : NULL;
}

static const char *compose_name(struct dwarf_names *names, Dwarf_Die *die, Dwarf_Die *declaration,
                                int depth) {
    if (is_julia(declaration))
        return julia_name(names, die);
    const char *symbol = text_attribute(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = text_attribute(die, DW_AT_MIPS_linkage_name);
    // In C this would be an assembler label, such as glibc's __GI_ names.
    if (symbol && is_mangled(symbol))
        return demangle(&names->arena, symbol);

    const char *name = own_name(die), *prefix = NULL;
    Dwarf_Die scope;
    if (name && depth < DEPTH_LIMIT && find_scope(names, declaration, &scope))
        prefix = qualified_name(names, &scope, depth + 1);
    if (!prefix)
        return name ? arena_copy(&names->arena, name, strlen(name)) : NULL;
    char *joined = allocate_format("%s::%s", prefix, name);
    name = arena_copy(&names->arena, joined, strlen(joined));
    free(joined);
    return name;
}

static const char *qualified_name(struct dwarf_names *names, Dwarf_Die *die, int depth) {
    // All inlined calls of a function share their origin, and so one demangling.
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    if (dwarf_tag(die) != DW_TAG_inlined_subroutine ||
        !dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &reference), &origin))
        origin = *die;
    const char *name = map_get_pointer(&names->names, (uint64_t)origin.addr);
    if (name)
        return name;
    Dwarf_Die declaration = declaration_of(origin);
    name = compose_name(names, &origin, &declaration, depth);
    if (name)
        map_put(&names->names, (uint64_t)origin.addr, (uint64_t)name);
    return name;
}

const char *dwarf_names_get(struct dwarf_names *names, Dwarf_Die *die) {
    return qualified_name(names, die, 0);
}

void dwarf_names_clear(struct dwarf_names *names) {
    MAP_EACH (entry, names->children) {
        range_table *children = (range_table *)entry->value;
        free(children->items);
        free(children);
    }
    map_clear(&names->children);
    map_clear(&names->names);
    arena_clear(&names->arena);
}
