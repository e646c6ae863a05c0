#include "daemon/conf/conf_file.h"

#include "profile/util/memory.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

enum {
    FILE_MAX = 1 << 20
};

struct reading {
    struct conf *conf;
    char *rest;  /* of the file's text */
    int line;    /* the number of the one being parsed */
    char *error; /* about that line; it ends the reading */
};

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--)
        end[-1] = '\0';
    return text;
}

static void blank_out(char *text, const char *unseen)
{
    for (char *at = strstr(text, unseen); at; at = strstr(at, unseen))
        memset(at, ' ', strlen(unseen));
}

/* A comment starts with # or ; at the start of a word that is not in quotes. */
static void cut_comment(char *line)
{
    char quote = 0;
    for (char *at = line; *at; at++) {
        bool starts_word = at == line || isspace((unsigned char)at[-1]);
        if (quote) {
            if (*at == quote)
                quote = 0;
        } else if ((*at == '"' || *at == '\'') && (starts_word || at[-1] == '=')) {
            quote = *at;
        } else if ((*at == '#' || *at == ';') && starts_word) {
            *at = '\0';
            return;
        }
    }
}

/* inih would take an indented line for more of the value above, and the end of a long line for a new line. */
static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    char *line = reading->rest;
    if (reading->error || !*line)
        return NULL;
    reading->line++;
    char *end = line + strcspn(line, "\r\n");
    reading->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    cut_comment(line);
    if (snprintf(buffer, (size_t)size, "%s\n", trim(line)) < size)
        return buffer;
    reading->error = memory_format("the line is too long; a setting may take %d bytes", size - 2);
    return NULL;
}

static char *take_value(struct conf *conf, const char *key, char *value)
{
    size_t length = strlen(value);
    if (*value == '"' || *value == '\'') {
        if (length < 2 || value[length - 1] != *value)
            return memory_format("the value of %s must end with the quote that it starts with", key);
        value[length - 1] = '\0';
        value++;
    }
    bool is_path = strcasecmp(key, "socket_dir") == 0 || strcasecmp(key, "state_dir") == 0 ||
                   (strcasecmp(key, "listen_token_file") == 0 && *value);
    if (is_path && *value != '/')
        return memory_format("%s is '%s', but must be a path that starts with /", key, value);
    return conf_set(conf, key, value, key);
}

static int on_setting(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;
    char *heading = memory_format("%s", section), *copy = memory_format("%s", value ? value : "");
    if (*section && strcasecmp(trim(heading), "daemon") != 0)
        reading->error = memory_format("%s is in the section [%s], but the only section is [daemon]", key, section);
    else
        reading->error = take_value(reading->conf, key, copy);
    free(heading);
    free(copy);
    return !reading->error;
}

static char *parse(struct conf *conf, char *text, const char *path)
{
    blank_out(text, BYTE_ORDER_MARK);
    blank_out(text, NO_BREAK_SPACE);
    struct reading reading = {.conf = conf, .rest = text};
    int first = ini_parse_stream(next_line, &reading, on_setting, &reading);
    if (first < 0)
        memory_exhausted();
    char *error = NULL;
    if (reading.error && (first == 0 || first == reading.line))
        error = memory_format("%s:%d: %s", path, reading.line, reading.error);
    else if (first)
        error = memory_format("%s:%d: the line must be 'key = value', '[daemon]' or a comment after #", path, first);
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
