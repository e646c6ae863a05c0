#include "profile/query/diff_places.h"

#include "profile/model/site.h"
#include "profile/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    TELLING_SAMPLES = 5 /* a line with fewer may be missing from the other side by chance */
};

struct method_lines {
    bool shared;
    uint64_t only[DIFF_SIDES]; /* the samples of the lines that only this side has */
};

uint32_t diff_places_add(struct diff_places *places, const char *text)
{
    uint32_t known = places->texts.count;
    uint32_t id = intern_add(&places->texts, text, strlen(text));
    if (id < known)
        return id;
    const char *method = strrchr(text, '.');
    places->items = memory_grow(places->items, &places->capacity, (size_t)id + 1, sizeof *places->items);
    places->items[id] = (struct diff_place){
        .method = intern_add(&places->names, text, site_method_length(text)),
        .owner = intern_add(&places->names, text, method ? (size_t)(method - text) : 0),
    };
    return id;
}

static void add_side(struct diff_places *places, const struct profile *profile, int side)
{
    char text[SITE_TEXT_SIZE];
    uint32_t *of_frame = places->of_frame[side] = memory_new(profile->symtab.frames.count, sizeof *of_frame);
    for (uint32_t frame = 0; frame < profile->symtab.frames.count; frame++) {
        site_frame_text(&profile->symtab, frame, text);
        of_frame[frame] = diff_places_add(places, text);
    }
    for (uint32_t id = 0; id < profile->origin_keys.count; id++) {
        struct symtab_stack stack = symtab_stack(&profile->symtab, profile->origins[id].stack);
        for (uint32_t i = 0; i < stack.depth; i++)
            places->items[of_frame[stack.frames[i]]].samples[side] += 1 + profile->origins[id].allocated.samples;
    }
}

/* A line that only comes or only goes is a change in behaviour, as two runs of one build show it. */
static bool has_moved(const struct method_lines *method)
{
    uint64_t lost = method->only[DIFF_BEFORE], gained = method->only[DIFF_AFTER];
    return lost > 0 && gained > 0 && (!method->shared || lost > TELLING_SAMPLES || gained > TELLING_SAMPLES);
}

/* An edit shifts all that follows it in the file, so one method's move casts doubt on its whole class. */
static void mark_moved(struct diff_places *places)
{
    struct method_lines *methods = memory_new(places->names.count, sizeof *methods);
    bool *edited = memory_new(places->names.count, sizeof *edited);
    for (uint32_t id = 0; id < places->texts.count; id++) {
        const struct diff_place *place = &places->items[id];
        bool shared = place->samples[DIFF_BEFORE] > 0 && place->samples[DIFF_AFTER] > 0;
        methods[place->method].shared |= shared;
        for (int side = 0; side < DIFF_SIDES && !shared; side++)
            methods[place->method].only[side] += place->samples[side];
    }
    for (uint32_t id = 0; id < places->texts.count; id++)
        edited[places->items[id].owner] |= has_moved(&methods[places->items[id].method]);
    for (uint32_t id = 0; id < places->texts.count; id++)
        places->items[id].moved = edited[places->items[id].owner];
    free(methods);
    free(edited);
}

void diff_places_fill(struct diff_places *places, const struct profile *const profiles[DIFF_SIDES])
{
    for (int side = 0; side < DIFF_SIDES; side++)
        add_side(places, profiles[side], side);
    mark_moved(places);
}

void diff_places_clear(struct diff_places *places)
{
    intern_clear(&places->texts);
    intern_clear(&places->names);
    free(places->items);
    for (int side = 0; side < DIFF_SIDES; side++)
        free(places->of_frame[side]);
}
