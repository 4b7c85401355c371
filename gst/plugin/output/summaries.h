/* Adds up the sightings of each track, for rows=summaries. A track's row is
 * written when it has ended, or else at the end of the stream. */
#pragma once

#include "records.h"

#define PXL_SUMMARY_HEADER                                                   \
  "source,id,first-frame,last-frame,first-time,last-time,sightings,first-x," \
  "first-y,last-x,last-y,path-length,mean-speed\n"

typedef struct PxlSummaries PxlSummaries;

PxlSummaries *pxl_summaries_new (void);
void pxl_summaries_free (PxlSummaries *summaries);

/* Takes in a list's sightings, and writes the rows of the tracks that it no
 * longer has. @earlier_frames is as for pxl_records_write_track_rows(), and also
 * tells the lists apart. */
void pxl_summaries_add (PxlSummaries *summaries, PxlTextStream *stream,
    const PxlRecord *record, GQueue *earlier_frames);

/* Writes the rows of all tracks that are left, and forgets them. */
void pxl_summaries_finish (PxlSummaries *summaries, PxlTextStream *stream);
