/*
 * Writes HPROF records to a file, pipe or socket, without seeking and in bounded memory. The first error sticks: later
 * calls do nothing, and hprof_writer_finish returns it. SIGPIPE from a pipe is the caller's to ignore.
 */
#ifndef HPROFW_WRITER_H
#define HPROFW_WRITER_H

#include "hprofw/format.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    HPROF_SEGMENT_LIMIT = 1 << 20
};

struct hprof_writer_options {
    uint64_t time_ms;
    bool gzip;
    bool measure;         /* count the bytes and write none */
    size_t segment_limit; /* 0 for HPROF_SEGMENT_LIMIT, which is also the most */
};

struct hprof_writer;

/* Starts with the header. NULL when memory runs out. */
struct hprof_writer *hprof_writer_new(int fd, struct hprof_writer_options options);

/* Flushes and frees the writer, and leaves its descriptor open. Returns 0, or the errno of the first failure. */
int hprof_writer_finish(struct hprof_writer *writer);

/* The bytes so far, before compression. */
uint64_t hprof_writer_size(const struct hprof_writer *writer);

/* Starts a record. A body that turns out not to have `length` bytes is EINVAL, and one over 4 GiB is EOVERFLOW. */
void hprof_put_record(struct hprof_writer *writer, enum hprof_tag tag, uint64_t length);

/* The same for a sub-record. It starts a segment when the last has no room; one over the limit gets its own. */
void hprof_put_subrecord(struct hprof_writer *writer, enum hprof_subtag tag, uint64_t length);

/* The low `size` bytes of `value`, from 1 to 8 of them. */
void hprof_put(struct hprof_writer *writer, size_t size, uint64_t value);
void hprof_put_id(struct hprof_writer *writer, uint64_t id);
void hprof_put_float(struct hprof_writer *writer, float value);
void hprof_put_double(struct hprof_writer *writer, double value);
void hprof_put_bytes(struct hprof_writer *writer, const void *bytes, size_t size);

#endif
