#include "tools/command.h"
#include "tools/report_data.h"
#include "tools/report_page.h"
#include "tools/save.h"
#include "tools/target.h"
#include "tools/view.h"

#include <stdlib.h>

enum {
    TARGETS_MAX = 2
};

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
    view_dump(reply, out);
    json_decref(reply);
}

/* `before` is NULL unless two are compared. */
static int save_report(const struct profile *before, const struct profile *profile, const struct options *options,
                       struct destination destination)
{
    struct page page = {before ? report_data_compared(before, profile, options) : report_data(profile, options),
                        save_is_gzip(destination)};
    struct saved saved = {0};
    int status = save_file(write_page, &page, profile->facts.pid, destination, &saved);
    if (status == EXIT_DONE)
        print_result(page.data, &saved, options, save_is_stdout(destination) ? stderr : stdout);
    free(saved.path);
    json_decref(page.data);
    return status;
}

static int report(const struct options *options)
{
    struct destination destination = {
        .output = options->text[OPTION_OUTPUT], .ending = ".html", .force = options->text[OPTION_FORCE]};
    bool compares = options->target_count == TARGETS_MAX;
    if (options->target_count > TARGETS_MAX)
        return message_usage("report takes one target, or two to compare; '%s' is a third",
                             options->targets[TARGETS_MAX]);
    if (compares && options->text[OPTION_SINCE])
        return message_usage("--since narrows one target's history, and a comparison shows none; leave it out");
    if (save_is_stdout(destination) && options->text[OPTION_JSON])
        return message_usage("--json and -o - both need standard output; give -o FILE");
    struct profile *before = NULL, *profile = NULL;
    int status = save_check(destination);
    if (status == EXIT_DONE)
        status = compares ? target_pair(options, &before, &profile) : target_profile(options, &profile);
    if (status == EXIT_DONE)
        status = save_report(before, profile, options, destination);
    profile_free(before);
    profile_free(profile);
    return status;
}

const struct command cmd_report = {
    .name = "report",
    .summary = "write the verdict, charts and tables as one HTML page",
    .details = "Writes one HTML page that needs no network: the verdict, the heap over time,\n"
               "flame graphs, the sites and the garbage. Given two targets, OLD and NEW, it\n"
               "draws their difference. Its name is java_pid<pid>.html, numbered when taken,\n"
               "unless -o gives one. '-o -' writes to standard output.",
    .syntax = {OPERANDS_TARGETS, TAKES(OUTPUT) | TAKES(FORCE) | TAKES(GC) | TAKES(SINCE) | TAKES(APP) | TAKES_CLIENT},
    .operands = "[TARGET | OLD NEW] [options]",
    .run = report,
};
