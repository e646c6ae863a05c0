#include "agent/base/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 64
};

/* Returns `text`, which holds the start of the file, or nothing. */
static const char *read_start(const char *path, char text[TEXT_SIZE])
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
    return text;
}

uint64_t process_resident_bytes(void)
{
    char text[TEXT_SIZE];
    const char *second_field = strchr(read_start("/proc/self/statm", text), ' ');
    return second_field ? strtoull(second_field, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
