/*
 * The daemon's settings: their keys, their defaults, and how their values are spelled. The server owns one, and hands
 * out pointers to it: a reload changes it in place.
 */
#ifndef DAEMON_CONF_CONF_H
#define DAEMON_CONF_CONF_H

#include "daemon/conf/address.h"
#include "daemon/conf/token.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct conf {
    /* A reload leaves these two as they are. Both are always set. */
    char socket_dir[PATH_MAX], state_dir[PATH_MAX];
    char group[256]; /* its members see and command every JVM */
    uint64_t garbage;
    uint64_t metrics_sites; /* of each JVM */
    uint64_t checkpoint_interval_ms;
    uint64_t out_of_memory_interval_ms; /* the least time between two snapshots of one JVM's OutOfMemoryErrors */
    uint64_t state_max_bytes, state_max_age_ms;
    uint64_t max_jvms, max_jvms_per_user; /* running ones */
    uint64_t max_bytes_per_user;          /* of the daemon's memory, for all of a user's running JVMs */
    uint64_t max_control_connections, max_control_connections_per_user;
    char listen[ADDRESS_TEXT_SIZE]; /* empty when the port is off; a reload leaves it as it is */
    char listen_token_file[PATH_MAX];
    bool listen_without_token;
    uint64_t listen_timeout_ms; /* from a request until its answer is read; at most CONNECTIONS_ANSWER_PATIENCE_S */
    struct token token;         /* read from that file if the port is on */
};

/* A token file wins over the waiver. */
static inline bool conf_waives_token(const struct conf *conf)
{
    return conf->listen_without_token && !*conf->listen_token_file;
}

/* With empty folders. */
struct conf conf_defaults(void);

/* Returns NULL, or a new sentence that says what is wrong and what is allowed. `label` is its word for the key. */
char *conf_set(struct conf *conf, const char *key, const char *value, const char *label);

/* Prints the settings as a file that would give them. */
void conf_print(const struct conf *conf, FILE *out);

#endif
