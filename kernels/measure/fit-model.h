/* The model of a fit: the light of Gaussians in a window's cells, and its
 * derivatives. A Gaussian is a product of one profile across and one down, so
 * only the cells' edges need an error function.
 *
 * The parameters are the sky, and then each spot's flux, x, y and perhaps
 * sigma. */
#ifndef PXL_FIT_MODEL_H
#define PXL_FIT_MODEL_H

#include "aperture.h"
#include "team.h"

#define PXL_MAX_PARAMETERS (1 + 4 * PXL_MAX_FREE_WIDTHS)
#define PXL_MAX_QUADS (PXL_MAX_WINDOW * PXL_MAX_WINDOW / 4)
/* The derivatives are held for so many quads at a time. */
#define PXL_CHUNK_QUADS 16u
/* A symmetric matrix is stored as its lower half, row by row. */
#define PXL_AT(row, column) ((row) * ((row) + 1) / 2 + (column))

/* Of one spot along one axis, at each edge: the share of its light before that,
 * and the derivatives of that share by the centre and by sigma. */
typedef struct
{
  float share[PXL_MAX_WINDOW + 1], by_centre[PXL_MAX_WINDOW + 1],
      by_sigma[PXL_MAX_WINDOW + 1];
} PxlProfile;

/* One fit's working memory. */
typedef struct
{
  /* For each quad: the light that is to be explained, and its variance without
   * the free spots' own. That is infinite for a cell that is not used. */
  PxlQuad data[PXL_MAX_QUADS], variance[PXL_MAX_QUADS];
  /* For a chunk: the model's derivative by each parameter and after those the
   * residual; the weights; and the free spots' light. */
  PxlQuad terms[PXL_MAX_PARAMETERS + 1][PXL_CHUNK_QUADS];
  PxlQuad weights[PXL_CHUNK_QUADS], light[PXL_CHUNK_QUADS];
  /* The weighted sums of the products of all terms. So its last row is the
   * gradient, and that ends with chi squared. */
  gdouble matrix[PXL_AT (PXL_MAX_PARAMETERS + 2, 0)];
  gdouble step[PXL_MAX_PARAMETERS];
  PxlGaussian spots[PXL_MAX_FREE_SPOTS], spots_before[PXL_MAX_FREE_SPOTS];
  PxlProfile profiles[PXL_MAX_FREE_SPOTS][2];
  /* The sky is that of a cell. */
  gdouble sky, sky_before, chi2_before, chi2, slack, freedom;
  gdouble gain_excess, gain_weight;
  guint32 is_done, n_retreats;
} PxlFitWork;

/* The numbers of a task that all steps need. */
typedef struct
{
  PxlFitTask task;
  guint32 row_quads, n_quads, per_spot, n_parameters;
} PxlFitPlan;

PXL_INLINE PxlFitPlan
pxl_plan_fit (PxlFitTask task)
{
  guint32 row_quads = (task.n_columns + 3) / 4,
          per_spot = task.flags & PXL_FIT_WIDTHS ? 4 : 3;
  PxlFitPlan plan = { task, row_quads, row_quads * task.n_rows, per_spot,
    1 + per_spot * task.n_free };

  return plan;
}

/* exp (-z * z / 2) to 7 digits, up to 6, as the 64th power of a short series.
 * The libraries of the CPU and of a device would round differently. */
PXL_INLINE gdouble
pxl_bell (gdouble z)
{
  gdouble t = z * z * (-1.0 / 128);
  gdouble power = 1 +
      t *
          (1 +
              t *
                  (1.0 / 2 +
                      t *
                          (1.0 / 6 +
                              t *
                                  (1.0 / 24 +
                                      t * (1.0 / 120 + t * (1.0 / 720))))));

  for (guint32 i = 0; i < 6; i++)
    power *= power;
  return fabs (z) < 6 ? power : 0;
}

/* The normal distribution's share beyond |z|, to within 1e-7: formula 26.2.17 of
 * Abramowitz and Stegun. */
