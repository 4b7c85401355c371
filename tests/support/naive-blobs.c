#include "naive-blobs.h"

#include <math.h>
#include <stdlib.h>

const gchar *const weights[] = { "auto", "value", "excess", NULL };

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

/* The variance along the long axis with a @side of 1, or the short with -1. */
static gdouble
axis_variance (const NaiveBlob *blob, gint side)
{
  return (blob->xx + blob->yy) / 2 +
      side * hypot ((blob->xx - blob->yy) / 2, blob->xy);
}

static gdouble
elongation_of (const NaiveBlob *blob)
{
  return sqrt (axis_variance (blob, 1) / axis_variance (blob, -1));
}

static gboolean
is_wanted (const NaiveBlob *blob, const BlobChoices *choices)
{
  gdouble box =
      (gdouble) (blob->right - blob->left) * (blob->bottom - blob->top);

  return blob->area >= choices->min_area &&
      (choices->max_area == 0 || blob->area <= choices->max_area) &&
      blob->area / box >= choices->min_fill &&
      (choices->max_elongation == 0 ||
          elongation_of (blob) <= choices->max_elongation);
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
    if (is_wanted (&blob, blob_choices))
      g_array_append_val (blobs, blob);
  }
  g_array_sort (blobs, by_falling_sum);
  return blobs;
}

/* To a millionth, or for a large number to a millionth of itself. */
#define ASSERT_NEAR(found, right) \
  g_assert_cmpfloat_with_epsilon (found, right, 1e-6 * MAX (right, 1))

void
naive_check_blobs (const GArray *all_right, const GstPixelListBlob *blobs,
    guint n, guint width, guint height, gboolean list_overflowed)
{
  for (guint i = 0; i < n; i++) {
    const NaiveBlob *right = &g_array_index (all_right, NaiveBlob, i);
    const GstPixelListBlob *blob = &blobs[i];
    gdouble c = cos (blob->angle), s = sin (blob->angle);
    gboolean at_edge = right->left == 0 || right->top == 0 ||
        right->right == width || right->bottom == height;

    g_assert_cmpuint (blob->sum, ==, right->sum);
    g_assert_cmpuint (blob->area, ==, right->area);
    g_assert_cmpint (blob->peak, ==, right->peak);
    g_assert_true (blob->box_x == right->left && blob->box_y == right->top &&
        blob->box_width == right->right - right->left &&
        blob->box_height == right->bottom - right->top);
    g_assert_cmpuint (blob->flags, ==,
        (at_edge ? GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE : 0) |
            (list_overflowed ? GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED : 0));
    g_assert_cmpfloat_with_epsilon (blob->x, right->x, 1e-9);
    g_assert_cmpfloat_with_epsilon (blob->y, right->y, 1e-9);
    ASSERT_NEAR (blob->elongation, elongation_of (right));
    ASSERT_NEAR (blob->size * blob->size + 2.0 / 12, right->xx + right->yy);
    /* The variance along the blob's own axis is the largest there is. */
    ASSERT_NEAR (c * c * right->xx + 2 * c * s * right->xy + s * s * right->yy,
        axis_variance (right, 1));
  }
}

void
draw_blob_choices (BlobChoices *choices, GRand *rand)
{
  choices->weight = weights[g_rand_int_range (rand, 0, 3)];
  choices->connectivity = g_rand_boolean (rand) ? 4 : 8;
  choices->min_area = (guint) g_rand_int_range (rand, 0, 4);
  choices->max_area = g_rand_int_range (rand, 0, 3) ? 0 : 9;
  choices->max_elongation =
      g_rand_int_range (rand, 0, 3) ? 0 : g_rand_double_range (rand, 1, 4);
  choices->min_fill = g_rand_int_range (rand, 0, 3) ? 0 : g_rand_double (rand);
}
