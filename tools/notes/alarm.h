/* What every view says first about a JVM that is out of memory, or does little but collect. */
#ifndef TOOLS_NOTES_ALARM_H
#define TOOLS_NOTES_ALARM_H

#include "profile/leaks/pressure.h"
#include "tools/cli/units.h"

#include <jansson.h>
#include <stdio.h>

/* 37% or <1% */
struct words alarm_pause_share(double paused, double all);

/* One sentence, which the caller frees; NULL when all is well. */
char *alarm_sentence(const struct jvm_info *facts, struct pressure pressure);

/* The same for the JVMs of a sum; see parts.h. */
char *alarm_of_parts(const json_t *parts);

/* Prints the sentence for a summary of one JVM or of several, as summary_json makes it, if there is one. */
void alarm_print(const json_t *summary, FILE *out);

#endif
