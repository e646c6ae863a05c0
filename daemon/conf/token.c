#include "daemon/conf/token.h"

#include "daemon/base/log.h"
#include "profile/util/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <resolv.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAKE_ONE "'openssl rand -hex 32' prints a good token"

enum {
    FILE_MAX = 2 * TOKEN_MAX,
};

static char *take(struct token *token, const char *start, const char *end, const char *path)
{
    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        start += strlen(BYTE_ORDER_MARK);
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    if (start == end)
        return memory_format("the token file %s is empty; " MAKE_ONE, path);
    if (end - start > TOKEN_MAX)
        return memory_format("the token in %s is longer than %d bytes; " MAKE_ONE, path, TOKEN_MAX);
    for (const char *at = start; at < end; at++) {
        if (!isgraph((unsigned char)*at))
            return memory_format("the token file %s must hold one line of ASCII without spaces; " MAKE_ONE, path);
    }
    *token = (struct token){0};
    memcpy(token->text, start, (size_t)(end - start));
    return NULL;
}

static char *unreadable(const char *path)
{
    return memory_format("can't read the token file %s: %s", path, strerror(errno));
}

static char *read_open(struct token *token, int fd, const char *path)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return memory_format("the token file %s is not a regular file", path);
    if (file.st_size > FILE_MAX)
        return memory_format("the token file %s is too large; a token may take %d bytes", path, TOKEN_MAX);
    char text[FILE_MAX + 1] = "";
    ssize_t size = read(fd, text, FILE_MAX);
    char *error = size < 0 ? unreadable(path) : take(token, text, text + size, path);
    if (!error && file.st_mode & S_IROTH)
        log_line(LOG_LEVEL_WARNING, "every user may read the token file %s; 'chmod o-r' stops that", path);
    return error;
}

char *token_read(struct token *token, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not stop the loop */
    if (fd < 0)
        return unreadable(path);
    char *error = read_open(token, fd, path);
    close(fd);
    return error;
}

static bool equals(const struct token *token, const char *given, size_t length)
{
    struct token padded = {0};
    if (length == 0 || length > TOKEN_MAX || memchr(given, '\0', length))
        return false;
    memcpy(padded.text, given, length);
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < sizeof padded.text; i++)
        difference |= (unsigned char)(padded.text[i] ^ token->text[i]);
    return difference == 0;
}

/* `text` is user:password in base64. */
static bool has_password(const struct token *token, const char *text)
{
    unsigned char pair[FILE_MAX];
    int length = b64_pton(text, pair, sizeof pair);
    const unsigned char *colon = length > 0 ? memchr(pair, ':', (size_t)length) : NULL;
    return colon && equals(token, (const char *)colon + 1, (size_t)(pair + length - colon - 1));
}

/* What follows the scheme, or NULL if the header has another. */
static const char *after(const char *header, const char *scheme)
{
    size_t length = strlen(scheme);
    return header && strncasecmp(header, scheme, length) == 0 ? header + length + strspn(header + length, " ") : NULL;
}

bool token_matches(const struct token *token, const char *header)
{
    const char *bearer = after(header, "Bearer "), *basic = after(header, "Basic ");
    if (basic)
        return has_password(token, basic);
    const char *given = bearer ? bearer : after(header, "");
    return given && equals(token, given, strlen(given));
}
