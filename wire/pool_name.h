/*
 * Reduces a thread's name to that of its pool. Servers put requests, users and ids into the name, so this keeps what it
 * knows to be harmless, and does not look for what is private. docs/commands.md has the rules and examples.
 */
#ifndef WIRE_POOL_NAME_H
#define WIRE_POOL_NAME_H

enum {
    POOL_NAME_SIZE = 256
};

/*
 * Writes pool-1-thread-* for "pool-1-thread-7 GET /cart". The result is never longer than `thread`, is empty only if
 * that is, and stays as it is when it is reduced again. Takes no lock, allocates nothing, and ignores the locale.
 */
void pool_name_of(const char *thread, char pool[POOL_NAME_SIZE]);

/* Makes pool-*-thread-* of pool-7-thread-*, in place, since a pool that leaks is one of many. A port stays. */
void pool_name_widen(char pool[POOL_NAME_SIZE]);

#endif
