/* `census --json`. */
#ifndef TOOLS_JSON_CENSUS_JSON_H
#define TOOLS_JSON_CENSUS_JSON_H

#include "tools/view/census_view.h"

json_t *census_json(const struct census_view *view);

/* Its "census": the totals, the time and the pause. */
json_t *census_json_totals(const struct census *census);

#endif
