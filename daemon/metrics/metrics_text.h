/* Lines of Prometheus's text format. */
#ifndef DAEMON_METRICS_METRICS_TEXT_H
#define DAEMON_METRICS_METRICS_TEXT_H

#include <stdio.h>

/* The name lacks the prefix `heapsample_`. One that ends in `_total` is a counter, and any other a gauge. */
struct metrics_family {
    const char *name, *help;
};

/* Comes once, before all of the family's series. */
void metrics_text_family(FILE *out, const struct metrics_family *family);

/* `labels` is from metrics_text_labels, or empty. A value that is not finite is unknown, and gets no line. */
void metrics_text_series(FILE *out, const struct metrics_family *family, const char *labels, double value);

/* A new string: the labels of `before`, then pairs of a name and a value in valid UTF-8, up to a NULL. */
char *metrics_text_labels(const char *before, ...) __attribute__((sentinel));

#endif
