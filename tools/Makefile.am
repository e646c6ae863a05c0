bin_PROGRAMS = heapsamplectl
heapsamplectl_SOURCES = \
	agent_options.c agent_options.h \
	attachable.c attachable.h \
	child.c child.h \
	client.c client.h \
	cmd_agent_path.c \
	cmd_attach.c \
	cmd_control.c \
	cmd_garbage.c \
	cmd_leaks.c \
	cmd_list.c \
	cmd_run.c \
	cmd_snapshot.c \
	cmd_status.c \
	cmd_top.c \
	command.h \
	ending.c ending.h \
	installed.c installed.h \
	jattach.c jattach.h \
	leaks_view.c leaks_view.h \
	main.c \
	message.c message.h \
	options.c options.h \
	private_daemon.c private_daemon.h \
	process.c process.h \
	save.c save.h \
	target.c target.h \
	top.c top.h \
	verdict.c verdict.h \
	view.c view.h
heapsamplectl_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'
heapsamplectl_CFLAGS = $(AM_CFLAGS) $(CURL_CFLAGS) $(JANSSON_CFLAGS)
heapsamplectl_LDADD = liblayout.la $(top_builddir)/agent/libagent.la $(top_builddir)/profile/libprofile.la $(CURL_LIBS) $(JANSSON_LIBS)

noinst_LTLIBRARIES = liblayout.la
liblayout_la_SOURCES = \
	layout.c layout.h \
	table.c table.h \
	units.c units.h
