#include "profile/leaks/trend.h"

#include <math.h>

static struct trend_sample sums_of_first(const struct trend *trend, size_t count)
{
    return count > 0 ? trend->samples[count - 1] : (struct trend_sample){0};
}

/* How many samples are both born by a time and numbered under a bound. */
static size_t count_before(const struct trend *trend, double time_ms, uint64_t below)
{
    size_t low = 0;
    for (size_t high = trend->sample_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (trend->samples[middle].birth_ms <= time_ms && trend->samples[middle].number < below)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t trend_born_by(const struct trend *trend, double time_ms)
{
    return count_before(trend, time_ms, trend->end.below);
}

struct trend_amount trend_survivors(const struct trend *trend, double from_ms, double to_ms)
{
    struct trend_amount before = sums_of_first(trend, trend_born_by(trend, from_ms)).sum;
    struct trend_amount after = sums_of_first(trend, trend_born_by(trend, to_ms)).sum;
    return (struct trend_amount){fmax(0, after.bytes - before.bytes), fmax(0, after.variance - before.variance)};
}

double trend_usual_pause_ms(const struct trend *trend, double from_ms)
{
    double longest = 0, second = 0;
    for (size_t i = trend_born_by(trend, from_ms) + 1, end = trend_born_by(trend, INFINITY); i < end; i++) {
        double pause = trend->samples[i].birth_ms - trend->samples[i - 1].birth_ms;
        second = fmax(second, fmin(longest, pause));
        longest = fmax(longest, pause);
    }
    return second;
}

static struct trend_sample kept_of(const struct trend *trend, const struct trend_reading *reading)
{
    return sums_of_first(trend, count_before(trend, INFINITY, reading->below));
}

double trend_lost(const struct trend *trend, const struct trend_reading *reading)
{
    return fmax(0, reading->live.bytes - kept_of(trend, reading).sum.bytes);
}

struct trend_amount trend_change(const struct trend *trend, const struct trend_reading *from)
{
    struct trend_sample kept = kept_of(trend, from);
    double born = fmax(0, trend->end.live.variance - kept.sum.variance);
    /* The cap may have raised the kept samples' weights before the reading or after it; after is the noisier. */
    double died = fmax(0, from->live.variance - (kept.sum.variance - kept.raised_variance));
    /* Large objects are sampled without noise, but those that come and go differ in number from moment to moment. */
    double lost = trend_lost(trend, from), turnover = 2 * lost * fmin(lost, from->largest);
    return (struct trend_amount){trend->end.live.bytes - from->live.bytes,
                                 born + died + kept.raised_variance + turnover};
}

static struct trend_reading reading_from_ages(const struct trend *trend, double time_ms)
{
    size_t born = time_ms > trend->start_ms ? trend_born_by(trend, time_ms) : 0;
    struct trend_reading reading = {.time_ms = time_ms, .live = sums_of_first(trend, born).sum};
    reading.below = born > 0 ? trend->samples[born - 1].number + 1 : 0;
    if (time_ms <= trend->start_ms)
        return reading;
    struct trend_amount since = trend_survivors(trend, time_ms, INFINITY);
    struct trend_amount lost = trend->dead.bytes < since.bytes ? trend->dead : since;
    reading.live.bytes += lost.bytes;
    reading.live.variance += lost.variance;
    return reading;
}

struct trend_reading trend_reading_near(const struct trend *trend, double time_ms, double slack_ms)
{
    struct trend_reading best = reading_from_ages(trend, time_ms);
    if (time_ms <= trend->start_ms || trend->dead.bytes <= trend_survivors(trend, time_ms, INFINITY).bytes / 20)
        return best;
    double best_distance = INFINITY;
    for (size_t i = 0; i < trend->reading_count; i++) {
        const struct trend_reading *reading = &trend->readings[i];
        double distance = fabs(reading->time_ms - time_ms);
        bool better = reading->confirmed == best.confirmed ? distance < best_distance : reading->confirmed;
        if (distance <= slack_ms && better) {
            best = *reading;
            best_distance = distance;
        }
    }
    return best;
}

bool trend_cut(struct trend *trend, double time_ms)
{
    for (size_t i = trend->reading_count; i-- > 0;) {
        if (!trend->readings[i].confirmed || trend->readings[i].largest_ms > time_ms)
            continue;
        trend->end = trend->readings[i];
        trend->reading_count = i;
        trend->examined_ms = trend->end.time_ms;
        trend->last_birth_ms = sums_of_first(trend, trend_born_by(trend, INFINITY)).birth_ms;
        trend->now_ms = trend->end.largest_ms;
        trend->idle_ms = trend->examined_ms - trend->last_birth_ms;
        return true;
    }
    return false;
}
