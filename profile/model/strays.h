/*
 * Keeps churn out of the live bytes. A sample of a heavily thinned site stands for tens of MiB. When a collection
 * catches one in use, or one lies dead in the old generation, that is seldom what its site holds. Such a stray counts
 * only as the one object that it is: its `live_weight` is 1. The rest of its `weight` widens the error instead.
 * docs/accuracy.md has the rule.
 */
#ifndef PROFILE_MODEL_STRAYS_H
#define PROFILE_MODEL_STRAYS_H

#include "profile/model/profile.h"

/* Decides afresh which live samples are strays, and sets their live weights. Leaves those that are 0. */
void strays_review(struct profile *profile);

#endif
