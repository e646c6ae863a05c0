noinst_LTLIBRARIES = libprofile.la
libprofile_la_SOURCES = \
	estimate.c estimate.h \
	facts.c facts.h \
	intern.c intern.h \
	memory.c memory.h \
	profile.c profile.h \
	site.c site.h \
	snapshot.h \
	summary.c summary.h \
	text.c text.h
libprofile_la_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
libprofile_la_LIBADD = $(top_builddir)/wire/libwire.la $(JANSSON_LIBS) -lm
