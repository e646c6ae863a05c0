/* The daemon's log: one line on stderr for each event. */
#ifndef DAEMON_BASE_LOG_H
#define DAEMON_BASE_LOG_H

/* The numbers are syslog's. */
enum log_level {
    LOG_LEVEL_ERROR = 3,
    LOG_LEVEL_WARNING = 4,
    LOG_LEVEL_INFO = 6,
};

/* Control characters are replaced, so no argument can break the line. */
void log_line(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
