/* Numbers, sizes and times as people write them. Nothing here depends on the locale, which in a JVM is not ours. */
#ifndef WIRE_QUANTITY_H
#define WIRE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Reads decimal digits and nothing else. False when the text is anything else, or more than `most`. */
bool wire_parse_count(const char *text, uint64_t most, uint64_t *count);

/* Whole bytes, or a number with k, m, g or t, which are powers of 1024: 512k, 1.5g, 4Gi, 2 MB. */
bool wire_parse_size(const char *text, uint64_t most, uint64_t *bytes);

/* Numbers with units, the larger first: 90s, 1.5h, 1h30m, 2 weeks. Only zero needs no unit. */
bool wire_parse_time(const char *text, uint64_t most, uint64_t *ms);

/* To end the error about a refused size or time: why it has two readings, after a semicolon, or else nothing. */
const char *wire_size_doubt(const char *text);
const char *wire_time_doubt(const char *text, uint64_t most);

struct wire_unit {
    const char *name; /* to print */
    uint64_t worth;
    const char *spellings; /* to read, in lower case and each followed by a space */
};

/* In bytes and in milliseconds, largest first, up to a NULL name. */
extern const struct wire_unit wire_size_units[], wire_time_units[];

#endif
