/* The names of the settings, and how their values are spelled. */
#ifndef DAEMON_CONF_CONF_KEYS_H
#define DAEMON_CONF_CONF_KEYS_H

#include "daemon/conf/conf.h"

#include <stdio.h>

/* Returns NULL, or a new sentence that says what is wrong and what is allowed. `label` is its word for the key. */
char *conf_set(struct conf *conf, const char *key, const char *value, const char *label);

/* Prints the settings as a file that would give them. */
void conf_print(const struct conf *conf, FILE *out);

#endif
