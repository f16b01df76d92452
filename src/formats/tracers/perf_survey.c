#include "formats/tracers/perf_survey.h"

#include "formats/scan.h"

enum {
    SURVEYED_LINES = 400
};

struct survey {
    size_t headers[EVIDENCE_TIME + 1]; // by their evidence
    bool is_perf;
};

// Folded stacks and JSON may quote a header, but have their own punctuation around it.
static bool is_of_other_format(struct slice line, const struct perf_header *header) {
    return scan_find(header->name, "\":") ||
           (scan_find(line, ";") && scan_is_decimal(scan_last_word(line)));
}

static bool is_sure_frame(struct slice line) {
    struct printed_frame frame;
    if (!printed_frame_parse(line, &frame))
        return false;
    bool is_padded =
        scan_end(frame.address) - line.text > PRINTED_ADDRESS_DIGITS && line.text[0] == '\t';
    return is_padded || scan_starts_with(frame.module, "/") || scan_starts_with(frame.module, "[");
}

static void survey_line(struct survey *survey, struct slice line) {
    struct perf_header header;
    if (!perf_header_parse(line, &header) || is_of_other_format(line, &header))
        return;
    struct printed_frame frame;
    bool has_frame = header.evidence && printed_frame_parse(perf_header_frame(&header), &frame) &&
                     frame.text.length;
    if (header.evidence != EVIDENCE_TIME && !has_frame && is_sure_frame(line)) {
        survey->is_perf = true;
    } else if (header.evidence || !scan_indent(line)) {
        survey->headers[header.evidence]++;
        survey->is_perf |=
            header.evidence == EVIDENCE_TIME || has_frame ||
            (header.evidence == EVIDENCE_EVENT && !scan_is_decimal(scan_last_word(line)));
    }
}

static struct survey survey_head(struct slice head) {
    struct survey survey = {0};
    for (unsigned count = 0; head.length && count < SURVEYED_LINES;) {
        struct slice line = scan_take_line(&head);
        survey.is_perf |= scan_starts_with(line, "# captured on");
        if (scan_trim(line).length && !scan_starts_with(line, "# ") && !scan_equals(line, "#")) {
            survey_line(&survey, line);
            count++;
        }
    }
    return survey;
}

// A time is never there by chance, but an odd name can look like a thread and an event.
enum perf_evidence perf_survey_evidence(struct slice head) {
    struct survey survey = survey_head(head);
    if (survey.headers[EVIDENCE_TIME])
        return EVIDENCE_TIME;
    enum perf_evidence usual = EVIDENCE_NONE;
    for (enum perf_evidence other = EVIDENCE_THREAD; other < EVIDENCE_TIME; other++)
        if (survey.headers[other] && survey.headers[other] >= survey.headers[usual])
            usual = other;
    return usual;
}

bool perf_survey_recognises(struct slice head) {
    return survey_head(head).is_perf;
}
