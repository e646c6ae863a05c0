/* Reads the kernel's text files. It calls no malloc and takes no lock, so a forked child or a pause may use it. */
#ifndef AGENT_FORK_PROC_FILE_H
#define AGENT_FORK_PROC_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Calls `take` with each line, which it may change. A line of over 4 KiB is cut. False if the file can't be read. */
bool proc_file_lines(const char *folder, const char *name, void (*take)(void *context, char *line), void *context);

/* The number that a file starts with. UINT64_MAX if it is missing, or starts with something else, such as "max". */
uint64_t proc_file_number(const char *folder, const char *name);

/* From lines like "key 12" or "Key: 12 kB", in bytes. The value of a key that is not there stays as it was. */
void proc_file_values(const char *folder, const char *name, const char *const *keys, size_t count, uint64_t *values);

/* What /proc/PID/stat tells. */
struct proc_file_stat {
    char state; /* 0 if the file can't be read */
    uint64_t parent;
    uintptr_t arguments_start, arguments_end;
};
struct proc_file_stat proc_file_stat(const char *folder);

#endif
