/*
 * What a view of several JVMs says about them. `parts` is an array with a summary for each, as summary_json makes it,
 * and with its "target".
 */
#ifndef TOOLS_VIEW_FLEET_H
#define TOOLS_VIEW_FLEET_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Adds "parts" to the summary of their merged profile, and corrects the figures that only each part can know. */
void parts_annotate(json_t *summary, json_t *parts);

/* Whether ending_was_sudden holds for any. Takes NULL. */
bool parts_ended_suddenly(const json_t *parts);

/* These two take an annotated summary. */
void parts_print_heading(const json_t *summary, FILE *out);
void parts_print_notes(const json_t *summary, FILE *out);

#endif
