/* heapsampled's command line. */
#include "config.h"

#include "daemon/log.h"
#include "daemon/server.h"
#include "wire/settings.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define SEE_HELP "; see 'heapsampled --help'"

enum {
    EXIT_USAGE = 2,
    GO_ON = -1,
    GARBAGE_DEFAULT = 200,
    GARBAGE_MAX = 100000,
};

static const struct option long_options[] = {
    {"socket-dir", required_argument, NULL, 'd'}, {"state-dir", required_argument, NULL, 's'},
    {"garbage", required_argument, NULL, 'g'},    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},          {0},
};

static void print_help(void)
{
    printf("Usage: heapsampled [OPTIONS]\n"
           "Keeps the heap samples of the JVMs on this host, for heapsamplectl to show.\n"
           "Runs in the foreground, until SIGTERM or SIGINT.\n\n"
           "  --socket-dir DIR  where to make agent.sock and control.sock\n"
           "                    (default: $HEAPSAMPLE_DIR, else /run/heapsample)\n"
           "  --state-dir DIR   the folder for saved state; this version saves none\n"
           "  --garbage N       dead samples in each JVM's recent and frequent stores\n"
           "                    (default: %d)\n"
           "  -h, --help        print this help\n"
           "  -V, --version     print the version\n",
           GARBAGE_DEFAULT);
}

/* These two return GO_ON or an exit status. `word` is the argument that getopt was at. */
static int take_option(struct conf *conf, int option, const char *word)
{
    uint64_t count = 0;
    switch (option) {
    case 'd':
        snprintf(conf->socket_dir, sizeof conf->socket_dir, "%s", optarg);
        if (*optarg)
            return GO_ON;
        log_line(LOG_LEVEL_ERROR, "--socket-dir is empty, but must name a folder");
        return EXIT_USAGE;
    case 's':
        snprintf(conf->state_dir, sizeof conf->state_dir, "%s", optarg);
        return GO_ON;
    case 'g':
        if (wire_parse_count(optarg, GARBAGE_MAX, &count)) {
            conf->garbage = count;
            return GO_ON;
        }
        log_line(LOG_LEVEL_ERROR, "--garbage is '%s', but must be a whole number from 0 to %d", optarg, GARBAGE_MAX);
        return EXIT_USAGE;
    case 'h':
        print_help();
        return EXIT_SUCCESS;
    case 'V':
        puts("heapsampled " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    case ':':
        log_line(LOG_LEVEL_ERROR, "%s needs a value" SEE_HELP, word);
        return EXIT_USAGE;
    default:
        log_line(LOG_LEVEL_ERROR, "unknown option '%s'" SEE_HELP, word);
        return EXIT_USAGE;
    }
}

static int read_options(struct conf *conf, int argc, char **argv)
{
    for (;;) {
        const char *word = argv[optind];
        int option = getopt_long(argc, argv, "+:hV", long_options, NULL);
        if (option == -1)
            break;
        int status = take_option(conf, option, word);
        if (status != GO_ON)
            return status;
    }
    if (optind == argc)
        return GO_ON;
    log_line(LOG_LEVEL_ERROR, "unexpected argument '%s'" SEE_HELP, argv[optind]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    struct conf conf = conf_defaults();
    snprintf(conf.socket_dir, sizeof conf.socket_dir, "%s", wire_default_dir());
    int status = read_options(&conf, argc, argv);
    if (status != GO_ON)
        return status;
    return server_run(&conf) ? EXIT_SUCCESS : EXIT_FAILURE;
}
