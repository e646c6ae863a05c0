#include "agent/fork/proc_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE_SIZE = 4096,
    /* The fields of /proc/PID/stat, as proc(5) numbers them. */
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_ARGUMENTS_START = 48,
    STAT_ARGUMENTS_END = 49,
};

static int open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (strlen(folder) + strlen(name) + 2 > sizeof path)
        return -1;
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool proc_file_lines(const char *folder, const char *name, void (*take)(void *context, char *line), void *context)
{
    int file = open_in(folder, name);
    if (file < 0)
        return false;
    char block[LINE_SIZE], line[LINE_SIZE];
    size_t length = 0;
    ssize_t got = 0;
    while ((got = read(file, block, sizeof block)) > 0) {
        for (const char *at = block; at < block + got; at++) {
            if (*at == '\n') {
                line[length] = '\0';
                take(context, line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = *at;
            }
        }
    }
    close(file);
    return got == 0;
}

static void take_number(void *number, char *line)
{
    if (*line >= '0' && *line <= '9')
        *(uint64_t *)number = strtoull(line, NULL, 10);
}

uint64_t proc_file_number(const char *folder, const char *name)
{
    uint64_t number = UINT64_MAX;
    proc_file_lines(folder, name, take_number, &number);
    return number;
}

struct wanted {
    const char *const *keys;
    size_t count;
    uint64_t *values;
};

static void take_value(void *context, char *line)
{
    const struct wanted *wanted = context;
    const char *key = strsep(&line, ": ");
    for (size_t i = 0; line && i < wanted->count; i++) {
        if (strcmp(key, wanted->keys[i]) == 0) {
            uint64_t value = strtoull(line, &line, 10);
            wanted->values[i] = strcmp(line, " kB") == 0 ? value * 1024 : value;
        }
    }
}

void proc_file_values(const char *folder, const char *name, const char *const *keys, size_t count, uint64_t *values)
{
    proc_file_lines(folder, name, take_value, &(struct wanted){keys, count, values});
}

static void take_stat(void *context, char *line)
{
    struct proc_file_stat *stat = context;
    line = strrchr(line, ')'); /* the name before it may hold anything */
    for (int number = STAT_STATE - 1; line; number++) {
        const char *field = strsep(&line, " ");
        if (number == STAT_STATE)
            stat->state = *field;
        else if (number == STAT_PARENT)
            stat->parent = strtoull(field, NULL, 10);
        else if (number == STAT_ARGUMENTS_START)
            stat->arguments_start = strtoull(field, NULL, 10);
        else if (number == STAT_ARGUMENTS_END)
            stat->arguments_end = strtoull(field, NULL, 10);
    }
}

struct proc_file_stat proc_file_stat(const char *folder)
{
    struct proc_file_stat stat = {0};
    proc_file_lines(folder, "stat", take_stat, &stat);
    return stat;
}
