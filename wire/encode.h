/* Records to bytes. */
#ifndef WIRE_ENCODE_H
#define WIRE_ENCODE_H

#include "wire/buffer.h"
#include "wire/records.h"

/*
 * Appends the whole record, or nothing when `out` overflows. Lists must be within the limits of records.h.
 * `previous` is the stream's state; only SAMPLE and REPLAY_BEGIN use it, and for the others it may be NULL.
 */
void wire_encode(struct wire_buffer *out, struct wire_delta *previous, const struct wire_record *record);

/* The stream's state once this sample is in it. */
struct wire_delta wire_delta_after(const struct wire_sample *sample);

/* A view of a C string, cut to WIRE_TEXT_MAX between two characters. NULL is empty. */
struct wire_text wire_text_of(const char *string);

#endif
