#include "naive-blobs.h"

#include <stdlib.h>

typedef struct
{
  const Choices *choices;
  gint threshold;
  gboolean is_dark, by_excess;
} Rules;

static gint64
excess_of (const Rules *rules, gint64 value)
{
  const gchar *compare = rules->choices->compare;

  if (g_str_equal (compare, "inside"))
    return llabs (value);
  if (g_str_equal (compare, "above"))
    return value - rules->threshold;
  if (g_str_equal (compare, "below") || value < rules->threshold)
    return rules->threshold - value;
  return value - rules->choices->threshold_high;
}

static gint64
weight_of (const Rules *rules, NaivePoint point)
{
  return rules->by_excess ? excess_of (rules, point.value) : abs (point.value);
}

/* @members are row by row. */
static NaiveBlob
measure (const Rules *rules, const NaivePoint *members, guint n)
{
  NaiveBlob blob = {
    .area = n, .left = G_MAXUINT, .top = members[0].y, .peak = members[0].value
  };
  long double all = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  gboolean unweighted = TRUE;

  for (guint i = 0; i < n; i++) {
    gint value = members[i].value;

    blob.sum +=
        (guint64) (rules->is_dark ? excess_of (rules, value) : abs (value));
    if (rules->is_dark ? value < blob.peak : abs (value) > abs (blob.peak))
      blob.peak = value;
    blob.left = MIN (blob.left, members[i].x);
    blob.right = MAX (blob.right, members[i].x + 1u);
    blob.bottom = members[i].y + 1u;
    unweighted &= weight_of (rules, members[i]) == 0;
  }
  for (guint i = 0; i < n; i++) {
    long double weight = unweighted ? 1 : weight_of (rules, members[i]);

    all += weight;
    x += weight * members[i].x;
    y += weight * members[i].y;
  }
  for (guint i = 0; i < n; i++) {
    long double share = (unweighted ? 1 : weight_of (rules, members[i])) / all;
    long double dx = members[i].x - x / all, dy = members[i].y - y / all;

    xx += share * dx * dx;
    xy += share * dx * dy;
    yy += share * dy * dy;
  }
  blob.x = (gdouble) (x / all);
  blob.y = (gdouble) (y / all);
  blob.xx = (gdouble) xx + 1.0 / 12;
  blob.xy = (gdouble) xy;
  blob.yy = (gdouble) yy + 1.0 / 12;
  return blob;
}

static gint
by_falling_sum (gconstpointer first, gconstpointer second)
{
  const NaiveBlob *a = first, *b = second;

  if (a->sum != b->sum)
    return a->sum > b->sum ? -1 : 1;
  return a->first < b->first ? -1 : 1;
}

/* Takes the points that are connected to @seed out of @grid. */
static GArray *
flood (const NaivePoint **grid, gint width, gint height, NaivePoint seed,
    gint connectivity)
{
  GArray *members = g_array_new (FALSE, FALSE, sizeof (NaivePoint));

  g_array_append_val (members, seed);
  grid[seed.y * width + seed.x] = NULL;
  for (guint i = 0; i < members->len; i++) {
    for (gint step = 0; step < 9; step++) {
      gint dx = step % 3 - 1, x = g_array_index (members, NaivePoint, i).x + dx;
      gint dy = step / 3 - 1, y = g_array_index (members, NaivePoint, i).y + dy;

      if (x >= 0 && x < width && y >= 0 && y < height && grid[y * width + x] &&
          (connectivity == 8 || dx == 0 || dy == 0)) {
        g_array_append_vals (members, grid[y * width + x], 1);
        grid[y * width + x] = NULL;
      }
    }
  }
  g_array_sort (members, by_position);
  return members;
}

GArray *
naive_blobs (const GArray *points, guint width, guint height,
    const Choices *choices, gint threshold, const BlobChoices *blob_choices)
{
  const NaivePoint *all = (const NaivePoint *) points->data;
  g_autofree const NaivePoint **grid =
      g_new0 (const NaivePoint *, (gsize) width *height);
  GArray *blobs = g_array_new (FALSE, FALSE, sizeof (NaiveBlob));
  Rules rules = { choices, threshold,
    g_str_equal (choices->compare, "below") && threshold > 0, FALSE };

  rules.by_excess = g_str_equal (blob_choices->weight, "excess") ||
      (rules.is_dark && g_str_equal (blob_choices->weight, "auto"));
  for (guint i = 0; i < points->len; i++)
    grid[all[i].y * width + all[i].x] = &all[i];
  for (guint i = 0; i < points->len; i++) {
    g_autoptr (GArray) members = NULL;
    NaiveBlob blob;

    if (!grid[all[i].y * width + all[i].x])
      continue;
    members = flood (
        grid, (gint) width, (gint) height, all[i], blob_choices->connectivity);
    blob = measure (&rules, (NaivePoint *) members->data, members->len);
    blob.first = i;
    if (blob.area >= blob_choices->min_area &&
        (blob_choices->max_area == 0 || blob.area <= blob_choices->max_area))
      g_array_append_val (blobs, blob);
  }
  g_array_sort (blobs, by_falling_sum);
  return blobs;
}
