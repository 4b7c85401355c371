/* What a track asks of a frame, and what each spot is worth to it.
 *
 * A link's odds say how much likelier it is than the other explanation: that the
 * track was missed and the spot is new. Errors of prediction follow Student's t
 * with four degrees of freedom. A small share of them follow a still wider law,
 * since things bounce, dart and stop. */
#pragma once

#include <math.h>

#include "centre.h"
#include "records.h"

#define PXL_NOT_LISTED G_MAXUINT8
#define PXL_LEAP_SHARE 0.03f
/* An error whose square is so many variances is surely such a leap. */
#define PXL_LEAP_VARIANCES 64
/* One blob may be this many times as large as the last, and this many pixels
 * more, before that counts against their link. */
#define PXL_USUAL_GROWTH 2.0f
#define PXL_USUAL_GROWTH_PIXELS 24.0f
/* How far outside a blob's box a track may be expected and still lie in it, in
 * pixels. It allows for the error of the prediction. */
#define PXL_MERGE_MARGIN 1.5

typedef struct
{
  /* Minus the logarithm of its odds, so that going without a spot costs 0. */
  gdouble cost;
  guint32 spot;
  /* For a choice, the row of the grid that the spot is in. */
  guint32 row;
} PxlBid;

typedef struct
{
  PxlPlace expected;
  /* Of the error along one axis. */
  gfloat variance;
  /* Those of a spot that lies just where it is expected. 0 claims nothing. */
  gfloat odds;
  /* From pxl_reach_of(). */
  gfloat reach;
  /* The matcher's own: no spot but the nearest is within this squared distance. */
  gfloat clearance;
  /* That of its last blob. */
  gfloat area;
  /* How many frames have come since its last sighting, without this one, up to
   * 255. */
  guint8 n_absences;
  /* Its PxlTrackStage. */
  guint8 stage;
  /* It would rather be missed than take a blob that covers another track
   * too. */
  guint8 can_wait;
  /* The matcher has found it in such a blob. */
  guint8 is_merged;
  /* How many the assigner has listed, or PXL_NOT_LISTED. */
  guint8 n_choices;
  /* Of the link that it has got: the squared error, the chance that it is true,
   * and the weight that makes a mean of errors an estimate for Student's t. */
  gfloat error, certainty, weight;
  /* The answer. Its cost is the assigner's own. */
  PxlBid match;
} PxlClaim;

/* Whether the track would stay unseen in @blob, if another one lay in it too. */
static inline gboolean
pxl_claim_waits_in (const PxlClaim *claim, const PxlBlob *blob)
{
  const PxlPlace *at = &claim->expected;

  return claim->can_wait && at->x >= blob->box_x - 0.5 - PXL_MERGE_MARGIN &&
      at->x <= blob->box_x + blob->box_width - 0.5 + PXL_MERGE_MARGIN &&
      at->y >= blob->box_y - 0.5 - PXL_MERGE_MARGIN &&
      at->y <= blob->box_y + blob->box_height - 0.5 + PXL_MERGE_MARGIN;
}

/* How the density of the errors falls off. It is 1 at a distance of 0. */
static inline gfloat
pxl_falloff (gfloat squared_distance, gfloat variance)
{
  gfloat q = 4 * variance / (4 * variance + squared_distance);

  return q * q * (PXL_LEAP_SHARE + (1 - PXL_LEAP_SHARE) * q);
}

/* The area or volume that would hold all the errors at their peak density. */
static inline gfloat
pxl_error_volume (gfloat variance, guint n_axes)
{
  gfloat area = (gfloat) (2 * G_PI) * variance;

  return n_axes == 2 ? area : area * (gfloat) G_PI * sqrtf (variance);
}

/* The larger of two areas may be this large before they count as unlike. */
static inline gfloat
pxl_most_usual_area (gfloat a, gfloat b)
{
  return PXL_USUAL_GROWTH * MIN (a, b) + PXL_USUAL_GROWTH_PIXELS;
}

static inline gboolean
pxl_areas_are_alike (gfloat a, gfloat b)
{
  return MAX (a, b) <= pxl_most_usual_area (a, b);
}

static inline gfloat
pxl_claim_odds_at (const PxlClaim *claim, gfloat squared_distance, gfloat area)
{
  gfloat odds = claim->odds * pxl_falloff (squared_distance, claim->variance);
  gfloat mismatch;

  if (G_LIKELY (pxl_areas_are_alike (claim->area, area)))
    return odds;
  mismatch = MAX (claim->area, area) / pxl_most_usual_area (claim->area, area);
  return odds / (mismatch * mismatch * mismatch);
}

/* That a link with these @odds is true. */
static inline gfloat
pxl_chance_of (gfloat odds)
{
  return 1 - 1 / (1 + odds);
}

/* Whoever gives the claim a spot calls this, which fills in the error, the
 * certainty and the weight. Returns the link's odds. */
static inline gfloat
pxl_claim_judge (PxlClaim *claim, gdouble squared_distance, gfloat area)
{
  gfloat error = (gfloat) squared_distance;
  gfloat odds = pxl_claim_odds_at (claim, error, area);

  claim->weight = 1.5f * (4 * claim->variance / (4 * claim->variance + error));
  claim->error = error;
  claim->certainty = pxl_chance_of (odds);
  return odds;
}

/* A distance beyond which the odds are below 1, or a leap would pass over spots
 * that are @spacing apart. The leaps alone give too large a q for pxl_falloff(),
 * and with that in its bracket it gives a slightly too small one. */
static inline gfloat
pxl_reach_of (gfloat odds, gfloat variance, gfloat spacing)
{
  gfloat inverse_q = sqrtf (PXL_LEAP_SHARE * odds +
      (1 - PXL_LEAP_SHARE) * sqrtf (odds * (1 / PXL_LEAP_SHARE)));
  gfloat square = 4 * variance * fabsf (inverse_q - 1);

  return sqrtf (
      MIN (square, spacing * spacing + PXL_LEAP_VARIANCES * variance));
}
