#include "daemon/conf/conf_file.h"

#include "profile/util/memory.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xC2\xA0"

enum {
    FILE_MAX = 1 << 20
};

struct reading {
    struct conf *conf;
    const char *line, *rest; /* of the file's text */
    char *error;
};

/* inih's own readers end a line only at LF, so a file with CR alone would pass as one long comment. */
static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    if (!*reading->rest)
        return NULL;
    reading->line = reading->rest;
    int length = (int)strcspn(reading->line, "\r\n");
    const char *end = reading->line + length;
    reading->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    snprintf(buffer, (size_t)size, "%.*s\n", length, reading->line);
    return buffer;
}

/* From the line itself, since inih knows no quotes and would cut a comment out of them. A new string, or NULL. */
static char *unquote(const char *line, char quote)
{
    const char *start = strchr(line, quote) + 1, *end = start + strcspn(start, (char[]){quote, '\r', '\n', '\0'});
    if (*end != quote || !strchr("#;\r\n", end[1 + strspn(end + 1, " \t")]))
        return NULL;
    return memory_format("%.*s", (int)(end - start), start);
}

static char *take_value(struct conf *conf, const char *key, const char *value)
{
    bool is_path = strcasecmp(key, "socket_dir") == 0 || strcasecmp(key, "state_dir") == 0 ||
                   (strcasecmp(key, "listen_token_file") == 0 && *value);
    if (is_path && *value != '/')
        return memory_format("%s is '%s', but must be a path that starts with /", key, value);
    return conf_set(conf, key, value, key);
}

static bool is_our_section(const char *section)
{
    char word[sizeof "daemon"], more = 0;
    return !*section || (sscanf(section, " %6s %c", word, &more) == 1 && strcasecmp(word, "daemon") == 0);
}

static int on_setting(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;
    char *bare = *value == '"' || *value == '\'' ? unquote(reading->line, *value) : memory_format("%s", value);
    if (!is_our_section(section))
        reading->error = memory_format("%s is in the section [%s], but the only section is [daemon]", key, section);
    else if (!bare)
        reading->error = memory_format("the value of %s must end with the quote that it starts with", key);
    else
        reading->error = take_value(reading->conf, key, bare);
    free(bare);
    return !reading->error;
}

static char *parse(struct conf *conf, char *text, const char *path)
{
    for (char *at = strstr(text, NO_BREAK_SPACE); at; at = strstr(at, NO_BREAK_SPACE))
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = "#;";
    ini_stop_on_first_error = true;
    ini_use_stack = false;
    ini_initial_alloc = ini_max_line = FILE_MAX + sizeof "\r\n";
    struct reading reading = {.conf = conf, .rest = text};
    int wrong_line = ini_parse_stream(next_line, &reading, on_setting, &reading);
    if (wrong_line < 0)
        memory_exhausted();
    const char *why = reading.error ? reading.error : "the line must be 'key = value', '[daemon]' or a comment after #";
    char *error = wrong_line ? memory_format("%s:%d: %s", path, wrong_line, why) : NULL;
    free(reading.error);
    return error;
}

char *conf_file_read(struct conf *conf, FILE *file, const char *path)
{
    char *text = memory_new(FILE_MAX + 2, 1), *error = NULL;
    size_t size = fread(text, 1, FILE_MAX + 1, file);
    if (ferror(file))
        error = memory_format("can't read %s: %s", path, strerror(errno));
    else if (size > FILE_MAX)
        error = memory_format("%s is over 1 MiB, which is too large for a file of settings", path);
    else if (strlen(text) < size)
        error = memory_format("%s has zero bytes, as UTF-16 and binary files do; save it as UTF-8 text", path);
    else
        error = parse(conf, text, path);
    free(text);
    return error;
}
