#include "tools/report/report_figures.h"

#include <math.h>

/* Of too few samples, units_estimate gives only the upper bound. */
static uint64_t telling_samples(double bytes, double error, uint64_t samples)
{
    return bytes > error ? samples : 0;
}

static struct words estimate_words(double bytes, double error, uint64_t samples)
{
    return units_estimate(bytes, error, telling_samples(bytes, error, samples));
}

struct words report_figures_sum(const struct estimate *sum, const struct estimate *basis)
{
    return estimate_words(sum->bytes, estimate_error(sum, basis), sum->samples);
}

struct words report_figures_total(struct summary_total total)
{
    return estimate_words((double)total.bytes, (double)total.error, (uint64_t)total.samples);
}

struct words report_figures_column(const struct column *column, struct column_figure figure)
{
    figure.samples = telling_samples(figure.value, figure.error, figure.samples);
    return figure.blank ? units_words(REPORT_FIGURES_BLANK) : column->unit(figure);
}

struct words report_figures_change(double bytes, double error)
{
    if (error >= 0.5 && fabs(bytes) <= error)
        return units_words("within ± %s", units_size(error).text);
    return units_change(bytes, error, true);
}

struct words report_figures_rate(struct leaks_rate rate, double window_ms)
{
    struct units_period period = units_period_of(window_ms);
    return units_words("%s %s",
                       report_figures_change(rate.bytes_per_hour * period.hours, rate.error * period.hours).text,
                       period.each);
}
