/* The spots of one frame while they are being fitted. Light is in code
 * values. */
#pragma once

#include "measurer.h"
#include "spots/box-grid.h"

/* Beyond so many sigmas a spot's light does not matter to its neighbours. */
#define PXL_REACH_SIGMAS 4.5

typedef struct
{
  PxlFitSpot fit;
  /* The row of its blob. fit=crowded may give one row several spots. */
  guint row;
  /* Its window reaches at least this far, to get past a saturated top. */
  gdouble least_radius;
  /* The width that it started with. */
  gdouble first_sigma;

  /* Of its last fit: the sky above the background's plane, the background that
   * this makes, and chi squared for each degree of freedom. */
  gdouble sky, background, chi2;
  /* It has had a fit; that one came to rest; its width stayed within the
   * limits. */
  gboolean is_fitted, is_settled, has_free_width;
  /* Its last fit is out of date, or there has been none. */
  gboolean is_stale;
  /* It takes no part any more. */
  gboolean is_dropped;
} PxlSpot;

typedef struct
{
  /* Both are borrowed. */
  PxlMeasurer *measurer;
  const PxlHeldFrame *frame;
  PxlMeasureParams params;
  /* The variance that each code value of a spot's light adds. */
  gdouble inverse_gain;
  GArray *spots;
  /* Where each column and row of the background's region lies between its
   * nodes. */
  PxlBlend *across, *down;
} PxlField;

/* It has no spots or parameters yet. */
PxlField pxl_field_make (PxlMeasurer *measurer, const PxlHeldFrame *frame);
void pxl_field_clear (PxlField *field);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlField, pxl_field_clear)

static inline PxlSpot *
pxl_field_spot (const PxlField *field, guint index)
{
  return &g_array_index (field->spots, PxlSpot, index);
}

/* Both are of the frame's local background, at the pixel nearest to (x, y). The
 * noise is that of a raw pixel. */
gdouble pxl_field_level_at (const PxlField *field, gdouble x, gdouble y);
gdouble pxl_field_noise_at (const PxlField *field, gdouble x, gdouble y);

/* A spot's flux over the error that the background's noise alone would give
 * it. */
gdouble pxl_field_significance (const PxlField *field, const PxlGaussian *spot);

/* Of every @step-th spot, the indices of those that are not dropped and that pass
 * the @test, unless that is NULL. */
GArray *pxl_field_pick (
    const PxlField *field, gboolean (*test) (const PxlSpot *spot), guint step);

/* For finding the spots whose light reaches a box. Dropped ones are found
 * too. */
PxlBoxGrid *pxl_field_make_grid (const PxlField *field);
