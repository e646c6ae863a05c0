/*
 * A snapshot being read: the names, classes, frames and traces that later records refer to. Each kind is numbered from
 * 1 in the order of the file. A bad id fails the reader, and gives something harmless until that is noticed.
 */
#ifndef PROFILE_SNAPSHOT_DECODER_H
#define PROFILE_SNAPSHOT_DECODER_H

#include "hprofw/reader.h"
#include "profile/model/profile.h"
#include "profile/snapshot/layout.h"

struct snapshot_in_name;
struct snapshot_in_trace;

struct snapshot_in_class {
    uint32_t name; /* a UTF8 id */
    bool is_site;
};

struct snapshot_in_words {
    uint32_t *items;
    size_t count, capacity;
};

/* Starts zeroed, but for the first two. */
struct snapshot_in {
    struct profile *profile;
    struct hprof_reader *reader;
    char *text; /* of all names, each with a terminator */
    size_t text_size, text_capacity;
    struct snapshot_in_name *names;
    size_t name_count, name_capacity;
    struct snapshot_in_class *classes;
    size_t class_count, class_capacity;
    struct snapshot_in_trace *traces;
    size_t trace_count, trace_capacity;
    struct snapshot_in_words frames, trace_frames; /* frames of the profile: by FRAME id - 1, and of all traces */
};

/* Leaves the profile and the reader. */
void snapshot_in_release(struct snapshot_in *in);

/* Each reads the body of a record of that kind. */
void snapshot_in_read_utf8(struct snapshot_in *in);
void snapshot_in_read_class(struct snapshot_in *in);
void snapshot_in_read_frame(struct snapshot_in *in);
void snapshot_in_read_trace(struct snapshot_in *in);

/* Gives the next UTF8 id to a text. */
void snapshot_in_add_name(struct snapshot_in *in, const char *bytes, size_t length);

/* Not cleaned, and valid until the next name is added. */
const char *snapshot_in_name(struct snapshot_in *in, uint64_t id);

/* NULL for a bad id. */
struct snapshot_in_class *snapshot_in_class(struct snapshot_in *in, uint64_t id);

/* These add to the profile, and return its id. */
uint32_t snapshot_in_string(struct snapshot_in *in, uint64_t name);
uint32_t snapshot_in_stack(struct snapshot_in *in, uint64_t trace, bool truncated);

#endif
