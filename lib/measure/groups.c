/* The closest pairs are joined first, as long as a group stays small enough for
 * one fit. What is cut off there is taken out as a neighbour's light. */
#include "groups.h"

#include "core/sort.h"

/* Spots overlap up to so many times the sum of their sigmas apart. */
#define OVERLAP_SIGMAS 2.5

gdouble
pxl_spot_window_radius (const PxlSpot *spot)
{
  return MAX (3 * spot->fit.value.sigma + 1, spot->least_radius);
}

/* Each is a rank whose sum falls with the distance. There is room to sort
 * them. */
static GArray *
find_pairs (const PxlField *field, PxlBoxGrid *grid)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (PxlRank));

  for (guint i = 0; i < field->spots->len; i++) {
    const PxlGaussian *a = &pxl_field_spot (field, i)->fit.value;
    guint n;
    const guint *near = pxl_box_grid_find (
        grid, pxl_box_about (a->x, a->y, OVERLAP_SIGMAS * a->sigma), &n);

    for (guint k = 0; k < n && !pxl_field_spot (field, i)->is_dropped; k++) {
      const PxlGaussian *b = &pxl_field_spot (field, near[k])->fit.value;
      gdouble dx = a->x - b->x, dy = a->y - b->y,
              reach = OVERLAP_SIGMAS * (a->sigma + b->sigma);
      gdouble closeness = 1 - (dx * dx + dy * dy) / (reach * reach);

      if (near[k] > i && closeness > 0 &&
          !pxl_field_spot (field, near[k])->is_dropped)
        g_array_append_vals (pairs,
            &(PxlRank){ (guint64) (closeness * G_MAXUINT16), i, near[k] }, 1);
    }
  }
  return g_array_set_size (pairs, 2 * pairs->len);
}

static gdouble
least_sigma (const PxlField *field, const PxlGroup *group)
{
  gdouble least = INFINITY;

  for (guint i = 0; i < group->n_members; i++)
    least =
        MIN (least, pxl_field_spot (field, group->members[i])->fit.value.sigma);
  return least;
}

/* A window that is too large for cells of one pixel gets larger ones, and those
 * must stay narrower than each spot. */
static void
try_to_join (const PxlField *field, PxlGroup *group, PxlGroup *other,
    guint most_members, guint *homes)
{
  PxlBox window = { MIN (group->window.left, other->window.left),
    MIN (group->window.top, other->window.top),
    MAX (group->window.right, other->window.right),
    MAX (group->window.bottom, other->window.bottom) };
  gdouble side =
      MAX (window.right - window.left, window.bottom - window.top) + 2;
  gdouble sigma = fmin (least_sigma (field, group), least_sigma (field, other));

  if (group == other || group->n_members + other->n_members > most_members ||
      side > PXL_MAX_WINDOW * MAX (floor (sigma), 1))
    return;
  group->window = window;
  for (guint i = 0; i < other->n_members; i++) {
    homes[other->members[i]] = homes[group->members[0]];
    group->members[group->n_members++] = other->members[i];
  }
  other->n_members = 0;
}

GArray *
pxl_groups_make (const PxlField *field, PxlBoxGrid *grid, guint most_members)
{
  guint n = field->spots->len, n_groups = 0;
  GArray *array = g_array_set_size (
      g_array_sized_new (FALSE, FALSE, sizeof (PxlGroup), n), n);
  PxlGroup *groups = (PxlGroup *) array->data;
  g_autoptr (GArray) pairs = find_pairs (field, grid);
  const PxlRank *sorted = pairs->len > 0
      ? pxl_ranks_sort ((PxlRank *) pairs->data, pairs->len / 2)
      : NULL;
  /* The group of each spot. */
  g_autofree guint *homes = g_new0 (guint, n + 1);

  for (guint i = 0; i < n; i++) {
    const PxlSpot *spot = pxl_field_spot (field, i);

    homes[i] = i;
    groups[i] = (PxlGroup){ !spot->is_dropped, { i },
      pxl_box_about (spot->fit.value.x, spot->fit.value.y,
          pxl_spot_window_radius (spot)) };
  }
  for (guint i = 0; sorted && i < pairs->len / 2; i++)
    try_to_join (field, &groups[homes[sorted[i].first]],
        &groups[homes[sorted[i].index]], most_members, homes);
  for (guint i = 0; i < n; i++)
    if (groups[i].n_members > 0)
      groups[n_groups++] = groups[i];
  return g_array_set_size (array, n_groups);
}
