#include "agent/layout/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 96, /* of a line: two addresses, the permissions, an offset, a device and an inode */
    WORDS_BEFORE_INODE = 3,
    BLOCK_SIZE = 4096,
};

/* `rest` starts with the space before the permissions. */
static bool is_file(const char *rest)
{
    for (int i = 0; i < WORDS_BEFORE_INODE && rest; i++)
        rest = strchr(rest + 1, ' ');
    return rest && strtoul(rest, NULL, 10) != 0;
}

static bool add_line(struct memory *memory, const char *head, uintptr_t low, uintptr_t high)
{
    char *rest = NULL;
    uintptr_t start = strtoul(head, &rest, 16);
    uintptr_t end = *rest == '-' ? strtoul(rest + 1, &rest, 16) : 0;
    start = start > low ? start : low;
    end = end < high ? end : high;
    if (start >= end || end <= memory->high)
        return true;
    if (!memory->high)
        memory->low = start;
    memory->high = end;
    if (rest[0] != ' ' || rest[1] != 'r' || (memory->no_files && is_file(rest)))
        return true;
    struct memory_range *ranges = memory->ranges.items;
    size_t count = memory->ranges.count;
    if (count > 0 && ranges[count - 1].end >= start) {
        ranges[count - 1].end = end;
        return true;
    }
    struct memory_range *range = pool_add(&memory->ranges, 1, sizeof *range);
    if (range)
        *range = (struct memory_range){start, end};
    return range != NULL;
}

bool memory_load(struct memory *memory, uintptr_t low, uintptr_t high)
{
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    memory->loads++;
    memory->ranges.count = 0;
    memory->low = memory->high = 0;
    char block[BLOCK_SIZE], head[HEAD_SIZE];
    size_t length = 0;
    bool good = true;
    for (ssize_t got = 0; good && (got = read(fd, block, sizeof block)) != 0;) {
        good = got > 0 || errno == EINTR;
        for (ssize_t i = 0; good && i < got; i++) {
            if (block[i] == '\n') {
                head[length] = '\0';
                length = 0;
                good = add_line(memory, head, low, high);
            } else if (length < sizeof head - 1) {
                head[length++] = block[i];
            }
        }
    }
    close(fd);
    return good;
}
