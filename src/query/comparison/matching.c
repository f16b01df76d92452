#include "query/comparison/matching.h"

#include "base/order.h"
#include "query/comparison/builds.h"
#include "query/comparison/line_alignment.h"
#include "query/comparison/stable_name.h"

#include <ctype.h>

enum {
    BOTH_SIDES = 1 << SIDE_BASE | 1 << SIDE_CURRENT
};

// By number in `names`.
struct name_facts {
    uint32_t stable;     // zero until it is seen on a side
    uint8_t sides;       // that have this name, a bit for each
    uint8_t group_sides; // that have a name for which this is the stable one
    bool group_differs;  // one of those is on one side only
};

struct place {
    enum side side;
    uint32_t name; // without its line
    uint32_t file, line;
    double weight;
    struct match match;
};

struct matching {
    const struct comparison *comparison;
    struct builds builds;
    bool is_paired; // as two columns of one file are: the names need no matching
    struct interner names, given_names;
    ARRAY(struct name_facts) facts;
    ARRAY(struct place) places;
    struct map sources, place_numbers, functions, lines;
};

struct matching *matching_begin(const struct comparison *comparison) {
    const struct trace *base = comparison->profiles[SIDE_BASE].trace;
    const struct trace *current = comparison->profiles[SIDE_CURRENT].trace;
    struct matching *matching = allocate_zeroed(1, sizeof *matching);
    matching->comparison = comparison;
    matching->builds = builds_make(base, current);
    matching->is_paired = current->import.base == base || comparison_has_exact_names(comparison);
    return matching;
}

void matching_free(struct matching *matching) {
    builds_clear(&matching->builds);
    interner_clear(&matching->names);
    interner_clear(&matching->given_names);
    free(matching->facts.items);
    free(matching->places.items);
    map_clear(&matching->sources);
    map_clear(&matching->place_numbers);
    map_clear(&matching->functions);
    map_clear(&matching->lines);
    free(matching);
}

// Where ":12" starts, if that is how the text before `end` ends; else NULL.
static char *number_before(const char *name, char *end) {
    char *start = end;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    return start < end && start > name && start[-1] == ':' ? start - 1 : NULL;
}

// Cuts the line, and any column, out of "f (a.py:12)" or "f a.js:12:5". Returns it, or zero.
static uint32_t take_line(char *name) {
    char *end = name + strlen(name);
    end -= end > name && end[-1] == ')';
    char *last = number_before(name, end);
    if (!last || (!*end && !strpbrk(name, " ")))
        return 0;
    char *first = number_before(name, last);
    first = first ? first : last;
    uint32_t line = (uint32_t)strtoul(first + 1, NULL, 10);
    memmove(first, end, strlen(end) + 1);
    return line;
}

static void note_name(struct matching *matching, enum side side, uint32_t name) {
    ARRAY_EXTEND(matching->facts, name + 1);
    if (!matching->facts.items[name].sides) {
        const char *text = interner_text(&matching->names, name);
        bool is_stable = matching->is_paired || builds_keep_address(&matching->builds, text);
        char *stable = is_stable ? allocate_copy(text) : stable_name(text, 0);
        matching->facts.items[name].stable = interner_add(&matching->names, stable);
        free(stable);
    }
    matching->facts.items[name].sides |= 1 << side;
}

static struct place make_place(struct matching *matching, enum side side, struct code_place given) {
    const struct builds *builds = &matching->builds;
    char *name =
        side == SIDE_BASE ? builds_rename(builds, given.name, false) : allocate_copy(given.name);
    uint32_t line = matching->is_paired ? 0 : take_line(name);
    bool has_files = builds->has_files[SIDE_BASE] && builds->has_files[SIDE_CURRENT];
    struct place place = {side, interner_add(&matching->names, name),
                          .file = has_files ? builds_file(builds, side, given.file) : 0,
                          .line = line || !has_files ? line : given.line};
    note_name(matching, side, place.name);
    free(name);
    return place;
}

