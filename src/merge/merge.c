#include "merge/merge.h"

#include "merge/measuring.h"
#include "merge/slices.h"
#include "parallel/gzip.h"
#include "paraver/prv.h"

/* Changing this changes the bytes of a compressed trace. */
enum { RECORDS_PER_GZIP_BLOCK = 2048 };

struct merge {
    const struct team *team;
    struct job *job;
    struct shared_file *file;
    struct window window;
    struct slicing slicing;
    int64_t *sent_sizes;
    struct parcels slice; /* a sorted run from each other rank */
    struct prv_formatter formatter;
    struct buffer text;
    struct gzip *gzip; /* or NULL */
    struct merge_load *load;
    struct measuring measuring;
};

static int exchange_slices(struct merge *merge)
{
    for (int rank = 0; rank < merge->team->size; rank++)
        merge->sent_sizes[rank] =
            (int64_t)(window_offset(&merge->window, merge->slicing.cuts[rank + 1]) -
                      window_offset(&merge->window, merge->slicing.cuts[rank]));
    merge->load->bytes_sent +=
        (int64_t)window_offset(&merge->window, merge->slicing.cuts[merge->team->size]) -
        merge->sent_sizes[merge->team->rank];
    return team_exchange_with_others(merge->team, merge->window.records.bytes, merge->sent_sizes,
                                     &merge->slice, merge->file->error);
}

static void end_block(struct merge *merge)
{
    if (merge->gzip != NULL) {
        gzip_add_block(merge->gzip, &merge->text);
        merge->text.size = 0;
    }
}

/* A node writes to a file for one rank at a time, so half of the ranks read first. */
static int write_text_and_refill(struct merge *merge)
{
    bool filled = true;
    if (merge->gzip != NULL) {
        end_block(merge);
        filled = gzip_append(merge->gzip) == 0 && window_fill(&merge->window) == 0;
    } else {
        struct file_place place = shared_file_reserve(merge->file, merge->text.size);
        bool reads_first = merge->team->rank % 2 == 1;
        if (reads_first)
            filled = window_fill(&merge->window) == 0;
        shared_file_write(merge->file, place, &merge->text);
        if (!reads_first)
            filled = window_fill(&merge->window) == 0;
        merge->text.size = 0;
    }
    return team_agree(merge->team, merge->file->error) == 0 && filled ? 0 : -1;
}

/* What one rank gave to the slice. */
struct run {
    const char *next, *end;
};

static const struct record *head_of(const struct run *run)
{
    return (const struct record *)run->next;
}

/* Returns one for each rank. This rank's own is still in its window. */
static struct run *list_runs(const struct merge *merge)
{
    const struct team *team = merge->team;
    struct run *runs = memory_zeroed((size_t)team->size, sizeof *runs);
    const char *received = merge->slice.bytes.bytes;
    for (int rank = 0; rank < team->size; received = runs[rank++].end)
        runs[rank] = (struct run){received, received + merge->slice.sizes[rank]};
    if (merge->sent_sizes[team->rank] > 0) {
        const char *own = buffer_at(&merge->window.records,
                                    window_offset(&merge->window, merge->slicing.cuts[team->rank]));
        runs[team->rank] = (struct run){own, own + merge->sent_sizes[team->rank]};
    }
    return runs;
}

/* Returns the time of its last record, or 0. */
static int64_t format_slice(struct merge *merge)
{
    struct run *runs = list_runs(merge);
    struct heap heads = {0};
    for (size_t rank = 0; rank < (size_t)merge->team->size; rank++) {
        if (runs[rank].next < runs[rank].end)
            heap_push(&heads, record_key(head_of(&runs[rank])), rank);
    }

    int64_t last_time = 0;
    for (size_t count = 1; heap_top(&heads) != NULL; count++) {
        struct run *run = &runs[heap_top(&heads)->index];
        const struct record *record = head_of(run);
        prv_format_record(&merge->formatter, record, &merge->text, merge->job->bytes);
        slice_meter_note(&merge->measuring.slice, record);
        last_time = record->time;
        merge->load->records++;
        if (count % RECORDS_PER_GZIP_BLOCK == 0)
            end_block(merge);
        run->next += record_size(record);
        if (run->next == run->end)
            heap_pop(&heads);
        else if (heads.entries.count > 1)
            heap_rekey_top(&heads, record_key(head_of(run)));
    }
    heap_free(&heads);
    free(runs);
    return last_time;
}

