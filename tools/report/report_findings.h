/* What the page opens with: the findings, or of two subjects the largest changes. The caller owns the results. */
#ifndef TOOLS_REPORT_REPORT_FINDINGS_H
#define TOOLS_REPORT_REPORT_FINDINGS_H

#include "tools/view/finding_view.h"
#include "tools/view/report_change.h"

#include <jansson.h>

/* As `Finding[]` in page/types.js. */
json_t *report_findings(const struct finding_views *findings);

/* As `Changes[]`: those of the kind of bytes that leads come first. */
json_t *report_findings_changes(const struct report_change *change);

#endif
