/* The model of a fit: the light of Gaussians in a window's cells, and its
 * derivatives. A Gaussian is a product of one profile across and one down, so
 * only the cells' edges need an error function.
 *
 * The parameters are the sky, and then each spot's flux, x, y and perhaps
 * sigma. Cells are numbered row by row, and each row is padded to 16 or 32. */
#ifndef PXL_FIT_MODEL_H
#define PXL_FIT_MODEL_H

#include "aperture.h"
#include "team.h"

#define PXL_MAX_PARAMETERS (1 + 4 * PXL_MAX_FREE_WIDTHS)
/* A symmetric matrix is stored as its lower half, row by row. */
#define PXL_AT(row, column) ((row) * ((row) + 1) / 2 + (column))
#define PXL_MAX_ENTRIES PXL_AT (PXL_MAX_PARAMETERS + 1, 0)

/* So many sums are taken at once. */
#define PXL_MAX_SUMS 21u
#ifdef __OPENCL_VERSION__
/* One more keeps the items that add up different sums out of each other's bank
 * of local memory. */
#define PXL_PARTS_ROOM (PXL_N_PARTS + 1)
#else
#define PXL_PARTS_ROOM PXL_N_PARTS
#endif

/* A device needs no more local memory than this for a PxlFitWork. */
#define PXL_FIT_LOCAL_BYTES 16384u

/* Of one spot along one axis, at each edge: the share of its light before that,
 * and the derivatives of that share by the centre and by sigma. */
typedef struct
{
  float share[PXL_MAX_WINDOW + PXL_LANES],
      by_centre[PXL_MAX_WINDOW + PXL_LANES],
      by_sigma[PXL_MAX_WINDOW + PXL_LANES];
} PxlProfile;

/* The working memory that a fit's team shares. */
typedef struct
{
  float parts[PXL_MAX_SUMS][PXL_PARTS_ROOM];
  PxlProfile profiles[PXL_MAX_FREE_SPOTS][2];
  /* The weighted sums of the products of all terms. So its last row is the
   * gradient, and that ends with chi squared. */
  gdouble matrix[PXL_MAX_ENTRIES];
  gdouble step[PXL_MAX_PARAMETERS + 1];
  PxlGaussian spots[PXL_MAX_FREE_SPOTS], spots_before[PXL_MAX_FREE_SPOTS];
  /* The sky is that of a cell. */
  gdouble sky, sky_before, chi2_before, chi2, slack, freedom;
  guint32 is_done, n_retreats, has_retreated;
} PxlFitWork;

/* Each member of the team keeps its own cells. */
#define PXL_OWN(cell) ((cell) / (PXL_TEAM_SIZE * PXL_LANES))
#define PXL_OWN_CELLS PXL_OWN (PXL_MAX_WINDOW *PXL_MAX_WINDOW)

/* For each cell: the light that is to be explained, and its variance without the
 * free spots' own. That is infinite for a cell that is not used. */
typedef struct
{
  PxlLanes data[PXL_OWN_CELLS], variance[PXL_OWN_CELLS];
  /* From pxl_compare_with_model(). */
  PxlLanes weight[PXL_OWN_CELLS], residual[PXL_OWN_CELLS];
} PxlWindow;

/* The numbers of a task that all steps need. */
typedef struct
{
  PxlFitTask task;
  guint32 row_bits, n_cells, n_free, per_spot, n_parameters;
} PxlFitPlan;

PXL_INLINE PxlFitPlan
pxl_plan_fit (PxlFitTask task, guint32 n_free, guint32 has_free_widths)
{
  guint32 row_bits = task.n_columns > 16 ? 5 : 4,
          per_spot = has_free_widths ? 4 : 3;
  PxlFitPlan plan = { task, row_bits, task.n_rows << row_bits, n_free, per_spot,
    1 + per_spot * n_free };

  return plan;
}

#define PXL_ROW_OF(cell) ((cell) >> plan->row_bits)
#define PXL_COLUMN_OF(cell) ((cell) & ((1u << plan->row_bits) - 1))
#define PXL_FOR_CELLS_OF(part, cell) \
  for (guint32 cell = (part); cell < plan->n_cells; cell += PXL_N_PARTS)

/* The normal distribution's density to 7 digits. The libraries of the CPU and of
 * a device would round differently. It is a power of two: the whole part of that
 * goes into the exponent, and the rest into a series. From 5.5 on it is 0, which
 * keeps its products clear of subnormal numbers. Those are slow. */
PXL_INLINE PxlLanes
pxl_normal_density (PxlLanes z)
{
  /* A float this large has no fraction, so adding it rounds. */
  const float no_fraction = 12582912.0f;
  PxlLanes power = z * z * -0.72134752f, rounded = power + no_fraction;
  PxlLanes t = (power - (rounded - no_fraction)) * 0.69314718f, squared = t * t;
  PxlLanes series = (1.0f + t) +
      squared *
          ((0.5f + t * (1.0f / 6)) +
              squared *
                  ((1.0f / 24 + t * (1.0f / 120)) + squared * (1.0f / 720)));
  PxlLanes whole =
      pxl_lanes_of_bits (((pxl_bits_of_lanes (rounded) + 127) & 255) << 23);

  return pxl_choose_lanes (
      z * z < 30.0f, series * (whole * 0.39894228f), pxl_lanes_of (0));
}

