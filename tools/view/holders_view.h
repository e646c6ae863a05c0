/* The result of `holders`, which `leaks` and `report` include: what holds a site's objects. */
#ifndef TOOLS_VIEW_HOLDERS_VIEW_H
#define TOOLS_VIEW_HOLDERS_VIEW_H

#include "profile/model/profile.h"
#include "tools/notes/notes.h"

struct holders_view {
    const struct holders *holders; /* NULL if there was no search; the rest is then zeroed */
    char *pauses;                  /* "paused the JVM once, for 12 ms" */
    struct notes notes;
};

/* Of the profile's last search. Takes NULL. */
struct holders_view holders_view_open(const struct profile *profile);
void holders_view_close(struct holders_view *view);

#endif
