#include "daemon/log.h"

#include "profile/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_SIZE = 2048
};

void log_line(enum log_level level, const char *format, ...)
{
    char raw[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char clean[LINE_SIZE];
    text_clean(clean, sizeof clean, raw, strlen(raw));
    fprintf(stderr, "heapsampled: %s%s\n", level == LOG_LEVEL_WARNING ? "warning: " : "", clean);
}
