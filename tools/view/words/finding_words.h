/* What is said about a finding, in a terminal, in JSON and on the page. Each `char *` is a new string. */
#ifndef TOOLS_VIEW_WORDS_FINDING_WORDS_H
#define TOOLS_VIEW_WORDS_FINDING_WORDS_H

#include "tools/cli/units.h"
#include "tools/view/finding_view.h"

/* Whether a rate is far enough above its error to stand in a sentence. */
bool finding_words_is_clear(struct leaks_rate rate);

/* " by 114 ± 11 MiB a minute", or nothing for a rate that is not clear. */
struct words finding_words_by(struct leaks_rate rate, double window_ms);

/* "Leak", "Backlog", "Growing array", "Unconfirmed growth", "Stopped growth", or as outside_words_kind */
const char *finding_words_kind(const struct finding_view *finding);

/* That, and where: "Leak at com.acme.Json.parse:88 (Json.java)" */
char *finding_words_title(const struct finding_view *finding);

/* "86 MiB, growing by 114 ± 11 MiB a minute for 45 s" */
char *finding_words_size(const struct finding_view *finding);

/* To start a sentence, also where there is none. */
const char *finding_words_site(const struct finding_view *finding);

/* The link of the holder's path that a person would clear, or NULL. It belongs to the finding. */
const char *finding_words_holder(const struct finding_view *finding);

/* The start of a sentence, with no stop: "com.acme.Json.parse:88 leaks 114 ± 11 MiB a minute, held by ..." */
char *finding_words_claim(const struct finding_view *finding);

/* All of it, for a reader who sees nothing else: the claim, the size and the caller. */
char *finding_words_sentence(const struct finding_view *finding);

#endif
