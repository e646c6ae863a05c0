SUBDIRS = unit
