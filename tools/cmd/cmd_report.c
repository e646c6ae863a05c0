#include "tools/cli/command.h"
#include "tools/cli/layout.h"
#include "tools/client/save.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"
#include "tools/json/report_json.h"
#include "tools/report/report_data.h"
#include "tools/report/report_page.h"

#include <stdlib.h>

struct page {
    json_t *data;
    bool gzip;
};

static int write_page(int fd, const void *context)
{
    const struct page *page = context;
    return report_page_write(page->data, fd, page->gzip);
}

static bool compares(const struct options *options)
{
    return options->target_count == 2 && !options->text[OPTION_MERGE];
}

static bool merges(const struct options *options)
{
    return options->target_count > 1 && !compares(options);
}

static int save_page(const struct report_view *view, const struct options *options, struct destination destination)
{
    struct page page = {report_data(view), save_is_gzip(destination)};
    struct saved saved = {0};
    FILE *out = save_remarks(destination);
    int status = save_file(write_page, &page, view->profile->facts.pid, destination, &saved);
    if (status == EXIT_DONE && view->kind == REPORT_VIEW_CHANGE)
        message("two targets are compared, the first as OLD; --merge sums two JVMs instead");
    if (status == EXIT_DONE && options->text[OPTION_JSON]) {
        emit_print(report_json(view, saved.path), out);
    } else if (status == EXIT_DONE) {
        layout_paragraph(out, 0, "%s", view->sentence);
        save_print(&saved, out);
    }
    free(saved.path);
    json_decref(page.data);
    return status;
}

static void judge_part(void *verdict, const struct profile *profile, const struct options *options)
{
    fleet_verdict_add(verdict, profile, options);
}

static int save_report(const struct options *options, struct destination destination)
{
    struct profile *before = NULL, *profile = NULL;
    struct fleet fleet = {0};
    struct fleet_verdict verdict = {0};
    int status = merges(options)     ? target_merged(options, &profile, &fleet, judge_part, &verdict)
                 : compares(options) ? target_pair(options, &before, &profile)
                                     : target_profile(options, &profile);
    if (status == EXIT_DONE) {
        struct report_view *view = merges(options)     ? report_view_of_fleet(profile, &fleet, &verdict, options)
                                   : compares(options) ? report_view_of_change(before, profile, options)
                                                       : report_view_of_jvm(profile, options);
        status = save_page(view, options, destination);
        report_view_free(view);
    }
    fleet_verdict_clear(&verdict);
    fleet_clear(&fleet);
    profile_free(before);
    profile_free(profile);
    return status;
}

static int report(const struct options *options)
{
    struct destination destination = {.output = options->text[OPTION_OUTPUT],
                                      .ending = ".html",
                                      .stem = merges(options) ? "merged" : NULL,
                                      .prints_json = options->text[OPTION_JSON],
                                      .force = options->text[OPTION_FORCE]};
    if (compares(options) && options->text[OPTION_SINCE])
        return message_usage("--since narrows one target's history, and a comparison shows none; leave it out");
    int status = save_check(destination);
    return status == EXIT_DONE ? save_report(options, destination) : status;
}

const struct command cmd_report = {
    .name = "report",
    .summary = "write the findings, charts and tables as one HTML page",
    .details = "Writes one HTML page that needs no network: the findings, the heap over time,\n"
               "the last census, flame graphs, the sites and the garbage. Given two targets, OLD\n"
               "and NEW, it leads with what changed most in live or allocated bytes. Three or\n"
               "more, or two with --merge, are summed, and each JVM is judged by itself. The\n"
               "page is java_pid<pid>.html or merged.html, numbered when taken, unless -o names\n"
               "it. '-o -' writes to standard output.",
    .syntax = {OPERANDS_TARGETS,
               TAKES(OUTPUT) | TAKES(FORCE) | TAKES(MERGE) | TAKES(GC) | TAKES(SINCE) | TAKES(APP) | TAKES_CLIENT},
    .operands = "[TARGET... | OLD NEW] [options]",
    .run = report,
};
