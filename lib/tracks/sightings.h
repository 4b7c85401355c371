/* Keeps the sightings of tracks that have no id yet. If such a track gets its id
 * they are handed on, and if it ends first they are forgotten. */
#pragma once

#include "tracks/track.h"

#include "core/scratch.h"
#include "core/sort.h"

/* One track's sightings, linked from the latest to the first. 0 has none. */
typedef guint32 PxlSightingChain;

typedef struct
{
  PxlSighting sighting;
  PxlSightingChain earlier;
} PxlSightingLink;

/* Starts as zeros. */
typedef struct
{
  /* A chain is an index into these, which count from 1. */
  PXL_SCRATCH_OF (PxlSightingLink) links;
  guint32 n_links, n_kept;
  PxlSightingChain unused;

  /* Those that were handed on in this frame, as they came and in order. */
  PXL_SCRATCH_OF (PxlSighting) unsorted, confirmed;
  PXL_SCRATCH_OF (PxlRank) ranks;
  guint n_confirmed;
} PxlSightings;

/* Makes room to keep @n_blobs more, so that no other call can fail. FALSE if
 * there is no memory. */
gboolean pxl_sightings_begin_frame (PxlSightings *sightings, guint n_blobs);

/* Sorts the confirmed ones by frame and id. @frame is the present one's number. */
void pxl_sightings_end_frame (PxlSightings *sightings, guint32 frame);

void pxl_sightings_keep (PxlSightings *sightings, PxlSightingChain *chain,
    const PxlSighting *sighting);

/* Appends the only sighting in *@from to *@to. It takes the velocity and the age
 * of @track. */
void pxl_sightings_move (PxlSightings *sightings, PxlSightingChain *from,
    PxlSightingChain *to, const PxlTrack *track);

/* Both empty *@chain. @now is its track in the frame that gives it its id. */
void pxl_sightings_confirm (
    PxlSightings *sightings, PxlSightingChain *chain, const PxlTrack *now);
void pxl_sightings_forget (PxlSightings *sightings, PxlSightingChain *chain);

/* The frame of the first sighting in a @chain that has one. */
guint32 pxl_sightings_first_frame (
    const PxlSightings *sightings, PxlSightingChain chain);

void pxl_sightings_clear (PxlSightings *sightings);
