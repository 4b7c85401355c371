/* Pairs tracks and spots so that the costs of the links add up to the least,
 * which makes them the likeliest set of links. */
#pragma once

#include "matcher.h"

/* Judges a @claim that is answered with its nearest spot, and returns the rank for
 * its PxlWish. */
static inline gfloat
pxl_rank_nearest (const PxlMatcher *matcher, PxlClaim *claim, gfloat area)
{
  gfloat odds = pxl_claim_judge (claim, claim->match.cost, area);

  if (matcher->uses_least_squares)
    return 1 / (1 + claim->error);
  return !pxl_areas_are_alike (claim->area, area) ? -1
      : matcher->max_distance > 0                 ? odds
                                                  : odds - 1;
}

/* Replaces the answers of the matcher's claims, which are their nearest spots with
 * the squared distances. It gives owners to those of its spots that are
 * unclaimed. */
void pxl_assign (PxlMatcher *matcher, guint n_claims);
