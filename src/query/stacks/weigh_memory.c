// Profiles of memory changes: each kind brings a replay to the state that it is about.
#include "query/memory/tape_player.h"
#include "query/stacks/weighing.h"
#include "query/summaries.h"

static bool sum_gains(struct replay *replay, const struct selection *selection,
                      struct error *error) {
    if (!replay_go_to(replay, selection->from, error))
        return false;
    replay_forget(replay);
    return replay_until(replay, selection->to, error);
}

static int64_t block_maximum(const struct replay *replay, const struct selection *selection,
                             size_t block) {
    const struct block_header *header = &replay->index.blocks.items[block].changes->header;
    return (int64_t)header->maximum[selection->account][replay->measure];
}

// A height that the peak is known to reach, from the headers of the blocks from `first` on that end
// inside the range.
static int64_t known_height(const struct replay *replay, const struct selection *selection,
                            size_t first) {
    int64_t height = 0;
    for (size_t block = first; block < replay->index.blocks.count; block++)
        if (replay->index.blocks.items[block].changes->header.last_time < selection->to &&
            block_maximum(replay, selection, block) > height)
            height = block_maximum(replay, selection, block);
    return height;
}

// Leaves the first highest point of the range in `highest`. A block is decoded only if its header
// allows it to hold that point, or if it lies between a checkpoint and one that does.
static bool find_peak(struct replay *replay, const struct selection *selection,
                      struct error *error) {
    if (!replay_go_to(replay, selection->from, error))
        return false;
    size_t offset = (size_t)(replay->reader.bytes.next - replay->index.payload.items);
    replay->highest =
        (struct replay_point){(int64_t)replay->total, selection->from, replay->opened - 1, offset};
    if (!replay_block_until(replay, selection->to, error))
        return false;
    int64_t height = known_height(replay, selection, replay->opened);
    for (size_t block = replay->opened; block < replay->index.blocks.count; block++) {
        if (replay->index.blocks.items[block].changes->header.first_time >= selection->to)
            break;
        int64_t maximum = block_maximum(replay, selection, block);
        if (replay->is_whole_account && (maximum < height || maximum <= replay->highest.total))
            continue;
        if (!replay_seek(replay, block, error) || !replay_block_until(replay, selection->to, error))
            return false;
    }
    return true;
}

static bool go_to_peak(struct replay *replay, const struct selection *selection, uint64_t *time,
                       struct error *error) {
    if (!find_peak(replay, selection, error))
        return false;
    struct replay_point peak = replay->highest;
    *time = peak.time;
    replay->highest.total = INT64_MAX;
    return replay_seek_point(replay, peak, error);
}

static void add_held(struct profile *profile, const struct trace_class *row,
                     struct replay_sum held) {
    profile_add(profile, (struct profile_entry){row->context, row->stack, row->label,
                                                .value = positive_part(held.bytes),
                                                .count = positive_part(held.blocks)});
}

static void add_classes(struct profile *profile, const struct replay *replay) {
    const struct trace *trace = profile->trace;
    for (uint32_t class = 1; class < trace->classes.count; class ++)
        if (replay->is_selected[class])
            add_held(profile, &trace->classes.items[class], replay_held(replay, class));
}

static bool play_kind(struct replay *replay, struct profile *profile,
                      const struct selection *selection, const char *kind, struct error *error) {
    if (strcmp(kind, KIND_PEAK) == 0)
        profile->peak_time = selection->from;
    if (!replay->index.blocks.count)
        return true;
    if (strcmp(kind, KIND_ALLOC) == 0)
        return sum_gains(replay, selection, error);
    if (strcmp(kind, KIND_PEAK) == 0)
        return go_to_peak(replay, selection, &profile->peak_time, error);
    return replay_go_to(replay, selection->to, error);
}

static void add_to_family(uint32_t family, struct replay_sum sum, bool is_amount, void *state) {
    (void)is_amount;
    struct replay_sum *held = (struct replay_sum *)state + family;
    held->bytes += sum.bytes;
    held->blocks += sum.blocks;
}

static void add_families(struct profile *profile, const struct tape_player *player,
                         enum replay_mode mode, enum trace_measure measure) {
    const struct selection *selection = player->selection;
    size_t first = mode == REPLAY_GAINS ? tape_position(player->track, selection->from) : 0;
    size_t end = tape_position(player->track, selection->to);
    if (strcmp(profile->kind, KIND_PEAK) == 0) {
        struct tape_peak peak = tape_player_peak(player, measure);
        profile->peak_time = peak.time;
        end = peak.position;
    }
    struct replay_sum *held = allocate_zeroed(player->tape->families.count, sizeof *held);
    tape_player_visit(player, first, end, mode, measure, add_to_family, held);
    for (size_t family = 1; family < player->tape->families.count; family++)
        add_held(profile, &player->tape->families.items[family], held[family]);
    free(held);
}

static bool weigh_tape(struct profile *profile, const struct selection *selection,
                       enum replay_mode mode, enum trace_measure measure, struct error *error) {
    struct tape_player player;
    bool played = tape_player_make(&player, selection, error);
    if (played)
        add_families(profile, &player, mode, measure);
    tape_player_clear(&player);
    return played;
}

bool weigh_memory(struct profile *profile, const struct selection *selection,
                  const struct query *query, struct error *error) {
    const char *kind = query_kind(query);
    profile->unit = QUANTITY_BYTES;
    profile->counted = "blocks";
    if (query->weight == WEIGHT_TIME)
        return error_set(error, "the kind %s has no time to weigh; try --weight count", kind);
    if (query->measure == MEASURE_BACKING && selection->account == ACCOUNT_PROCESS)
        return error_set(error, "a process's backing is its resident size, which has no stacks; "
                                "'wick units' shows it, and --measure allocated comes closest");
    enum replay_mode mode = strcmp(kind, KIND_ALLOC) == 0 ? REPLAY_GAINS : REPLAY_LIVE;
    if (strcmp(kind, KIND_LIVE) == 0 && selection->reaches_end)
        mode = REPLAY_NEVER_FREED;
    if (summaries_tape(selection->trace))
        return weigh_tape(profile, selection, mode, query->measure, error);
    struct replay replay = replay_make(selection, mode, query->measure);
    bool played = play_kind(&replay, profile, selection, kind, error);
    if (played)
        add_classes(profile, &replay);
    replay_clear(&replay);
    return played;
}
