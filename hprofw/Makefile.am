noinst_LTLIBRARIES = libhprofw.la
libhprofw_la_SOURCES = \
	format.c format.h \
	reader.c reader.h \
	writer.c writer.h
libhprofw_la_CFLAGS = $(AM_CFLAGS) $(ZLIB_CFLAGS)
libhprofw_la_LIBADD = $(ZLIB_LIBS)
