/*
 * Reads HPROF records, gzipped or not, as a stream and in bounded memory. No read passes the end of its record. The
 * first failure sticks: from then on every number reads as 0, and no record has bytes left.
 */
#ifndef HPROFW_READER_H
#define HPROFW_READER_H

#include "hprofw/format.h"

#include <stdbool.h>
#include <stdint.h>

enum hprof_status {
    HPROF_OK,
    HPROF_UNREADABLE,    /* the system failed */
    HPROF_NOT_HPROF,     /* some other kind of file */
    HPROF_OTHER_DIALECT, /* HPROF, of another version or id size */
    HPROF_CUT_SHORT,
    HPROF_DAMAGED,
    HPROF_TOO_LARGE, /* over HPROF_READ_GIB_MAX, after decompression */
};

enum {
    HPROF_READ_GIB_MAX = 2
};

struct hprof_reader;

/* Reads the header from `fd`, which stays the caller's. NULL, with errno, when there is no memory or descriptor. */
struct hprof_reader *hprof_reader_new(int fd);
void hprof_reader_free(struct hprof_reader *reader);

enum hprof_status hprof_reader_status(const struct hprof_reader *reader);

/* What went wrong, for HPROF_UNREADABLE and HPROF_DAMAGED. */
const char *hprof_reader_problem(const struct hprof_reader *reader);

/* The bytes taken so far, after decompression. */
uint64_t hprof_reader_offset(const struct hprof_reader *reader);

/* Unless `sound`, fails as HPROF_DAMAGED with `problem`, which must outlive the reader. False after any failure. */
bool hprof_require(struct hprof_reader *reader, bool sound, const char *problem);

/* Skips the rest of the present record and starts the next. False on failure, and at the end of the input. */
bool hprof_get_record(struct hprof_reader *reader, unsigned *tag);

/* The bytes of the present record that are still unread. */
uint32_t hprof_left(const struct hprof_reader *reader);

/* A number of `size` bytes, at most 8. */
uint64_t hprof_get(struct hprof_reader *reader, size_t size);
uint64_t hprof_get_id(struct hprof_reader *reader);
float hprof_get_float(struct hprof_reader *reader);
double hprof_get_double(struct hprof_reader *reader);

/* False on failure. */
bool hprof_get_bytes(struct hprof_reader *reader, void *bytes, size_t size);
void hprof_skip(struct hprof_reader *reader, uint64_t size);

#endif
