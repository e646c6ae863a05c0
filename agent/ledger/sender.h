/*
 * The thread that owns the socket. It connects, again and again if need be, sends the ledger's outbox and passes on
 * the daemon's commands. It never enters the JVM, so it keeps sending through the longest pause.
 */
#ifndef AGENT_LEDGER_SENDER_H
#define AGENT_LEDGER_SENDER_H

#include "agent/ledger/ledger.h"
#include "wire/visit.h"

#include <sys/un.h>

struct sender_setup {
    struct sockaddr_un address;
    struct ledger *ledger;
    struct wakeup wakeup;
    /* Called on the sender's thread, and must not block. `connection` is for ledger_reply. */
    void (*on_command)(void *context, uint64_t connection, const struct wire_command *command);
    /* Likewise, before a visit's first command and after its last. */
    void (*on_visit)(void *context, uint64_t connection, bool begins);
    void *context;
    bool guest; /* see wire/visit.h */
};

struct sender;

/*
 * Takes over `hello`, and makes the first attempt to connect before it returns. NULL when the thread can't be started.
 * Never freed.
 */
struct sender *sender_start(struct sender_setup setup, struct wire_buffer hello);

/* The next two are for one thread at a time, and wait until the sender's has done it. */

/* Connects to another daemon for as long as that connection lasts, unless its own daemon is there. */
enum wire_visit_answer sender_visit(struct sender *sender, struct sockaddr_un address);

/* Gives a guest its address and greeting for good, and takes over `hello`. Changes nothing during a visit. */
enum wire_visit_answer sender_settle(struct sender *sender, struct sockaddr_un address, struct wire_buffer hello);

/* Sends what is left and a goodbye, waiting at most `timeout_ms` for that. */
void sender_finish(struct sender *sender, int timeout_ms);

uint64_t sender_cpu_ns(const struct sender *sender);

#endif
