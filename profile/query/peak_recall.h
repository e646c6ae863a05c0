/* Chooses between a profile's peaks, and takes the profile back to that moment. */
#ifndef PROFILE_QUERY_PEAK_RECALL_H
#define PROFILE_QUERY_PEAK_RECALL_H

#include "profile/model/profile.h"

/* Turns the profile into what it was at its peak, with no history. Returns false, and leaves it, if it has none. */
bool peak_recall(struct profile *profile);

#endif
