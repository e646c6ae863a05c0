/* The verdict of a merged report. Mixed samples have no history, so each JVM is judged alone and the results are
 * summed. */
#ifndef TOOLS_VIEW_FLEET_VERDICT_H
#define TOOLS_VIEW_FLEET_VERDICT_H

#include "tools/client/target.h"

/* A target_visitor. Adds the JVM's "verdict" to its summary, and in that its "growing" rows. */
target_visitor report_parts_judge;

/* A new array with a row for each site that grows in any of the judged parts, fastest first. `jvms` says in how many.
 */
json_t *report_parts_growing(const json_t *parts);

/* A new object with the "sentence" and the "answer" for all parts. `growing` is the array above. */
json_t *report_parts_verdict(const json_t *parts, const json_t *growing);

#endif
