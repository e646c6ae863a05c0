#include "daemon/conf/conf.h"

#include "profile/util/memory.h"
#include "wire/quantity.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SECOND UINT64_C(1000)
#define MINUTE (60 * SECOND)
#define DAY (86400 * SECOND)
#define KIB UINT64_C(1024)
#define GIB (UINT64_C(1) << 30)
#define PIB (UINT64_C(1) << 50)

enum kind {
    FOLDER,
    FILE_NAME,
    NAME,
    ADDRESS,
    SWITCH,
    COUNT,
    SIZE,
    TIME
};

#define AT(field) offsetof(struct conf, field)

/* For text, the bounds are on its length. */
static const struct key {
    const char *name;
    enum kind kind;
    size_t offset;
    uint64_t least, most;
} keys[] = {
    {"socket_dir", FOLDER, AT(socket_dir), 1, PATH_MAX - 1},
    {"state_dir", FOLDER, AT(state_dir), 1, PATH_MAX - 1},
    {"group", NAME, AT(group), 1, sizeof(((struct conf *)0)->group) - 1},
    {"garbage", COUNT, AT(garbage), 0, 100000},
    {"metrics_sites", COUNT, AT(metrics_sites), 0, 1000},
    {"checkpoint_interval", TIME, AT(checkpoint_interval_ms), 10, DAY},
    {"out_of_memory_interval", TIME, AT(out_of_memory_interval_ms), 0, 365 * DAY},
    {"state_max_size", SIZE, AT(state_max_bytes), KIB, PIB},
    {"state_max_age", TIME, AT(state_max_age_ms), SECOND, 36500 * DAY},
    {"max_jvms", COUNT, AT(max_jvms), 1, 100000},
    {"max_jvms_per_user", COUNT, AT(max_jvms_per_user), 1, 100000},
    {"max_memory_per_user", SIZE, AT(max_bytes_per_user), KIB, PIB},
    {"max_control_connections", COUNT, AT(max_control_connections), 1, 100000},
    {"max_control_connections_per_user", COUNT, AT(max_control_connections_per_user), 1, 100000},
    {"listen", ADDRESS, AT(listen), 0, ADDRESS_TEXT_SIZE - 1},
    {"listen_token_file", FILE_NAME, AT(listen_token_file), 0, PATH_MAX - 1},
    {"listen_without_token", SWITCH, AT(listen_without_token), 0, 1},
    {"listen_timeout", TIME, AT(listen_timeout_ms), 2 * SECOND, 150 * SECOND},
    {0},
};

struct conf conf_defaults(void)
{
    return (struct conf){
        .group = "heapsample",
        .garbage = 200,
        .metrics_sites = 10,
        .checkpoint_interval_ms = MINUTE,
        .out_of_memory_interval_ms = 10 * MINUTE,
        .state_max_bytes = GIB,
        .state_max_age_ms = 30 * DAY,
        .max_jvms = 1024,
        .max_jvms_per_user = 512,
        .max_bytes_per_user = 4 * GIB,
        .max_control_connections = 256,
        .max_control_connections_per_user = 64,
        .listen_timeout_ms = MINUTE,
    };
}

static bool is_text(enum kind kind)
{
    return kind == FOLDER || kind == FILE_NAME || kind == NAME || kind == ADDRESS;
}

static bool is_well_formed(enum kind kind, const char *text)
{
    struct address address;
    if (kind == ADDRESS && *text)
        return address_parse(text, &address) && address.port != ADDRESS_NO_PORT;
    return kind != NAME || !strpbrk(text, " \t:,");
}

static bool take_switch(bool *field, const char *text)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *field = i % 2;
            return true;
        }
    }
    return false;
}

static bool take(struct conf *conf, const struct key *key, const char *text)
{
    char *field = (char *)conf + key->offset;
    if (key->kind == SWITCH)
        return take_switch((bool *)field, text);
    if (is_text(key->kind)) {
        size_t length = strlen(text);
        if (length < key->least || length > key->most || !is_well_formed(key->kind, text))
            return false;
        memcpy(field, text, length + 1);
        return true;
    }
    uint64_t value = 0;
    bool parsed = key->kind == COUNT  ? wire_parse_count(text, key->most, &value)
                  : key->kind == SIZE ? wire_parse_size(text, key->most, &value)
                                      : wire_parse_time(text, key->most, &value);
    if (!parsed || value < key->least)
        return false;
    memcpy(field, &value, sizeof value);
    return true;
}

/* In the largest usual unit that loses nothing. */
static char *spell(enum kind kind, uint64_t value)
{
    if (kind == COUNT || value == 0)
        return memory_format("%" PRIu64, value);
    const struct wire_unit *unit = kind == SIZE ? wire_size_units : wire_time_units + 1; /* days, not weeks */
    while (unit[1].name && value % unit->worth)
        unit++;
    return memory_format("%" PRIu64 "%s", value / unit->worth, unit->name);
}

static char *wrong_value(const struct key *key, const char *value, const char *label)
{
    if (key->kind == FOLDER)
        return memory_format("%s is %s, but must name a folder", label, *value ? "too long" : "empty");
    if (key->kind == FILE_NAME)
        return memory_format("%s is too long, but must name a file", label);
    if (key->kind == ADDRESS)
        return memory_format("%s is '%s', but must be HOST:PORT, such as 127.0.0.1:9477 or [::1]:9477", label, value);
    if (key->kind == SWITCH)
        return memory_format("%s is '%s', but must be yes or no", label, value);
    if (key->kind == NAME)
        return memory_format("%s is '%s', but must be the name of one group", label, value);
    static const char *const forms[] = {
        [COUNT] = "a whole number",
        [SIZE] = "a size (such as 512k or 1.5g)",
        [TIME] = "a time (such as 30s, 1h30m or 7d)",
    };
    char *least = spell(key->kind, key->least), *most = spell(key->kind, key->most);
    const char *doubt = key->kind == TIME   ? wire_time_doubt(value, key->most)
                        : key->kind == SIZE ? wire_size_doubt(value)
                                            : "";
    char *error =
        memory_format("%s is '%s', but must be %s from %s to %s%s", label, value, forms[key->kind], least, most, doubt);
    free(least);
    free(most);
    return error;
}

static char *unknown_key(const char *name)
{
    char *error = memory_format("unknown key '%s'; the keys are %s", name, keys->name);
    for (const struct key *key = keys + 1; key->name; key++) {
        char *longer = memory_format("%s, %s", error, key->name);
        free(error);
        error = longer;
    }
    return error;
}

char *conf_set(struct conf *conf, const char *key, const char *value, const char *label)
{
    for (const struct key *known = keys; known->name; known++) {
        if (strcasecmp(key, known->name) == 0)
            return take(conf, known, value) ? NULL : wrong_value(known, value, label);
    }
    return unknown_key(key);
}

void conf_print(const struct conf *conf, FILE *out)
{
    fputs("[daemon]\n", out);
    for (const struct key *key = keys; key->name; key++) {
        const char *field = (const char *)conf + key->offset;
        char *number = NULL;
        if (key->kind == SWITCH) {
            field = *(const bool *)field ? "yes" : "no";
        } else if (!is_text(key->kind)) {
            uint64_t value = 0;
            memcpy(&value, field, sizeof value);
            number = spell(key->kind, value);
        }
        if (number || *field)
            fprintf(out, "%s = %s\n", key->name, number ? number : field);
        free(number);
    }
}
