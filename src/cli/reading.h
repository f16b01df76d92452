// What the commands that read a recording share: their options, opening the file, applying the
// filter, and saying what the data lacks.
#pragma once

#include "cli/command.h"
#include "formats/import.h"
#include "query/comparison/regressions.h"
#include "query/source/source_map.h"

struct reading {
    struct query query;
    bool salvage, json;
    struct import_options import;
    bool needs_only_sums; // of an imported file's samples, and never one by one
    bool takes_function;  // as its last operand
    const char *function;
    // Settles a command's own options before the file is opened, and returns what is wrong with
    // them, or NULL.
    const char *(*check)(struct reading *reading);
    struct optional_number limit;
    struct source_map source_map;
    struct selection selection; // of the open recording, while a view runs
    const char *base_path;      // of --diff
    bool normalizes;
    struct optional_number sample_weight;
    struct growth_limit fail_above;
    struct selection base; // likewise, of BASE or of the first column of a file that has two
};

// Their values go to a `struct reading`.
extern const struct command_option reading_kind_options[], reading_filter_options[],
    reading_shape_options[];

#define READING_COMPAT_OPTION                                                                      \
    {                                                                                              \
        "compat", 0, "flamegraph[,OPTION]",                                                        \
            "name frames as FlameGraph's scripts do: pid, tid, kernel, jit, all, addrs, striphex", \
            option_compat, offsetof(struct reading, import.compat)                                 \
    }
#define READING_COLUMNS_OPTION                                                      \
    {                                                                               \
        "columns", 0, "COUNT",                                                      \
            "weights on each line of folded stacks: 1 or 2 (default: as it seems)", \
            option_columns, offsetof(struct reading, import.columns)                \
    }
#define READING_IMPORT_OPTIONS READING_COMPAT_OPTION, READING_COLUMNS_OPTION
#define READING_SALVAGE_OPTION                                                   \
    {                                                                            \
        "salvage", 0, NULL, "read a damaged file up to the damage", option_flag, \
            offsetof(struct reading, salvage)                                    \
    }
#define READING_CHART_OPTION                                                                       \
    {                                                                                              \
        "flamechart", 0, NULL, "keep the order of time or of the file, and merge only neighbours", \
            option_flag, offsetof(struct reading, query.shape.chart)                               \
    }
#define READING_SOURCE_MAP_OPTION                                                            \
    {                                                                                        \
        "source-map", 0, "OLD=NEW",                                                          \
            "look in NEW for the sources that were in OLD; may be repeated", source_map_add, \
            offsetof(struct reading, source_map)                                             \
    }
// A command that has these must ask reading_compares.
#define READING_DIFF_OPTION                                                                  \
    {                                                                                        \
        "diff", 0, "BASE", "show what changed since this recording or profile", option_text, \
            offsetof(struct reading, base_path)                                              \
    }
#define READING_NORMALIZE_OPTION                                                           \
    {                                                                                      \
        "normalize", 0, NULL, "scale BASE to the same total: compare shares", option_flag, \
            offsetof(struct reading, normalizes)                                           \
    }
#define READING_SAMPLE_WEIGHT_OPTION                                                         \
    {                                                                                        \
        "sample-weight", 0, "WEIGHT", "of one sample in folded stacks; 0 if they are exact", \
            option_optional_number, offsetof(struct reading, sample_weight)                  \
    }
#define READING_JSON_OPTION \
    { "json", 0, NULL, "print JSON, uncut", option_flag, offsetof(struct reading, json) }
#define READING_LIMIT_OPTION                                                              \
    {                                                                                     \
        "limit", 'n', "ROWS", "at most this many; 0 for all (default: 30 on a terminal)", \
            option_optional_number, offsetof(struct reading, limit)                       \
    }

option_parser option_compat;          // unsigned, of enum compat_flag
option_parser option_columns;         // unsigned
option_parser option_optional_number; // struct optional_number

// `reading` is the first member of a command's own options, if it has any.
typedef bool reading_view(struct reading *reading, struct error *error);

// Parses the options and the optional FILE, opens it and runs `view`. Returns the exit status.
int reading_run(const struct command *command, const struct option_group *groups, int argc,
                char **argv, struct reading *reading, reading_view *view);

// Makes the query's profile, and the caveats that touch it. Both must be cleared either way.
bool reading_profile(const struct reading *reading, struct profile *profile,
                     struct caveats *caveats, struct error *error);

static inline bool reading_compares(const struct reading *reading) {
    return reading->base.trace;
}

static inline struct comparison_base reading_base(const struct reading *reading) {
    return (struct comparison_base){reading->base.trace, reading->normalizes,
                                    reading->sample_weight};
}

// In place of reading_profile, if the reading compares. Both must be cleared either way.
bool reading_comparison(const struct reading *reading, struct comparison *comparison,
                        struct caveats *caveats, struct error *error);

// The number of rows to show. Without --limit, only a terminal gets fewer than all.
size_t reading_limit(const struct reading *reading);

// Says how many rows a table left out, if any.
void reading_say_omitted(size_t count, size_t limit);

// Prints the caveats on standard error, after all that went to standard output.
void reading_say(const struct caveats *caveats);
