#include "matcher.h"

#include <string.h>

#include "assigner.h"
#include "glance.h"

/* A blob that hides another one has grown by at least this factor. */
#define LEAST_MERGED_GROWTH 1.15f
/* So many claims take each step of a glance together. */
#define BLOCK 32
/* The owner of a blob that covers one track, until the merged ones are known. */
#define COVERS_ONE (PXL_MERGED - 1)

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
    if (nearest.spot != PXL_NO_SPOT)
      __builtin_prefetch (&grid.spots[nearest.spot]);
    claim->match = (PxlBid){ nearest.squared_distance, nearest.spot, 0 };
    claim->clearance = (gfloat) clearance;
    claim->n_choices = PXL_NOT_LISTED;
  }
}

/* A blob that has hardly grown is one track's own: the other's spot is hidden, or is a
 * fragment that has rejoined its body. */
static inline gboolean
may_have_merged (const PxlMatcher *self, const PxlClaim *claim, gfloat area)
{
  return self->blobs && area > LEAST_MERGED_GROWTH * claim->area &&
      pxl_claim_waits_in (claim, &self->blobs[claim->match.spot]);
}

static void
make_wishes (gpointer data, guint first, guint end)
{
  const PxlMatcher *self = data;
  PxlClaim *claims = self->claims;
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
            spot, may_have_merged (self, &claims[i], view.spots[spot].area) };
  }
  pxl_spot_grid_end_view (&view);
}

/* Where spots cross they make one blob, whose centre is neither's. A track that
 * followed it would lose its velocity, and come out as the other spot. So a
 * blob is left alone if it is the nearest to two tracks and covers both. */
static void
find_merged_blobs (PxlMatcher *self, guint n_claims)
{
  guint32 *owners = self->owners.at;
  const PxlWish *wishes = self->wishes.at;
  PxlRank *covering = self->rivals.at;
  guint n_covering = 0;

  for (guint i = 0; i < n_claims; i++) {
    covering[n_covering].index = wishes[i].spot;
    n_covering += wishes[i].may_have_merged;
  }
  for (guint i = 0; i < n_covering; i++) {
    guint32 *owner = &owners[covering[i].index];

    *owner = *owner == PXL_UNCLAIMED ? COVERS_ONE : PXL_MERGED;
  }
  for (guint i = 0; i < n_covering; i++)
    if (owners[covering[i].index] == COVERS_ONE)
      owners[covering[i].index] = PXL_UNCLAIMED;
}

static void
list_free_spots (PxlMatcher *self)
{
  const guint32 *owners = self->owners.at;
  guint32 *free_spots = self->free_spots.at;
  guint n_free = 0;

  for (guint i = 0, n = self->grid.n_spots; i < n; i++) {
    free_spots[n_free] = i;
    n_free += owners[i] == PXL_UNCLAIMED;
  }
  self->n_free_spots = n_free;
}

gboolean
pxl_matcher_run (
    PxlMatcher *self, PxlClaim *claims, guint n_claims, const PxlBlob *blobs)
{
  guint n_spots = self->grid.n_spots;

  if (!PXL_RESERVE (&self->owners.scratch, guint32, n_spots) ||
      !PXL_RESERVE (&self->free_spots.scratch, guint32, n_spots) ||
      !PXL_RESERVE (&self->market.scratch, PxlMarket, n_spots) ||
      !PXL_RESERVE (&self->choices.scratch, PxlBid,
          (guint64) PXL_MAX_CHOICES * n_claims) ||
      !PXL_RESERVE (&self->wishes.scratch, PxlWish, n_claims) ||
      !PXL_RESERVE (&self->rivals.scratch, PxlRank, 2 * (guint64) n_claims))
    return FALSE;
  self->claims = claims;
  self->blobs = blobs;
  memset (self->owners.at, 0xff, n_spots * sizeof *self->owners.at);
  pxl_team_share (self->team, make_wishes, self, n_claims, PXL_BLOCK_TRACKS);
  if (blobs)
    find_merged_blobs (self, n_claims);
  pxl_assign (self, n_claims);
  list_free_spots (self);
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
  pxl_scratch_clear (&self->free_spots);
}
