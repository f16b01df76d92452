#include "agent/names.h"

#include "agent/state.h"

#include <string.h>

enum {
    MAX_LENGTH = 4000
};

static size_t length_of(const char *text) {
    size_t length = 0;
    while (text && length < MAX_LENGTH && text[length])
        length++;
    return length;
}

uint32_t names_send(struct thread *thread, uint32_t number, uint64_t key,
                    const struct wick_site_ *site) {
    size_t name_length = length_of(site->name), file_length = length_of(site->file);
    size_t text_words = (name_length + 1 + file_length) / sizeof(uint64_t) + 1;
    struct wire_record *record =
        ring_reserve(&thread->events, RECORD_NAME, 1 + text_words, number, agent_stamp());
    if (!record)
        return WIRE_NO_NAME;
    char *text = (char *)(record->words + 1);
    record->words[0] = site->line;
    record->words[text_words] = 0;
    memcpy(text, site->name ? site->name : "", name_length);
    if (site->name && site->name[name_length])
        memset(text + MAX_LENGTH - strlen("..."), '.', strlen("..."));
    text[name_length] = '\0';
    memcpy(text + name_length + 1, site->file ? site->file : "", file_length);
    ring_publish(&thread->events);
    thread->names[number] = key;
    return number;
}

uint64_t names_key(const char *text) {
    uint64_t key = 1, word = 0;
    size_t length = 0;
    for (; text && length < MAX_LENGTH && text[length]; length++) {
        word = word << 8 | (unsigned char)text[length];
        if (length % sizeof word == sizeof word - 1)
            key = call_stack_mix(key, word);
    }
    return call_stack_mix(call_stack_mix(key, word), length);
}

uint32_t names_number(struct thread *thread, const char *text, uint32_t spared) {
    uint64_t key = names_key(text);
    uint32_t number = key % WIRE_NAME_COUNT;
    if (thread->names[number] == key)
        return number;
    number ^= number == spared;
    return names_send(thread, number, key, &(struct wick_site_){.name = text});
}

void names_write_tag(struct thread *thread, const char *key, const char *value) {
    if (!thread)
        return;
    uint32_t first = names_number(thread, key, WIRE_NO_NAME);
    RING_WRITE(&thread->events, RECORD_UNIT_TAG, 0, first, names_number(thread, value, first));
}
