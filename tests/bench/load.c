/*
 * `load DIR JVMS STACKS` simulates JVMs for the daemon in DIR. It prints "ready", and answers each line of its input:
 *
 *     allocate COUNT SURVIVAL   each JVM takes COUNT samples, of which one in SURVIVAL lives on
 *     leave                     all close their connections
 *     return                    all connect again at once
 *     watch                     starts to send a sample a millisecond, and to time the daemon's reading of each
 *     stall                     stops that, and gives the longest time in microseconds
 */
#include "tests/bench/puppet.h"
#include "wire/quantity.h"

#include <err.h>
#include <inttypes.h>
#include <linux/sockios.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
    JVMS_MAX = 1000,
    GLANCE_US = 100,
};

struct load {
    struct puppet puppets[JVMS_MAX];
    struct pollfd fds[JVMS_MAX + 1]; /* the puppets', and then the input */
    size_t count;
    const char *dir;
    bool watching;
    int64_t stall_us;
};

static uint64_t number(const char *text, uint64_t most)
{
    uint64_t value = 0;
    if (!text || !wire_parse_count(text, most, &value) || value == 0)
        errx(EXIT_FAILURE, "expected a number from 1 to %" PRIu64, most);
    return value;
}

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void wait_until_read(const struct puppet *puppet)
{
    for (int unread = 0; ioctl(puppet->fd, SIOCOUTQ, &unread) == 0 && unread > 0;)
        usleep(GLANCE_US);
}

static void allocate(struct load *load, uint64_t count, uint64_t survival)
{
    for (uint64_t done = 0; done < count; done += WIRE_BATCH_MAX) {
        for (size_t i = 0; i < load->count; i++)
            puppet_allocate(&load->puppets[i], MIN(count - done, WIRE_BATCH_MAX), survival);
    }
    for (size_t i = 0; i < load->count; i++)
        wait_until_read(&load->puppets[i]);
}

static void leave(struct load *load)
{
    for (size_t i = 0; i < load->count; i++) {
        close(load->puppets[i].fd);
        load->fds[i].fd = -1;
    }
}

static void come_back(struct load *load)
{
    for (size_t i = 0; i < load->count; i++) {
        puppet_greet(&load->puppets[i], load->dir);
        load->fds[i].fd = load->puppets[i].fd;
    }
    for (size_t i = 0; i < load->count; i++)
        puppet_replay(&load->puppets[i]);
    for (size_t i = 0; i < load->count; i++)
        wait_until_read(&load->puppets[i]);
}

/* Returns false at the end of the input. A line is sent only once the last is answered, so stdio hides none. */
static bool obey(struct load *load)
{
    char line[128];
    const char *verb = fgets(line, sizeof line, stdin) ? strtok(line, " \n") : NULL;
    if (!verb)
        return false;
    if (strcmp(verb, "allocate") == 0) {
        uint64_t count = number(strtok(NULL, " \n"), UINT32_MAX);
        allocate(load, count, number(strtok(NULL, " \n"), UINT32_MAX));
    } else if (strcmp(verb, "leave") == 0) {
        leave(load);
    } else if (strcmp(verb, "return") == 0) {
        come_back(load);
    } else if (strcmp(verb, "watch") != 0 && strcmp(verb, "stall") != 0) {
        errx(EXIT_FAILURE, "no command %s", verb);
    }
    printf("%" PRId64 "\n", load->stall_us);
    load->watching = strcmp(verb, "watch") == 0;
    load->stall_us = 0;
    return true;
}

static void serve(struct load *load)
{
    do {
        if (load->watching) {
            int64_t start_us = now_us();
            allocate(load, 1, 1);
            int64_t waited_us = now_us() - start_us;
            load->stall_us = MAX(load->stall_us, waited_us);
        }
        if (poll(load->fds, load->count + 1, load->watching ? 1 : -1) < 0)
            err(EXIT_FAILURE, "poll");
        for (size_t i = 0; i < load->count; i++) {
            if (load->fds[i].revents)
                puppet_answer(&load->puppets[i]);
        }
    } while (!load->fds[load->count].revents || obey(load));
}

int main(int argc, char **argv)
{
    static struct load load;
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: load DIR JVMS STACKS");
    load.dir = argv[1];
    load.count = number(argv[2], JVMS_MAX);
    for (size_t i = 0; i < load.count; i++) {
        puppet_start(&load.puppets[i], argv[1], number(argv[3], UINT32_MAX));
        wait_until_read(&load.puppets[i]);
        load.fds[i] = (struct pollfd){.fd = load.puppets[i].fd, .events = POLLIN};
    }
    load.fds[load.count] = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    setlinebuf(stdout);
    puts("ready");
    serve(&load);
    for (size_t i = 0; i < load.count; i++)
        puppet_finish(&load.puppets[i]);
    return EXIT_SUCCESS;
}
