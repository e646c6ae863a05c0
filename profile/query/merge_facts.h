/* The facts of several JVMs together. */
#ifndef PROFILE_QUERY_MERGE_FACTS_H
#define PROFILE_QUERY_MERGE_FACTS_H

#include "profile/model/jvm_info.h"

/* Sizes and counts add, and times span all parts. Any other fact stays if all parts share it, and is else 0 or "". */
void merge_facts(struct jvm_info *sum, const struct jvm_info *part, bool first);

#endif
