/* Bytes to records. The bytes may come from anyone: every length, count and weight is checked. */
#ifndef WIRE_DECODE_H
#define WIRE_DECODE_H

#include "wire/records.h"

/* Where a record's lists are unpacked. One serves any number of streams on a thread. */
struct wire_lists {
    uint64_t numbers[WIRE_DEPTH_MAX];
    float weights[WIRE_BATCH_MAX];
};

/* One stream's state. Starts zeroed, but for `lists`. */
struct wire_decoder {
    struct wire_lists *lists; /* NULL leaves a COMMAND without its samples, and makes any other list invalid */
    struct wire_delta previous;
    const char *error; /* why the last record was invalid; static */
};

enum wire_result {
    WIRE_DECODED,
    WIRE_SKIPPED,    /* a type from a later release */
    WIRE_INCOMPLETE, /* call again with more bytes */
    WIRE_INVALID,    /* the stream can't be read further */
};

/*
 * Reads the first record of `bytes`, and for DECODED and SKIPPED sets `*used` to its size. The record points into
 * `bytes` and the decoder's lists. A HELLO of a later version is decoded as far as its `version`.
 */
enum wire_result wire_decode(struct wire_decoder *decoder, const uint8_t *bytes, size_t size,
                             struct wire_record *record, size_t *used);

#endif
