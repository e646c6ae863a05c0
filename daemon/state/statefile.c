#include "daemon/state/statefile.h"

#include "daemon/base/clocks.h"
#include "daemon/base/log.h"
#include "daemon/state/statedir.h"
#include "profile/util/memory.h"
#include "profile/util/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUMMARY ".json"

struct contents {
    const struct profile *profile;
    struct snapshot_options options;
};

static const char *suffix_of(bool checkpoint)
{
    return checkpoint ? ".hprof.gz" : ".hprof";
}

static char *path_of(const char *dir, const char *id, bool checkpoint)
{
    return memory_format("%s/%s%s", dir, id, suffix_of(checkpoint));
}

/* All zero for a file that is missing. */
static struct stat status_of(const char *dir, const char *id, const char *suffix)
{
    char *path = memory_format("%s/%s%s", dir, id, suffix);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        status = (struct stat){0};
    free(path);
    return status;
}

static void remove_one(const char *dir, const char *id, const char *suffix)
{
    char *path = memory_format("%s/%s%s", dir, id, suffix);
    unlink(path);
    free(path);
}

static int save_one(const char *dir, const char *id, const char *suffix, outfile_writer *writer, const void *context)
{
    char *path = memory_format("%s/%s%s", dir, id, suffix);
    int error = outfile_save((struct outfile){.path = path, .replace = true}, writer, context);
    free(path);
    return error;
}

struct statefile statefile_find(const char *dir, const char *id)
{
    struct stat plain = status_of(dir, id, suffix_of(false)), packed = status_of(dir, id, suffix_of(true));
    if (!plain.st_mode && !packed.st_mode)
        return (struct statefile){0};
    bool checkpoint = !plain.st_mode || statedir_time_ms(&packed) > statedir_time_ms(&plain);
    off_t bytes = plain.st_size + packed.st_size + status_of(dir, id, SUMMARY).st_size;
    int64_t age_ms = clocks_wall_ms() - statedir_time_ms(checkpoint ? &packed : &plain);
    return (struct statefile){checkpoint, (uint64_t)bytes, clocks_now_ms() - age_ms};
}

static json_t *stamp_of(const char *dir, const char *id)
{
    struct stat status = status_of(dir, id, suffix_of(statefile_find(dir, id).checkpoint));
    return json_pack("[I, I, I]", (json_int_t)status.st_size, (json_int_t)status.st_mtim.tv_sec,
                     (json_int_t)status.st_mtim.tv_nsec);
}

static int write_json(int fd, const void *json)
{
    return json_dumpfd(json, fd, JSON_COMPACT) == 0 ? 0 : EIO;
}

static json_t *stamped_json(const char *dir, const char *id, const struct summary *summary)
{
    json_t *json = summary_json(summary);
    json_object_set_new(json, "agent_id", json_string(summary->facts.agent_id));
    return json_pack("{s:o, s:o}", "stamp", stamp_of(dir, id), "summary", json);
}

/* A summary that can't be saved is made again from the snapshot, so that is no failure. */
static struct summary *save_summary(const char *dir, const struct profile *profile)
{
    struct summary *summary = summary_of(profile);
    json_t *stamped = stamped_json(dir, profile->facts.id, summary);
    save_one(dir, profile->facts.id, SUMMARY, write_json, stamped);
    json_decref(stamped);
    return summary;
}

static int write_snapshot(int fd, const void *context)
{
    const struct contents *contents = context;
    return snapshot_write(contents->profile, fd, contents->options);
}

int statefile_write(const char *dir, const struct profile *profile, struct snapshot_options options)
{
    const char *id = profile->facts.id;
    int error = save_one(dir, id, suffix_of(options.gzip), write_snapshot, &(struct contents){profile, options});
    if (error)
        return error;
    remove_one(dir, id, suffix_of(!options.gzip));
    summary_free(save_summary(dir, profile));
    return 0;
}

struct statefile_fetched statefile_fetch(const char *dir, const char *id)
{
    struct statefile_fetched fetched = {.path = path_of(dir, id, statefile_find(dir, id).checkpoint)};
    int fd = open(fetched.path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fetched.open_errno = errno;
        return fetched;
    }
    fetched.profile = snapshot_read_judging(fd, &fetched.error, &fetched.damaged);
    close(fd);
    return fetched;
}

void statefile_discard(struct statefile_fetched *fetched)
{
    profile_free(fetched->profile);
    free(fetched->path);
    free(fetched->error);
    *fetched = (struct statefile_fetched){0};
}

struct profile *statefile_accept(const char *dir, const char *id, struct statefile_fetched *fetched)
{
    struct profile *profile = fetched->profile;
    if (profile) {
        snprintf(profile->facts.id, FACT_TEXT_SIZE, "%s", id);
    } else if (fetched->open_errno) {
        log_line(LOG_LEVEL_WARNING, "can't open %s: %s", fetched->path, strerror(fetched->open_errno));
    } else if (fetched->damaged) {
        statedir_set_aside(dir, fetched->path, fetched->error);
        remove_one(dir, id, SUMMARY);
    } else {
        log_line(LOG_LEVEL_WARNING, "%s: %s; it is left as it is", fetched->path, fetched->error);
    }
    fetched->profile = NULL;
    statefile_discard(fetched);
    return profile;
}

struct profile *statefile_read(const char *dir, const char *id)
{
    struct statefile_fetched fetched = statefile_fetch(dir, id);
    return statefile_accept(dir, id, &fetched);
}

/* A file counts only if it would be written the same now: it is of this snapshot, and no figure is missing. */
static struct summary *load_summary(const char *dir, const char *id)
{
    char *path = memory_format("%s/%s" SUMMARY, dir, id);
    json_t *found = json_load_file(path, 0, NULL);
    struct summary *summary = summary_parse(json_object_get(found, "summary"));
    json_t *expected = summary ? stamped_json(dir, id, summary) : NULL;
    if (!expected || !json_equal(found, expected) || strcmp(summary->facts.id, id) != 0) {
        summary_free(summary);
        summary = NULL;
    }
    json_decref(expected);
    json_decref(found);
    free(path);
    return summary;
}

struct summary *statefile_summary(const char *dir, const char *id)
{
    struct summary *summary = load_summary(dir, id);
    if (summary)
        return summary;
    struct profile *profile = statefile_read(dir, id);
    if (profile)
        summary = save_summary(dir, profile);
    profile_free(profile);
    return summary;
}

void statefile_remove(const char *dir, const char *id)
{
    remove_one(dir, id, SUMMARY);
    remove_one(dir, id, suffix_of(true));
    remove_one(dir, id, suffix_of(false));
}
