/* Requests to the daemon's control API. Each function returns an exit status, and has said why unless that is 0. */
#ifndef TOOLS_CLIENT_CLIENT_H
#define TOOLS_CLIENT_CLIENT_H

#include "profile/model/profile.h"

#include <jansson.h>

enum {
    CLIENT_QUICK_S = 10,  /* for what the daemon answers from running totals */
    CLIENT_AGENT_S = 45,  /* for a snapshot, or a change that the agent must confirm */
    CLIENT_PAUSE_S = 130, /* for a collection, which the daemon gives 120 s */
};

struct request {
    const char *dir;
    const char *route;
    const char *jvm;   /* a pid, name or id; may be NULL */
    const char *query; /* more parameters, each as &key=value; may be NULL */
    bool post;
    long timeout_s;
};

/* The caller owns `*reply`, an object. */
int client_json(struct request request, json_t **reply);

/* The caller owns `*list`, whose "jvms" and "incidents" are arrays of flat objects. */
int client_list(const char *dir, json_t **list);

/* The caller owns `*profile`. client_snapshot fills in the request's route and timeout. */
int client_snapshot(struct request request, struct profile **profile);
int client_profile(const char *dir, const char *jvm, struct profile **profile);

/* A new string for a request's query: &name=value, or "" if `value` is NULL. */
char *client_parameter(const char *name, const char *value);

/* Whether something listens on the control socket. Says nothing. */
bool client_can_connect(const char *dir);

/* A key's value in a reply: "" or 0 when it is missing. */
const char *client_text(const json_t *object, const char *key);
int64_t client_number(const json_t *object, const char *key);

#endif
