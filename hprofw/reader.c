#include "hprofw/reader.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

enum {
    GZIP_FIRST_BYTE = 0x1F,
    FAMILY_LENGTH = sizeof "JAVA PROFILE " - 1, /* what all versions of the magic share */
};

struct hprof_reader {
    gzFile file; /* passes on what is not gzip as it is */
    enum hprof_status status;
    const char *problem;
    uint64_t passed; /* bytes before the buffer */
    uint32_t left;
    size_t next, end;
    uint8_t buffer[1 << 16];
};

static bool fail(struct hprof_reader *reader, enum hprof_status status, const char *problem)
{
    if (reader->status == HPROF_OK) {
        reader->status = status;
        reader->problem = problem;
    }
    reader->left = 0;
    return false;
}

bool hprof_require(struct hprof_reader *reader, bool sound, const char *problem)
{
    return sound ? reader->status == HPROF_OK : fail(reader, HPROF_DAMAGED, problem);
}

/* Whether a byte can be had. A clean end of the input is no failure. */
static bool fill(struct hprof_reader *reader)
{
    if (reader->next < reader->end)
        return true;
    int size = gzread(reader->file, reader->buffer, sizeof reader->buffer);
    if (size > 0 && reader->passed + reader->end >= (uint64_t)HPROF_READ_GIB_MAX << 30)
        return fail(reader, HPROF_TOO_LARGE, NULL);
    if (size > 0) {
        reader->passed += reader->end;
        reader->next = 0;
        reader->end = (size_t)size;
        return true;
    }
    int cause = errno;
    int code = Z_OK;
    gzerror(reader->file, &code);
    if (code == Z_ERRNO || code == Z_MEM_ERROR)
        return fail(reader, HPROF_UNREADABLE, strerror(cause));
    if (code == Z_BUF_ERROR)
        return fail(reader, HPROF_CUT_SHORT, NULL);
    hprof_require(reader, code == Z_OK, "its gzip data is corrupt");
    return false;
}

/* Drops the bytes when `bytes` is NULL. */
static bool take(struct hprof_reader *reader, uint8_t *bytes, uint64_t size)
{
    if (!hprof_require(reader, size <= reader->left, "a record is shorter than its contents"))
        return false;
    reader->left -= (uint32_t)size;
    while (size > 0) {
        if (!fill(reader))
            return fail(reader, HPROF_CUT_SHORT, NULL);
        size_t part = MIN(size, reader->end - reader->next);
        if (bytes)
            bytes = mempcpy(bytes, reader->buffer + reader->next, part);
        reader->next += part;
        size -= part;
    }
    return true;
}

bool hprof_get_bytes(struct hprof_reader *reader, void *bytes, size_t size)
{
    return take(reader, bytes, size);
}

void hprof_skip(struct hprof_reader *reader, uint64_t size)
{
    take(reader, NULL, size);
}

uint64_t hprof_get(struct hprof_reader *reader, size_t size)
{
    uint64_t word = 0;
    if (size <= reader->left && reader->end - reader->next >= sizeof word) {
        memcpy(&word, reader->buffer + reader->next, sizeof word);
        reader->next += size;
        reader->left -= (uint32_t)size;
    } else if (!take(reader, (uint8_t *)&word, size)) {
        return 0;
    }
    return size > 0 ? be64toh(word) >> (64 - 8 * size) : 0;
}

uint64_t hprof_get_id(struct hprof_reader *reader)
{
    return hprof_get(reader, HPROF_ID_SIZE);
}

float hprof_get_float(struct hprof_reader *reader)
{
    uint32_t bits = (uint32_t)hprof_get(reader, sizeof bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double hprof_get_double(struct hprof_reader *reader)
{
    uint64_t bits = hprof_get(reader, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool hprof_get_record(struct hprof_reader *reader, unsigned *tag)
{
    if (!take(reader, NULL, reader->left) || !fill(reader))
        return false;
    reader->left = HPROF_RECORD_HEAD_SIZE;
    *tag = (unsigned)hprof_get(reader, 1);
    hprof_skip(reader, 4);
    reader->left = (uint32_t)hprof_get(reader, 4);
    return reader->status == HPROF_OK;
}

static void read_header(struct hprof_reader *reader)
{
    reader->left = sizeof HPROF_MAGIC + 4 + 8;
    for (size_t i = 0; i < sizeof HPROF_MAGIC; i++) {
        uint64_t byte = hprof_get(reader, 1);
        if (i == 0 && byte == GZIP_FIRST_BYTE && !fill(reader)) /* too little for zlib to know it as gzip */
            fail(reader, HPROF_CUT_SHORT, NULL);
        if (byte != (uint8_t)HPROF_MAGIC[i])
            fail(reader, i < FAMILY_LENGTH ? HPROF_NOT_HPROF : HPROF_OTHER_DIALECT, NULL);
    }
    if (hprof_get(reader, 4) != HPROF_ID_SIZE)
        fail(reader, HPROF_OTHER_DIALECT, NULL);
    hprof_skip(reader, 8);
}

struct hprof_reader *hprof_reader_new(int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return NULL;
    struct hprof_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->file = gzdopen(copy, "rb");
    if (!reader || !reader->file) {
        free(reader);
        close(copy);
        errno = ENOMEM;
        return NULL;
    }
    read_header(reader);
    return reader;
}

void hprof_reader_free(struct hprof_reader *reader)
{
    gzclose(reader->file);
    free(reader);
}

enum hprof_status hprof_reader_status(const struct hprof_reader *reader)
{
    return reader->status;
}

const char *hprof_reader_problem(const struct hprof_reader *reader)
{
    return reader->problem;
}

uint64_t hprof_reader_offset(const struct hprof_reader *reader)
{
    return reader->passed + reader->next;
}

uint32_t hprof_left(const struct hprof_reader *reader)
{
    return reader->left;
}
