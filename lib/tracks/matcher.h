/* Decides which of a frame's blobs continues which track.
 *
 * For a random walk, see assigner.h. Otherwise the nearest pair of a track and
 * a blob is joined first, then the nearest of the rest, and so on. Tracks that
 * have an id go before those that do not. Ties go to the earlier track, and
 * then to the earlier blob. */
#pragma once

#include "blob-grid.h"

/* A track considers only this many of its nearest blobs. That keeps the cost
 * linear where every track has every blob within reach. */
#define PXL_MAX_CHOICES 8

/* What a track asks for. */
typedef struct
{
  /* Where it is expected. */
  gdouble x, y;
  /* The answer: its blob, or PXL_NO_BLOB. */
  PxlNeighbour match;
  guint8 has_id;
  /* It would rather be missed than take a blob that covers another track
   * too. */
  guint8 can_wait;
  /* The matcher's own: how many blobs have refused it. */
  guint8 n_refusals;
} PxlClaim;

/* A blob's owner is the index of a claim, or one of these. */
#define PXL_UNCLAIMED G_MAXUINT32
/* Several tracks have merged in the blob, so it is no track's and starts
 * none. */
#define PXL_MERGED (G_MAXUINT32 - 1)

typedef struct
{
  PxlNeighbour nearest[PXL_MAX_CHOICES];
} PxlChoices;

/* What the assigner knows of a blob: its price, and its place in a search. */
typedef struct
{
  gdouble price;
  guint offer;
} PxlMarket;

/* Starts as zeros. */
typedef struct
{
  PxlBlobGrid grid;
  /* For each blob of the last frame. */
  PXL_SCRATCH_OF (guint32) owners;
  /* For each claim, its nearest blobs. Most are never refused and need none. */
  PXL_SCRATCH_OF (PxlChoices) choices;
  PXL_SCRATCH_OF (PxlMarket) market;
} PxlMatcher;

/* Answers @claims and sets the owners. FALSE if there is no memory. */
gboolean pxl_matcher_run (PxlMatcher *matcher, PxlClaim *claims, guint n_claims,
    const PxlBlob *blobs, guint n_blobs, gdouble reach,
    gboolean is_random_walk);

void pxl_matcher_clear (PxlMatcher *matcher);
