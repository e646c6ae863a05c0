bin_PROGRAMS = heapsamplectl
heapsamplectl_SOURCES = \
	cli/agent_options.c cli/agent_options.h \
	cli/command.h \
	cli/message.c cli/message.h \
	cli/options.c cli/options.h \
	client/client.c client/client.h \
	client/save.c client/save.h \
	client/target.c client/target.h \
	cmd/cmd_agent_path.c \
	cmd/cmd_attach.c \
	cmd/cmd_control.c \
	cmd/cmd_diff.c \
	cmd/cmd_garbage.c \
	cmd/cmd_holders.c \
	cmd/cmd_leaks.c \
	cmd/cmd_list.c \
	cmd/cmd_report.c \
	cmd/cmd_run.c \
	cmd/cmd_snapshot.c \
	cmd/cmd_status.c \
	cmd/cmd_top.c \
	cmd/watch.c cmd/watch.h \
	launch/attachable.c launch/attachable.h \
	launch/child.c launch/child.h \
	launch/installed.c launch/installed.h \
	launch/jattach.c launch/jattach.h \
	launch/private_daemon.c launch/private_daemon.h \
	launch/process.c launch/process.h \
	main.c \
	report/report_data.c report/report_data.h \
	view/fleet_verdict.c view/fleet_verdict.h \
	report/report_history.c report/report_history.h \
	report/report_page.c report/report_page.h \
	report/report_stacks.c report/report_stacks.h \
	notes/alarm.c notes/alarm.h \
	view/diff_view.c view/diff_view.h \
	view/fleet.c view/fleet.h \
	notes/heap_gap_note.c notes/heap_gap_note.h \
	view/holders_view.c view/holders_view.h \
	view/leaks_view.c view/leaks_view.h \
	notes/oom_notes.c notes/oom_notes.h \
	view/top_view.c view/top_view.h \
	view/column.c view/column.h \
	view/top_threads.c view/top_threads.h \
	view/verdict.c view/verdict.h \
	view/ranking.c view/ranking.h \
	notes/caveats.c
heapsamplectl_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'
heapsamplectl_CFLAGS = $(AM_CFLAGS) $(CURL_CFLAGS) $(JANSSON_CFLAGS)
heapsamplectl_LDADD = liblayout.la $(top_builddir)/profile/libprofile.la $(CURL_LIBS) $(JANSSON_LIBS)

noinst_LTLIBRARIES = liblayout.la
liblayout_la_SOURCES = \
	cli/layout.c cli/layout.h \
	cli/table.c cli/table.h \
	cli/units.c cli/units.h
liblayout_la_LIBADD = $(UNISTRING_LIBS)

# The report's page, in order, and the modules that main.js imports.
report_parts = \
	report/page/head.html \
	report/page/theme.css \
	report/page/page.css \
	report/page/views.css \
	report/page/body.html \
	report/page/main.js
report_modules = \
	report/page/dom.js \
	report/page/units.js \
	report/page/rows.js \
	report/page/summary.js \
	report/page/holders.js \
	report/page/fleet.js \
	report/page/chart.js \
	report/page/tree.js \
	report/page/canvas.js \
	report/page/flame.js \
	report/page/table.js \
	report/page/sites.js
EXTRA_DIST = $(report_parts) $(report_modules) report/page/embed.sh
EXTRA_DIST += report/page/eslintrc.json report/page/tsconfig.json report/page/types.js
nodist_heapsamplectl_SOURCES = report_page_start.c
CLEANFILES = report_page_start.c

report_page_start.c: $(report_parts) $(report_modules) report/page/embed.sh Makefile
	$(AM_V_GEN)(cd '$(srcdir)' && ESBUILD='$(ESBUILD)' $(SHELL) report/page/embed.sh $(report_parts)) >$@.tmp && mv $@.tmp $@
