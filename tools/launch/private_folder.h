/* A temporary folder that only we can enter, and that goes away however we end. */
#ifndef TOOLS_LAUNCH_PRIVATE_FOLDER_H
#define TOOLS_LAUNCH_PRIVATE_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>

struct private_folder {
    char *path;     /* for us, and for a child that keeps `fd`. NULL until it is made */
    char *jvm_path; /* the same folder, as the JVM calls it */
    int fd;
    pid_t janitor; /* removes it once no process has `lifeline` open */
    int lifeline;
};

/* Makes it where the process `pid` sees it, or for 0, where our own children do. Says why if it returns false. */
bool private_folder_make(struct private_folder *folder, int pid);

/* The same, in a place from which a library can be loaded. */
bool private_folder_make_for_code(struct private_folder *folder, int pid);

/* Lets it outlast us. */
void private_folder_keep(struct private_folder *folder);

/* Lets that user reach these files in it, and no others. The list ends with NULL. Says why if it returns false. */
bool private_folder_share(const struct private_folder *folder, uid_t uid, const char *const *names);

/* Returns once it is gone. A signal handler may call it. */
void private_folder_remove(struct private_folder *folder);

/* Takes one that is zeroed. */
void private_folder_clear(struct private_folder *folder);

#endif
