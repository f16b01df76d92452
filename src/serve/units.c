#include "render/views/units_view.h"
#include "serve/endpoint.h"
#include "serve/session.h"

// Units share few distinct tags, so each is searched once.
static bool tag_matches(const struct trace *trace, const struct trace_tag *tag, const char *text,
                        struct map *verdicts) {
    uint64_t key = map_pair(tag->key, tag->value), verdict = map_get(verdicts, key);
    if (!verdict) {
        char *whole =
            allocate_format("%s=%s", trace_text(trace, tag->key), trace_text(trace, tag->value));
        verdict = 1 + (strcasestr(whole, text) != NULL);
        map_put(verdicts, key, verdict);
        free(whole);
    }
    return verdict > 1;
}

static bool is_wanted(const struct units *units, const struct unit_row *row,
                      const struct request *request, struct map *verdicts) {
    if (request->id.given && row->unit->id != request->id.value)
        return false;
    if (!request->match || strcasestr(trace_text(units->trace, row->unit->name), request->match))
        return true;
    for (uint32_t tag = row->first_tag; tag < row->first_tag + row->tag_count; tag++)
        if (tag_matches(units->trace, units->tags.items[tag], request->match, verdicts))
            return true;
    return false;
}

bool units_answer(struct session *session, const struct request *request,
                  UNUSED const struct selection *selection, struct json *json,
                  struct error *error) {
    const struct units *units = session_units(session, request->sort, error);
    if (!units)
        return false;
    struct map verdicts = {0};
    uint64_t count = 0;
    json_open_object(json, NULL);
    json_open_array(json, "rows");
    ARRAY_EACH (row, units->rows) {
        if (!is_wanted(units, row, request, &verdicts))
            continue;
        if (count >= request->offset && count - request->offset < request->limit)
            unit_json(json, NULL, units, row, request->query.measure);
        count++;
    }
    json_close_array(json);
    json_number(json, "row_count", count);
    json_close_object(json);
    map_clear(&verdicts);
    return true;
}

static void sides_json(struct json *json, const char *key, const uint64_t *sides) {
    json_open_array(json, key);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        json_number(json, NULL, sides[side]);
    json_close_array(json);
}

static void pair_json(struct json *json, const struct compared_units *compared,
                      const struct unit_pair *pair) {
    enum side side = unit_pair_side(pair);
    json_open_object(json, NULL);
    unit_json(json, "unit", &compared->sides[side], pair->rows[side], MEASURE_REQUESTED);
    json_flag(json, "is_new", !pair->rows[SIDE_BASE]);
    json_flag(json, "is_gone", !pair->rows[SIDE_CURRENT]);
    sides_json(json, "peaks", pair->peaks);
    sides_json(json, "times", pair->times);
    json_close_object(json);
}

bool unit_changes_answer(struct session *session, const struct request *request,
                         UNUSED const struct selection *selection, struct json *json,
                         struct error *error) {
    const struct compared_units *compared = session_unit_changes(
        session, (struct unit_question){request->sort, request->query.measure, request->normalize},
        error);
    if (!compared)
        return false;
    struct map verdicts[SIDE_COUNT] = {0};
    uint64_t count = 0;
    json_open_object(json, NULL);
    json_open_array(json, "rows");
    ARRAY_EACH (pair, compared->pairs) {
        enum side side = unit_pair_side(pair);
        if (is_wanted(&compared->sides[side], pair->rows[side], request, &verdicts[side]) &&
            count++ < request->limit)
            pair_json(json, compared, pair);
    }
    json_close_array(json);
    json_number(json, "row_count", count);
    caveats_json(json, &compared->caveats);
    json_close_object(json);
    map_clear(&verdicts[SIDE_BASE]);
    map_clear(&verdicts[SIDE_CURRENT]);
    return true;
}
