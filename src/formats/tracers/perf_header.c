#include "formats/tracers/perf_header.h"

#include "formats/scan.h"

enum {
    MOST_WORDS = 20, // a name of eight words, and all the fields up to the event
    // The columns to which perf pads a number, with the blank before it.
    THREAD_WIDTH = 6,
    PERIOD_WIDTH = 11,
    ADDRESS_WIDTH = PRINTED_ADDRESS_DIGITS + 1,
    LARGEST_THREAD = 1 << 22,
    NANOSECOND_DECIMALS = 9,
};

// The first words of a line. Fields are taken from the end of the first `count`.
struct words {
    struct slice line;
    struct slice items[MOST_WORDS];
    size_t count;
};

static size_t width_of(const struct words *words, size_t index) {
    const char *start = index ? scan_end(words->items[index - 1]) : words->line.text - 1;
    return (size_t)(scan_end(words->items[index]) - start);
}

static struct slice last_word(const struct words *words) {
    return words->count ? words->items[words->count - 1]
                        : scan_before(words->line, words->line.text);
}

static bool parse_time(struct slice word, uint64_t *time) {
    if (!scan_ends_with(word, ":"))
        return false;
    word.length--;
    uint64_t seconds, fraction;
    if (!scan_number(scan_take_until(&word, "."), &seconds) || !scan_number(word, &fraction) ||
        word.length > NANOSECOND_DECIMALS)
        return false;
    for (size_t decimals = word.length; decimals < NANOSECOND_DECIMALS; decimals++)
        fraction *= 10;
    return !__builtin_mul_overflow(seconds, 1000000000, time) &&
           !__builtin_add_overflow(*time, fraction, time);
}

// perf prints -1 for a thread that has already been reaped.
static bool parse_id(struct slice text, uint32_t *id) {
    uint64_t number = 0;
    if (!scan_equals(text, "-1") && (!scan_number(text, &number) || number > LARGEST_THREAD))
        return false;
    *id = (uint32_t)number;
    return true;
}

