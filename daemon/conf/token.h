/* The secret that opens the port. No message ever holds any part of it. */
#ifndef DAEMON_CONF_TOKEN_H
#define DAEMON_CONF_TOKEN_H

#include <stdbool.h>

enum {
    TOKEN_MAX = 4096
};

struct token {
    char text[TOKEN_MAX + 1]; /* zero from its end on */
};

/* Returns NULL, or a new sentence that names the file and what is wrong with it. */
char *token_read(struct token *token, const char *path);

/*
 * Whether an Authorization header, which may be NULL, has the token as a bearer token or as the password of Basic.
 * The token alone counts too, since Prometheus 2.42's service discovery names no scheme unless it is given one.
 * The time that it takes does not depend on the token. Nothing matches an empty token.
 */
bool token_matches(const struct token *token, const char *header);

#endif
