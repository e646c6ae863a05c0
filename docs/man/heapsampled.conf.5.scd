heapsampled.conf(5)

# NAME

heapsampled.conf - settings of the heapsample daemon

# SYNOPSIS

_@sysconfdir@/heapsample/heapsampled.conf_

# DESCRIPTION

This is an INI file of _key_ *=* _value_ lines under *[daemon]*. Sizes take k, m,
g or t, and times take ms, s, min, h, d or w.
Every key has a default, so the file may be missing. The installed example
explains each key in a comment.

*heapsampled --check* names the line of an unknown key or a wrong value, and
says what is allowed. *systemctl reload heapsampled*, or SIGHUP, makes the
daemon read the file again. If that fails, it keeps its old settings.

*listen* opens a read-only port, and a change of it needs a restart. The port
needs *listen_token_file*, or else *listen_without_token = yes*. Under systemd it
also needs the drop-in _listen.conf_; _monitoring.md_ has the steps.

# SEE ALSO

*heapsampled*(8), and the table of keys in _@manualdir@/daemon.md_