static bool parse_thread(struct slice word, struct perf_header *header) {
    const char *slash = scan_find(word, "/");
    uint32_t pid = 0, tid;
    if (slash && !parse_id(scan_before(word, slash), &pid))
        return false;
    if (!parse_id(slash ? scan_from(word, slash + 1) : word, &tid))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool is_thread(struct slice word) {
    return parse_thread(word, &(struct perf_header){0});
}

static bool is_cpu(struct slice word) {
    return scan_starts_with(word, "[") && scan_ends_with(word, "]") &&
           scan_is_decimal((struct slice){word.text + 1, word.length - 2});
}

static bool is_mode(struct slice word) {
    for (size_t index = 0; index < word.length; index++)
        if (!strchr("KUHGgMESp", word.text[index]))
            return false;
    return true;
}

static bool is_date(struct slice word) {
    return word.length == strlen("2000-01-01") && word.text[4] == '-' && word.text[7] == '-';
}

static bool is_event(struct slice word) {
    return word.length > 1 && scan_ends_with(word, ":");
}

// Reads all that stands before the time. Returns whether a thread's number is among it.
static bool take_identity(struct words *words, size_t least_width, struct perf_header *header) {
    if (words->count >= 2 && is_date(words->items[words->count - 2]))
        words->count -= 2;
    if (words->count >= 2 && is_mode(last_word(words)) &&
        (is_cpu(words->items[words->count - 2]) || is_thread(words->items[words->count - 2])))
        words->count--;
    words->count -= is_cpu(last_word(words));
    bool has_thread = words->count && width_of(words, words->count - 1) >= least_width &&
                      parse_thread(last_word(words), header);
    words->count -= has_thread;
    header->name = scan_trim(scan_before(words->line, scan_end(last_word(words))));
    return has_thread;
}

static bool read_after_time(struct slice rest, struct perf_header *header) {
    header->rest = rest;
    struct slice word = scan_take_word(&rest);
    if (scan_is_decimal(word)) {
        bool is_wide = rest.text - header->rest.text >= ADDRESS_WIDTH;
        struct slice after = rest, next = scan_take_word(&rest);
        if (is_wide && !is_event(next))
            return true;
        if (!scan_number(word, &header->period))
            return false;
        header->rest = after;
        word = next;
    }
    if (is_event(word) && !scan_starts_with(word, "PERF_RECORD_")) {
        header->event = (struct slice){word.text, word.length - 1};
        header->rest = rest;
    }
    return true;
}

// Without a time between them, only its padding tells a period from a thread's number, and that
// from the end of a name such as "worker 1".
static bool ends_in_period(const struct words *words) {
    if (!scan_is_decimal(last_word(words)))
        return false;
    size_t width = width_of(words, words->count - 1);
    if (width >= PERIOD_WIDTH || !is_thread(last_word(words)))
        return true;
    if (words->count < 2)
        return false;
    struct slice before = words->items[words->count - 2];
    return is_cpu(before) ||
           (is_thread(before) &&
            (scan_find(before, "/") || width_of(words, words->count - 2) >= THREAD_WIDTH));
}

// The word that is the event, or else the count. A name such as "tmux: server" looks like one, but
// an event follows a padded number, or is the last word, or is a tracepoint's "group:name:".
static size_t find_event(const struct words *words) {
    size_t likely = words->count;
    for (size_t index = 0; index < words->count; index++) {
        struct slice word = words->items[index];
        if (!is_event(word))
            continue;
        if (index && width_of(words, index - 1) >= THREAD_WIDTH &&
            (is_thread(words->items[index - 1]) || is_cpu(words->items[index - 1]) ||
             scan_is_decimal(words->items[index - 1])))
            return index;
        if (likely == words->count &&
            (index + 1 == words->count || memchr(word.text, ':', word.length - 1)))
            likely = index;
    }
    return likely;
}

static size_t find_address(const struct words *words) {
    size_t index = 0;
    while (index < words->count &&
           (width_of(words, index) <= ADDRESS_WIDTH || !scan_is_hexadecimal(words->items[index])))
        index++;
    return index;
}

static bool parse_without_time(struct words *words, struct perf_header *header) {
    words->count = find_address(words);
    size_t event = find_event(words);
    bool has_event = event < words->count;
    words->count = event;
    header->rest =
        scan_from(words->line, scan_end(has_event ? words->items[event] : last_word(words)));
    if (has_event)
        header->event = (struct slice){words->items[event].text, words->items[event].length - 1};
    if (ends_in_period(words) && !scan_number(words->items[--words->count], &header->period))
        return false;
    if (take_identity(words, has_event ? 0 : THREAD_WIDTH, header))
        header->evidence = has_event ? EVIDENCE_EVENT : EVIDENCE_THREAD;
    return true;
}

bool perf_header_parse(struct slice line, struct perf_header *header) {
    *header = (struct perf_header){0};
    struct words words = {.line = line};
    for (struct slice rest = line; words.count < MOST_WORDS;) {
        struct slice word = scan_take_word(&rest);
        if (!word.length)
            break;
        if (parse_time(word, &header->time)) {
            header->evidence = EVIDENCE_TIME;
            take_identity(&words, 0, header);
            return read_after_time(rest, header);
        }
        words.items[words.count++] = word;
    }
    return parse_without_time(&words, header);
}

// A data address, which is printed like a frame, and a tracepoint's arguments may stand before it.
struct slice perf_header_frame(const struct perf_header *header) {
    struct slice rest = header->rest, frame = scan_before(rest, rest.text);
    bool has_module = scan_find(rest, " (/") || scan_find(rest, " ([");
    for (bool is_first = true; rest.length; is_first = false) {
        struct slice from_here = rest, word = scan_take_word(&rest);
        bool is_wide = word.length < ADDRESS_WIDTH && rest.text - from_here.text >= ADDRESS_WIDTH;
        if ((is_wide || (is_first && has_module)) && scan_is_hexadecimal(word))
            frame = from_here;
        else if (is_first && !has_module)
            break;
    }
    return frame;
}
