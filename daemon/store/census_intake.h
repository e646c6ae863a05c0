/* Takes the records of a census, which may come from anyone, and puts the result in a JVM's store. No I/O. */
#ifndef DAEMON_STORE_CENSUS_INTAKE_H
#define DAEMON_STORE_CENSUS_INTAKE_H

#include "daemon/store/store.h"
#include "profile/holders/holders_draw.h"
#include "profile/model/places.h"

enum {
    CENSUS_INTAKE_TEXT_BYTES_MAX = 16 << 20, /* for all its names; 800 bytes for each class and node that it may have */
    CENSUS_INTAKE_FURTHER_MAX = 256 * WIRE_ASKED_MAX, /* places, besides one for each sample that the store can hold */
};

/* The census that is on its way. Starts zeroed. */
struct census_intake {
    struct wire_census_begin begin;
    struct census *census; /* NULL between two */
    struct places places;
    enum wire_type last;
};

/* Whether the record is one of a census's. */
bool census_intake_wants(enum wire_type type);

/*
 * A BEGIN voids a census that has not ended. Returns NULL, or a static phrase that says why the agent can't be trusted
 * any further. Once it has taken an END, keep or clear the census.
 */
const char *census_intake_take(struct census_intake *intake, const struct store *store,
                               const struct wire_record *record);

/*
 * False for the census at the exit if exit_walk.h did not let that walk stand for an old collection. It then lacks what
 * `main` or a shutdown hook has let go of, and an earlier census tells more.
 */
bool census_intake_is_telling(const struct census_intake *intake, const struct store *store);

/*
 * Makes the census the store's latest, and clears the intake. Given the draw that it was asked for with, it also
 * replaces the store's holders. Returns its time.
 */
int64_t census_intake_keep(struct census_intake *intake, struct store *store, const struct holders_draw *draw);

/* The memory that it holds. */
size_t census_intake_measure(const struct census_intake *intake);

void census_intake_clear(struct census_intake *intake);

#endif
