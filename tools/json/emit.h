/* The values that every JSON renderer writes, and the printing of its result. */
#ifndef TOOLS_JSON_EMIT_H
#define TOOLS_JSON_EMIT_H

#include "profile/model/profile.h"

#include <jansson.h>
#include <stdio.h>

/* Both take over the JSON. The second keeps it to one line, for a stream. */
void emit_print(json_t *json, FILE *out);
void emit_print_line(json_t *json, FILE *out);

/* The nearest whole number, which may be negative. */
json_t *emit_number(double value);

/* It must fit 63 bits, as those of a census do. */
json_t *emit_count(uint64_t count);

/* A string, also for a path or an argument that is not UTF-8. */
json_t *emit_text(const char *text);

/* Sets NAME_bytes, NAME_bytes_error and NAME_objects. */
void emit_estimate(json_t *object, const char *name, const struct estimate *sum, const struct estimate *basis);

/* Sets "stack" and "stack_truncated". */
void emit_stack(json_t *object, const struct profile *profile, uint32_t origin);

#endif
