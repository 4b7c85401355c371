/* What the host asks of the measuring code, and what comes back. All light is in
 * code values, and all places are in pixels of the frame. */
#ifndef PXL_TASKS_H
#define PXL_TASKS_H

#include "../common/doubles.h"

/* A fit's window has at most so many cells a side. */
#define PXL_MAX_WINDOW 32u
/* One fit varies at most so many spots, with their widths and without. */
#define PXL_MAX_FREE_WIDTHS 6u
#define PXL_MAX_FREE_SPOTS 8u

typedef struct
{
  guint32 width, height, n_tasks;
  /* Values from this one on are left out of fits. */
  float saturation;
  /* For apertures. */
  gdouble radius;
  /* On a device, the tasks follow a copy of this number. A driver may run a kernel
   * after their write has failed, and they say which memory it reads and for how
   * long. So the kernel does nothing unless it finds the copy. */
  guint64 stamp;
} PxlMeasureParams;

/* A round Gaussian, integrated over the pixels. A dark one's flux is
 * negative. */
typedef struct
{
  gdouble x, y, flux, sigma;
} PxlGaussian;

typedef struct
{
  PxlGaussian value;
  /* A fit writes the rest for each spot that it varies. These are standard
   * errors. */
  PxlGaussian error;
  /* How much the residuals look as if it were two, in standard deviations, and
   * the angle of the line between those. */
  gdouble doubt, doubt_angle;
} PxlFitSpot;

/* The spots have had no fit yet, so their fluxes are only guesses. */
#define PXL_FIT_IS_FRESH 1u
#define PXL_FIT_WIDTHS 2u
/* These ask for more than the fit. */
#define PXL_FIT_WITH_GAIN 4u
#define PXL_FIT_WITH_DOUBTS 8u

/* One joint fit of a few spots and of the sky under them. */
typedef struct
{
  /* The window. Each of its cells is the sum of @bin by @bin pixels, which loses
   * nothing for a spot much wider than that. */
  gint32 left, top;
  guint32 n_columns, n_rows, bin;
  /* Its spots start at @first. Those that vary come first, and then their
   * neighbours, whose light is taken out as it stands. */
  guint32 first, n_free, n_fixed;
  guint32 flags;
  /* The background at the window's first pixel and its slopes, from which the
   * fitted sky differs by a constant. */
  float level, slope_x, slope_y;
  /* A pixel's variance is @sky_variance + @inverse_gain * the spots' light. */
  float sky_variance, inverse_gain;
  gdouble least_sigma, most_sigma;

  /* The fit writes the rest. */
  gdouble sky, chi2;
  /* How much a further step would lower @chi2. It is infinite if there is no
   * fit. */
  gdouble slack;
  /* The inverse gain that the residuals ask for, and the weight of that. */
  gdouble wanted_inverse_gain, gain_weight;
  /* The cells that were used, less the parameters. */
  gdouble freedom;
} PxlFitTask;

/* The light within a circle, and a look at a blob's box. */
typedef struct
{
  gdouble x, y;
  guint16 box_x, box_y, box_width, box_height;

  /* These are written: the light above the background, the area that has values,
   * and flags of a blob. */
  gdouble flux, area;
  guint32 flags, padding;
} PxlApertureTask;

#endif
