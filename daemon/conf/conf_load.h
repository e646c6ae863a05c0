/* Gathers the settings from the file, the command line and the environment, at the start and on a reload. */
#ifndef DAEMON_CONF_CONF_LOAD_H
#define DAEMON_CONF_CONF_LOAD_H

#include "daemon/conf/conf.h"

/* What the command line says. NULL for what it does not. */
struct conf_source {
    const char *file, *socket_dir, *state_dir, *garbage, *listen, *token_file;
};

/* Read when the command line names no file. It may be absent. */
extern const char conf_load_default_file[];

/* The defaults, then the file, then the flags, and the token. Logs why when it returns false. */
bool conf_load(struct conf *conf, const struct conf_source *source);

/* Loads again, and logs the outcome. A failure changes nothing. */
void conf_load_again(struct conf *conf, const struct conf_source *source);

#endif
