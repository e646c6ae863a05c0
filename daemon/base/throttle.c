#include "daemon/base/throttle.h"

#include "daemon/base/clocks.h"

enum {
    PERIOD_S = 60
};

static time_t now_s(void)
{
    return (time_t)(clocks_ns(CLOCK_MONOTONIC) / 1000000000);
}

/* The topic's entry, else a free one, else NULL. */
static struct throttle_entry *find(struct throttle *throttle, uid_t uid, uint64_t topic, time_t now)
{
    struct throttle_entry *unused = NULL;
    for (struct throttle_entry *entry = throttle->entries; entry < throttle->entries + THROTTLE_ENTRIES; entry++) {
        if (entry->rested_s <= now)
            unused = entry;
        else if (entry->uid == uid && entry->topic == topic)
            return entry;
    }
    if (unused)
        *unused = (struct throttle_entry){uid, topic, now};
    return unused;
}

bool throttle_allows(struct throttle *throttle, uid_t uid, uint64_t topic, uint64_t burst)
{
    time_t now = now_s();
    struct throttle_entry *entry = find(throttle, uid, topic, now);
    if (!entry || (uint64_t)(entry->rested_s - now) > (burst - 1) * PERIOD_S)
        return false;
    entry->rested_s += PERIOD_S;
    return true;
}

bool throttle_remembers(struct throttle *throttle, uid_t uid, uint64_t topic)
{
    time_t now = now_s();
    const struct throttle_entry *entry = find(throttle, uid, topic, now);
    return entry && entry->rested_s > now;
}
