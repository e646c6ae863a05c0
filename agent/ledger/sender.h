/*
 * The thread that owns the socket. It connects, again and again if need be, sends the ledger's outbox and passes on
 * the daemon's commands. It never enters the JVM, so it keeps sending through the longest pause.
 */
#ifndef AGENT_LEDGER_SENDER_H
#define AGENT_LEDGER_SENDER_H

#include "agent/ledger/ledger.h"

#include <sys/un.h>

struct sender_setup {
    struct sockaddr_un address;
    struct ledger *ledger;
    struct wakeup wakeup;
    /* Called on the sender's thread, and must not block. `connection` is for ledger_reply. */
    void (*on_command)(void *context, uint64_t connection, const struct wire_command *command);
    void *context;
};

struct sender;

/* Makes the first attempt to connect before it returns. NULL when the thread can't be started. Never freed. */
struct sender *sender_start(struct sender_setup setup, const struct wire_hello *hello);

/* Sends what is left and a goodbye, waiting at most `timeout_ms` for that. */
void sender_finish(struct sender *sender, int timeout_ms);

uint64_t sender_cpu_ns(const struct sender *sender);

#endif
