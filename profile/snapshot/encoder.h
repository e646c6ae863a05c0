/*
 * A snapshot being written: the ids that it gives to the entries of a symtab, and the pieces that its heap is made of.
 *
 * Names, classes and stacks come first in the file, but are found while the rest is written. So the rest is written
 * twice, first to a writer that only measures. The file has those that the first pass asked for, and no others.
 */
#ifndef PROFILE_SNAPSHOT_ENCODER_H
#define PROFILE_SNAPSHOT_ENCODER_H

#include "hprofw/writer.h"
#include "profile/model/symtab.h"
#include "profile/snapshot/layout.h"

/* Both directions between names and classes, of which there are never more than names. */
struct encoder_link {
    uint32_t class; /* of the name with this id, or 0 */
    uint32_t name;  /* of the class with this id */
};

struct encoder {
    const struct symtab *symtab;
    struct hprof_writer *writer;
    struct intern names;        /* the text of UTF8 id - 1 */
    struct encoder_link *links; /* by id - 1, as many as `link_count` */
    size_t link_count, link_capacity;
    uint32_t class_count;   /* a class's id is also its serial */
    uint32_t *string_names; /* by string: its UTF8 id, or 0 while it has none */
    uint32_t *traces;       /* by stack: its serial, or 0 while it has none */
    uint64_t last_object;
    uint64_t measure_until; /* in the first pass, the size from which only ids matter; else 0 */
    uint64_t loader;        /* of the classes dumped from now on */
};

struct encoder encoder_open(const struct symtab *symtab);

/* Leaves the writer. */
void encoder_close(struct encoder *out);

void encoder_start_pass(struct encoder *out, struct hprof_writer *writer, uint64_t measure_until);

/* Whether a record that asks for no new id may be left out. */
bool encoder_may_skip(const struct encoder *out);

struct encoder_field {
    const char *name;
    enum hprof_type type;
    uint64_t value; /* of a static */
};

struct encoder_class {
    const char *name;
    const char *parent;                           /* NULL for java.lang.Object */
    uint32_t size;                                /* of an instance; 0 for a header and the class's own fields */
    const struct encoder_field *fields, *statics; /* each NULL, or ended by a NULL name */
};

/* Each of these returns an id, which it hands out on first use. */
uint32_t encoder_name(struct encoder *out, const char *text);
uint32_t encoder_string_name(struct encoder *out, uint32_t string);
uint32_t encoder_class(struct encoder *out, const char *name);
uint32_t encoder_class_of_name(struct encoder *out, uint32_t name);

/* The serial of a stack's TRACE, which is final once encoder_stacks has run. */
uint32_t encoder_trace(struct encoder *out, uint32_t stack);

/* Writes the FRAME and TRACE records. `threads` has a thread's serial, or 0, for each stack. */
void encoder_stacks(struct encoder *out, const uint32_t *threads);

/* Writes the UTF8 and LOAD_CLASS records, with `padding` bytes of text that nothing refers to. */
void encoder_dictionary(struct encoder *out, uint64_t padding);

/* Writes a class and its root, and returns its id. */
uint32_t encoder_dump_class(struct encoder *out, struct encoder_class class);

/* Each of these starts an object and returns its id. The caller puts the fields or the elements. */
uint64_t encoder_instance(struct encoder *out, uint32_t class, uint32_t trace, size_t size);
uint64_t encoder_array(struct encoder *out, enum hprof_type type, uint64_t length);

/* Writes an instance whose fields are all references. */
uint64_t encoder_object(struct encoder *out, const char *class, const uint64_t *references, size_t count);

/* Writes a java.lang.String. The text must be valid UTF-8. */
uint64_t encoder_string(struct encoder *out, const char *text);

#endif
