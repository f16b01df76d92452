#include "query/memory/memory_chart.h"
#include "query/summaries.h"
#include "serve/tracks_columns.h"

static void write_totals(struct json *json, const struct memory_chart *chart) {
    json_open_object(json, "totals");
    for (enum trace_measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const char *name = query_measure_name(measure);
        if (chart->totals[measure])
            column_values_json(json, name, chart->totals[measure], 0, chart->columns.count);
        else
            json_text(json, name, NULL);
    }
    json_close_object(json);
}

static void write_layers(struct json *json, const struct memory_chart *chart) {
    json_text(json, "stacked", query_measure_name(chart->stacked));
    json_open_array(json, "categories");
    ARRAY_EACH (layer, chart->layers) {
        json_open_object(json, NULL);
        json_text(json, "name", layer->category);
        column_values_json(json, "values", layer->values, 0, chart->columns.count);
        json_close_object(json);
    }
    json_close_array(json);
}

bool memory_answer(UNUSED struct session *session, const struct request *request,
                   const struct selection *selection, struct json *json, struct error *error) {
    summaries_keep(selection->trace);
    struct memory_chart chart;
    bool made =
        memory_chart_make(&chart, selection, request->query.measure, request->columns, error);
    if (made) {
        json_open_object(json, NULL);
        columns_json(json, &chart.columns);
        json_flag(json, "is_regions", selection->account == ACCOUNT_REGIONS);
        write_totals(json, &chart);
        write_layers(json, &chart);
        json_close_object(json);
    }
    memory_chart_clear(&chart);
    return made;
}
