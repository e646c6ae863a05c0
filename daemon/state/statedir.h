/* The state folder as a whole: its lock, what it holds at the start, and the damaged files in its subfolder. */
#ifndef DAEMON_STATE_STATEDIR_H
#define DAEMON_STATE_STATEDIR_H

#include <stdint.h>
#include <sys/stat.h>

/* Makes and locks the folder. Returns the lock's descriptor, or says why not and returns -1. */
int statedir_lock(const char *dir);

/* Removes half-written files, and calls `found` with the id of each snapshot. */
void statedir_scan(const char *dir, void (*found)(void *context, const char *id), void *context);

/* Moves a file among the damaged ones, and says so. */
void statedir_set_aside(const char *dir, const char *path, const char *why);

/* Moves back the files among the damaged ones that this release can read, where their names are free. */
void statedir_take_back(const char *dir);

/* Removes the damaged files that are older than `oldest_ms`, and those that do not fit in `room` bytes. */
void statedir_trim_damaged(const char *dir, int64_t oldest_ms, uint64_t room);

/* When a file was written, since 1970. */
int64_t statedir_time_ms(const struct stat *status);

#endif
