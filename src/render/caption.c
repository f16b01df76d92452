#include "render/caption.h"

#include "base/text.h"
#include "query/kinds.h"
#include "render/shorten.h"

#include <inttypes.h>
#include <stdio.h>

char *caption_kind(const char *kind) {
    static const struct {
        const char *kind, *title;
    } titles[] = {
        {KIND_CPU, "CPU time"},
        {KIND_WALL, "Wall time"},
        {KIND_REGIONS, "Regions created"},
        {KIND_ALLOC, "Allocated memory"},
        {KIND_PEAK, "Peak memory"},
        {KIND_OFF_CPU, "Off-CPU time"},
        {KIND_DISK, "Disk I/O"},
        {KIND_NET, "Network I/O"},
        {KIND_OTHER_IO, "Pipe and device I/O"},
        {KIND_FAULTS, "Page faults"},
        {KIND_CROSS_CALLS, "Cross calls"},
        {KIND_INSTRUCTIONS, "Instructions run"},
        {KIND_JUMPS, "Jumps taken"},
    };
    for (size_t row = 0; row < COUNT_OF(titles); row++)
        if (strcmp(kind, titles[row].kind) == 0)
            return allocate_copy(titles[row].title);
    return text_printable(kind);
}

char *caption_title(const struct selection *selection, const struct query *query) {
    const char *kind = query_kind(query);
    bool is_in_regions = kind_is_memory(kind) && selection->account == ACCOUNT_REGIONS;
    const char *account = is_in_regions ? " in regions" : "";
    if (strcmp(kind, KIND_LIVE) != 0) {
        char *name = caption_kind(kind);
        char *title = allocate_format("%s%s%s", name, account,
                                      kind_is_sampled(selection, kind) ? CAPTION_SAMPLED : "");
        free(name);
        return title;
    }
    if (selection->reaches_end)
        return allocate_format("Memory%s never freed", account);
    return allocate_format("Memory%s live at %s", account,
                           quantity_format_moment(selection->to).text);
}

char *caption_amount(uint64_t total, enum quantity_unit unit, uint64_t count, const char *counted) {
    int noun_length = (int)strlen(counted) - (count == 1); // each plural ends in an "s"
    struct quantity_text number = quantity_format(count, QUANTITY_COUNT);
    if (unit == QUANTITY_COUNT && total == count)
        return allocate_format("%s %.*s", number.text, noun_length, counted);
    if (total && !count && strcmp(counted, "samples") == 0) // an imported file need not say
        return allocate_format("%s%s", quantity_format(total, unit).text,
                               quantity_is_count(unit) ? " samples" : "");
    return allocate_format("%s in %s %.*s", quantity_format(total, unit).text, number.text,
                           noun_length, counted);
}

// Frees `text`, and returns it with one more item.
static char *with_item(char *text, const char *name, const char *value) {
    char *printable = text_printable(value);
    char *longer = allocate_format("%s%s%s%s", text, *text ? ", " : "", name, printable);
    free(printable);
    free(text);
    return longer;
}

char *caption_total(const struct profile *profile, const struct query *query) {
    char *text = caption_amount(profile->total, profile->unit, profile->count, profile->counted);
    if (strcmp(query_kind(query), KIND_PEAK) == 0 && profile->total)
        text = with_item(text, "at ", quantity_format_moment(profile->peak_time).text);
    if (profile->is_memory && query->measure != MEASURE_REQUESTED)
        text = with_item(text, "measured as ", query_measure_name(query->measure));
    return text;
}

char *caption_subject(const struct trace *trace, const struct filter *filter, size_t width) {
    const char *subject = trace_property_text(trace, PROPERTY_COMMAND, trace->name);
    if (filter->unit.given)
        subject = trace_text(trace, trace->units.items[filter->unit.value].name);
    char *printable = text_printable(subject);
    char *shortened = shorten_command(printable, width);
    free(printable);
    return shortened;
}

static char *with_number(char *text, const char *name, struct optional_number number) {
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64, number.value);
    return number.given ? with_item(text, name, digits) : text;
}

char *caption_filter(const struct filter *filter) {
    char *text = with_number(allocate_copy(""), "unit ", filter->unit);
    text = with_number(text, "pid ", filter->pid);
    if (filter->thread)
        text = with_item(text, "thread ", filter->thread);
    if (filter->category)
        text = with_item(text, "category ", filter->category);
    if (filter->from || filter->to.given) {
        char range[2 * sizeof(struct quantity_text) + sizeof " to "];
        snprintf(range, sizeof range, "%s to %s", quantity_format_moment(filter->from).text,
                 filter->to.given ? quantity_format_moment(filter->to.value).text : "the end");
        text = with_item(text, "", range);
    }
    return text;
}
