#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    SHORTEST_PART = 3, // less than this is part of too many names
    MOST_EDITS = 6,
};

// Case, and the choice between a dash and an underscore, are what people least remember.
static bool is_same(char first, char second) {
    return tolower(first == '-' ? '_' : (unsigned char)first) ==
           tolower(second == '-' ? '_' : (unsigned char)second);
}

static unsigned least(unsigned first, unsigned second) {
    return first < second ? first : second;
}

// Insertions, deletions, replacements and swaps of neighbours. Only three rows are ever needed.
static unsigned count_edits(const char *from, const char *to) {
    unsigned rows[3][SUGGEST_NAME_SIZE] = {{0}};
    unsigned height = (unsigned)strlen(from), width = (unsigned)strlen(to);
    for (unsigned column = 0; column <= width; column++)
        rows[0][column] = column;
    for (unsigned line = 1; line <= height; line++) {
        unsigned *row = rows[line % 3], *above = rows[(line + 2) % 3];
        row[0] = line;
        for (unsigned column = 1; column <= width; column++) {
            row[column] = least(least(above[column], row[column - 1]) + 1,
                                above[column - 1] + !is_same(from[line - 1], to[column - 1]));
            if (line > 1 && column > 1 && is_same(from[line - 1], to[column - 2]) &&
                is_same(from[line - 2], to[column - 1]))
                row[column] = least(row[column], rows[(line + 1) % 3][column - 2] + 1);
        }
    }
    return rows[height % 3][width];
}

static bool measure(const char *wanted, const char *name, unsigned *distance) {
    size_t wanted_length = strlen(wanted), length = strlen(name);
    if (wanted_length >= SUGGEST_NAME_SIZE || length >= SUGGEST_NAME_SIZE)
        return false;
    unsigned allowed = least((unsigned)wanted_length / 3 + (wanted_length < 3), MOST_EDITS);
    bool is_part = wanted_length >= SHORTEST_PART && strcasestr(name, wanted);
    if (!is_part && (length > wanted_length + allowed || wanted_length > length + allowed))
        return false;
    *distance = count_edits(wanted, name);
    return is_part || *distance <= allowed;
}

void suggest_offer(struct suggestions *suggestions, const char *name) {
    struct suggestion *nearest = suggestions->nearest;
    unsigned distance;
    if (!measure(suggestions->wanted, name, &distance))
        return;
    size_t place = 0;
    for (; place < suggestions->count && nearest[place].distance <= distance; place++)
        if (strcmp(nearest[place].name, name) == 0)
            return;
    if (place == SUGGEST_MOST_NAMES)
        return;
    suggestions->count += suggestions->count < SUGGEST_MOST_NAMES;
    memmove(nearest + place + 1, nearest + place,
            (suggestions->count - place - 1) * sizeof *nearest);
    nearest[place].distance = distance;
    snprintf(nearest[place].name, sizeof nearest[place].name, "%s", name);
}

struct suggestion_text suggest_finish(const struct suggestions *suggestions) {
    struct suggestion_text result = {""};
    size_t used = 0;
    for (size_t index = 0; index < suggestions->count; index++) {
        bool is_last = index + 1 == suggestions->count;
        const char *joint = is_last ? " or " : ", ";
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%s%s",
                                 index ? joint : "; did you mean ",
                                 suggestions->nearest[index].name, is_last ? "?" : "");
    }
    return result;
}
