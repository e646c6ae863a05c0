#include "profile/site.h"

#include "wire/settings.h"

#include <stdio.h>
#include <string.h>

void site_frame_text(const struct profile *profile, uint32_t frame, char text[SITE_TEXT_SIZE])
{
    const struct profile_frame *place = profile_frame(profile, frame);
    char *end = stpcpy(text, profile_string(profile, place->class_name));
    *end++ = '.';
    end = stpcpy(end, profile_string(profile, place->method));
    if (place->line > 0)
        snprintf(end, SITE_TEXT_SIZE - (size_t)(end - text), ":%d", place->line);
}

void site_text(const struct profile *profile, uint32_t stack, const char *app, char text[SITE_TEXT_SIZE])
{
    struct profile_stack frames = profile_stack(profile, stack);
    if (frames.depth == 0) {
        snprintf(text, SITE_TEXT_SIZE, "(no stack)");
        return;
    }
    for (uint32_t i = 0; app && i < frames.depth; i++) {
        site_frame_text(profile, frames.frames[i], text);
        if (strncmp(text, app, strlen(app)) == 0)
            return;
    }
    uint32_t site = 0;
    while (site < frames.depth &&
           wire_is_jdk_class(profile_string(profile, profile_frame(profile, frames.frames[site])->class_name)))
        site++;
    site_frame_text(profile, frames.frames[site < frames.depth ? site : 0], text);
}
