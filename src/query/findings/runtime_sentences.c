#include "query/findings/runtime_sentences.h"

#include "base/text.h"

#include <stdio.h>

enum {
    LABEL_WIDTH = 80
};

// Returned by value, as a quantity's text is.
struct phrase {
    char text[4 * LABEL_WIDTH + 64];
};

static struct quantity_text number(uint64_t count) {
    return quantity_format(count, QUANTITY_COUNT);
}

static struct quantity_text size(uint64_t bytes) {
    return quantity_format(bytes, QUANTITY_BYTES);
}

static struct phrase counted(uint64_t count, const char *noun) {
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s%s", number(count).text, noun,
             count == 1 ? "" : "s");
    return phrase;
}

static struct phrase shortened(const char *lead, const char *label) {
    struct phrase phrase;
    char *printable = text_printable(label), *cut = text_cut(printable, LABEL_WIDTH);
    snprintf(phrase.text, sizeof phrase.text, "%s%s", lead, cut);
    free(printable);
    free(cut);
    return phrase;
}

// "all Box", "mostly Box" or "led by Box", by the largest label's part of the line.
static struct phrase main_label(const struct line_sum *sum) {
    uint64_t rest = sum->value - sum->largest.value;
    return shortened(!rest                       ? "all "
                     : rest < sum->largest.value ? "mostly "
                                                 : "led by ",
                     sum->largest.label);
}

static char *dispatch_sentence(const struct runtime_line *line) {
    const struct line_sum *sum = &line->sums[COST_DISPATCH];
    const char *signature = sum->largest.label;
    char *name = allocate_format("%.*s", (int)callee_name_length(signature), signature);
    char *others = sum->count > line->callee_calls
                       ? allocate_format(" The line makes %s more.",
                                         number(sum->count - line->callee_calls).text)
                       : allocate_copy("");
    struct phrase calls = counted(line->callee_calls, "dynamic call");
    char *sentence;
    if (line->callee_signatures > 1)
        sentence =
            allocate_format("%s of %s with %s types of arguments, most often %s.%s", calls.text,
                            shortened("", name).text, number(line->callee_signatures).text,
                            shortened("", signature).text, others);
    else
        sentence = allocate_format(
            "%s of %s%s.%s", calls.text, shortened("", signature).text,
            line->callee_calls > 1 ? ": one type only, so inference lost it" : "", others);
    free(name);
    free(others);
    return sentence;
}

static char *allocation_sentence(const struct runtime_lines *lines, const struct line_sum *sum) {
    char *pressure =
        lines->pauses.count
            ? allocate_format(
                  ": %s of the bytes behind %s",
                  quantity_format_share(sum->value, lines->all[COST_ALLOCATION].value).text,
                  counted(lines->pauses.count, "collection").text)
            : allocate_copy("");
    char *sentence =
        allocate_format("Allocates %s in %s, %s%s.", size(sum->value).text,
                        counted(sum->count, "object").text, main_label(sum).text, pressure);
    free(pressure);
    return sentence;
}

static char *compilation_sentence(const char *verb, const struct line_sum *sum, const char *tail) {
    if (sum->count <= 1)
        return allocate_format("%s %s%s.", verb, shortened("", sum->largest.label).text, tail);
    return allocate_format("%s %s; the costliest is %s%s.", verb,
                           counted(sum->count, "method").text,
                           shortened("", sum->largest.label).text, tail);
}

// A tag holds a whole path, which would crowd out the rest of the sentence.
static char *without_folders(const char *text) {
    const char *first = strstr(text, " at /"), *last = strrchr(text, '/');
    if (!first)
        return allocate_copy(*text == '/' ? last + 1 : text);
    return allocate_format("%.*s at %s", (int)(first - text), text, last + 1);
}

static char *recompilation_sentence(const struct trace *trace, const struct line_sum *sum) {
    const char *cause = runtime_recompilation_tag(trace, sum->largest.label, "invalidated_by");
    const char *method = runtime_recompilation_tag(trace, sum->largest.label, "method");
    char *place = without_folders(method ? method : ""),
         *culprit = without_folders(cause ? cause : "");
    char *tail =
        allocate_format("%s%s", method ? shortened(" from ", place).text : "",
                        cause ? shortened(", invalidated by the definition of ", culprit).text
                              : ", whose code was invalidated");
    char *sentence = compilation_sentence("Recompiles", sum, tail);
    free(tail);
    free(place);
    free(culprit);
    return sentence;
}

char *runtime_sentence(const struct runtime_findings *findings,
                       const struct runtime_finding *finding) {
    const struct line_sum *sum = &finding->line->sums[finding->cost];
    switch (finding->cost) {
    case COST_DISPATCH:
        return dispatch_sentence(finding->line);
    case COST_CONVERSION:
        return allocate_format("Allocates %s in %s, %s.", size(sum->value).text,
                               counted(sum->count, "implicit conversion").text,
                               main_label(sum).text);
    case COST_ALLOCATION:
        return allocation_sentence(&findings->lines, sum);
    case COST_SURVIVAL:
        return allocate_format("%s in %s, %s, outlived a collection and had to be marked.",
                               size(sum->value).text, counted(sum->count, "object").text,
                               main_label(sum).text);
    case COST_COMPILATION:
        return compilation_sentence("Compiles", sum, "");
    case COST_RECOMPILATION:
        return recompilation_sentence(findings->trace, sum);
    case COST_FORCED_COLLECTION:
        return allocate_format("Asks for %s.", counted(sum->count, "collection").text);
    default:
        return allocate_format("%s that began here waited a millisecond or more for another thread "
                               "to reach a safepoint.",
                               counted(sum->count, "collection").text);
    }
}
