/* What every view says first about a JVM that is out of memory, or does little but collect. */
#ifndef TOOLS_NOTES_ALARM_H
#define TOOLS_NOTES_ALARM_H

#include "profile/query/fleet.h"
#include "tools/cli/units.h"

/* Of the last ten seconds: 37% or <1% */
struct words alarm_pause_share(const struct jvm_info *facts);

/* Each returns a sentence, which the caller frees; NULL when all is well. */
char *alarm_of_jvm(const struct summary *summary);
char *alarm_of_fleet(const struct fleet *fleet);

/* Whether alarm_of_jvm has anything to say. */
bool alarm_is_raised(const struct summary *summary);

/* A new sentence, with which that alarm ends: what held the most. NULL if no census tells. */
char *alarm_holder(const struct summary *summary);

#endif
