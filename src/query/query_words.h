// The words for a query's choices, which the command line and the viewer share. Each function
// stores the enumeration of its name in `value`, and returns NULL or else the words that it knows.
#pragma once

const char *query_parse_measure(const char *text, void *value);
const char *query_parse_weight(const char *text, void *value);
const char *query_parse_frames(const char *text, void *value);
const char *query_parse_order(const char *text, void *value); // of units

// The position of `text` in `words`, which ends in NULL, or -1.
int query_word_position(const char *text, const char *const *words);
