/* The keys that every view's JSON opens with. Like all renderers in this folder, these return a new object. */
#ifndef TOOLS_JSON_SUBJECT_JSON_H
#define TOOLS_JSON_SUBJECT_JSON_H

#include "tools/view/subject.h"

/* The summary, a sum's "parts", and then the view's `own` keys, which it takes over. Those may add to "totals". */
json_t *subject_json(const struct subject *subject, json_t *own);

/* One of those "parts". */
json_t *subject_json_part(const struct fleet_part *part);

#endif
