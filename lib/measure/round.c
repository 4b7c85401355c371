#include "round.h"

/* A narrower Gaussian lies within one pixel, which tells nothing of its
 * place. */
#define LEAST_SIGMA 0.3
/* A fit may end up so many times as wide as it started. */
#define MOST_GROWTH 4

PxlRound
pxl_round_begin (PxlField *field, const GArray *wanted, guint most_members)
{
  PxlBoxGrid *grid = pxl_field_make_grid (field);
  guint n = wanted->len;

  return (PxlRound){ field, grid,
    pxl_groups_make (field, grid, wanted, most_members),
    g_array_sized_new (FALSE, FALSE, sizeof (PxlFitTask), n),
    g_array_sized_new (FALSE, FALSE, sizeof (PxlFitSpot), 2 * n),
    g_array_sized_new (FALSE, FALSE, sizeof (guint), 2 * n) };
}

void
pxl_round_clear (PxlRound *self)
{
  pxl_box_grid_free (self->grid);
  g_array_unref (self->groups);
  g_array_unref (self->tasks);
  g_array_unref (self->spots);
  g_array_unref (self->indices);
}

static PxlFitTask
place_window (PxlBox window)
{
  gint left = (gint) floor (window.left + 0.5),
       top = (gint) floor (window.top + 0.5);
  guint width = (guint) (floor (window.right + 0.5) - left) + 1,
        height = (guint) (floor (window.bottom + 0.5) - top) + 1;
  guint bin = (MAX (width, height) - 1) / PXL_MAX_WINDOW + 1;

  return (PxlFitTask){ .left = left,
    .top = top,
    .n_columns = (width - 1) / bin + 1,
    .n_rows = (height - 1) / bin + 1,
    .bin = bin };
}

/* A slope that were left in would draw the spots up it. It is taken about the
 * first spot, where there is sure to be a background, and from a tile beyond
 * its light, where the spot has not lifted that. */
static void
describe_sky (const PxlField *field, const PxlGaussian *first, PxlFitTask *task)
{
  const PxlRegion *region = &field->frame->background->head.region;
  gdouble x = CLAMP (floor (first->x + 0.5), region->left, region->right - 1),
          y = CLAMP (floor (first->y + 0.5), region->top, region->bottom - 1);
  gdouble reach = ceil (4 * first->sigma +
              2 * sqrt (field->frame->background->head.mesh.tile_cells)),
          noise = pxl_field_noise_at (field, x, y);
  PxlBox box = { MAX (x - reach, region->left), MAX (y - reach, region->top),
    MIN (x + reach, region->right - 1), MIN (y + reach, region->bottom - 1) };
  gdouble slope_x = (pxl_field_level_at (field, box.right, y) -
                        pxl_field_level_at (field, box.left, y)) /
      (box.right - box.left);
  gdouble slope_y = (pxl_field_level_at (field, x, box.bottom) -
                        pxl_field_level_at (field, x, box.top)) /
      (box.bottom - box.top);

  task->slope_x = isfinite (slope_x) ? (gfloat) slope_x : 0;
  task->slope_y = isfinite (slope_y) ? (gfloat) slope_y : 0;
  task->level = (gfloat) (pxl_field_level_at (field, x, y) +
      task->slope_x * (task->left - x) + task->slope_y * (task->top - y));
  task->sky_variance = (gfloat) (noise * noise);
  task->inverse_gain = (gfloat) field->inverse_gain;
}

static void
add_spot (PxlRound *self, guint index)
{
  g_array_append_val (self->spots, pxl_field_spot (self->field, index)->fit);
  g_array_append_val (self->indices, index);
}

static gboolean
is_member (const PxlGroup *group, guint index)
{
  for (guint i = 0; i < group->n_members; i++)
    if (group->members[i] == index)
      return TRUE;
  return FALSE;
}

