#include "agent/code_text.h"

#include "agent/state.h"
#include "agent/thread.h"

#include <string.h>

enum {
    MAX_LENGTH = 4096
};

static size_t cut(size_t length) {
    return length < MAX_LENGTH ? length : MAX_LENGTH;
}

void code_text_write(enum record_type type, const uint64_t *fields, size_t field_count,
                     const char *first, size_t first_length, const char *second) {
    struct thread *thread = agent_is_recording() ? thread_current() : NULL;
    size_t second_start = cut(first_length) + 1, second_length = cut(strlen(second));
    size_t word_count = field_count + (second_start + second_length) / sizeof *fields + 1;
    struct wire_record *record =
        thread ? ring_reserve(&thread->events, type, word_count, 0, agent_stamp_after()) : NULL;
    if (!record)
        return;
    for (size_t field = 0; field < field_count; field++)
        record->words[field] = fields[field];
    record->words[word_count - 1] = 0;
    char *text = (char *)(record->words + field_count);
    memcpy(text, first, second_start - 1);
    text[second_start - 1] = '\0';
    memcpy(text + second_start, second, second_length);
    ring_publish(&thread->events);
}
