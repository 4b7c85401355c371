/* Decides which of a frame's spots continues which track. It sets aside the
 * blobs in which tracks have merged, and the assigner pairs the rest. */
#pragma once

#include "claim.h"
#include "core/sort.h"
#include "cpu/team.h"
#include "spot-grid.h"
#include "track.h"

/* A track considers only this many of its nearest spots. That keeps the cost
 * linear where every track has every spot within reach. */
#define PXL_MAX_CHOICES 8

/* A team shares the tracks and their claims out in blocks of so many. */
#define PXL_BLOCK_TRACKS 256u
/* It has less to do for each spot. */
#define PXL_BLOCK_SPOTS 2048u

/* A spot's owner is the index of a claim, or one of these. */
#define PXL_UNCLAIMED G_MAXUINT32
/* Several tracks have merged in the blob, so it is no track's and starts
 * none. */
#define PXL_MERGED (G_MAXUINT32 - 1)

/* What the assigner knows of a spot: its price, and its place in a search. */
typedef struct
{
  gdouble price;
  guint offer;
  gboolean is_priced;
} PxlMarket;

/* What the steps that take all claims in turn need of each. They are much faster
 * for reading only this. */
typedef struct
{
  /* How good the link to its nearest @spot is, for ranking it among rivals. It is
   * negative if that link is worse than none, or another may be better. */
  gfloat rank;
  guint32 spot;
  /* The claim waits in the spot's blob, which is large enough to hide another one
   * too. */
  guint8 may_have_merged;
} PxlWish;

/* Starts as zeros. The caller fills the grid and sets the fields up to the
 * claimant. */
typedef struct
{
  PxlSpotGrid grid;
  /* If it is not 0, each link within it is better than none, and no other is
   * made. */
  gdouble max_distance;
  /* With a @max_distance: a link costs its squared length, whatever its odds,
   * and going without a spot costs as much as the longest link. */
  gboolean uses_least_squares;
  /* Both may be NULL. The second is called with @claimant for each few claims,
   * before those are read. */
  PxlTeam *team;
  PxlBlockFunc finish_claims;
  gpointer claimant;

  /* As given to pxl_matcher_run(). */
  PxlClaim *claims;
  const PxlBlob *blobs;

  /* For each claim. */
  PXL_SCRATCH_OF (PxlWish) wishes;
  /* Room for PXL_MAX_CHOICES of each. Most have no rival and need none. */
  PXL_SCRATCH_OF (PxlBid) choices;
  /* Room to list and sort those that cannot simply have their nearest spot. */
  PXL_SCRATCH_OF (PxlRank) rivals;

  /* For each spot. */
  PXL_SCRATCH_OF (guint32) owners;
  PXL_SCRATCH_OF (PxlMarket) market;

  /* The spots that are left unclaimed, in their order. */
  PXL_SCRATCH_OF (guint32) free_spots;
  guint n_free_spots;
} PxlMatcher;

/* Answers @claims, sets the owners and lists the free spots. @blobs are those of
 * the grid's spots, or NULL. FALSE if there is no memory. */
gboolean pxl_matcher_run (PxlMatcher *matcher, PxlClaim *claims, guint n_claims,
    const PxlBlob *blobs);

static inline gdouble
pxl_matcher_get_reach (const PxlMatcher *matcher, const PxlClaim *claim)
{
  return matcher->max_distance > 0 ? matcher->max_distance : claim->reach;
}

void pxl_matcher_clear (PxlMatcher *matcher);
