#include "tools/cli/command.h"
#include "tools/client/save.h"
#include "tools/client/target.h"
#include "tools/report/report_data.h"
#include "tools/view/fleet_verdict.h"
#include "tools/report/report_page.h"
#include "tools/view/ranking.h"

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

static void print_result(json_t *data, const struct saved *saved, const struct options *options, FILE *out)
{
    json_t *verdict = json_object_get(data, "verdict");
    if (!options->text[OPTION_JSON]) {
        layout_paragraph(out, 0, "%s", client_text(verdict, "sentence"));
        save_print(saved, out);
        return;
    }
    json_t *subjects = json_object_get(data, "subjects");
    json_t *newest = json_array_get(subjects, json_array_size(subjects) - 1);
    json_t *reply = json_pack("{s:O, s:O, s:O, s:o}", "jvm", json_object_get(newest, "jvm"), "totals",
                              json_object_get(newest, "totals"), "sentence", json_object_get(verdict, "sentence"),
                              "file", view_path(saved->path));
    if (json_object_get(newest, "parts"))
        json_object_set(reply, "parts", json_object_get(newest, "parts"));
    view_dump(reply, out);
    json_decref(reply);
}

static bool compares(const struct options *options)
{
    return options->target_count == 2 && !options->text[OPTION_MERGE];
}

static bool merges(const struct options *options)
{
    return options->target_count > 1 && !compares(options);
}

static int gather(const struct options *options, json_t **data, int64_t *pid)
{
    struct profile *before = NULL, *profile = NULL;
    json_t *parts = NULL;
    int status = merges(options)     ? target_merged(options, report_parts_judge, &profile, &parts)
                 : compares(options) ? target_pair(options, &before, &profile)
                                     : target_profile(options, &profile);
    if (status == EXIT_DONE) {
        *data = parts    ? report_data_merged(profile, parts, options)
                : before ? report_data_compared(before, profile, options)
                         : report_data(profile, options);
        *pid = profile->facts.pid;
    }
    profile_free(before);
    profile_free(profile);
    json_decref(parts);
    return status;
}

static int save_report(const struct options *options, struct destination destination)
{
    struct page page = {.gzip = save_is_gzip(destination)};
    struct saved saved = {0};
    int64_t pid = 0;
    int status = gather(options, &page.data, &pid);
    if (status == EXIT_DONE)
        status = save_file(write_page, &page, pid, destination, &saved);
    if (status == EXIT_DONE && compares(options))
        message("two targets are compared, the first as OLD; --merge sums two JVMs instead");
    if (status == EXIT_DONE)
        print_result(page.data, &saved, options, save_remarks(destination));
    free(saved.path);
    json_decref(page.data);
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
    .summary = "write the verdict, charts and tables as one HTML page",
    .details = "Writes one HTML page that needs no network: the verdict, the heap over time,\n"
               "flame graphs, the sites and the garbage. Given two targets, OLD and NEW, it\n"
               "draws their difference. Three or more, or two with --merge, are summed, and\n"
               "each JVM is judged by itself. The page is java_pid<pid>.html or merged.html,\n"
               "numbered when taken, unless -o names it. '-o -' writes to standard output.",
    .syntax = {OPERANDS_TARGETS,
               TAKES(OUTPUT) | TAKES(FORCE) | TAKES(MERGE) | TAKES(GC) | TAKES(SINCE) | TAKES(APP) | TAKES_CLIENT},
    .operands = "[TARGET... | OLD NEW] [options]",
    .run = report,
};
