/* Findings as JSON, for `leaks`, `diagnose`, `run` and `report`. */
#ifndef TOOLS_JSON_FINDINGS_JSON_H
#define TOOLS_JSON_FINDINGS_JSON_H

#include "tools/view/finding_view.h"

json_t *findings_json_one(const struct finding_view *finding);

/* Sets "findings" and "stopped_findings". */
void findings_json_set(json_t *object, const struct finding_views *findings);

#endif
