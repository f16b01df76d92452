#include "trace/change_writer.h"

enum {
    SEARCHED_SUMS = 16
};

void change_writer_write_sums(struct change_writer *writer) {
    size_t count = writer->sums.count;
    writer->sums.count = 0;
    change_writer_set_time(writer, writer->sums_time);
    for (const struct trace_holding *sum = writer->sums.items; count--; sum++)
        change_writer_amount(writer, CHANGE_AMOUNT, ACCOUNT_REGIONS, sum->class, &sum->amount);
    if (writer->sum_of_class.count)
        map_clear(&writer->sum_of_class);
}

void change_writer_sum_at(struct change_writer *writer, uint64_t time) {
    if (time / CHANGE_TICK_NS > writer->sums_time / CHANGE_TICK_NS)
        change_writer_end_sums(writer);
    writer->sums_time = time;
}

void change_writer_sum(struct change_writer *writer, uint32_t class,
                       const struct trace_amount *gain) {
    size_t position = 0;
    while (position < writer->sums.count && position < SEARCHED_SUMS &&
           writer->sums.items[position].class != class)
        position++;
    if (position == SEARCHED_SUMS) {
        position = map_get(&writer->sum_of_class, class);
        if (!position)
            map_put(&writer->sum_of_class, class, position = writer->sums.count + 1);
        position--;
    }
    if (position == writer->sums.count)
        ARRAY_PUSH(writer->sums, {.class = class});
    trace_amount_add(&writer->sums.items[position].amount, gain, 1);
}