static int write_rounds(struct merge *merge, struct progress *progress)
{
    int64_t total = team_reduce_one(merge->team, MPI_SUM, merge->window.total);
    progress_phase(progress, "writing the trace", total, "records");

    int64_t written = 0;
    while (true) {
        if (write_text_and_refill(merge) < 0)
            return -1;
        int64_t done = written + team_reduce_one(merge->team, MPI_SUM, merge->window.skipped);
        progress_set(progress, done);
        if (done >= total)
            break;
        written += slices_cut(merge->team, &merge->window, &merge->slicing);
        if (exchange_slices(merge) < 0)
            return -1;
        measuring_end_round(&merge->measuring, format_slice(merge));
        window_drop(&merge->window, merge->slicing.cuts[merge->team->size]);
    }
    if (written == 0)
        return fail(merge->file->error, STATUS_USAGE,
                    "%s: the cuts leave no event, and Paraver opens no empty trace. Cut less.",
                    merge->file->shown_path);
    return merge->gzip != NULL ? gzip_finish(merge->gzip) : 0;
}

/* What only the rank that read a stage has counted. */
static void share_counts(const struct team *team, struct job *job)
{
    ARRAY(int64_t *) places = {0};
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        array_push(&places, &member->clipped);
        for (size_t j = 0; job->is_cut && j < (size_t)CUT_REASON_COUNT * PART_COUNT; j++)
            array_push(&places, &member->cut[j / PART_COUNT][j % PART_COUNT]);
        for (size_t j = 0; j < member->report.samplings.count; j++) {
            struct repeats *repeats = &member->repeats[member->report.samplings.items[j].row];
            array_push(&places, &repeats->samples);
            array_push(&places, &repeats->values);
        }
    }
    int64_t *counts = memory_zeroed(places.count, sizeof *counts);
    for (size_t i = 0; i < places.count; i++)
        counts[i] = *places.items[i];
    team_reduce(team, MPI_SUM, counts, places.count);
    for (size_t i = 0; i < places.count; i++)
        *places.items[i] = counts[i];
    free(counts);
    array_free(&places);
    team_reduce(team, MPI_SUM, job->bytes, PART_COUNT);
    job_discount_repeated_samples(job);
    job_discount_cuts(job);
}

int merge_stages(struct job *job, struct measures *measures, struct shared_file *file,
                 struct merge_settings settings, struct progress *progress, struct merge_load *load)
{
    const struct team *team = file->team;
    struct gzip gzip = {0};
    struct merge merge = {
        .team = team,
        .job = job,
        .file = file,
        .slicing = {.source_count = window_source_count(job),
                    .block = settings.compress ? RECORDS_PER_GZIP_BLOCK : 1,
                    .cuts = memory_zeroed((size_t)team->size + 1, sizeof(size_t))},
        .sent_sizes = memory_zeroed((size_t)team->size, sizeof *merge.sent_sizes),
        .slice = parcels_for(team),
        .gzip = settings.compress ? &gzip : NULL,
        .load = load,
    };
    measuring_start(&merge.measuring, team, measures);
    prv_formatter_init(&merge.formatter, job);
    if (settings.compress)
        gzip_open(&gzip, file);
    if (team_leads(team))
        prv_format_header(job, &merge.text);

    bool opened = window_open(&merge.window, job, measures, settings.memory,
                              (size_t)merge.slicing.block, file->error) == 0;
    bool written =
        team_agree(team, file->error) == 0 && opened && write_rounds(&merge, progress) == 0;
    window_close(&merge.window);
    written = written && measuring_finish(&merge.measuring, file->error) == 0;
    if (written)
        share_counts(team, job);

    measuring_free(&merge.measuring);
    gzip_close(&gzip);
    prv_formatter_free(&merge.formatter);
    parcels_free(&merge.slice);
    buffer_free(&merge.text);
    free(merge.sent_sizes);
    free(merge.slicing.cuts);
    return written ? 0 : -1;
}
