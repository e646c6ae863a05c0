/* Numbers as people read them. The text is returned by value, so `units_size(n).text` can be an argument. */
#ifndef TOOLS_CLI_UNITS_H
#define TOOLS_CLI_UNITS_H

#include "profile/query/summary.h"

enum {
    UNITS_FEW_SAMPLES = 5 /* with fewer, only an upper bound is worth showing */
};

struct words {
    char text[64];
};

/* As printf would print it, cut to fit. Not for names, which may be long. */
struct words units_words(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* 512 B, 1.5 KiB, 120 MiB */
struct words units_size(double bytes);

/* 120 ± 16 MiB; "at most 2.0 MiB" from few samples; the plain size when it is exact */
struct words units_estimate(double bytes, double error, uint64_t samples);

/* The same for a sum of samples, with `basis` as for estimate_error, and for a summary's total. */
struct words units_sum(const struct estimate *sum, const struct estimate *basis);
struct words units_total(struct summary_total total);

/* -120 ± 16 MiB, and with `plus` +120 ± 16 MiB. The error may be larger than the change. */
struct words units_change(double bytes, double error, bool plus);

/* The time that a rate is given for: about as long as the time over which it was measured, or shorter. */
struct units_period {
    double hours;
    const char *each, *title; /* "a minute" and "PER MINUTE" */
};

struct units_period units_period_of(double window_ms);

/* 120 ± 16 MiB a minute */
struct words units_rate(double bytes_per_hour, double error, double window_ms);

/* 950, 1.2k, 34M */
struct words units_count(double count);

/* 1,234,567 */
struct words units_whole(uint64_t count);

/* 37%, <1%, or - for no part */
struct words units_share(double part, double whole);

/* 250 ms, 4.2 s, 12 min, 3.5 h, 2.0 days */
struct words units_duration(double ms);

/* 2025-03-01 14:05:09 UTC, in the local zone */
struct words units_time(int64_t ms);

/* ▁▂▄▆█ or _.=*#, twelve wide, from `base` up to the largest of the values. There must be at least one. */
struct words units_sparkline(const double *values, size_t count, double base, bool unicode);

#endif
