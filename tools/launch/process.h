/* What /proc tells of another process. Nothing here signals it, and what can't be read counts as absent. */
#ifndef TOOLS_LAUNCH_PROCESS_H
#define TOOLS_LAUNCH_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct process {
    int pid;
    int leader;    /* differs from `pid` for a thread */
    int inner_pid; /* in its own PID namespace */
    uid_t uid;     /* the effective one */
    bool stopped, catches_sigquit;
};

/* False when there is no such process. */
bool process_read(struct process *process, int pid);

/* Calls `visit` for each record of /proc/PID/`file`, without its `separator`. False, with errno, if it can't be read.
 */
bool process_each(int pid, const char *file, char separator, void (*visit)(char *record, void *context), void *context);

/* A new string: the path by which we reach what the process calls `path`. */
char *process_path(int pid, const char *path);

/* A new string: what the process calls our `folder`, which may be mounted elsewhere there. NULL if it can't see it. */
char *process_find_folder(int pid, const char *folder);

/* An O_PATH descriptor of what the process calls `folder`, reached through no link. -1, with errno, if there is none.
 */
int process_open_folder(int pid, const char *folder);

/* Opens a regular file for reading in the same way. -1 if there is none. */
int process_open_file(int pid, const char *path);

bool process_has_thread(int pid, const char *name);

/* Whether HotSpot runs in it. */
bool process_runs_jvm(int pid);

#endif
