/* The agent's side of wire/visit.h: reads the request, and answers it. */
#ifndef AGENT_LEDGER_VISIT_H
#define AGENT_LEDGER_VISIT_H

#include "agent/ledger/sender.h"

struct visit {
    bool asked;
    char folder[sizeof(struct sockaddr_un)];
    const char *options; /* the usual ones, which follow; may be NULL */
};

/* `options` may be NULL. */
struct visit visit_read(const char *options);

/* `home` is the sender's own address. */
enum wire_visit_answer visit_begin(const struct visit *visit, struct sender *sender, struct sockaddr_un home);

#endif
