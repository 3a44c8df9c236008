#include "unit.h"

#include "clock/fit.h"
#include "translate/mpi_sync.h"

static const int64_t MS = 1000000;

static struct clock_fit fit_bounds(int64_t low, int64_t high)
{
    struct offset_bounds bounds = {.low = low, .negated_high = -high, .calls = 1};
    return clock_fit_offset(&bounds, &NO_BOUNDS, 1000 * MS);
}

TEST(calls_narrow_the_bounds_from_both_sides)
{
    struct offset_bounds bounds = NO_BOUNDS;
    bounds_add_call(&bounds, (struct visit){100, 110}, (struct visit){1000, 1110});
    bounds_add_call(&bounds, (struct visit){200, 310}, (struct visit){1300, 1310});
    struct clock_fit fit = clock_fit_offset(&bounds, &NO_BOUNDS, 0);
    assert_signed_equal(fit.low, -1010);
    assert_signed_equal(fit.high, -990);
    assert_signed_equal(fit.offset, -1000);
    assert_signed_equal(fit.calls, 2);
}

TEST(wide_bounds_keep_close_to_the_wall_clock)
{
    assert_signed_equal(fit_bounds(-MS, 60 * MS).offset, 0);
    assert_signed_equal(fit_bounds(MS, 60 * MS).offset, 2 * MS);
    assert_signed_equal(fit_bounds(-60 * MS, -MS).offset, -2 * MS);
    assert_signed_equal(fit_bounds(5000 * MS, 5060 * MS).offset, 5030 * MS);
}

TEST(drift_explains_a_small_contradiction_only)
{
    struct clock_fit drifted = fit_bounds(7 * MS + 20000, 7 * MS - 20000);
    assert_signed_equal(drifted.offset, 7 * MS);
    assert_false(drifted.contradicted);

    struct clock_fit impossible = fit_bounds(9 * MS, 5 * MS);
    assert_signed_equal(impossible.offset, 0);
    assert_true(impossible.contradicted);
    assert_int_equal(impossible.evidence, EVIDENCE_NONE);
}

TEST(sampled_collectives_fill_the_slots_in_order)
{
    uint32_t expected = SYNC_SLOT_INIT + 1;
    for (uint64_t ordinal = 0; ordinal < 1 << 20; ordinal++) {
        if (mpi_sync_slot(ordinal) != NO_INDEX)
            assert_int_equal(mpi_sync_slot(ordinal), expected++);
    }
    assert_int_equal(expected, 1 + 512 + 11 * 256);
    assert_int_equal(mpi_sync_slot(UINT64_C(1) << 40), NO_INDEX);
}

static const struct capture CAPTURE = {
    .duration = 1000, .system_start = 500000000000, .analysis_start = NO_TIME};

static void assert_placed(const struct capture *capture, enum unended_form form, struct span stored,
                          struct span expected)
{
    enum reason reason = REASON_COUNT;
    assert_true(times_place(capture, form, &stored, &reason));
    assert_signed_equal(stored.start, expected.start);
    assert_signed_equal(stored.end, expected.end);
}

TEST(an_event_may_end_just_after_the_recording)
{
    assert_placed(&CAPTURE, UNENDED_BOTH, (struct span){900, 1100}, (struct span){900, 1100});
}

TEST(an_unended_push_may_begin_before_the_recording)
{
    struct span stored = {CAPTURE.system_start - 40, CAPTURE.system_start + 900};
    assert_placed(&CAPTURE, UNENDED_BOTH, stored, (struct span){-40, UNENDED});
}

TEST(the_analysis_start_stands_in_for_the_system_clock)
{
    struct capture old = {.time_shift = 7,
                          .duration = 1000,
                          .system_start = NO_TIME,
                          .analysis_start = CAPTURE.system_start};
    struct span stored = {old.analysis_start + 17, old.analysis_start + 907};
    assert_placed(&old, UNENDED_BOTH, stored, (struct span){10, UNENDED});
}

RUN_TESTS(cmocka_unit_test(calls_narrow_the_bounds_from_both_sides),
          cmocka_unit_test(wide_bounds_keep_close_to_the_wall_clock),
          cmocka_unit_test(drift_explains_a_small_contradiction_only),
          cmocka_unit_test(sampled_collectives_fill_the_slots_in_order),
          cmocka_unit_test(an_event_may_end_just_after_the_recording),
          cmocka_unit_test(an_unended_push_may_begin_before_the_recording),
          cmocka_unit_test(the_analysis_start_stands_in_for_the_system_clock))
