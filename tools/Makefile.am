bin_PROGRAMS = heapsamplectl
heapsamplectl_SOURCES = \
	agent_options.c agent_options.h \
	alarm.c alarm.h \
	attachable.c attachable.h \
	changes.c changes.h \
	child.c child.h \
	client.c client.h \
	cmd_agent_path.c \
	cmd_attach.c \
	cmd_control.c \
	cmd_diff.c \
	cmd_garbage.c \
	cmd_holders.c \
	cmd_leaks.c \
	cmd_list.c \
	cmd_report.c \
	cmd_run.c \
	cmd_snapshot.c \
	cmd_status.c \
	cmd_top.c \
	command.h \
	ending.c ending.h \
	heap_gap.c heap_gap.h \
	holders_view.c holders_view.h \
	installed.c installed.h \
	jattach.c jattach.h \
	leaks_view.c leaks_view.h \
	main.c \
	message.c message.h \
	options.c options.h \
	parts.c parts.h \
	private_daemon.c private_daemon.h \
	process.c process.h \
	report_data.c report_data.h \
	report_history.c report_history.h \
	report_page.c report_page.h \
	report_parts.c report_parts.h \
	report_stacks.c report_stacks.h \
	save.c save.h \
	target.c target.h \
	top.c top.h \
	top_rows.c top_rows.h \
	top_threads.c top_threads.h \
	verdict.c verdict.h \
	view.c view.h view_notes.c \
	watch.c watch.h
heapsamplectl_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'
heapsamplectl_CFLAGS = $(AM_CFLAGS) $(CURL_CFLAGS) $(JANSSON_CFLAGS)
heapsamplectl_LDADD = liblayout.la $(top_builddir)/agent/libagent.la $(top_builddir)/profile/libprofile.la $(CURL_LIBS) $(JANSSON_LIBS)

noinst_LTLIBRARIES = liblayout.la
liblayout_la_SOURCES = \
	layout.c layout.h \
	table.c table.h \
	units.c units.h

# The report's page, in order: a script comes after those that it imports.
report_parts = \
	report/head.html \
	report/theme.css \
	report/page.css \
	report/views.css \
	report/body.html \
	report/dom.js \
	report/units.js \
	report/rows.js \
	report/summary.js \
	report/holders.js \
	report/parts.js \
	report/chart.js \
	report/tree.js \
	report/canvas.js \
	report/flame.js \
	report/table.js \
	report/sites.js \
	report/main.js
EXTRA_DIST = $(report_parts) report/embed.sh report/eslintrc.json report/tsconfig.json report/types.js
nodist_heapsamplectl_SOURCES = report_page_start.c
CLEANFILES = report_page_start.c

report_page_start.c: $(report_parts) report/embed.sh Makefile
	$(AM_V_GEN)(cd '$(srcdir)' && $(SHELL) report/embed.sh $(report_parts)) >$@.tmp && mv $@.tmp $@
