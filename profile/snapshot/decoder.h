/*
 * A snapshot being read: the names, classes, frames and traces that later records refer to. Each kind is numbered from
 * 1 in the order of the file. A bad id fails the reader, and gives something harmless until that is noticed.
 */
#ifndef PROFILE_SNAPSHOT_DECODER_H
#define PROFILE_SNAPSHOT_DECODER_H

#include "hprofw/reader.h"
#include "profile/model/symtab.h"
#include "profile/snapshot/layout.h"

struct decoder_name;
struct decoder_trace;

struct decoder_class {
    uint32_t name; /* a UTF8 id */
    bool is_site;
};

struct decoder_words {
    uint32_t *items;
    size_t count, capacity;
};

/* Starts zeroed, but for the first two. */
struct decoder {
    struct symtab *symtab;
    struct hprof_reader *reader;
    char *text; /* of all names, each with a terminator */
    size_t text_size, text_capacity;
    struct decoder_name *names;
    size_t name_count, name_capacity;
    struct decoder_class *classes;
    size_t class_count, class_capacity;
    struct decoder_trace *traces;
    size_t trace_count, trace_capacity;
    struct decoder_words frames, trace_frames; /* frames of the symtab: by FRAME id - 1, and of all traces */
};

/* Leaves the symtab and the reader. */
void decoder_release(struct decoder *in);

/* Each reads the body of a record of that kind. */
void decoder_read_utf8(struct decoder *in);
void decoder_read_class(struct decoder *in);
void decoder_read_frame(struct decoder *in);
void decoder_read_trace(struct decoder *in);

/* Gives the next UTF8 id to a text. */
void decoder_add_name(struct decoder *in, const char *bytes, size_t length);

/* Not cleaned, and valid until the next name is added. */
const char *decoder_name(struct decoder *in, uint64_t id);

/* NULL for a bad id. */
struct decoder_class *decoder_class(struct decoder *in, uint64_t id);

/* These add to the symtab, and return its id. */
uint32_t decoder_string(struct decoder *in, uint64_t name);
uint32_t decoder_stack(struct decoder *in, uint64_t trace, bool truncated);

#endif
