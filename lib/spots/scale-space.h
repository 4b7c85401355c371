/* An image blurred ever more, by a factor of 2 in variance from level to level.
 * The difference of two successive levels is a band. It has a peak at each spot
 * whose size suits it. Every second level halves the image, so all of them
 * together cost only a few blurs. */
#pragma once

#include <glib.h>

/* The last band suits spots well beyond the largest size. */
#define PXL_MAX_BANDS 16

typedef struct
{
  gfloat *values;
  gint width, height;
  /* In pixels of the image: the distance between its samples, and the variance
   * of the blur that it has had. */
  gint step;
  gdouble variance;
} PxlLevel;

/* The two have the same size. */
typedef struct
{
  PxlLevel sharper, softer;
} PxlBand;

typedef struct
{
  PxlLevel image;
  PxlBand bands[PXL_MAX_BANDS];
  guint n_bands;
} PxlScaleSpace;

/* The floats that a space for such an image takes, with the image itself. */
gsize pxl_scale_space_count_floats (gint width, gint height);

/* @memory starts with the image, row by row. The space borrows it. */
PxlScaleSpace pxl_scale_space_make (gfloat *memory, gint width, gint height);

/* Beyond its sides a band goes on as it ends. */
static inline gfloat
pxl_band_at (const PxlBand *band, gint x, gint y)
{
  const PxlLevel *level = &band->sharper;
  gint index = CLAMP (y, 0, level->height - 1) * level->width +
      CLAMP (x, 0, level->width - 1);

  return level->values[index] - band->softer.values[index];
}

/* These two interpolate at a place in the image. */
gdouble pxl_level_sample (const PxlLevel *level, gdouble x, gdouble y);
gdouble pxl_band_sample (const PxlBand *band, gdouble x, gdouble y);
