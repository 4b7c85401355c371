/* Compares a frame with a sample of the tracks before any link is made.
 *
 * Links alone cannot tell whether they are right: even between unrelated frames
 * each spot has a nearest one. But spots that persist give more close pairs than
 * chance does. So this counts such pairs, at each scale and after each likely
 * common step. That finds the size of the steps at the start, a flow, a jolt of
 * the camera, and frames that have nothing to do with each other. */
#pragma once

#include "claim.h"
#include "spot-grid.h"

/* The most tracks in a sample, and how many are enough for a quick look. */
#define PXL_SAMPLE_SIZE 256
#define PXL_QUICK_SAMPLE_SIZE 32u
/* The variances and the shares of persisting spots that are tried. */
#define PXL_N_SCALES 24
#define PXL_N_SHARES 3

/* Where some tracks are expected, and with what variances. */
typedef struct
{
  PxlPlace places[PXL_SAMPLE_SIZE];
  gfloat variances[PXL_SAMPLE_SIZE];
  guint n;
} PxlSample;

/* A frame's spots. */
typedef struct
{
  PxlSpotGrid *grid;
  guint n_axes;
  /* The area or volume that they would fill at their usual density. */
  gfloat volume;
} PxlPopulation;

/* The logarithms of how much better than chance each hypothesis explains the
 * frame, and how many tracks have had a say. */
typedef struct
{
  gfloat of[PXL_N_SHARES][PXL_N_SCALES];
  gfloat n_tracks;
} PxlEvidence;

/* The best hypothesis. */
typedef struct
{
  gfloat evidence, variance, share;
  /* The evidence is enough. */
  gboolean is_related;
} PxlVerdict;

/* Spots that keep to a part of the frame fill less than its @whole_volume. */
gfloat pxl_census_measure_volume (
    const PxlPopulation *spots, gfloat whole_volume);

/* Whether errors of this variance are so wide that any spot would do. */
gboolean pxl_census_is_at_chance (const PxlPopulation *spots, gfloat variance);

/* How many of the tracks have a spot about where they are expected. */
guint pxl_census_count_found (
    const PxlPopulation *spots, const PxlSample *sample);

/* The evidence for the sample as it is, with its own variances. */
gfloat pxl_census_weigh (const PxlPopulation *spots, const PxlSample *sample);

/* Gives the evidence at all scales, and returns the common step that it is for.
 * That is 0 unless one of up to @max_shift is clearly better. */
PxlVector pxl_census_take (const PxlPopulation *spots, const PxlSample *sample,
    gdouble max_shift, PxlEvidence *evidence);

/* A few spots need several frames to show anything. Earlier frames fade. */
void pxl_evidence_add (PxlEvidence *so_far, const PxlEvidence *latest);

PxlVerdict pxl_evidence_judge (const PxlEvidence *evidence);
