#include "query/query_words.h"

#include "query/query.h"
#include "query/units.h"

#include <string.h>

int query_word_position(const char *text, const char *const *words) {
    for (int position = 0; words[position]; position++)
        if (strcmp(text, words[position]) == 0)
            return position;
    return -1;
}

const char *query_parse_measure(const char *text, void *value) {
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (strcmp(text, query_measure_name(measure)) == 0) {
            *(enum trace_measure *)value = measure;
            return NULL;
        }
    }
    return "requested, allocated or backing";
}

const char *query_parse_weight(const char *text, void *value) {
    int choice = query_word_position(text, (const char *[]){"count", "bytes", "time", NULL});
    *(enum query_weight *)value = WEIGHT_COUNT + choice;
    return choice < 0 ? "count, bytes or time" : NULL;
}

const char *query_parse_frames(const char *text, void *value) {
    int choice = query_word_position(text, (const char *[]){"code", "scopes", NULL});
    *(enum query_frames *)value = FRAMES_CODE + choice;
    return choice < 0 ? "code or scopes" : NULL;
}

const char *query_parse_order(const char *text, void *value) {
    int choice = query_word_position(text, (const char *[]){"memory", "time", NULL});
    *(enum unit_order *)value = choice == 1 ? UNITS_BY_TIME : UNITS_BY_MEMORY;
    return choice < 0 ? "memory or time" : NULL;
}
