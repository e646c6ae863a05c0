/* The result of `holders`, which `leaks` and `report` include: what holds a site's objects. */
#ifndef TOOLS_VIEW_HOLDERS_VIEW_H
#define TOOLS_VIEW_HOLDERS_VIEW_H

#include "profile/model/holders.h"
#include "tools/notes/notes.h"

struct holders_view {
    const struct holders *holders; /* NULL if there was no search; the rest is then zeroed */
    char *pauses;                  /* "paused the JVM 3 times, ..." */
    struct notes notes;
};

/* Takes NULL. */
struct holders_view holders_view_open(const struct holders *holders);
void holders_view_close(struct holders_view *view);

#endif
