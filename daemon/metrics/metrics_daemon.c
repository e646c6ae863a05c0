#include "daemon/metrics/metrics_daemon.h"

#include "config.h"
#include "daemon/base/health.h"
#include "daemon/metrics/metrics_events.h"
#include "daemon/metrics/metrics_text.h"

#include <stdlib.h>
#include <string.h>

static void write_one(FILE *out, const char *name, const char *help, double value)
{
    struct metrics_family family = {name, help};
    metrics_text_family(out, &family);
    metrics_text_series(out, &family, "", value);
}

static void write_labelled(FILE *out, const struct metrics_family *family, const char *label, const char *text,
                           double value)
{
    char *labels = metrics_text_labels("", label, text, NULL);
    metrics_text_series(out, family, labels, value);
    free(labels);
}

static void write_process(FILE *out, const struct health *health)
{
    static const struct metrics_family build = {"build_info", "Always 1. The label is the daemon's version."};
    metrics_text_family(out, &build);
    write_labelled(out, &build, "version", PACKAGE_VERSION, 1);
    write_one(out, "daemon_start_time_seconds", "When the daemon started, since 1970.", (double)health->start_ms / 1e3);
    write_one(out, "daemon_cpu_seconds_total", "CPU time of the daemon and of its children that have ended.",
              health->cpu_seconds);
    write_one(out, "daemon_resident_bytes", "Resident memory of the daemon.", health->resident_bytes);
}

static void write_jvms(FILE *out, const struct registry *registry)
{
    static const struct metrics_family family = {"daemon_jvms", "JVMs that the daemon knows, without incidents."};
    static const char *const states[] = {FACT_RUNNING, FACT_EXITED, FACT_LOST, NULL};
    metrics_text_family(out, &family);
    for (const char *const *state = states; *state; state++) {
        double count = 0;
        for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next)
            count += !*jvm->facts->incident_of && strcmp(jvm->facts->state, *state) == 0;
        write_labelled(out, &family, "state", *state, count);
    }
}

static void write_state(FILE *out, const struct registry *registry, const struct health *health)
{
    double bytes = 0;
    for (const struct jvm *jvm = registry->jvms; jvm; jvm = jvm->next)
        bytes += (double)jvm->file.bytes;
    write_one(out, "daemon_state_bytes", "Checkpoints, post-mortems and incidents in the state folder.", bytes);
    write_one(out, "daemon_state_max_bytes", "The setting state_max_size.", (double)registry->conf->state_max_bytes);
    write_one(out, "daemon_failed_saves_total", "Snapshots that could not be written to the state folder.",
              (double)health->events[HEALTH_SAVE_FAILED]);
    write_one(out, "daemon_dropped_incidents_total", "OutOfMemoryErrors whose incident was due and was not saved.",
              (double)health->events[HEALTH_INCIDENT_DROPPED]);
    write_one(out, "daemon_removed_snapshots_total", "Snapshots that went for a cap on their age, size or number.",
              (double)health->events[HEALTH_SNAPSHOT_REMOVED]);
}

static void write_connections(FILE *out, const struct health *health)
{
    static const struct {
        struct metrics_family family;
        enum health_event agent, control, port;
    } kinds[] = {
        {{"daemon_refused_connections_total", "Connections that a limit or a wrong token kept out."},
         HEALTH_AGENT_REFUSED,
         HEALTH_CONTROL_REFUSED,
         HEALTH_PORT_REFUSED},
        {{"daemon_dropped_connections_total",
          "Connections that were closed for being idle, slow, faulty or too large."},
         HEALTH_AGENT_DROPPED,
         HEALTH_CONTROL_DROPPED,
         HEALTH_PORT_DROPPED},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const struct metrics_family *family = &kinds[i].family;
        metrics_text_family(out, family);
        write_labelled(out, family, "socket", "agent", (double)health->events[kinds[i].agent]);
        write_labelled(out, family, "socket", "control", (double)health->events[kinds[i].control]);
        write_labelled(out, family, "socket", "port", (double)health->events[kinds[i].port]);
    }
}

void metrics_daemon_write(const struct registry *registry, FILE *out)
{
    struct health health = health_read();
    write_process(out, &health);
    write_jvms(out, registry);
    metrics_events_write(registry, health.start_ms, out);
    write_state(out, registry, &health);
    write_connections(out, &health);
}
