#include "sightings.h"

#include <stdlib.h>

gboolean
pxl_sightings_begin_frame (PxlSightings *self, guint n_blobs)
{
  guint64 most_kept = (guint64) self->n_kept + n_blobs;

  self->n_confirmed = 0;
  return most_kept < G_MAXUINT32 &&
      PXL_RESERVE (&self->links.scratch, PxlSightingLink,
          MAX (most_kept, self->n_links) + 1) &&
      PXL_RESERVE (&self->confirmed.scratch, PxlSighting, self->n_kept);
}

/* Frame numbers wrap around, so they are compared by their difference. */
static gint
by_frame_and_id (gconstpointer first, gconstpointer second)
{
  const PxlSighting *a = first, *b = second;

  if (a->frame != b->frame)
    return (gint32) (a->frame - b->frame);
  return (a->track.id > b->track.id) - (a->track.id < b->track.id);
}

void
pxl_sightings_end_frame (PxlSightings *self)
{
  if (self->n_confirmed > 1)
    qsort (self->confirmed.at, self->n_confirmed, sizeof *self->confirmed.at,
        by_frame_and_id);
}

void
pxl_sightings_keep (
    PxlSightings *self, PxlSightingChain *chain, const PxlSighting *sighting)
{
  PxlSightingChain link = self->unused;

  if (link)
    self->unused = self->links.at[link].earlier;
  else
    link = ++self->n_links;
  self->links.at[link] = (PxlSightingLink){ *sighting, *chain };
  self->n_kept++;
  *chain = link;
}

void
pxl_sightings_move (PxlSightings *self, PxlSightingChain *from,
    PxlSightingChain *to, const PxlTrack *track)
{
  PxlSightingLink *link = &self->links.at[*from];

  link->sighting.track.vx = track->vx;
  link->sighting.track.vy = track->vy;
  link->sighting.track.age = track->age;
  link->earlier = *to;
  *to = *from;
  *from = 0;
}

void
pxl_sightings_confirm (
    PxlSightings *self, PxlSightingChain *chain, const PxlTrack *now)
{
  const PxlTrack *next = now;

  for (PxlSightingChain link = *chain; link;
       link = self->links.at[link].earlier) {
    PxlSighting *sighting = &self->confirmed.at[self->n_confirmed++];

    *sighting = self->links.at[link].sighting;
    sighting->track.id = sighting->blob.track = now->id;
    /* The first sighting had no velocity, and 0 would say that it stood
     * still. */
    if (!self->links.at[link].earlier) {
      sighting->track.vx = next->vx;
      sighting->track.vy = next->vy;
    }
    next = &sighting->track;
  }
  pxl_sightings_forget (self, chain);
}

void
pxl_sightings_forget (PxlSightings *self, PxlSightingChain *chain)
{
  while (*chain) {
    PxlSightingChain link = *chain;

    *chain = self->links.at[link].earlier;
    self->links.at[link].earlier = self->unused;
    self->unused = link;
    self->n_kept--;
  }
}

guint32
pxl_sightings_first_frame (const PxlSightings *self, PxlSightingChain chain)
{
  while (self->links.at[chain].earlier)
    chain = self->links.at[chain].earlier;
  return self->links.at[chain].sighting.frame;
}

void
pxl_sightings_clear (PxlSightings *self)
{
  pxl_scratch_clear (&self->links);
  pxl_scratch_clear (&self->confirmed);
}
