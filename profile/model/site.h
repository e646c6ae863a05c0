/* Which frame of a stack gets the blame, and how frames are named to people. */
#ifndef PROFILE_MODEL_SITE_H
#define PROFILE_MODEL_SITE_H

#include "profile/model/profile.h"

#define SITE_NO_STACK "(no stack)"

enum {
    SITE_TEXT_SIZE = 2 * PROFILE_TEXT_MAX + 16
};

/* Writes `com.acme.Cache.put:42`, or the same with no `:42` when the frame has no line. */
void site_frame_text(const struct profile *profile, uint32_t frame, char text[SITE_TEXT_SIZE]);

/* Whether a frame's text starts with one of the prefixes in `app`, which has commas between them. */
bool site_is_in_app(const char *frame, const char *app);

/*
 * Writes the stack's site: its innermost frame that is in `app`, else its innermost frame outside the JDK, else its
 * innermost frame. `app` may be NULL. An empty stack has the site SITE_NO_STACK.
 */
void site_text(const struct profile *profile, uint32_t stack, const char *app, char text[SITE_TEXT_SIZE]);

/* The same for an origin. Returns its class. */
const char *site_of_origin(const struct profile *profile, uint32_t origin, const char *app, char text[SITE_TEXT_SIZE]);

/* The length of a frame's or a site's text without its line. */
size_t site_method_length(const char *text);

/* Origins of one profile have equal keys if they have the same site and class. */
struct site_key {
    uint32_t class_name;
    char site[SITE_TEXT_SIZE];
};

/* Returns how many of the key's bytes count. */
size_t site_key_of(struct site_key *key, const struct profile *profile, uint32_t origin, const char *app);

#endif
