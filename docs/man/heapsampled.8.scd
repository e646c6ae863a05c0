heapsampled(8)

# NAME

heapsampled - keep the heap samples of the JVMs on this host

# SYNOPSIS

*heapsampled* [_options_]

# DESCRIPTION

*heapsampled* receives samples from the heapsample agent in each JVM, answers
*heapsamplectl*(1), and saves each JVM's samples, totals and history, while it
runs and when it ends. JVMs run on while the daemon is absent, and
reconnect when it is back.

It runs in the foreground as any user, and logs to standard error. Under
systemd, _heapsampled.socket_ starts it on the first connection.

A user sees only their own JVMs. Root, the daemon's user and the group
_heapsample_ see all.

# OPTIONS

Options win over the file of settings.

*--config* _FILE_
	Read the settings from _FILE_; see *heapsampled.conf*(5).

*--check*
	Check the settings, print them, and exit.

*--socket-dir* _DIR_
	Where to make _agent.sock_ and _control.sock_. The default is
	*$HEAPSAMPLE_DIR*, else _/run/heapsample_.

*--state-dir* _DIR_
	Where to keep checkpoints and the snapshots of ended JVMs.

*--garbage* _N_
	Dead samples in each JVM's recent and frequent stores. The default is 200.

*--listen* _HOST_:_PORT_
	Serve pprof profiles and Prometheus metrics there, read-only. It needs
	*--token-file*, or *listen_without_token = yes* in the settings. It has no
	TLS, so keep it on loopback.

*--token-file* _FILE_
	Holds the token that each request to the port must have, as a bearer
	token or as the password of Basic authentication.

*-h*, *--help*, *-V*, *--version*
	Print the help or the version.

# SIGNALS

SIGHUP reloads the settings and the token. SIGTERM and SIGINT write checkpoints,
and stop it.

# FILES

_@sysconfdir@/heapsample/heapsampled.conf_
	The settings.

_/var/lib/heapsample_
	The state folder of the systemd service. Purging the Debian package
	deletes it.

# EXIT STATUS

0 after a signal, 1 when it can't start, 2 for wrong usage.

# SEE ALSO

*heapsamplectl*(1), *heapsampled.conf*(5), and _daemon.md_ and
_monitoring.md_ in _@manualdir@_
