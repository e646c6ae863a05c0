/* What leaks_judge found, in words and as JSON, for `leaks`, `run` and the report. The caller owns every result. */
#ifndef TOOLS_VIEW_VERDICT_H
#define TOOLS_VIEW_VERDICT_H

#include "profile/leaks/leaks.h"
#include "tools/cli/units.h"

#include <jansson.h>

/*
 * The answer, or why there is none and what would help. `app` is as for site_text, here and below. `with_alarm` puts
 * that of alarm.h first, for where no heading has said it.
 */
char *verdict_sentence(const struct profile *profile, const struct leaks *leaks, const char *app, bool with_alarm);

/* Where to look when the process grows outside its Java heap; NULL when it does not. */
char *verdict_outside(const struct profile *profile, const struct leaks *leaks);

/* Whether the data was enough for a yes or a no. */
bool verdict_is_settled(const struct leaks *leaks);

/* All but the rows: the sentence, the answer, the window, the time until full, the pressure and the growth outside the
 * heap. */
json_t *verdict_json(const struct profile *profile, const struct leaks *leaks, const char *app);

json_t *verdict_row_json(const struct profile *profile, const struct leaks_row *row, const char *app);

#endif
