// The parsers of option values that command.h offers.
#include "base/quantity.h"
#include "cli/command.h"

const char *option_flag(const char *text, void *value) {
    (void)text;
    *(bool *)value = true;
    return NULL;
}

const char *option_text(const char *text, void *value) {
    *(const char **)value = text;
    return *text ? NULL : "some text";
}

const char *option_texts(const char *text, void *value) {
    text_array *texts = value;
    ARRAY_PUSH(*texts, text);
    return *text ? NULL : "some text";
}

const char *option_count(const char *text, void *value) {
    return quantity_parse_count(text, value) ? NULL : "a whole number";
}

const char *option_positive(const char *text, void *value) {
    return quantity_parse_count(text, value) && *(uint64_t *)value ? NULL
                                                                   : "a whole number above zero";
}

const char *option_duration(const char *text, void *value) {
    return quantity_parse_duration(text, value) ? NULL : "a time such as 1.5s or 200ms";
}

const char *option_bytes(const char *text, void *value) {
    return quantity_parse_bytes(text, value) ? NULL : "a size such as 10M or 1.5GiB";
}
