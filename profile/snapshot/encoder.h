/*
 * A snapshot being written: its ids, and the pieces that its heap is made of.
 *
 * Names and classes come first in the file, but are found while the rest is written. So the rest is written twice,
 * first to a writer that only measures. Both passes give names and classes the same ids.
 */
#ifndef PROFILE_SNAPSHOT_ENCODER_H
#define PROFILE_SNAPSHOT_ENCODER_H

#include "hprofw/writer.h"
#include "profile/model/profile.h"
#include "profile/snapshot/layout.h"

/* Both directions between names and classes, of which there are never more than names. */
struct snapshot_class_link {
    uint32_t class; /* of the name with this id, or 0 */
    uint32_t name;  /* of the class with this id */
};

struct snapshot_out {
    const struct profile *profile;
    struct hprof_writer *writer;
    struct intern names;               /* the text of UTF8 id - 1 */
    struct snapshot_class_link *links; /* by id - 1, as many as `link_count` */
    size_t link_count, link_capacity;
    uint32_t class_count;   /* a class's id is also its serial */
    uint32_t *string_names; /* by string: its UTF8 id, or 0 while it has none */
    uint32_t *traces;       /* by stack: its serial, or 0 when no origin has it */
    uint64_t last_object;
    uint64_t measure_until; /* in the first pass, the size from which only names and classes matter; else 0 */
    uint64_t loader;        /* of the classes dumped from now on */
};

/* Whether a record that brings no new name or class may be left out. */
bool snapshot_out_may_skip(const struct snapshot_out *out);

struct snapshot_field {
    const char *name;
    enum hprof_type type;
    uint64_t value; /* of a static */
};

struct snapshot_class {
    const char *name;
    const char *parent;                            /* NULL for java.lang.Object */
    uint32_t size;                                 /* of an instance; 0 for a header and the class's own fields */
    const struct snapshot_field *fields, *statics; /* each NULL, or ended by a NULL name */
};

/* Each of these returns an id, which it hands out on first use. */
uint32_t snapshot_out_name(struct snapshot_out *out, const char *text);
uint32_t snapshot_out_string_name(struct snapshot_out *out, uint32_t string);
uint32_t snapshot_out_class(struct snapshot_out *out, const char *name);
uint32_t snapshot_out_class_of_name(struct snapshot_out *out, uint32_t name);

/* Writes the UTF8 and LOAD_CLASS records, with `padding` bytes of text that nothing refers to. */
void snapshot_out_dictionary(struct snapshot_out *out, uint64_t padding);

/* Writes a class and its root, and returns its id. */
uint32_t snapshot_out_dump_class(struct snapshot_out *out, struct snapshot_class class);

/* Each of these starts an object and returns its id. The caller puts the fields or the elements. */
uint64_t snapshot_out_instance(struct snapshot_out *out, uint32_t class, uint32_t trace, size_t size);
uint64_t snapshot_out_array(struct snapshot_out *out, enum hprof_type type, uint64_t length);

/* Writes an instance whose fields are all references. */
uint64_t snapshot_out_object(struct snapshot_out *out, const char *class, const uint64_t *references, size_t count);

/* Writes a java.lang.String. The text must be valid UTF-8. */
uint64_t snapshot_out_string(struct snapshot_out *out, const char *text);

#endif
