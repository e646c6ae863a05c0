#include "profile/model/site.h"

#include "wire/jdk_class.h"

#include <stdio.h>
#include <string.h>

size_t site_method_text(const struct symtab *symtab, uint32_t frame, char text[SITE_TEXT_SIZE])
{
    const struct symtab_frame *place = symtab_frame(symtab, frame);
    char *end = stpcpy(text, symtab_string(symtab, place->class_name));
    *end++ = '.';
    return (size_t)(stpcpy(end, symtab_string(symtab, place->method)) - text);
}

void site_frame_text(const struct symtab *symtab, uint32_t frame, char text[SITE_TEXT_SIZE])
{
    size_t length = site_method_text(symtab, frame, text);
    int32_t line = symtab_frame(symtab, frame)->line;
    if (line > 0)
        snprintf(text + length, SITE_TEXT_SIZE - length, ":%d", line);
}

bool site_is_in_app(const char *frame, const char *app)
{
    while (*(app += strspn(app, ", "))) {
        size_t length = strcspn(app, ",");
        while (app[length - 1] == ' ')
            length--;
        if (strncmp(frame, app, length) == 0)
            return true;
        app += length;
    }
    return false;
}

void site_text(const struct symtab *symtab, uint32_t stack, const char *app, char text[SITE_TEXT_SIZE])
{
    struct symtab_stack frames = symtab_stack(symtab, stack);
    if (frames.depth == 0) {
        snprintf(text, SITE_TEXT_SIZE, SITE_NO_STACK);
        return;
    }
    for (uint32_t i = 0; app && i < frames.depth; i++) {
        site_frame_text(symtab, frames.frames[i], text);
        if (site_is_in_app(text, app))
            return;
    }
    uint32_t site = 0;
    while (site < frames.depth &&
           wire_is_jdk_class(symtab_string(symtab, symtab_frame(symtab, frames.frames[site])->class_name)))
        site++;
    site_frame_text(symtab, frames.frames[site < frames.depth ? site : 0], text);
}

size_t site_method_length(const char *text)
{
    const char *line = strrchr(text, ':');
    bool has_line = line && line[1] && !line[1 + strspn(line + 1, "0123456789")];
    return has_line ? (size_t)(line - text) : strlen(text);
}
