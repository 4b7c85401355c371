/* The spots that a claim can choose from, what its links to them cost, and the
 * prices that the spots start with. */
#pragma once

#include "matcher.h"

/* No step in the largest frame has a square as large as this. A larger number
 * would round the squares away. */
#define PXL_MAX_SQUARE 0x1p34

/* As in PxlBid, for a spot of this @area. */
static inline gdouble
pxl_cost_at (const PxlMatcher *matcher, const PxlClaim *claim,
    gdouble squared_distance, gfloat area)
{
  gfloat odds;

  if (matcher->uses_least_squares)
    return squared_distance -
        MIN (matcher->max_distance * matcher->max_distance, PXL_MAX_SQUARE);
  odds = pxl_claim_odds_at (claim, (gfloat) squared_distance, area);
  return matcher->max_distance > 0 ? -log1pf (odds)
      : odds > 1                   ? -logf (odds)
                                   : 0;
}

/* A spot that went to its nearest track starts at the least that the track would
 * lose by leaving it. That keeps far rivals from searching in vain. The owner has
 * no choices yet, so its answer still has the squared distance. */
static inline gdouble
pxl_find_first_price (const PxlMatcher *matcher, guint32 spot)
{
  const PxlClaim *owner;
  gdouble next, own;

  if (matcher->owners.at[spot] == PXL_UNCLAIMED)
    return 0;
  owner = &matcher->claims[matcher->owners.at[spot]];
  next = MIN (pxl_cost_at (matcher, owner, owner->clearance, owner->area), 0);
  own = pxl_cost_at (matcher, owner, owner->match.cost, owner->area);
  return MAX (next - own, 0);
}

static inline PxlBid *
pxl_get_choices (const PxlMatcher *matcher, guint32 claim)
{
  return matcher->choices.at + (gsize) claim * PXL_MAX_CHOICES;
}

/* Lists the spots that the claim prefers to none, merged blobs too. @view is one
 * of the matcher's grid. */
static inline void
pxl_list_choices (const PxlMatcher *matcher, PxlSpotGrid *view, guint32 index)
{
  PxlClaim *claim = &matcher->claims[index];
  PxlBid *bids = pxl_get_choices (matcher, index);
  PxlNeighbour nearest[PXL_MAX_CHOICES];
  guint8 n = 0;

  pxl_spot_grid_find_several (view, &claim->expected,
      pxl_matcher_get_reach (matcher, claim), nearest, PXL_MAX_CHOICES);
  for (guint i = 0; i < PXL_MAX_CHOICES && nearest[i].spot != PXL_NO_SPOT;
       i++) {
    const PxlCentre *spot = &view->spots[nearest[i].spot];

    bids[n] = (PxlBid){ pxl_cost_at (matcher, claim,
                            nearest[i].squared_distance, spot->area),
      nearest[i].spot, pxl_grid_row_of (view, spot->place.y) };
    n += bids[n].cost < 0;
  }
  claim->n_choices = n;
}
