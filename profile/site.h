/* Which frame of a stack gets the blame, and how frames are named to people. */
#ifndef PROFILE_SITE_H
#define PROFILE_SITE_H

#include "profile/profile.h"

enum {
    SITE_TEXT_SIZE = 2 * PROFILE_TEXT_MAX + 16
};

/* Writes `com.acme.Cache.put:42`, or the same with no `:42` when the frame has no line. */
void site_frame_text(const struct profile *profile, uint32_t frame, char text[SITE_TEXT_SIZE]);

/*
 * Writes the stack's site: its innermost frame whose `class.method` starts with `app`, else its innermost frame
 * outside the JDK, else its innermost frame. `app` may be NULL. An empty stack has the site "(no stack)".
 */
void site_text(const struct profile *profile, uint32_t stack, const char *app, char text[SITE_TEXT_SIZE]);

#endif
