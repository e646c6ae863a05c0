#include "agent/base/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The UTF-16 unit at `at` if it is a surrogate, else 0. */
static unsigned surrogate_at(const unsigned char *at)
{
    if (at[0] != 0xED || at[1] < 0xA0 || !at[2])
        return 0;
    return 0xD000U | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU);
}

char *names_to_utf8(char *text)
{
    if (!text)
        return NULL;
    unsigned char *out = (unsigned char *)text;
    for (const unsigned char *in = out; *in;) {
        unsigned high = surrogate_at(in);
        unsigned low = high && high < 0xDC00 ? surrogate_at(in + 3) : 0;
        if (low >= 0xDC00) {
            unsigned code = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
            *out++ = (unsigned char)(0xF0 | code >> 18);
            for (int shift = 12; shift >= 0; shift -= 6)
                *out++ = (unsigned char)(0x80 | (code >> shift & 0x3F));
            in += 6;
        } else if (high || (in[0] == 0xC0 && in[1] == 0x80)) {
            *out++ = '?';
            in += high ? 3 : 2;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
    return text;
}

static const char *primitive_name(char code)
{
    static const char codes[] = "ZBCSIJFD";
    static const char *const names[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
    const char *found = code ? strchr(codes, code) : NULL;
    return found ? names[found - codes] : NULL;
}

static void drop_run_specific_suffix(char *name)
{
    char *last = strrchr(name, '.');
    if (last && isdigit((unsigned char)last[1]))
        *last = '\0';
    char *lambda = strstr(name, "$$Lambda$");
    if (lambda) {
        char *serial = lambda + strlen("$$Lambda$");
        if (*serial && serial[strspn(serial, "0123456789")] == '\0')
            serial[-1] = '\0';
    }
}

void names_class(char name[NAMES_SIZE], const char *signature)
{
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    if (*element == 'L') {
        snprintf(name, NAMES_SIZE, "%.*s", (int)strcspn(element + 1, ";"), element + 1);
        for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
            *slash = '.';
        drop_run_specific_suffix(name);
    } else {
        const char *primitive = primitive_name(*element);
        snprintf(name, NAMES_SIZE, "%s", primitive ? primitive : element);
    }
    for (size_t end = strlen(name); dimensions > 0 && end + 2 < NAMES_SIZE; dimensions--, end += 2)
        memcpy(name + end, "[]", sizeof "[]");
    names_to_utf8(name);
}

void names_append(char name[NAMES_SIZE], const char *separator, const char *text)
{
    size_t length = strlen(name);
    snprintf(name + length, NAMES_SIZE - length, "%s%s", separator, text);
}

/* The path may have spaces, and a first word such as /home/alice is not the program's name. */
static size_t source_length(const char *command)
{
    char path[NAMES_SIZE];
    struct stat status;
    for (size_t length = strcspn(command, " "); length < sizeof path;
         length += 1 + strcspn(command + length + 1, " ")) {
        snprintf(path, sizeof path, "%.*s", (int)length, command);
        if (fnmatch("*.java", path, 0) == 0 || (stat(path, &status) == 0 && S_ISREG(status.st_mode)))
            return length;
        if (!command[length])
            break;
    }
    return 0;
}

void names_program(char name[NAMES_SIZE], const char *command, const char *class_path)
{
    static const char source_launcher[] = "jdk.compiler/com.sun.tools.javac.launcher.";
    size_t length = strcspn(command, " ");
    size_t path_length = strlen(class_path);
    if (strncmp(command, source_launcher, strlen(source_launcher)) == 0 && command[length]) {
        command += length + 1;
        length = source_length(command);
    } else if (path_length > length && strncmp(command, class_path, path_length) == 0) {
        length = path_length; /* -jar with a space in the path */
    }
    const char *slash = memrchr(command, '/', length);
    const char *start = slash ? slash + 1 : command;
    snprintf(name, NAMES_SIZE, "%.*s", (int)(command + length - start), start);
    if (!*name)
        snprintf(name, NAMES_SIZE, "java");
}