PxlFitTask *
pxl_round_add (PxlRound *self, const PxlGroup *group, guint32 flags)
{
  const PxlSpot *first = pxl_field_spot (self->field, group->members[0]);
  PxlFitTask task = place_window (group->window);
  guint n_near;
  const guint *near = pxl_box_grid_find (self->grid, group->window, &n_near);

  describe_sky (self->field, &first->fit.value, &task);
  task.first = self->spots->len;
  task.n_free = group->n_members;
  task.flags = flags;
  task.sky = first->sky;
  task.least_sigma = LEAST_SIGMA * task.bin;
  for (guint i = 0; i < group->n_members; i++) {
    const PxlSpot *spot = pxl_field_spot (self->field, group->members[i]);

    add_spot (self, group->members[i]);
    task.flags |= spot->is_fitted ? 0 : PXL_FIT_IS_FRESH;
    task.most_sigma = MAX (task.most_sigma,
        MIN (2 * spot->fit.value.sigma, MOST_GROWTH * spot->first_sigma));
  }
  for (guint i = 0; i < n_near; i++)
    if (!is_member (group, near[i]) &&
        !pxl_field_spot (self->field, near[i])->is_dropped)
      add_spot (self, near[i]);
  task.n_fixed = self->spots->len - task.first - task.n_free;
  g_array_append_val (self->tasks, task);
  return pxl_round_task (self, self->tasks->len - 1);
}

gboolean
pxl_round_run (PxlRound *self, GError **error)
{
  PxlMeasureParams params = self->field->params;

  params.n_tasks = self->tasks->len;
  return pxl_measurer_fit (self->field->measurer, self->field->frame, &params,
      (PxlFitTask *) self->tasks->data, (PxlFitSpot *) self->spots->data,
      self->spots->len, error);
}

/* A spot that has grown needs a larger window, and one that has shrunk much may
 * need smaller cells. */
void
pxl_round_accept (PxlRound *self, const PxlFitTask *task)
{
  gdouble chi2 = task->chi2 / task->freedom;

  for (guint i = 0; i < task->n_free; i++) {
    PxlSpot *spot =
        pxl_field_spot (self->field, pxl_round_indices (self, task)[i]);
    const PxlFitSpot *found = &pxl_round_spots (self, task)[i];
    const PxlGaussian *value = &found->value;
    gdouble radius = pxl_spot_window_radius (spot);

    spot->is_settled = task->slack < 1 + chi2;
    spot->is_stale = FALSE;
    if (!isfinite (task->slack))
      continue;
    spot->fit = *found;
    spot->is_fitted = TRUE;
    spot->has_free_width =
        value->sigma > task->least_sigma && value->sigma < task->most_sigma;
    spot->is_stale = 2.5 * value->sigma + 0.5 > radius ||
        (task->bin > 1 && 2 * pxl_spot_window_radius (spot) < radius);
    spot->sky = task->sky;
    spot->background = task->sky + task->level +
        task->slope_x * (value->x - task->left) +
        task->slope_y * (value->y - task->top);
    spot->chi2 = chi2;
  }
}

/* The most light that @spot gives to a pixel in the window. */
static gdouble
light_in_window (const PxlGaussian *spot, const PxlFitTask *task)
{
  gdouble dx = spot->x -
      CLAMP (spot->x, task->left,
          task->left + (gdouble) (task->n_columns * task->bin) - 1);
  gdouble dy = spot->y -
      CLAMP (spot->y, task->top,
          task->top + (gdouble) (task->n_rows * task->bin) - 1);
  gdouble variance = spot->sigma * spot->sigma + 1.0 / 12;

  return spot->flux / (2 * G_PI * variance) *
      exp (-(dx * dx + dy * dy) / (2 * variance));
}

void
pxl_round_find_stale (PxlRound *self, const PxlFitTask *task)
{
  const guint *indices = pxl_round_indices (self, task);
  gdouble change = 0;

  for (guint i = task->n_free; i < task->n_free + task->n_fixed; i++) {
    const PxlGaussian *then = &pxl_round_spots (self, task)[i].value,
                      *now =
                          &pxl_field_spot (self->field, indices[i])->fit.value;
    gdouble light = light_in_window (now, task), dx = now->x - then->x,
            dy = now->y - then->y;

    change += fabs (light - light_in_window (then, task)) +
        fabs (light) * sqrt (dx * dx + dy * dy) / now->sigma;
  }
  for (guint i = 0;
       16 * change * change > task->sky_variance && i < task->n_free; i++)
    pxl_field_spot (self->field, indices[i])->is_stale = TRUE;
}
