/* Sorting all pairs would give the order that matcher.h describes, but there
 * can be very many. Deferred acceptance (Gale and Shapley) gives the same pairs
 * with one search for most tracks: each track asks for its nearest blob, a blob
 * keeps the best track that has asked, and the loser asks for its next. */
#include "matcher.h"

#include <math.h>
#include <string.h>

#include "assigner.h"

/* How far outside a blob's box a track may be expected and still lie in it, in
 * pixels. It allows for the error of the prediction. */
#define MERGE_MARGIN 1.5
/* In claims. */
#define PREFETCH_DISTANCE 8

static void
choose_next (PxlMatcher *self, PxlClaim *claims, guint index, gdouble reach)
{
  PxlClaim *claim = &claims[index];
  PxlNeighbour *nearest = self->choices.at[index].nearest;

  if (++claim->n_refusals == 1)
    pxl_blob_grid_find_several (
        &self->grid, claim->x, claim->y, reach, nearest, PXL_MAX_CHOICES);
  if (claim->n_refusals < PXL_MAX_CHOICES)
    claim->match = nearest[claim->n_refusals];
  else
    claim->match.blob = PXL_NO_BLOB;
}

static void
choose_nearest (
    PxlMatcher *self, PxlClaim *claims, guint n_claims, gdouble reach)
{
  for (guint i = 0; i < n_claims; i++) {
    if (i + PREFETCH_DISTANCE < n_claims) {
      const PxlClaim *far = &claims[i + PREFETCH_DISTANCE],
                     *near = &claims[i + PREFETCH_DISTANCE / 2];

      pxl_blob_grid_prefetch_cell (&self->grid, far->x, far->y);
      pxl_blob_grid_prefetch_centres (&self->grid, near->x, near->y);
    }
    claims[i].match = pxl_blob_grid_find_nearest (
        &self->grid, claims[i].x, claims[i].y, reach);
    claims[i].n_refusals = 0;
  }
}

static gboolean
waits_in (const PxlClaim *claim, const PxlBlob *blob)
{
  return claim->can_wait && claim->x >= blob->box_x - 0.5 - MERGE_MARGIN &&
      claim->x <= blob->box_x + blob->box_width - 0.5 + MERGE_MARGIN &&
      claim->y >= blob->box_y - 0.5 - MERGE_MARGIN &&
      claim->y <= blob->box_y + blob->box_height - 0.5 + MERGE_MARGIN;
}

/* Where spots cross they make one blob, whose centre is neither's. A track that
 * followed it would lose its velocity, and come out as the other spot. So a
 * blob is left alone if it is the nearest to two tracks and covers both.
 *
 * The blobs themselves are read only where two tracks meet, which is rare. */
static void
find_merged_blobs (PxlMatcher *self, const PxlClaim *claims, guint n_claims,
    const PxlBlob *blobs)
{
  for (guint i = 0; i < n_claims; i++) {
    guint32 blob = claims[i].match.blob, *owner;

    if (!claims[i].can_wait || blob == PXL_NO_BLOB)
      continue;
    owner = &self->owners.at[blob];
    if (*owner == PXL_UNCLAIMED)
      *owner = i;
    else if (*owner != PXL_MERGED && waits_in (&claims[i], &blobs[blob]))
      *owner = waits_in (&claims[*owner], &blobs[blob]) ? PXL_MERGED : i;
  }
}

static gboolean
goes_before (const PxlClaim *a, const PxlClaim *b)
{
  if (a->has_id != b->has_id)
    return a->has_id;
  if (a->match.squared_distance != b->match.squared_distance)
    return a->match.squared_distance < b->match.squared_distance;
  return a < b;
}

/* Goes on until a blob was free, or the last loser has no choice left. */
static void
ask (PxlMatcher *self, PxlClaim *claims, guint32 asking, gdouble reach)
{
  while (claims[asking].match.blob != PXL_NO_BLOB) {
    guint32 *owner = &self->owners.at[claims[asking].match.blob];
    guint32 holding = *owner;

    if (holding == PXL_UNCLAIMED) {
      *owner = asking;
      return;
    }
    if (holding != PXL_MERGED &&
        goes_before (&claims[asking], &claims[holding])) {
      *owner = asking;
      asking = holding;
    }
    choose_next (self, claims, asking, reach);
  }
}

gboolean
pxl_matcher_run (PxlMatcher *self, PxlClaim *claims, guint n_claims,
    const PxlBlob *blobs, guint n_blobs, gdouble reach, gboolean is_random_walk)
{
  guint32 *owners;

  if (!pxl_blob_grid_fill (&self->grid, blobs, n_blobs) ||
      !PXL_RESERVE (&self->owners.scratch, guint32, n_blobs) ||
      !PXL_RESERVE (&self->choices.scratch, PxlChoices, n_claims))
    return FALSE;
  owners = memset (self->owners.at, 0xff, n_blobs * sizeof *owners);
  choose_nearest (self, claims, n_claims, reach);
  if (is_random_walk)
    return pxl_assign_least_squares (self, claims, n_claims, reach);
  find_merged_blobs (self, claims, n_claims, blobs);
  for (guint i = 0; i < n_blobs; i++)
    owners[i] = owners[i] == PXL_MERGED ? PXL_MERGED : PXL_UNCLAIMED;
  for (guint i = 0; i < n_claims; i++) {
    guint32 blob = claims[i].match.blob;

    if (blob != PXL_NO_BLOB && owners[blob] == PXL_MERGED &&
        waits_in (&claims[i], &blobs[blob]))
      claims[i].match.blob = PXL_NO_BLOB;
    ask (self, claims, i, reach);
  }
  return TRUE;
}

void
pxl_matcher_clear (PxlMatcher *self)
{
  pxl_blob_grid_clear (&self->grid);
  pxl_scratch_clear (&self->owners);
  pxl_scratch_clear (&self->choices);
  pxl_scratch_clear (&self->market);
}
