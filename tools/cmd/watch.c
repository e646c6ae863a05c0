#include "tools/cmd/watch.h"

#include "profile/util/memory.h"
#include "tools/cli/layout.h"
#include "tools/cli/message.h"
#include "tools/client/target.h"
#include "tools/json/emit.h"
#include "tools/json/top_json.h"
#include "tools/text/top_text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    REFRESH_MS = 2000,
    FEWEST_ROWS = 3,
};

#define HOME "\033[H"
#define ERASE_LINE "\033[K"
#define ERASE_BELOW "\033[J"

struct frame {
    char *text;
    size_t size;
};

/* The terminal's modes are never changed, so there is nothing to restore. */
static void leave(int number)
{
    (void)number;
    _exit(EXIT_DONE);
}

static FILE *open_frame(struct frame *frame)
{
    FILE *out = open_memstream(&frame->text, &frame->size);
    if (!out)
        memory_exhausted();
    return out;
}

static void close_frame(FILE *out)
{
    if (fclose(out) != 0)
        memory_exhausted();
}

static struct frame render(const struct profile *profile, const struct options *options, struct top_view_extras extras)
{
    struct frame frame = {0};
    FILE *out = open_frame(&frame);
    struct top_view view = top_view_open(profile, options, extras);
    if (options->text[OPTION_JSON])
        emit_print_line(top_json(&view, NULL), out);
    else
        top_text_print(&view, out);
    top_view_close(&view);
    if (!options->text[OPTION_JSON] && !isatty(STDOUT_FILENO))
        fputc('\n', out);
    close_frame(out);
    return frame;
}

static size_t count_lines(struct frame frame)
{
    size_t lines = 0;
    for (size_t i = 0; i < frame.size; i++)
        lines += frame.text[i] == '\n';
    return lines;
}

/* Draws over the last frame. Rows give way before the notes do, and the last line stays free, so nothing scrolls. */
static struct frame render_in_place(const struct profile *profile, const struct options *options,
                                    struct top_view_extras extras)
{
    struct winsize window = {0};
    size_t height = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 1 ? window.ws_row - 1U : SIZE_MAX;
    struct frame plain = render(profile, options, extras);
    while (count_lines(plain) > height && extras.usual_rows > FEWEST_ROWS) {
        size_t excess = count_lines(plain) - height, spare = extras.usual_rows - FEWEST_ROWS;
        extras.usual_rows -= excess < spare ? excess : spare;
        free(plain.text);
        plain = render(profile, options, extras);
    }
    struct frame frame = {0};
    FILE *out = open_frame(&frame);
    fputs(HOME, out);
    for (char *rest = plain.text; rest && *rest && height > 0; height--)
        fprintf(out, ERASE_LINE "%s\n", strsep(&rest, "\n"));
    fputs(ERASE_BELOW, out);
    close_frame(out);
    free(plain.text);
    return frame;
}

/* Returns 0 or an errno. Ctrl-C waits for the frame's end, so that a reader gets whole ones. */
static int write_frame(struct frame frame)
{
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before);
    int error = 0;
    for (size_t done = 0; done < frame.size && !error;) {
        ssize_t written = write(STDOUT_FILENO, frame.text + done, frame.size - done);
        if (written < 0)
            error = errno;
        else
            done += (size_t)written;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int show(const struct profile *earlier, const struct profile *profile, const struct options *options,
                size_t usual_rows)
{
    /* A frame is laid out in memory, where only this variable can tell the terminal's width. */
    char *width = memory_format("%zu", layout_width(stdout));
    setenv("COLUMNS", width, 1);
    free(width);
    struct interval interval = interval_between(earlier, profile);
    struct top_view_extras extras = {.usual_rows = usual_rows, .interval = &interval};
    bool in_place = isatty(STDOUT_FILENO) && !options->text[OPTION_JSON];
    struct frame frame = (in_place ? render_in_place : render)(profile, options, extras);
    int error = write_frame(frame);
    free(frame.text);
    interval_clear(&interval);
    return error;
}

/* Returns false, at once, when the reader goes away. */
static bool wait_for_refresh(void)
{
    return poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, REFRESH_MS) <= 0;
}

int watch_top(const struct options *options, size_t usual_rows)
{
    if (options->text[OPTION_GC])
        return message_usage("--watch with --gc would pause the JVM at every refresh; run 'top --gc' once instead");
    if (options->text[OPTION_PEAK])
        return message_usage("--watch shows the present, and --peak a moment that is over; give one of them");
    if (target_is_file(options->target))
        return message_usage("--watch needs a running JVM, and %s is a file; leave --watch out", options->target);
    signal(SIGINT, leave);
    signal(SIGPIPE, SIG_IGN);
    struct profile *earlier = NULL, *profile = NULL;
    int status = target_profile(options, &profile);
    while (status == EXIT_DONE) {
        int error = show(earlier, profile, options, usual_rows);
        bool ended = !jvm_info_is_running(&profile->facts);
        if (error && error != EPIPE)
            status = message_failed("can't write to standard output: %s", strerror(error));
        if (!error && ended)
            message("%s has ended, so there is no more to watch", profile->facts.id);
        if (error || ended || !wait_for_refresh())
            break;
        profile_free(earlier);
        earlier = profile;
        profile = NULL;
        /* By id, since a name or a pid may come to mean another JVM. */
        status = client_profile(options_socket_dir(options), earlier->facts.id, &profile);
    }
    profile_free(earlier);
    profile_free(profile);
    return status;
}
