#include "sightings.h"

gboolean
pxl_sightings_begin_frame (PxlSightings *self, guint n_blobs)
{
  guint64 most_kept = (guint64) self->n_kept + n_blobs;

  self->n_confirmed = 0;
  return most_kept < G_MAXUINT32 &&
      PXL_RESERVE (&self->links.scratch, PxlSightingLink,
          MAX (most_kept, self->n_links) + 1) &&
      PXL_RESERVE (&self->unsorted.scratch, PxlSighting, self->n_kept) &&
      PXL_RESERVE (&self->confirmed.scratch, PxlSighting, self->n_kept) &&
      PXL_RESERVE (&self->ranks.scratch, PxlRank, 2 * (guint64) self->n_kept);
}

/* They were confirmed in the order of their ids, which the sort keeps. Frame
 * numbers wrap around, so they are counted from the next one. */
void
pxl_sightings_end_frame (PxlSightings *self, guint32 frame)
{
  const PxlRank *ranks;

  if (self->n_confirmed == 0)
    return;
  for (guint i = 0; i < self->n_confirmed; i++)
    self->ranks.at[i] =
        (PxlRank){ .first = self->unsorted.at[i].frame - (frame + 1),
          .index = i };
  ranks = pxl_ranks_sort_by_first (self->ranks.at, self->n_confirmed);
  for (guint i = 0; i < self->n_confirmed; i++)
    self->confirmed.at[i] = self->unsorted.at[ranks[i].index];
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
  PXL_PREFETCH_RECORD (&self->links.at[self->unused]);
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
    PxlSighting *sighting = &self->unsorted.at[self->n_confirmed++];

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
  pxl_scratch_clear (&self->unsorted);
  pxl_scratch_clear (&self->confirmed);
  pxl_scratch_clear (&self->ranks);
}