uint32_t matching_add(struct matching *matching, enum side side, struct code_place place,
                      uint64_t weight) {
    uint32_t name = interner_add(&matching->given_names, place.name);
    uint32_t file = interner_add(&matching->given_names, place.file);
    uint32_t source = map_number(&matching->sources, map_pair(name, file));
    uint32_t number =
        map_number(&matching->place_numbers, map_pair(source << 1 | side, place.line)) - 1;
    if (number == matching->places.count)
        ARRAY_PUSH(matching->places, make_place(matching, side, place));
    matching_add_weight(matching, number, weight);
    return number;
}

void matching_add_weight(struct matching *matching, uint32_t number, uint64_t weight) {
    struct place *place = &matching->places.items[number];
    const struct noise *noise = &matching->comparison->noise;
    place->weight += (double)(place->side == SIDE_BASE ? noise_scale(noise, weight) : weight);
}

static void match_functions(struct matching *matching) {
    ARRAY_EXTEND(matching->facts, matching->names.texts.count + 1);
    struct name_facts *facts = matching->facts.items;
    ARRAY_EACH (name, matching->facts)
        if (name->sides) {
            facts[name->stable].group_sides |= name->sides;
            facts[name->stable].group_differs |= name->sides != BOTH_SIDES;
        }
    ARRAY_EACH (place, matching->places) {
        uint32_t stable = facts[place->name].stable;
        bool merges = facts[stable].group_differs && facts[stable].group_sides == BOTH_SIDES;
        place->match.stable_name = interner_text(&matching->names, stable);
        place->match.function =
            map_number(&matching->functions, map_pair(merges ? stable : place->name, place->file));
    }
}

static int compare_lines(const void *left_place, const void *right_place) {
    const struct place *left = *(struct place *const *)left_place;
    const struct place *right = *(struct place *const *)right_place;
    if (left->match.function != right->match.function)
        return ORDER_OF(left->match.function, right->match.function);
    return ORDER_OF(left->line, right->line);
}

// The places are those of one function, by line.
static void match_lines(struct matching *matching, struct place **places, size_t count) {
    ARRAY(struct weighed_line) lines[SIDE_COUNT] = {0};
    for (size_t index = 0; index < count; index++) {
        const struct place *place = places[index];
        __typeof__(*lines) *own = &lines[place->side];
        if (place->line && (!own->count || own->items[own->count - 1].line != place->line))
            ARRAY_PUSH(*own, {.line = place->line});
        if (place->line)
            own->items[own->count - 1].weight += place->weight;
    }
    const bool *is_sampled = matching->comparison->is_sampled;
    bool may_move = matching->builds.may_be_edited[places[0]->file];
    if (may_move)
        lines_align(lines[SIDE_BASE].items, lines[SIDE_BASE].count, lines[SIDE_CURRENT].items,
                    lines[SIDE_CURRENT].count, !is_sampled[SIDE_BASE] && !is_sampled[SIDE_CURRENT]);
    const struct weighed_line *old = lines[SIDE_BASE].items;
    for (size_t index = 0; index < count; index++) {
        struct place *place = places[index];
        uint32_t line = place->line, function = place->match.function << 1;
        if (may_move && line && place->side == SIDE_BASE) {
            while (old->line != place->line)
                old++;
            line = old->partner ? old->partner : line;
            function |= !old->partner; // another line may have taken its number
        }
        place->match.place = map_number(&matching->lines, map_pair(function, line));
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        free(lines[side].items);
}

void matching_solve(struct matching *matching) {
    match_functions(matching);
    size_t count = matching->places.count;
    struct place **order = allocate_zeroed(count, sizeof(struct place *));
    for (size_t index = 0; index < count; index++)
        order[index] = &matching->places.items[index];
    qsort(order, count, sizeof(struct place *), compare_lines);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end]->match.function == order[first]->match.function)
            end++;
        match_lines(matching, order + first, end - first);
    }
    free(order);
}

struct match matching_get(const struct matching *matching, uint32_t number) {
    return matching->places.items[number].match;
}
