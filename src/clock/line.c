#include "clock/line.h"

/* A drift that is open by more than this is worse than none: crystals do better. */
static const double USUAL_DRIFT = 100e-6;

static double width_at(const struct envelope *envelope, size_t host, size_t knot)
{
    struct range range = envelope_at(envelope, host, knot);
    return (double)(range.high - range.low);
}

double line_drift_doubt(const struct envelope *envelope, size_t host)
{
    enum { BLOCKS = 64 };
    size_t narrowest[BLOCKS];
    size_t count = LESSER(BLOCKS, envelope->knots);
    for (size_t i = 0; i < count; i++) {
        narrowest[i] = i * envelope->knots / count;
        for (size_t j = narrowest[i]; j < (i + 1) * envelope->knots / count; j++) {
            if (width_at(envelope, host, j) < width_at(envelope, host, narrowest[i]))
                narrowest[i] = j;
        }
    }

    double doubt = GREATEST_DRIFT;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            double widths =
                width_at(envelope, host, narrowest[i]) + width_at(envelope, host, narrowest[j]);
            int64_t apart = (int64_t)(narrowest[i] - narrowest[j]) << envelope->curves[host].shift;
            doubt = LESSER(doubt, widths / 2 / (double)apart);
        }
    }
    return doubt;
}

/* Far from any link the middle only repeats the old curve, so weights fall steeply with the width.
 */
static double weight_at(const struct envelope *envelope, size_t host, size_t knot)
{
    enum { NOISE_NS = 100 };
    double width = width_at(envelope, host, knot) + NOISE_NS;
    return 1 / (width * width * width * width);
}

static double middle_at(const struct envelope *envelope, size_t host, size_t knot, int64_t base)
{
    return (double)(envelope->curves[host].offsets[knot] - base +
                    range_middle(envelope_at(envelope, host, knot)));
}

void line_fit(struct envelope *envelope, size_t host, double drift_doubt)
{
    if (!range_is_closed(envelope_at(envelope, host, 0)))
        return;
    int64_t *offsets = envelope->curves[host].offsets;
    int64_t base = offsets[0];
    double weights = 0;
    double centre = 0;
    double level = 0;
    for (size_t j = 0; j < envelope->knots; j++) {
        double weight = weight_at(envelope, host, j);
        weights += weight;
        centre += weight * (double)j;
        level += weight * middle_at(envelope, host, j, base);
    }
    centre /= weights;
    level /= weights;

    double spread = 0;
    double rise = 0;
    for (size_t j = 0; j < envelope->knots; j++) {
        double lever = weight_at(envelope, host, j) * ((double)j - centre);
        spread += lever * ((double)j - centre);
        rise += lever * (middle_at(envelope, host, j, base) - level);
    }
    double disbelief = drift_doubt * drift_doubt / (USUAL_DRIFT * USUAL_DRIFT);
    double slope = spread > 0 ? rise / spread / (1 + disbelief * disbelief) : 0;
    for (size_t j = 0; j < envelope->knots; j++)
        offsets[j] = base + (int64_t)(level + slope * ((double)j - centre));
}
