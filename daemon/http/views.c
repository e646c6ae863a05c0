#include "daemon/http/views.h"

#include "daemon/http/reply.h"
#include "daemon/metrics/metrics.h"
#include "profile/util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static json_t *make_jvms(const struct request *request)
{
    json_t *jvms = json_array(), *incidents = json_array();
    for (struct jvm *jvm = request->host->registry->jvms; jvm; jvm = jvm->next) {
        if (access_allows(request->access, jvm->facts->uid))
            json_array_append_new(*jvm->facts->incident_of ? incidents : jvms,
                                  summary_entry_json(registry_summary(jvm)));
    }
    return json_pack("{s:o, s:o}", "jvms", jvms, "incidents", incidents);
}

void views_jvms(const struct request *request)
{
    request_answer_json(request, make_jvms);
}

static json_t *make_status(const struct request *request)
{
    return summary_json(registry_summary(request->jvm));
}

void views_status(const struct request *request)
{
    request_answer_json(request, make_status);
}

int views_write_snapshot(const struct request *request, struct fork_pool_output output)
{
    output.options.pad = request->pad;
    return snapshot_write(output.profile, output.fd, output.options);
}

void views_snapshot(const struct request *request)
{
    request_export(request, (struct request_making){.write = views_write_snapshot, .type = REPLY_BYTES});
}

static int write_metrics(const struct request *request, struct fork_pool_output output)
{
    FILE *out = fdopen(output.fd, "w");
    if (!out)
        return errno;
    metrics_write(request->host->registry, request->jvm, !request->by_id, out);
    bool failed = ferror(out);
    return fclose(out) != 0 || failed ? EIO : 0;
}

void views_metrics(const struct request *request)
{
    request_export(request, (struct request_making){.write = write_metrics, .type = METRICS_CONTENT_TYPE});
}

static const char *host_of(const struct request *request)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request->http), "Host");
}

static json_t *make_targets(const struct request *request)
{
    const char *host = host_of(request);
    json_t *groups = json_array();
    for (const struct jvm *jvm = request->host->registry->jvms; jvm; jvm = jvm->next) {
        const struct jvm_info *facts = jvm->facts;
        if (jvm->ended || !access_allows(request->access, facts->uid))
            continue;
        json_t *labels = json_pack("{s:s, s:s, s:o, s:s, s:s++}", "__param_jvm", facts->id, "jvm_id", facts->id, "pid",
                                   json_sprintf("%" PRId64, facts->pid), "service_name", facts->name, "instance", host,
                                   "/", facts->id);
        json_array_append_new(groups, json_pack("{s:[s], s:o}", "targets", host, "labels", labels));
    }
    return groups;
}

void views_targets(const struct request *request)
{
    const char *host = host_of(request);
    struct address address;
    if (host && address_parse(host, &address) && *address.host)
        request_answer_json(request, make_targets);
    else
        reply_error(request->http, HTTP_BADREQUEST,
                    "the targets are made from the request's Host header, which must be HOST or HOST:PORT");
}
