/* Messages on stderr, and the exit status that goes with them. */
#ifndef TOOLS_CLI_MESSAGE_H
#define TOOLS_CLI_MESSAGE_H

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNSETTLED = 3, /* with --fail-on-growth or --fail-over, the data can't tell */
};

/* Prints one line after the program's name. */
void message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, as an expression whose value is the exit status. */
#define message_failed(...) (message(__VA_ARGS__), EXIT_FAILED)
#define message_usage(...) (message(__VA_ARGS__), EXIT_USAGE)

#endif
