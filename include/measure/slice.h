/* Measures what spans reports, from one rank's slice of the trace: the time of GPUs, which ranks
 * may share, and the copies beside messages. Of the other slices it needs only some extremes. */
#ifndef NSYS2PRV_MEASURE_SLICE_H
#define NSYS2PRV_MEASURE_SLICE_H

#include "measure/measures.h"

enum copy_way { COPY_TO_HOST, COPY_TO_DEVICE, COPY_ANY, COPY_WAY_COUNT };

struct slice_meter {
    struct measures *measures;
    bool follows_messages; /* only if the trace has copies too */
    uint8_t *layout_kinds; /* their categories */
    ARRAY(struct slice_item) items;
    ARRAY(struct slice_item) in_flight; /* messages of earlier rounds that have met no copy yet */
};

void slice_meter_init(struct slice_meter *meter, struct measures *measures);

/* Takes the slice's records in order. */
void slice_meter_note(struct slice_meter *meter, const struct record *record);

/* `ends` has two entries for each GPU: when its last kernel and its last work end. The first gives
 * those of this slice. The second takes those of the whole trace before it. */
void slice_meter_ends(const struct slice_meter *meter, int64_t *ends);
void slice_meter_cover(struct slice_meter *meter, const int64_t *ends);

/* The last different sizes that a task copied to its host, the latest first, and then zeros. */
enum { RECENT_SIZE_COUNT = 16 };
struct recent_sizes {
    int64_t of[RECENT_SIZE_COUNT];
};

/* Makes `later` what it would be had the copies of `earlier` come before its own. */
void recent_sizes_join(const struct recent_sizes *earlier, struct recent_sizes *later);

/* `sizes` has an entry for each task. The first gives those of this slice. The second takes, and
 * spoils, those of the trace before it, and settles the messages that the program has thus copied
 * itself. */
void slice_meter_sizes(const struct slice_meter *meter, struct recent_sizes *sizes);
void slice_meter_look_back(struct slice_meter *meter, struct recent_sizes *sizes);

/* `starts` has an entry for each task and way: when its first copy starts, or INT64_MAX. The first
 * gives those of this slice. The second takes, and spoils, those of the round's later slices. */
void slice_meter_starts(const struct slice_meter *meter, int64_t *starts);
void slice_meter_follow(struct slice_meter *meter, int64_t *starts);

/* For the messages of earlier rounds, given the starts of this whole round. Later rounds hold
 * nothing before `horizon`. */
void slice_meter_catch_up(struct slice_meter *meter, const int64_t *starts, int64_t horizon);

void slice_meter_free(struct slice_meter *meter);

#endif
