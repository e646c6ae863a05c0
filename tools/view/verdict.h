/* What leaks_judge found in one JVM, with its sentences, for `leaks`, `diagnose`, `run` and the report. */
#ifndef TOOLS_VIEW_VERDICT_H
#define TOOLS_VIEW_VERDICT_H

#include "profile/leaks/leaks.h"
#include "tools/cli/options.h"
#include "tools/notes/notes.h"
#include "tools/view/words/verdict_words.h"

/* It points into no profile, but its rows have the origins of one. */
struct verdict {
    struct leaks leaks;
    struct finding_views findings;
    bool settled;       /* the data was enough for a yes or a no */
    const char *answer; /* as in JSON */
    char *sentence;     /* the answer, or why there is none and what would help */
    char *outside;      /* on growth outside the heap that is too unsteady for a finding, or NULL */
};

/* A row with its names in words, so that it outlasts its profile. */
struct verdict_site {
    char *site, *class_name;
    struct string_list stack;
    struct leaks_row row;
    double live_error;
    size_t jvms; /* in a sum, how many it grows in; else 0 */
};

/* Judges as the options say. */
struct verdict verdict_open(const struct profile *profile, const struct options *options, enum verdict_asker asker);
void verdict_close(struct verdict *verdict);

/* Whether a finding could be a full cache whose entries from before an attach are being replaced. */
bool verdict_may_be_refill(const struct verdict *verdict, const struct jvm_info *facts);

/* What the reader must know to trust it, besides the notes of every view. */
void verdict_add_notes(struct notes *notes, const struct verdict *verdict, const struct jvm_info *facts);

/* Whether a row grows, or is unknown and clearly seems to. */
bool verdict_rises(const struct leaks_row *row);

/* `app` is as for site_text. */
struct verdict_site verdict_site_open(const struct profile *profile, const struct leaks_row *row, const char *app);
void verdict_site_close(struct verdict_site *site);

#endif
