#include "daemon/base/log.h"

#include "profile/util/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINE_SIZE = 2048
};

/* The variable alone proves nothing: a process inherits it even when its stderr is redirected. */
static bool goes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    if (!stream || fstat(STDERR_FILENO, &file) != 0)
        return false;
    char identity[64];
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(stream, identity) == 0;
}

void log_line(enum log_level level, const char *format, ...)
{
    char raw[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char clean[LINE_SIZE];
    text_clean(clean, sizeof clean, raw, strlen(raw));
    if (goes_to_journal())
        fprintf(stderr, "<%d>%s\n", (int)level, clean);
    else
        fprintf(stderr, "heapsampled: %s%s\n", level == LOG_LEVEL_WARNING ? "warning: " : "", clean);
}
