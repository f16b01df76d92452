// One open recording, with what is kept from one request to the next. A view asks for the tree, the
// sites and the callers of one query, and again for the tree at each zoom, so the latest profile
// and its trees are kept.
#pragma once

#include "formats/json.h"
#include "query/comparison/change_outline.h"
#include "query/comparison/compared_units.h"
#include "query/source/source_map.h"
#include "query/units.h"

struct weighed {
    struct profile profile;
    struct caveats caveats;
};

struct shaped_tree {
    struct tree_shape shape;
    struct call_tree tree;
};

// The latest query that was asked of both the recording and its base.
struct changes {
    char *key, *kind; // NULL if there is none
    struct comparison comparison;
    struct caveats caveats;
    struct tree_shape shape; // of the next two, once they are made
    struct compared_tree tree;
    struct call_tree outline;
};

struct unit_question {
    enum unit_order order;
    enum trace_measure measure;
    bool normalizes;
};

// The caller sets the first group of fields and keeps what they point to. The rest starts zeroed.
struct session {
    const struct trace *trace;
    struct comparison_base base;
    struct source_map source_map;
    const struct editor *editor; // or NULL
    // Sentences for the caveats of the recording and of each query, and for those of memory alone.
    // Each may be NULL.
    const char *caveat, *memory_caveat;
    bool withholds_source; // no answer has the text of a file

    char *weighed_key; // stands for the query of `weighed`; NULL if there is none
    char *weighed_kind;
    struct weighed weighed;
    struct shaped_tree trees[2]; // of `weighed`, the latest first
    struct units units[2];       // by enum unit_order
    struct changes changes;
    struct unit_question unit_question; // the latest
    struct compared_units unit_changes;
};

void session_clear(struct session *session);

// Each returns NULL on failure. What it returns is valid until the next query is weighed.
const struct weighed *session_weigh(struct session *session, const struct selection *selection,
                                    const struct query *query, struct error *error);
// Of the query that was weighed last.
const struct call_tree *session_tree(struct session *session, struct tree_shape shape,
                                     struct error *error);

// Those of the whole recording, or NULL on failure.
const struct units *session_units(struct session *session, enum unit_order order,
                                  struct error *error);

// The counterparts of those three for a session with a base. The second makes `tree` and `outline`.
const struct changes *session_compare(struct session *session, const struct selection *selection,
                                      const struct query *query, bool normalizes,
                                      struct error *error);
bool session_shape_changes(struct session *session, struct tree_shape shape, struct error *error);
const struct compared_units *
session_unit_changes(struct session *session, struct unit_question question, struct error *error);

// For the session's two files.
char *session_key_of(const struct query *query);
void session_add_caveats(const struct session *session, struct caveats *caveats,
                         const struct profile *profile);
void session_clear_changes(struct session *session);

// Writes the fields that all answers to a query have.
void weighed_json(struct json *json, const struct weighed *weighed);
void changes_json(struct json *json, const struct changes *changes, uint64_t base_total,
                  enum verdict verdict);
void caveats_json(struct json *json, const struct caveats *caveats);
