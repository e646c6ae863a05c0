/* Where the other parts are, also when the whole installation has been moved. */
#ifndef TOOLS_LAUNCH_INSTALLED_H
#define TOOLS_LAUNCH_INSTALLED_H

/* Each returns a new string, or says that the file is missing and returns NULL. */
char *installed_agent(void);
char *installed_daemon(void);

#endif
