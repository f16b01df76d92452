#include "wire/environment.h"

#include <elf.h>
#include <string.h>

#define SETTINGS_NAME "WICK_AGENT="
#define PADDING_NAME "WICK_AGENT_PADDING="
#define PRELOAD_NAME "LD_PRELOAD="
#define SANITIZER_NAME "ASAN_OPTIONS="
// Otherwise a program built with AddressSanitizer refuses to start behind a preloaded library.
#define SANITIZER_OPTION "verify_asan_link_order=0"

enum {
    MAX_ADDED = 4
};

// What follows `prefix`, or NULL.
static const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

static const char *value_of(char *const *environment, const char *name) {
    for (; environment && *environment; environment++)
        if (after(*environment, name))
            return after(*environment, name);
    return NULL;
}

static size_t count_of(char *const *environment) {
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

static char *append(char *end, const char *text) {
    while ((*end = *text++))
        end++;
    return end;
}

size_t environment_space(char *const *environment, const char *agent_path) {
    size_t count = count_of(environment);
    size_t size = (count + MAX_ADDED + 1) * sizeof(char *) + sizeof SETTINGS_NAME +
                  2 * sizeof(struct wire_settings);
    size_t longest_addition = sizeof SANITIZER_NAME + sizeof SANITIZER_OPTION + strlen(agent_path);
    for (size_t index = 0; index < count; index++)
        if (after(environment[index], PRELOAD_NAME) || after(environment[index], SANITIZER_NAME))
            size += strlen(environment[index]) + longest_addition;
    return size + 2 * longest_addition;
}

struct builder {
    char **entries;
    size_t count;
    char *text;
};

static char *joined(struct builder *builder, const char *name, const char *first,
                    const char *rest) {
    char *entry = builder->text;
    char *end = append(append(entry, name), first);
    builder->text = (rest ? append(append(end, ":"), rest) : end) + 1;
    return entry;
}

static void prepend_value(struct builder *builder, const char *name, const char *value) {
    bool is_present = false;
    for (size_t index = 0; index < builder->count; index++) {
        const char *rest = after(builder->entries[index], name);
        if (rest)
            builder->entries[index] = joined(builder, name, value, rest);
        is_present |= rest != NULL;
    }
    if (!is_present)
        builder->entries[builder->count++] = joined(builder, name, value, NULL);
}

char *const *environment_add_agent(char *const *environment, const char *agent_path,
                                   const struct wire_settings *settings, void *space) {
    // ldd would list the agent among the program's libraries.
    if (value_of(environment, SETTINGS_NAME) || value_of(environment, "LD_TRACE_LOADED_OBJECTS="))
        return environment;
    size_t count = count_of(environment);
    struct builder builder = {space, count, (char *)((char **)space + count + MAX_ADDED + 1)};
    for (size_t index = 0; index < count; index++)
        builder.entries[index] = environment[index];
    prepend_value(&builder, PRELOAD_NAME, agent_path);
    prepend_value(&builder, SANITIZER_NAME, SANITIZER_OPTION);

    builder.entries[builder.count++] = builder.text;
    char *end = append(builder.text, SETTINGS_NAME);
    for (size_t index = 0; index < 2 * sizeof *settings; index++)
        *end++ = (char)('a' + (((const uint8_t *)settings)[index / 2] >> index % 2 * 4 & 15));
    *end = '\0';
    if ((builder.count - count) % 2) // see environment_remove_agent
        builder.entries[builder.count++] = PADDING_NAME;
    builder.entries[builder.count] = NULL;
    return builder.entries;
}

bool environment_read_settings(char *const *environment, struct wire_settings *settings) {
    const char *text = value_of(environment, SETTINGS_NAME);
    if (!text || strlen(text) != 2 * sizeof *settings)
        return false;
    for (size_t index = 0; index < sizeof *settings; index++, text += 2)
        ((uint8_t *)settings)[index] =
            (uint8_t)(((text[0] - 'a') & 15) | ((text[1] - 'a') & 15) << 4);
    return true;
}

// The entry without what prepend_value put first, or NULL if that was all.
static char *without_value(struct builder *builder, char *entry, const char *name,
                           const char *value) {
    const char *rest = entry && after(entry, name) ? after(after(entry, name), value) : NULL;
    if (!rest || (*rest && *rest != ':'))
        return entry;
    return *rest ? joined(builder, name, rest + 1, NULL) : NULL;
}

void environment_remove_agent(char **environment, const char *agent_path, char *space) {
    struct builder builder = {environment, 0, space};
    size_t count = count_of(environment);
    for (size_t index = 0; index < count; index++) {
        char *entry = without_value(&builder, environment[index], PRELOAD_NAME, agent_path);
        entry = without_value(&builder, entry, SANITIZER_NAME, SANITIZER_OPTION);
        if (entry && !after(entry, SETTINGS_NAME) && !after(entry, PADDING_NAME))
            environment[builder.count++] = entry;
    }
    environment[builder.count] = NULL;
    // Some runtimes find the auxiliary vector by stepping over the environment's NULL, so the gap
    // becomes entries of that vector which mean nothing. They take two words each.
    for (size_t index = builder.count + 1; index < count; index += 2)
        environment[index] = environment[index + 1] = (char *)AT_IGNORE;
}