PXL_INLINE gdouble
pxl_normal_tail (gdouble z, gdouble density)
{
  gdouble t = 1 / (1 + 0.2316419 * fabs (z));

  return density * t *
      (0.319381530 +
          t *
              (-0.356563782 +
                  t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
}

/* Of the first @n_spots of the working memory. */
PXL_INLINE void
pxl_find_profiles (
    const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work, guint32 n_spots)
{
  guint32 n_across = 4 * plan->row_quads + 1;

  for (guint32 spot = 0; spot < n_spots; spot++) {
    gdouble scale = 1 / work->spots[spot].sigma;
    gdouble left = plan->task.left - 0.5 - work->spots[spot].x,
            top = plan->task.top - 0.5 - work->spots[spot].y;

    PXL_SHARE_OUT (i, n_across + plan->task.n_rows + 1)
    {
      guint32 is_down = i >= n_across, edge = is_down ? i - n_across : i;
      gdouble z = ((is_down ? top : left) + edge * plan->task.bin) * scale;
      gdouble density = 0.3989422804014327 * pxl_bell (z),
              tail = pxl_normal_tail (z, density);
      PXL_LOCAL PxlProfile *profile = &work->profiles[spot][is_down];

      profile->share[edge] = (float) (z < 0 ? tail : 1 - tail);
      profile->by_centre[edge] = (float) (-density * scale);
      profile->by_sigma[edge] = (float) (-density * scale * z);
    }
  }
}

/* What lies between a profile's edges: for a quad across, and for a row down. */
#define PXL_ACROSS(field)                           \
  (pxl_load_quad (profiles[0].field + column + 1) - \
      pxl_load_quad (profiles[0].field + column))
#define PXL_DOWN(field) (profiles[1].field[row + 1] - profiles[1].field[row])

PXL_INLINE PxlQuad
pxl_light_in_quad (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 n_spots, guint32 quad)
{
  guint32 row = quad / plan->row_quads,
          column = 4 * (quad - row * plan->row_quads);
  PxlQuad light = pxl_quad_of (0);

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
PXL_INLINE PxlQuad
pxl_weigh_quad (const PxlFitPlan *plan, PXL_LOCAL const PxlFitWork *work,
    guint32 quad, PxlQuad light)
{
  PxlQuad least = pxl_quad_of (plan->task.sky_variance *
      (float) (plan->task.bin * plan->task.bin) * 0.0625f);

  return 1.0f /
      pxl_larger_quad (
          work->variance[quad] + plan->task.inverse_gain * light, least);
}

/* Fills in @place of the chunk. */
PXL_INLINE void
pxl_find_terms (const PxlFitPlan *plan, PXL_LOCAL PxlFitWork *work,
    guint32 quad, guint32 place)
{
  guint32 row = quad / plan->row_quads,
          column = 4 * (quad - row * plan->row_quads);
  PxlQuad light = pxl_quad_of (0);

  work->terms[0][place] = pxl_quad_of (1);
  for (guint32 spot = 0, first = 1; spot < plan->task.n_free;
       spot++, first += plan->per_spot) {
    PXL_LOCAL const PxlProfile *profiles = work->profiles[spot];
    float flux = (float) work->spots[spot].flux, down = PXL_DOWN (share);
    PxlQuad across = PXL_ACROSS (share);

    light += across * (down * flux);
    work->terms[first][place] = across * down;
    work->terms[first + 1][place] = PXL_ACROSS (by_centre) * (down * flux);
    work->terms[first + 2][place] = across * (PXL_DOWN (by_centre) * flux);
    if (plan->per_spot == 4)
      work->terms[first + 3][place] =
          (PXL_ACROSS (by_sigma) * down + across * PXL_DOWN (by_sigma)) * flux;
  }
  work->terms[plan->n_parameters][place] =
      work->data[quad] - (float) work->sky - light;
  work->weights[place] = pxl_weigh_quad (plan, work, quad, light);
  work->light[place] = light;
}

/* Less the background. NaN if any of its pixels is masked, saturated or outside
 * the frame. */
PXL_INLINE float
pxl_read_cell (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    const PxlFitTask *task, guint32 column, guint32 row)
{
  float sum = column < task->n_columns ? 0 : NAN;

  for (guint32 y = row * task->bin; y < (row + 1) * task->bin; y++) {
    for (guint32 x = column * task->bin; x < (column + 1) * task->bin; x++) {
      float value = pxl_held_at (
          params, values, task->left + (gint32) x, task->top + (gint32) y);

      sum += value < params->saturation ? value - task->level -
              (task->slope_x * (float) x + task->slope_y * (float) y)
                                        : NAN;
    }
  }
  return sum;
}

/* Reads the window, takes the neighbours' light out, and loads the free
 * spots. */
PXL_INLINE void
pxl_open_window (const PxlMeasureParams *params, PXL_GLOBAL const float *values,
    const PxlFitPlan *plan, PXL_GLOBAL const PxlFitSpot *spots,
    PXL_LOCAL PxlFitWork *work)
{
  const PxlFitTask *task = &plan->task;

  PXL_SHARE_OUT (quad, plan->n_quads)
  {
    guint32 row = quad / plan->row_quads,
            column = 4 * (quad - row * plan->row_quads);
    float data[4], variance[4];

    for (guint32 i = 0; i < 4; i++) {
      float cell = pxl_read_cell (params, values, task, column + i, row);

      data[i] = isnan (cell) ? 0 : cell;
      variance[i] = isnan (cell)
          ? INFINITY
          : task->sky_variance * (float) (task->bin * task->bin);
    }
    work->data[quad] = pxl_load_quad (data);
    work->variance[quad] = pxl_load_quad (variance);
  }
  for (guint32 done = 0; done < task->n_fixed; done += PXL_MAX_FREE_SPOTS) {
    guint32 n = PXL_MIN (task->n_fixed - done, PXL_MAX_FREE_SPOTS);

    PXL_SHARE_OUT (i, n)
    work->spots[i] = spots[task->n_free + done + i].value;
    PXL_MEET ();
    pxl_find_profiles (plan, work, n);
    PXL_MEET ();
    PXL_SHARE_OUT (quad, plan->n_quads)
    {
      PxlQuad light = pxl_light_in_quad (plan, work, n, quad);

      work->data[quad] -= light;
      work->variance[quad] += task->inverse_gain * light;
    }
    PXL_MEET ();
  }
  PXL_SHARE_OUT (i, task->n_free)
  work->spots[i] = spots[i].value;
  PXL_MEET ();
}

#endif
