/* Lets something that a user causes, such as a log line, happen a few times at once and then once a minute. */
#ifndef DAEMON_BASE_THROTTLE_H
#define DAEMON_BASE_THROTTLE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    THROTTLE_ENTRIES = 1024
};

/* Starts zeroed. */
struct throttle {
    struct throttle_entry {
        uid_t uid;
        uint64_t topic;
        time_t rested_s; /* each event puts it off by a minute; the entry is free from then on */
    } entries[THROTTLE_ENTRIES];
};

/* Counts the event if it returns true. While all entries are taken, it allows no new topic. */
bool throttle_allows(struct throttle *throttle, uid_t uid, uint64_t topic, uint64_t burst);

/* Whether the topic's last event still counts. */
bool throttle_remembers(struct throttle *throttle, uid_t uid, uint64_t topic);

#endif
