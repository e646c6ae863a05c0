#include "daemon/base/group_watch.h"

#include "daemon/base/worker.h"
#include "profile/util/memory.h"

#include <grp.h>
#include <stdlib.h>
#include <string.h>

enum {
    EVERY_S = 60
};

struct lookup {
    char *name;
    bool found;
    gid_t id;
};

static struct {
    const char *name;
    struct worker *worker;
    struct event *timer;
    unsigned under_way;
    struct lookup known;
} watch;

/* No other thread calls getgrnam. */
static void look_up(void *context)
{
    struct lookup *lookup = context;
    const struct group *group = getgrnam(lookup->name);
    lookup->found = group != NULL;
    lookup->id = group ? group->gr_gid : 0;
}

static void take(void *lookup)
{
    free(watch.known.name);
    watch.known = *(struct lookup *)lookup;
    watch.under_way--;
    free(lookup);
}

void group_watch_refresh(void)
{
    struct lookup *lookup = memory_new(1, sizeof *lookup);
    lookup->name = memory_format("%s", watch.name);
    watch.under_way++;
    worker_run(watch.worker, look_up, take, lookup);
}

static void on_timer(int fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    if (watch.under_way == 0)
        group_watch_refresh();
}

void group_watch_start(struct event_base *base, const char *name)
{
    watch.name = name;
    watch.known.name = memory_format("%s", name);
    look_up(&watch.known);
    watch.worker = worker_new(base);
    watch.timer = event_new(base, -1, EV_PERSIST, on_timer, NULL);
    if (!watch.timer || event_add(watch.timer, &(struct timeval){.tv_sec = EVERY_S}) != 0)
        memory_exhausted();
}

void group_watch_stop(void)
{
    event_free(watch.timer);
    worker_free(watch.worker);
    free(watch.known.name);
    watch.known = (struct lookup){0};
}

bool group_watch_id(const char *name, gid_t *id)
{
    *id = watch.known.id;
    return watch.known.found && strcmp(watch.known.name, name) == 0;
}
