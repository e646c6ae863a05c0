/* heapsampled's command line. */
#include "config.h"

#include "daemon/base/log.h"
#include "daemon/conf/conf_load.h"
#include "daemon/server.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEE_HELP "; see 'heapsampled --help'"

enum {
    EXIT_USAGE = 2,
    GO_ON = -1,
};

struct options {
    struct conf_source source;
    bool check;
};

static const struct option long_options[] = {
    {"socket-dir", required_argument, NULL, 'd'},
    {"state-dir", required_argument, NULL, 's'},
    {"garbage", required_argument, NULL, 'g'},
    {"listen", required_argument, NULL, 'l'},
    {"token-file", required_argument, NULL, 't'},
    {"config", required_argument, NULL, 'c'},
    {"check", no_argument, NULL, 'k'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static void print_help(void)
{
    printf("Usage: heapsampled [OPTIONS]\n"
           "Keeps the heap samples of the JVMs on this host, for heapsamplectl to show.\n"
           "Runs in the foreground, until SIGTERM or SIGINT. SIGHUP reloads the settings.\n\n"
           "  --socket-dir DIR  where to make agent.sock and control.sock\n"
           "                    (default: $HEAPSAMPLE_DIR, else /run/heapsample)\n"
           "  --state-dir DIR   where to save checkpoints and post-mortems (default:\n"
           "                    /var/lib/heapsample, or 'state' in any other socket folder)\n"
           "  --garbage N       dead samples in each JVM's recent and frequent stores\n"
           "                    (default: %" PRIu64 ")\n"
           "  --listen HOST:PORT\n"
           "                    serve pprof and Prometheus metrics there, read-only\n"
           "                    (default: no port; :PORT takes every address)\n"
           "  --token-file FILE\n"
           "                    holds the token that requests to the port must have\n"
           "  --config FILE     the file of settings; the options above win over it\n"
           "                    (default: %s)\n"
           "  --check           check the file, print the settings and exit\n"
           "  -h, --help        print this help\n"
           "  -V, --version     print the version\n",
           conf_defaults().garbage, conf_load_default_file);
}

/* For scripts/completion.sh: a line for each option, unless `previous` takes a value. */
static int print_completions(const char *previous)
{
    for (const struct option *option = long_options; option->name; option++) {
        if (option->has_arg && strncmp(previous, "--", 2) == 0 && strcmp(previous + 2, option->name) == 0)
            return EXIT_SUCCESS;
    }
    for (const struct option *option = long_options; option->name; option++)
        printf("--%s\n", option->name);
    puts("-h\n-V");
    return EXIT_SUCCESS;
}

/* These return GO_ON or an exit status. */
static int take_value(const char **place, const char *flag)
{
    if (*place && strcmp(*place, optarg) != 0) {
        log_line(LOG_LEVEL_ERROR, "%s is given twice, as '%s' and '%s'; give one of them", flag, *place, optarg);
        return EXIT_USAGE;
    }
    *place = optarg;
    return GO_ON;
}

static int take_setting(const char **place, const char *key, const char *flag)
{
    struct conf trial = conf_defaults();
    char *error = conf_set(&trial, key, optarg, flag);
    if (!error)
        return take_value(place, flag);
    log_line(LOG_LEVEL_ERROR, "%s", error);
    free(error);
    return EXIT_USAGE;
}

/* `word` is the argument that getopt was at. */
static int take_option(struct options *options, int option, const char *word)
{
    switch (option) {
    case 'd':
        return take_setting(&options->source.socket_dir, "socket_dir", "--socket-dir");
    case 's':
        return take_setting(&options->source.state_dir, "state_dir", "--state-dir");
    case 'g':
        return take_setting(&options->source.garbage, "garbage", "--garbage");
    case 'l':
        return take_setting(&options->source.listen, "listen", "--listen");
    case 't':
        return take_setting(&options->source.token_file, "listen_token_file", "--token-file");
    case 'c':
        return take_value(&options->source.file, "--config");
    case 'k':
        options->check = true;
        return GO_ON;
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

static int read_options(struct options *options, int argc, char **argv)
{
    for (;;) {
        const char *word = argv[optind];
        int option = getopt_long(argc, argv, "+:hV", long_options, NULL);
        if (option == -1)
            break;
        int status = take_option(options, option, word);
        if (status != GO_ON)
            return status;
    }
    if (optind == argc)
        return GO_ON;
    log_line(LOG_LEVEL_ERROR, "unexpected argument '%s'%s", argv[optind],
             options->check ? "; name the file to check with --config" : SEE_HELP);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--complete") == 0)
        return print_completions(argv[2]);
    struct options options = {0};
    int status = read_options(&options, argc, argv);
    if (status != GO_ON)
        return status;
    struct inherited inherited;
    if (!service_inherit(&inherited))
        return EXIT_FAILURE;
    if (*inherited.dir)
        options.source.socket_dir = inherited.dir;
    struct conf conf;
    if (!conf_load(&conf, &options.source))
        return EXIT_FAILURE;
    if (!options.check)
        return server_run(&conf, &options.source, &inherited) ? EXIT_SUCCESS : EXIT_FAILURE;
    conf_print(&conf, stdout);
    return EXIT_SUCCESS;
}
