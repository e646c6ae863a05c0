/* The result of `diagnose`: that of `leaks`, with the last census and its change since the first. */
#ifndef TOOLS_VIEW_DIAGNOSE_VIEW_H
#define TOOLS_VIEW_DIAGNOSE_VIEW_H

#include "tools/view/census_diff_view.h"
#include "tools/view/census_view.h"
#include "tools/view/leaks_view.h"

enum diagnose_end {
    DIAGNOSE_TIME_UP,
    DIAGNOSE_INTERRUPTED,
    DIAGNOSE_JVM_ENDED,
    DIAGNOSE_HEAP_FULL,
    DIAGNOSE_KNOWN, /* the agent's earlier samples had the answer */
};

/* How the watch went. Starts zeroed. */
struct diagnose_watch {
    int64_t from_ms; /* by the JVM's clock; 0 if that had ended before */
    enum diagnose_end end;
    char *census_refusal;                    /* why the last census, or the collection in its place, failed; or NULL */
    char *sampling_refusal, *native_refusal; /* why sampling could not be started, or NULL */
};

struct diagnose_view {
    const struct diagnose_watch *watch;
    struct leaks_view leaks;        /* the censuses may have changed its answer */
    struct census_view census;      /* zeroed if there is none */
    struct census_diff_view change; /* zeroed unless the watch has two */
    struct notes notes;             /* in place of those of `leaks` */
};

/* The profile and the watch must outlast the view. */
struct diagnose_view diagnose_view_open(const struct profile *profile, const struct diagnose_watch *watch,
                                        const struct options *options);
void diagnose_view_close(struct diagnose_view *view);

/* Whether the last census left the heap no room to grow. */
bool diagnose_view_is_full(const struct profile *profile);

#endif
