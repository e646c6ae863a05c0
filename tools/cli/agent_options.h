/* Reads --agent with the agent's own parser, so that a mistake is told here and not on the JVM's stderr. */
#ifndef TOOLS_CLI_AGENT_OPTIONS_H
#define TOOLS_CLI_AGENT_OPTIONS_H

/*
 * Returns an exit status, and has said why unless that is 0. Unless `dir` is NULL, `*dir` becomes a new string: the
 * daemon's folder that the options lead to.
 */
int agent_options_check(const char *text, char **dir);

#endif
