/* The metrics of running JVMs and of their top sites. */
#ifndef DAEMON_METRICS_METRICS_JVM_H
#define DAEMON_METRICS_METRICS_JVM_H

#include "profile/model/profile.h"

#include <stdio.h>

/* A new string: the labels that tell JVMs apart. */
char *metrics_jvm_identity(const struct jvm_info *facts);

/* Takes at least one profile. `named` gives every series those labels; otherwise a comment has the first JVM's. */
void metrics_jvm_write(const struct profile *const *profiles, size_t count, size_t sites_max, bool named, FILE *out);

#endif
