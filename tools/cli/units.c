#include "tools/cli/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const char *const size_units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

enum {
    LARGEST_UNIT = 6,
    SPARK_WIDTH = 12,
    SPARK_LEVELS = 8,
};

struct words units_words(const char *format, ...)
{
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

/* Divides by `step` until three digits are enough, and returns how often. */
static int scale(double *value, double step)
{
    int unit = 0;
    for (; *value >= 999.5 && unit < LARGEST_UNIT; unit++)
        *value /= step;
    return unit;
}

static int decimals(double value, int unit)
{
    return unit > 0 && value < 9.95;
}

struct words units_size(double bytes)
{
    int unit = scale(&bytes, 1024);
    return units_words("%.*f %s", decimals(bytes, unit), bytes, size_units[unit]);
}

static struct words with_error(double bytes, double error)
{
    if (error < 0.5)
        return units_size(bytes);
    double larger = fmax(bytes, error);
    int unit = scale(&larger, 1024);
    bytes = ldexp(bytes, -10 * unit);
    error = ldexp(error, -10 * unit);
    int places = unit > 0 && error < 0.095 ? 2 : decimals(fmin(larger, 10 * error), unit);
    /* An error too small to show is rounded up, since 0 would claim an exact figure. */
    return units_words("%.*f ± %.*f %s", places, bytes, places, fmax(error, pow(10, -places)), size_units[unit]);
}

struct words units_estimate(double bytes, double error, uint64_t samples)
{
    if (error >= 0.5 && (samples < UNITS_FEW_SAMPLES || error >= bytes))
        return units_words("at most %s", units_size(bytes + error).text);
    return with_error(bytes, error);
}

struct words units_sum(const struct estimate *sum, const struct estimate *basis)
{
    return units_estimate(sum->bytes, estimate_error(sum, basis), sum->samples);
}

struct words units_total(struct summary_total total)
{
    return units_estimate((double)total.bytes, (double)total.error, (uint64_t)total.samples);
}

struct words units_change(double bytes, double error, bool plus)
{
    struct words size = with_error(fabs(bytes), error);
    bool shows_as_zero = size.text[strspn(size.text, "0.")] == ' ';
    return units_words("%s%s", shows_as_zero ? "" : bytes < 0 ? "-" : plus ? "+" : "", size.text);
}

struct units_period units_period_of(double window_ms)
{
    if (window_ms < 30e3)
        return (struct units_period){1.0 / 3600, "a second", "PER SECOND"};
    return window_ms < 3600e3 ? (struct units_period){1.0 / 60, "a minute", "PER MINUTE"}
                              : (struct units_period){1, "an hour", "PER HOUR"};
}

struct words units_rate(double bytes_per_hour, double error, double window_ms)
{
    struct units_period period = units_period_of(window_ms);
    return units_words("%s %s", units_change(bytes_per_hour * period.hours, error * period.hours, false).text,
                       period.each);
}

struct words units_count(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    int unit = scale(&count, 1000);
    return units_words("%.*f%s", decimals(count, unit), count, units[unit]);
}

struct words units_whole(uint64_t count)
{
    if (count < 1000)
        return units_words("%u", (unsigned)count);
    return units_words("%.32s,%03u", units_whole(count / 1000).text, (unsigned)(count % 1000));
}

struct words units_share(double part, double whole)
{
    if (part <= 0 || whole <= 0)
        return units_words("-");
    return part < whole / 100 ? units_words("<1%%") : units_words("%.0f%%", 100 * part / whole);
}

struct words units_duration(double ms)
{
    static const struct {
        const char *name;
        double ms, below;
    } units[] = {
        {"ms", 1, 999.5}, {"s", 1e3, 99.5}, {"min", 60e3, 99.5}, {"h", 3600e3, 47.5}, {"days", 86400e3, INFINITY},
    };
    int unit = 0;
    ms = ms > 0 ? fmin(ms, 0x1p63) : 0;
    while (ms / units[unit].ms >= units[unit].below)
        unit++;
    double value = ms / units[unit].ms;
    return units_words("%.*f %s", decimals(value, unit), value, units[unit].name);
}

struct words units_time(int64_t ms)
{
    struct words words = {"unknown"};
    time_t seconds = (time_t)(ms / 1000);
    struct tm local;
    if (ms > 0 && localtime_r(&seconds, &local))
        strftime(words.text, sizeof words.text, "%F %T %Z", &local);
    return words;
}

struct words units_sparkline(const double *values, size_t count, double base, bool unicode)
{
    static const char *const levels[][SPARK_LEVELS] = {{"_", ".", ":", "-", "=", "+", "*", "#"},
                                                       {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
    double top = base;
    for (size_t i = 0; i < count; i++)
        top = fmax(top, values[i]);
    struct words words = {""};
    char *end = words.text;
    for (size_t i = 0; i < SPARK_WIDTH; i++) {
        double share = top > base ? (values[i * (count - 1) / (SPARK_WIDTH - 1)] - base) / (top - base) : 0;
        end = stpcpy(end, levels[unicode][share > 0 ? lround(fmin(share, 1) * (SPARK_LEVELS - 1)) : 0]);
    }
    return words;
}
