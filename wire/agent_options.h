/* The agent's options, as written after the `=` of -agentpath. */
#ifndef WIRE_AGENT_OPTIONS_H
#define WIRE_AGENT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

enum {
    OPTIONS_NAME_SIZE = 256,
    OPTIONS_ERROR_SIZE = 400
};

struct options {
    struct sockaddr_un socket;
    uint64_t interval, rate, depth, track;
    char name[OPTIONS_NAME_SIZE]; /* empty when not given */
    bool paused;
    bool settle; /* walk the heap at the exit */
};

/* `text` may be NULL. On failure, `error` is one line that names the option and what is allowed. */
bool options_parse(struct options *options, const char *text, char error[OPTIONS_ERROR_SIZE]);

#endif
