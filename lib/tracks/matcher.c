#include "matcher.h"

#include <string.h>

#include "assigner.h"
#include "glance.h"

/* How far outside a blob's box a track may be expected and still lie in it, in
 * pixels. It allows for the error of the prediction. */
#define MERGE_MARGIN 1.5
/* A blob that hides another one has grown by at least this factor. */
#define LEAST_MERGED_GROWTH 1.15f
/* So many claims take each step of a glance together. */
#define BLOCK 32
#define CLAIMS_AHEAD 8

typedef struct
{
  PxlMatcher *matcher;
  PxlClaim *claims;
} Claims;

/* Answers each claim with its nearest spot, and with the squared distance in
 * place of the cost. */
static inline void
choose_nearest (
    const PxlMatcher *self, PxlSpotGrid *view, PxlClaim *claims, guint n_claims)
{
  /* A copy, which no store can be taken to change. */
  const PxlSpotGrid grid = *view;
  PxlGlance glances[BLOCK];

  for (guint i = 0; i < n_claims && grid.n_spots > 0; i++)
    pxl_glance_aim (&glances[i], &grid, &claims[i].expected);
  for (guint i = 0; i < n_claims && grid.n_spots > 0; i++) {
    pxl_glance_look (&glances[i], &grid);
    __builtin_prefetch (&grid.sorted.at[glances[i].nearest]);
  }
  for (guint i = 0; i < n_claims; i++) {
    PxlClaim *claim = &claims[i];
    PxlNeighbour nearest = { 0, PXL_NO_SPOT };
    gdouble clearance = 0;

    if (grid.n_spots > 0 && (claim->odds > 1 || self->max_distance > 0))
      nearest = pxl_glance_conclude (&glances[i], view, &claim->expected,
          pxl_matcher_get_reach (self, claim), &clearance);
    claim->match = (PxlBid){ nearest.squared_distance, nearest.spot };
    claim->clearance = (gfloat) clearance;
    claim->choices = PXL_NO_CHOICES;
  }
}

/* A blob that has hardly grown is one track's own: the other's spot is hidden, or is a
 * fragment that has rejoined its body. */
static inline gboolean
may_have_merged (const PxlClaim *claim, gfloat area)
{
  return claim->can_wait && area > LEAST_MERGED_GROWTH * claim->area;
}

static void
make_wishes (gpointer data, guint first, guint end)
{
  const PxlMatcher *self = ((const Claims *) data)->matcher;
  PxlClaim *claims = ((const Claims *) data)->claims;
  PxlSpotGrid view = pxl_spot_grid_begin_view (&self->grid);

  if (self->finish_claims)
    self->finish_claims (self->claimant, first, end);
  for (guint i = first; i < end; i += BLOCK)
    choose_nearest (self, &view, claims + i, MIN (end - i, BLOCK));
  for (guint i = first; i < end; i++) {
    guint32 spot = claims[i].match.spot;

    self->wishes.at[i] = spot == PXL_NO_SPOT
        ? (PxlWish){ 0, spot, FALSE }
        : (PxlWish){ pxl_rank_nearest (self, &claims[i], view.spots[spot].area),
            spot, may_have_merged (&claims[i], view.spots[spot].area) };
  }
  pxl_spot_grid_end_view (&view);
}

static gboolean
waits_in (const PxlClaim *claim, const PxlBlob *blob)
{
  const PxlPlace *at = &claim->expected;

  return claim->can_wait && at->x >= blob->box_x - 0.5 - MERGE_MARGIN &&
      at->x <= blob->box_x + blob->box_width - 0.5 + MERGE_MARGIN &&
      at->y >= blob->box_y - 0.5 - MERGE_MARGIN &&
      at->y <= blob->box_y + blob->box_height - 0.5 + MERGE_MARGIN;
}

/* Where spots cross they make one blob, whose centre is neither's. A track that
 * followed it would lose its velocity, and come out as the other spot. So a
 * blob is left alone if it is the nearest to two tracks and covers both.
 *
 * The blobs themselves are read only where two tracks meet, which is rare. */
static void
find_merged_blobs (
    PxlMatcher *self, PxlClaim *claims, guint n_claims, const PxlBlob *blobs)
{
  guint32 *owners = self->owners.at, *latecomers = self->rivals.at;
  PxlWish *wishes = self->wishes.at;
  guint n_late = 0;
  gboolean has_merged = FALSE;

  for (guint i = 0; i < n_claims; i++) {
    if (!wishes[i].may_have_merged)
      continue;
    if (owners[wishes[i].spot] == PXL_UNCLAIMED)
      owners[wishes[i].spot] = i;
    else
      latecomers[n_late++] = i;
  }
  for (guint k = 0; k < n_late; k++) {
    guint32 i = latecomers[k], spot = wishes[i].spot, *owner = &owners[spot];
    guint32 ahead = latecomers[MIN (k + CLAIMS_AHEAD, n_late - 1)];

    __builtin_prefetch (&claims[ahead]);
    __builtin_prefetch (&blobs[wishes[ahead].spot].box_x);
    if (*owner == PXL_MERGED || !waits_in (&claims[i], &blobs[spot]))
      continue;
    *owner = waits_in (&claims[*owner], &blobs[spot]) ? PXL_MERGED : i;
    has_merged |= *owner == PXL_MERGED;
  }
  for (guint i = 0; i < self->grid.n_spots; i++)
    owners[i] = owners[i] == PXL_MERGED ? PXL_MERGED : PXL_UNCLAIMED;
  for (guint i = 0; has_merged && i < n_claims; i++) {
    guint32 spot = wishes[i].spot;

    if (spot != PXL_NO_SPOT && owners[spot] == PXL_MERGED &&
        waits_in (&claims[i], &blobs[spot])) {
      claims[i].is_merged = TRUE;
      claims[i].match.spot = wishes[i].spot = PXL_NO_SPOT;
    }
  }
}

gboolean
pxl_matcher_run (
    PxlMatcher *self, PxlClaim *claims, guint n_claims, const PxlBlob *blobs)
{
  guint n_spots = self->grid.n_spots;

  if (!PXL_RESERVE (&self->owners.scratch, guint32, n_spots) ||
      !PXL_RESERVE (&self->market.scratch, PxlMarket, n_spots) ||
      !PXL_RESERVE (&self->choices.scratch, PxlBid,
          (guint64) PXL_MAX_CHOICES * n_claims) ||
      !PXL_RESERVE (&self->wishes.scratch, PxlWish, n_claims) ||
      !PXL_RESERVE (&self->rivals.scratch, guint32, n_claims))
    return FALSE;
  memset (self->owners.at, 0xff, n_spots * sizeof *self->owners.at);
  pxl_team_share (self->team, make_wishes, &(Claims){ self, claims }, n_claims,
      PXL_BLOCK_TRACKS);
  if (blobs)
    find_merged_blobs (self, claims, n_claims, blobs);
  pxl_assign (self, claims, n_claims);
  return TRUE;
}

void
pxl_matcher_clear (PxlMatcher *self)
{
  pxl_spot_grid_clear (&self->grid);
  pxl_scratch_clear (&self->wishes);
  pxl_scratch_clear (&self->owners);
  pxl_scratch_clear (&self->choices);
  pxl_scratch_clear (&self->rivals);
  pxl_scratch_clear (&self->market);
}
