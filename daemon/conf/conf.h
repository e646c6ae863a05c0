/* The daemon's settings. The server owns one, and hands out pointers to it: a reload changes it in place. */
#ifndef DAEMON_CONF_CONF_H
#define DAEMON_CONF_CONF_H

#include "daemon/conf/address.h"
#include "daemon/conf/token.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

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

/* What the command line says. NULL for what it does not. */
struct conf_source {
    const char *file, *socket_dir, *state_dir, *garbage, *listen, *token_file;
};

/* Read when the command line names no file. It may be absent. */
extern const char conf_default_file[];

/* The defaults, then the file, then the flags, and the token. Logs why when it returns false. */
bool conf_load(struct conf *conf, const struct conf_source *source);

/* Loads again, and logs the outcome. A failure changes nothing. */
void conf_reload(struct conf *conf, const struct conf_source *source);

#endif
