/* The ways in which a JVM's figures can mislead. Each is worded here, for one JVM, for a sum and for a comparison. */
#ifndef TOOLS_NOTES_CAVEATS_H
#define TOOLS_NOTES_CAVEATS_H

#include "profile/leaks/leaks.h"
#include "profile/query/fleet.h"
#include "tools/notes/notes.h"

/* In the order of a sum's notes. */
enum caveat_id {
    CAVEAT_PEAK,
    CAVEAT_BURST,
    CAVEAT_INCIDENT,
    CAVEAT_EXITED,
    CAVEAT_LOST,
    CAVEAT_OUT_OF_MEMORY,
    CAVEAT_UNCOLLECTED,
    CAVEAT_STOPPED,
    CAVEAT_BIASED,
    CAVEAT_ATTACHED,
    CAVEAT_DROPPED,
    CAVEAT_GAP,
    CAVEATS
};

/* A note is the fact, then its figures or its place, and then the effect, which opens with its own punctuation. */
struct caveat {
    const char *fact, *effect;
    const char *in_sum; /* what a sum's note adds */
};

extern const struct caveat caveats[CAVEATS];

/* All but CAVEAT_UNCOLLECTED, whose effect depends on the view. */
void caveats_of_jvm(struct notes *notes, const struct summary *summary);

/* Of those, the ones that bear on findings. `counted` says that a census has seen the objects from before an attach. */
void caveats_of_verdict(struct notes *notes, const struct summary *summary, enum leaks_answer answer, bool counted);

void caveats_of_fleet(struct notes *notes, const struct fleet *fleet, const struct summary *sum);

/* Those that matter to a comparison of live bytes, or of allocated ones. */
void caveats_of_pair(struct notes *notes, const struct summary *before, const struct summary *after, bool live,
                     bool same_jvm);

/* For a view that suspects growth after a late attach. */
void caveats_add_refill(struct notes *notes);

#endif
