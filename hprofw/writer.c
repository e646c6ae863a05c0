#include "hprofw/writer.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_SIZE = HPROF_RECORD_HEAD_SIZE + HPROF_SEGMENT_LIMIT,
    GZIP_WINDOW = MAX_WBITS + 16,
    GZIP_MEMORY_LEVEL = 8,
};

struct hprof_writer {
    int fd, error;
    struct hprof_writer_options options;
    z_stream zlib;
    uint64_t flushed;  /* bytes that have left the buffer */
    uint64_t body_end; /* where the present record or sub-record must end */
    size_t segment;    /* the length of a segment that can still grow, else 0. Its head starts the buffer */
    size_t used;
    uint8_t buffer[BUFFER_SIZE + sizeof(uint64_t)]; /* hprof_put always stores a whole word */
    uint8_t deflated[1 << 16];
};

static void fail(struct hprof_writer *writer, int error)
{
    if (writer->error == 0)
        writer->error = error;
}

static void write_fully(struct hprof_writer *writer, const uint8_t *bytes, size_t size)
{
    while (size > 0 && writer->error == 0) {
        ssize_t written = send(writer->fd, bytes, size, MSG_NOSIGNAL);
        if (written < 0 && errno == ENOTSOCK)
            written = write(writer->fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN && (fcntl(writer->fd, F_GETFL) & O_NONBLOCK)) { /* else it is a send timeout */
            poll(&(struct pollfd){.fd = writer->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            fail(writer, errno);
        }
    }
}

static void write_deflated(struct hprof_writer *writer, int mode)
{
    writer->zlib.next_in = writer->buffer;
    writer->zlib.avail_in = (uInt)writer->used;
    do {
        writer->zlib.next_out = writer->deflated;
        writer->zlib.avail_out = sizeof writer->deflated;
        if (deflate(&writer->zlib, mode) == Z_STREAM_ERROR)
            fail(writer, EIO);
        write_fully(writer, writer->deflated, sizeof writer->deflated - writer->zlib.avail_out);
    } while (writer->zlib.avail_out == 0 && writer->error == 0);
}

static void flush(struct hprof_writer *writer, int mode)
{
    if (writer->error == 0 && !writer->options.measure) {
        if (writer->options.gzip)
            write_deflated(writer, mode);
        else
            write_fully(writer, writer->buffer, writer->used);
    }
    writer->flushed += writer->used;
    writer->used = 0;
}

uint64_t hprof_writer_size(const struct hprof_writer *writer)
{
    return writer->flushed + writer->used;
}

void hprof_put(struct hprof_writer *writer, size_t size, uint64_t value)
{
    if (writer->used + size > BUFFER_SIZE)
        flush(writer, Z_NO_FLUSH);
    uint64_t word = htobe64(value << (64 - 8 * size));
    memcpy(writer->buffer + writer->used, &word, sizeof word);
    writer->used += size;
}

void hprof_put_id(struct hprof_writer *writer, uint64_t id)
{
    hprof_put(writer, HPROF_ID_SIZE, id);
}

void hprof_put_float(struct hprof_writer *writer, float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    hprof_put(writer, sizeof bits, bits);
}

void hprof_put_double(struct hprof_writer *writer, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    hprof_put(writer, sizeof bits, bits);
}

void hprof_put_bytes(struct hprof_writer *writer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (writer->used == BUFFER_SIZE)
            flush(writer, Z_NO_FLUSH);
        size_t part = MIN(size - done, BUFFER_SIZE - writer->used);
        memcpy(writer->buffer + writer->used, (const uint8_t *)bytes + done, part);
        writer->used += part;
        done += part;
    }
}

static void end_body(struct hprof_writer *writer)
{
    if (hprof_writer_size(writer) != writer->body_end)
        fail(writer, EINVAL);
}

static void put_head(struct hprof_writer *writer, enum hprof_tag tag, uint64_t length)
{
    if (length > UINT32_MAX)
        fail(writer, EOVERFLOW);
    hprof_put(writer, 1, tag);
    hprof_put(writer, 4, 0);
    hprof_put(writer, 4, length);
}

void hprof_put_record(struct hprof_writer *writer, enum hprof_tag tag, uint64_t length)
{
    end_body(writer);
    writer->segment = 0;
    put_head(writer, tag, length);
    writer->body_end = hprof_writer_size(writer) + length;
}

void hprof_put_subrecord(struct hprof_writer *writer, enum hprof_subtag tag, uint64_t length)
{
    end_body(writer);
    uint64_t size = 1 + length;
    if (writer->segment > 0 && writer->segment + size <= writer->options.segment_limit) {
        writer->segment += size;
        uint32_t field = htobe32((uint32_t)writer->segment);
        memcpy(writer->buffer + HPROF_RECORD_HEAD_SIZE - sizeof field, &field, sizeof field);
    } else {
        flush(writer, Z_NO_FLUSH);
        put_head(writer, HPROF_SEGMENT, size);
        writer->segment = size <= writer->options.segment_limit ? size : 0;
    }
    hprof_put(writer, 1, tag);
    writer->body_end = hprof_writer_size(writer) + length;
}

struct hprof_writer *hprof_writer_new(int fd, struct hprof_writer_options options)
{
    struct hprof_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    if (options.segment_limit == 0 || options.segment_limit > HPROF_SEGMENT_LIMIT)
        options.segment_limit = HPROF_SEGMENT_LIMIT;
    writer->fd = fd;
    writer->options = options;
    if (options.gzip && deflateInit2(&writer->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                                     Z_DEFAULT_STRATEGY) != Z_OK)
        fail(writer, ENOMEM);
    hprof_put_bytes(writer, HPROF_MAGIC, sizeof HPROF_MAGIC);
    hprof_put(writer, 4, HPROF_ID_SIZE);
    hprof_put(writer, 8, options.time_ms);
    writer->body_end = hprof_writer_size(writer);
    return writer;
}

int hprof_writer_finish(struct hprof_writer *writer)
{
    end_body(writer);
    flush(writer, Z_FINISH);
    if (writer->options.gzip)
        deflateEnd(&writer->zlib);
    int error = writer->error;
    free(writer);
    return error;
}