/* Its share beyond @size, to within 1e-7: formula 26.2.17 of Abramowitz and
 * Stegun. */
PXL_INLINE PxlLanes
pxl_normal_tail (PxlLanes size, PxlLanes density)
{
  PxlLanes t = 1.0f / (1.0f + 0.2316419f * size), squared = t * t;

  return density * t *
      ((0.319381530f - t * 0.356563782f) +
          squared *
              ((1.781477937f - t * 1.821255978f) + squared * 1.330274429f));
}

/* The CPU works out only the edges of a row's used cells. The others may be any
 * finite numbers, and are those of an earlier task or zeros. */
PXL_INLINE void
pxl_find_profiles (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 n_spots)
{
  guint32 n_across = PXL_LANES == 1
      ? (1u << plan->row_bits) + 1
      : (plan->task.n_columns / PXL_LANES + 1) * PXL_LANES;

  for (guint32 spot = 0; spot < n_spots; spot++) {
    float scale = 1 / (float) work->spots[spot].sigma;
    float left = (float) (plan->task.left - 0.5 - work->spots[spot].x),
          top = (float) (plan->task.top - 0.5 - work->spots[spot].y);

    PXL_SHARE_OUT_LANES (i, n_across + plan->task.n_rows + 1)
    {
      guint32 is_down = i >= n_across, edge = is_down ? i - n_across : i;
      PxlLanes z =
          ((is_down ? top : left) +
              (PXL_LANE_NUMBERS + (float) edge) * (float) plan->task.bin) *
          scale;
      PxlLanes density = pxl_normal_density (z),
               tail =
                   pxl_normal_tail (pxl_choose_lanes (z < 0, -z, z), density);
      PXL_LOCAL PxlProfile *profile = &work->profiles[spot][is_down];

      pxl_store_lanes (
          &profile->share[edge], pxl_choose_lanes (z < 0, tail, 1.0f - tail));
      pxl_store_lanes (&profile->by_centre[edge], -scale * density);
      pxl_store_lanes (&profile->by_sigma[edge], -scale * density * z);
    }
  }
  PXL_MEET ();
}

/* What lies between a profile's edges at @cell: across, and down. */
#define PXL_ACROSS(field)                                          \
  (pxl_load_lanes (&profiles[0].field[PXL_COLUMN_OF (cell) + 1]) - \
      pxl_load_lanes (&profiles[0].field[PXL_COLUMN_OF (cell)]))
#define PXL_DOWN(field)                       \
  (profiles[1].field[PXL_ROW_OF (cell) + 1] - \
      profiles[1].field[PXL_ROW_OF (cell)])

/* Of the first @n_spots of the working memory. */
PXL_INLINE PxlLanes
pxl_light_in_cell (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 n_spots, guint32 cell)
{
  PxlLanes light = pxl_lanes_of (0);

  for (guint32 spot = 0; spot < n_spots; spot++) {
    PXL_LOCAL const PxlProfile *profiles = work->profiles[spot];

    light += PXL_ACROSS (share) *
        (PXL_DOWN (share) * (float) work->spots[spot].flux);
  }
  return light;
}

/* The weights come from the model and not from the data, which makes the fit
 * one of maximum likelihood. A dark spot lowers the variance, but not without
 * limit. */
PXL_INLINE PxlLanes
pxl_weigh_cell (const PxlFitPlan *plan, const PxlWindow *window, guint32 cell,
    PxlLanes light)
{
  PxlLanes least = pxl_lanes_of (plan->task.sky_variance *
      (float) (plan->task.bin * plan->task.bin) * 0.0625f);
  PxlLanes variance =
      window->variance[PXL_OWN (cell)] + plan->task.inverse_gain * light;

  return 1.0f / pxl_choose_lanes (variance > least, variance, least);
}

/* @terms gets the derivatives of a spot's light by its flux, x, y and sigma.
 * Returns that light. */
PXL_INLINE PxlLanes
pxl_find_terms (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 spot, guint32 cell, PxlLanes *terms)
{
  PXL_LOCAL const PxlProfile *profiles = work->profiles[spot];
  float flux = (float) work->spots[spot].flux, down = PXL_DOWN (share);
  PxlLanes across = PXL_ACROSS (share);

  terms[0] = across * down;
  terms[1] = PXL_ACROSS (by_centre) * (down * flux);
  terms[2] = across * (PXL_DOWN (by_centre) * flux);
  terms[3] = PXL_ACROSS (by_sigma) * (down * flux) +
      across * (PXL_DOWN (by_sigma) * flux);
  return across * (down * flux);
}

#endif
