/* Makes and locks the daemon's folders. */
#ifndef DAEMON_BASE_FOLDER_H
#define DAEMON_BASE_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>

/* Makes the parents too, whatever the umask. Returns 0 or an errno. */
int folder_make(const char *dir, mode_t mode);

/* Waits a moment, since a child of a daemon that was just killed may still hold the lock. Sets errno on failure. */
bool folder_lock(int fd);

#endif
