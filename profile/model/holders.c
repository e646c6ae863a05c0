#include "profile/model/holders.h"

#include "profile/model/symtab.h"
#include "profile/util/memory.h"
#include "profile/util/text.h"

#include <stdlib.h>

struct holders *holders_new(void)
{
    struct holders *holders = memory_new(1, sizeof *holders);
    holders_add_text(holders, "", 0);
    return holders;
}

void holders_free(struct holders *holders)
{
    if (!holders)
        return;
    intern_clear(&holders->texts);
    free(holders->chains);
    free(holders->links);
    free(holders);
}

size_t holders_measure(const struct holders *holders)
{
    if (!holders)
        return 0;
    return sizeof *holders + holders->texts.bytes + holders->chain_capacity * sizeof *holders->chains +
           holders->link_capacity * sizeof *holders->links;
}

uint32_t holders_add_text(struct holders *holders, const char *bytes, size_t length)
{
    char clean[SYMTAB_TEXT_MAX + 1];
    return intern_add(&holders->texts, clean, text_clean(clean, sizeof clean, bytes, length));
}

const char *holders_text(const struct holders *holders, uint32_t id)
{
    return intern_key(&holders->texts, id);
}

void holders_add_chain(struct holders *holders, struct holders_chain chain)
{
    holders->chains =
        memory_grow(holders->chains, &holders->chain_capacity, holders->chain_count + 1, sizeof *holders->chains);
    holders->chains[holders->chain_count++] = chain;
}

void holders_add_link(struct holders *holders, struct holders_link link)
{
    holders->links = memory_grow(holders->links, &holders->link_capacity, holders->link_count + 1, sizeof link);
    holders->links[holders->link_count++] = link;
}

struct estimate holders_basis(const struct holders_site *site)
{
    return estimate_basis(&site->basis, &site->drawn);
}

bool holders_is_complete(const struct holders *holders, const struct holders_chain *chain)
{
    return holders->links[chain->first].kind != WIRE_LINK_UNKNOWN;
}

bool holders_is_soft(const struct holders *holders, const struct holders_chain *chain)
{
    for (uint32_t i = 0; i < chain->length; i++) {
        if (holders->links[chain->first + i].kind == WIRE_LINK_SOFT)
            return true;
    }
    return false;
}
