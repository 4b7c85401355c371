/* The closest pairs are joined first, as long as a group stays small enough for
 * one fit. What is cut off there is taken out as a neighbour's light.
 *
 * Only spots that are linked by overlaps bear on each other's groups. So those of
 * a few spots are found without looking at the rest of the field. */
#include "groups.h"

#include <string.h>

#include "core/sort.h"

/* Spots overlap up to so many times the sum of their sigmas apart. */
#define OVERLAP_SIGMAS 2.5
#define NOT_MET G_MAXUINT

typedef struct
{
  const PxlField *field;
  /* Each spot that has been met starts a group. */
  PxlGroup *groups;
  guint n_groups;
  /* The group of each spot, or NOT_MET. */
  guint *homes;
  /* Ranks whose sum falls with the distance, and which name two spots. */
  GArray *pairs;
} Grouping;

gdouble
pxl_spot_window_radius (const PxlSpot *spot)
{
  return MAX (3 * spot->fit.value.sigma + 1, spot->least_radius);
}

static void
meet (Grouping *self, guint index)
{
  const PxlSpot *spot = pxl_field_spot (self->field, index);

  if (self->homes[index] != NOT_MET)
    return;
  self->homes[index] = self->n_groups;
  self->groups[self->n_groups++] = (PxlGroup){ 1, { index }, FALSE,
    pxl_box_about (
        spot->fit.value.x, spot->fit.value.y, pxl_spot_window_radius (spot)) };
}

static void
find_overlaps (Grouping *self, PxlBoxGrid *grid, guint index)
{
  const PxlGaussian *a = &pxl_field_spot (self->field, index)->fit.value;
  guint n;
  const guint *near = pxl_box_grid_find (
      grid, pxl_box_about (a->x, a->y, OVERLAP_SIGMAS * a->sigma), &n);

  for (guint k = 0; k < n; k++) {
    const PxlSpot *other = pxl_field_spot (self->field, near[k]);
    const PxlGaussian *b = &other->fit.value;
    gdouble dx = a->x - b->x, dy = a->y - b->y, squared = dx * dx + dy * dy,
            reach = OVERLAP_SIGMAS * (a->sigma + b->sigma);

    if (!((squared < reach * reach) & (near[k] != index)) || other->is_dropped)
      continue;
    meet (self, near[k]);
    if (near[k] > index)
      g_array_append_vals (self->pairs,
          &(PxlRank){ (guint64) ((1 - squared / (reach * reach)) * G_MAXUINT16),
              index, near[k] },
          1);
  }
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
pxl_groups_make (const PxlField *field, PxlBoxGrid *grid, const GArray *wanted,
    guint most_members)
{
  guint n = field->spots->len, n_pairs, n_kept = 0;
  GArray *array = g_array_set_size (
      g_array_sized_new (FALSE, FALSE, sizeof (PxlGroup), n), n);
  g_autofree guint *homes = g_new (guint, n + 1);
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (PxlRank));
  PxlGroup *groups = (PxlGroup *) array->data;
  Grouping grouping = { field, groups, 0, homes, pairs };
  const PxlRank *sorted;

  memset (homes, 0xff, n * sizeof *homes);
  for (guint i = 0; i < wanted->len; i++)
    meet (&grouping, g_array_index (wanted, guint, i));
  for (guint i = 0; i < grouping.n_groups; i++)
    find_overlaps (&grouping, grid, groups[i].members[0]);
  n_pairs = pairs->len;
  /* The second half is room for sorting. */
  g_array_set_size (pairs, 2 * n_pairs);
  sorted =
      n_pairs > 0 ? pxl_ranks_sort ((PxlRank *) pairs->data, n_pairs) : NULL;
  for (guint i = 0; i < n_pairs; i++)
    try_to_join (field, &groups[homes[sorted[i].first]],
        &groups[homes[sorted[i].index]], most_members, homes);
  for (guint i = 0; i < wanted->len; i++)
    groups[homes[g_array_index (wanted, guint, i)]].is_wanted = TRUE;
  for (guint i = 0; i < grouping.n_groups; i++)
    if (groups[i].is_wanted)
      groups[n_kept++] = groups[i];
  return g_array_set_size (array, n_kept);
}
