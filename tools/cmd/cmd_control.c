/* start, stop and reset, which differ only in their route. */
#include "tools/cli/command.h"
#include "tools/cli/layout.h"
#include "tools/cli/message.h"
#include "tools/cli/units.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"

#include <inttypes.h>

static int control(const struct options *options, const char *route, const char *query, const char *done)
{
    struct summary *summary = NULL;
    struct request request = {.route = route, .query = query, .timeout_s = CLIENT_AGENT_S};
    int status = target_post(options, request, &summary);
    if (status != EXIT_DONE)
        return status;
    const struct jvm_info *facts = &summary->facts;
    if (options->text[OPTION_NATIVE] && !facts->native)
        status = message_failed("the agent in this JVM is too old to sample native memory; restart the JVM to load the "
                                "installed one");
    else if (options->text[OPTION_JSON])
        emit_print(summary_json(summary), stdout);
    else
        layout_paragraph(stdout, 2, "%s (pid %" PRId64 "): %s; interval %s, rate %" PRId64 "%s", facts->name,
                         facts->pid, done, units_size((double)facts->interval).text, facts->rate,
                         facts->native ? ", native memory too" : "");
    summary_free(summary);
    return status;
}

static int start(const struct options *options)
{
    if (options->text[OPTION_NATIVE] && options->text[OPTION_NO_NATIVE])
        return message_usage("--native samples native memory, and --no-native stops that; give one of them");
    char query[100] = "";
    size_t length = 0;
    if (options->text[OPTION_NATIVE] || options->text[OPTION_NO_NATIVE])
        length = (size_t)snprintf(query, sizeof query, "&native=%d", options->text[OPTION_NATIVE] != NULL);
    if (options->text[OPTION_INTERVAL])
        length += (size_t)snprintf(query + length, sizeof query - length, "&interval=%" PRIu64,
                                   options->number[OPTION_INTERVAL]);
    if (options->text[OPTION_RATE])
        snprintf(query + length, sizeof query - length, "&rate=%" PRIu64, options->number[OPTION_RATE]);
    return control(options, "/v1/start", query, "sampling");
}

static int stop(const struct options *options)
{
    return control(options, "/v1/stop", NULL, "sampling stopped");
}

static int reset(const struct options *options)
{
    return control(options, "/v1/reset", NULL, "totals cleared");
}

const struct command cmd_start = {
    .name = "start",
    .summary = "resume or retune sampling",
    .details = "Resumes sampling, or changes its settings. A setting that is left out stays as\n"
               "it is. Returns once the agent has done it.\n"
               "\n"
               "--native redirects the libraries' calls of malloc and mmap through the agent,\n"
               "for 'top --kind' and the lines of leaks outside the heap. --no-native undoes it.",
    .syntax = {OPERANDS_TARGET, TAKES(INTERVAL) | TAKES(RATE) | TAKES(NATIVE) | TAKES(NO_NATIVE) | TAKES_CLIENT},
    .run = start,
};

const struct command cmd_stop = {
    .name = "stop",
    .summary = "pause sampling",
    .details = "Pauses sampling. The samples so far are kept, and their deaths are still noticed.",
    .syntax = {OPERANDS_TARGET, TAKES_CLIENT},
    .run = stop,
};

const struct command cmd_reset = {
    .name = "reset",
    .summary = "clear the allocation totals, the garbage and the peak",
    .details = "Clears the allocation totals, the garbage and the peak. What is live stays.",
    .syntax = {OPERANDS_TARGET, TAKES_CLIENT},
    .run = reset,
};
