#include "daemon/conf/conf_load.h"

#include "daemon/base/log.h"
#include "daemon/conf/conf_file.h"
#include "profile/util/memory.h"
#include "wire/socket_path.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>

const char conf_load_default_file[] = SYSCONFDIR "/heapsample/heapsampled.conf";

static char *read_file(struct conf *conf, const char *named)
{
    const char *path = named ? named : conf_load_default_file;
    FILE *file = fopen(path, "re");
    if (!file)
        return !named && errno == ENOENT ? NULL : memory_format("can't read %s: %s", path, strerror(errno));
    char *error = conf_file_read(conf, file, path);
    fclose(file);
    return error;
}

static char *default_state_dir(const char *socket_dir)
{
    const char *given = getenv("STATE_DIRECTORY"); /* systemd's list, with colons */
    if (given && *given)
        return memory_format("%.*s", (int)strcspn(given, ":"), given);
    if (strcmp(socket_dir, WIRE_SYSTEM_DIR) == 0 || strcmp(socket_dir, WIRE_SYSTEM_DIR "/") == 0)
        return memory_format("/var/lib/heapsample");
    return memory_format("%s/state", socket_dir);
}

/* Does nothing after an error, or without a value. */
static void set(struct conf *conf, const char *key, const char *value, char **error)
{
    if (value && !*error)
        *error = conf_set(conf, key, value, key);
}

static char *load_token(struct conf *conf, const char *file)
{
    if (!*conf->listen || conf_waives_token(conf))
        return NULL;
    if (!*conf->listen_token_file)
        return memory_format("the port shows every user's JVMs, so it needs a token: name a file that holds one with "
                             "--token-file or listen_token_file, or waive that with 'listen_without_token = yes' in %s",
                             file ? file : conf_load_default_file);
    if (conf->listen_without_token)
        log_line(LOG_LEVEL_WARNING, "listen_without_token has no effect while there is a token file");
    return token_read(&conf->token, conf->listen_token_file);
}

bool conf_load(struct conf *conf, const struct conf_source *source)
{
    *conf = conf_defaults();
    char *error = read_file(conf, source->file);
    set(conf, "socket_dir", source->socket_dir, &error);
    set(conf, "state_dir", source->state_dir, &error);
    set(conf, "garbage", source->garbage, &error);
    set(conf, "listen", source->listen, &error);
    set(conf, "listen_token_file", source->token_file, &error);
    if (!*conf->socket_dir)
        set(conf, "socket_dir", wire_default_dir(), &error);
    if (!*conf->state_dir) {
        char *dir = default_state_dir(conf->socket_dir);
        set(conf, "state_dir", dir, &error);
        free(dir);
    }
    if (!error)
        error = load_token(conf, source->file);
    /* The default group exists only where the service is installed. */
    if (!error && strcmp(conf->group, conf_defaults().group) != 0 && !getgrnam(conf->group))
        log_line(LOG_LEVEL_WARNING, "this host has no group '%s'; make it, or correct the setting", conf->group);
    if (!error)
        return true;
    log_line(LOG_LEVEL_ERROR, "%s", error);
    free(error);
    return false;
}

static void keep_text(char *fresh, const char *old, const char *key)
{
    const char *shown = *old ? old : "off";
    if (strcmp(fresh, old) != 0)
        log_line(LOG_LEVEL_WARNING, "%s stays %s until the daemon is restarted", key, shown);
    memcpy(fresh, old, strlen(old) + 1);
}

/* A port that the new settings turn off stays open, so it keeps its guard too. */
static void keep_port(struct conf *fresh, const struct conf *old)
{
    if (!*fresh->listen) {
        memcpy(fresh->listen_token_file, old->listen_token_file, sizeof fresh->listen_token_file);
        fresh->listen_without_token = old->listen_without_token;
        fresh->token = old->token;
    }
    keep_text(fresh->listen, old->listen, "listen");
}

void conf_load_again(struct conf *conf, const struct conf_source *source)
{
    struct conf fresh;
    if (!conf_load(&fresh, source)) {
        log_line(LOG_LEVEL_WARNING, "the reload failed; keeping the old settings");
        return;
    }
    keep_text(fresh.socket_dir, conf->socket_dir, "socket_dir");
    keep_text(fresh.state_dir, conf->state_dir, "state_dir");
    keep_port(&fresh, conf);
    *conf = fresh;
    log_line(LOG_LEVEL_INFO, "reloaded the settings");
}
