/* Reads the daemon's INI file. */
#ifndef DAEMON_CONF_CONF_FILE_H
#define DAEMON_CONF_CONF_FILE_H

#include "daemon/conf/conf.h"

#include <stdio.h>

/* Returns NULL, or a new sentence about the first wrong line; `conf` then holds what came before that line. */
char *conf_file_read(struct conf *conf, FILE *file, const char *path);

#endif
