#include "naive-blobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const gchar *const weights[] = { "auto", "value", "excess", NULL };

typedef struct
{
  const Choices *choices;
  gint threshold;
  gboolean is_dark, by_excess;
  const BlobChoices *wanted;
  guint width;
} Rules;

static gint
noise_at (const Rules *rules, NaivePoint point)
{
  return rules->wanted->noise
      ? rules->wanted->noise[point.y * rules->width + point.x]
      : 0;
}

/* It is negative in a gap that was closed. */
static gint64
excess_of (const Rules *rules, NaivePoint point)
{
  gint64 value = point.value;
  const gchar *compare = rules->choices->compare;

  if (g_str_equal (compare, "inside"))
    return llabs (value);
  if (rules->wanted->noise)
    return llabs (value) -
        threshold_at (noise_at (rules, point), rules->choices);
  if (g_str_equal (compare, "above"))
    return value - rules->threshold;
  if (g_str_equal (compare, "below") || value < rules->threshold)
    return rules->threshold - value;
  return value - in_scale (rules->choices->threshold_high, rules->choices);
}

static gint64
weight_of (const Rules *rules, NaivePoint point)
{
  return rules->by_excess ? MAX (excess_of (rules, point), 0)
                          : abs (point.value);
}

static gint64
strength_of (const Rules *rules, NaivePoint point)
{
  return rules->is_dark ? MAX (excess_of (rules, point), 0) : abs (point.value);
}

/* @members are row by row. */
static NaiveBlob
measure (const Rules *rules, const NaivePoint *members, guint n)
{
  NaiveBlob blob = { .area = n,
    .left = G_MAXUINT,
    .top = members[0].y,
    .peak = members[0].value,
    .peak_noise = noise_at (rules, members[0]) };
  long double all = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  gint64 strongest = strength_of (rules, members[0]);
  gboolean unweighted = TRUE;

  for (guint i = 0; i < n; i++) {
    gint value = members[i].value;

    blob.sum += (guint64) strength_of (rules, members[i]);
    if (strength_of (rules, members[i]) > strongest) {
      strongest = strength_of (rules, members[i]);
      blob.peak = value;
      blob.peak_noise = noise_at (rules, members[i]);
    }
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

/* The index in @grid of neighbour 0 to 8 of @point, or -1 if there is none. */
static gint
neighbour_of (const Rules *rules, const gint *grid, guint height,
    NaivePoint point, gint step)
{
  gint dx = step % 3 - 1, x = point.x + dx, dy = step / 3 - 1, y = point.y + dy;

  if (x < 0 || x >= (gint) rules->width || y < 0 || y >= (gint) height ||
      step == 4 || (rules->wanted->connectivity == 4 && dx != 0 && dy != 0))
    return -1;
  return grid[y * (gint) rules->width + x];
}

/* Labels each point with the first one that it is connected to. */
static void
flood (const Rules *rules, const NaivePoint *points, gint n, const gint *grid,
    guint height, gint *labels)
{
  g_autofree gint *waiting = g_new (gint, n);

  for (gint seed = 0; seed < n; seed++) {
    gint n_waiting = labels[seed] < 0;

    if (n_waiting)
      labels[seed] = waiting[0] = seed;
    while (n_waiting > 0) {
      NaivePoint point = points[waiting[--n_waiting]];

      for (gint step = 0; step < 9; step++) {
        gint other = neighbour_of (rules, grid, height, point, step);

        if (other >= 0 && labels[other] < 0)
          labels[waiting[n_waiting++] = other] = seed;
      }
    }
  }
}

typedef struct
{
  gint64 strength;
  gint index;
} Rank;

static int
by_rank (const void *first, const void *second)
{
  const Rank *a = first, *b = second;

  return a->strength != b->strength ? (a->strength > b->strength ? -1 : 1)
                                    : a->index - b->index;
}

static gint
follow (const gint *next, gint from)
{
  while (next[from] != from)
    from = next[from];
  return from;
}

static gboolean
stands (const Rules *rules, NaivePoint peak, NaivePoint saddle)
{
  gdouble height =
      (gdouble) (strength_of (rules, peak) - strength_of (rules, saddle));

  if (rules->wanted->split_depth > 0)
    return height > rules->wanted->split_depth * scale_of (rules->choices);
  if (height <= floor ((gdouble) strength_of (rules, peak) / 256) *
          rules->wanted->split_share)
    return FALSE;
  return rules->wanted->noise ? height >
          (1.0 + rules->wanted->split_extra_noise) * noise_at (rules, peak)
                              : 10 * height > (gdouble) excess_of (rules, peak);
}

/* Labels each point with its blob's peak, by letting the water fall: points
 * come up from the strongest on, and join the islands that they touch. */
static void
split (const Rules *rules, const NaivePoint *points, gint n, const gint *grid,
    guint height, gint *labels)
{
  g_autofree Rank *ranks = g_new (Rank, n);
  /* For each point that has come up: when it did, the peak that it climbs to, a
   * way to its island's top, and for a peak the one that it belongs to. */
  g_autofree gint *turns = g_new0 (gint, n);
  g_autofree gint *peaks = g_new0 (gint, n);
  g_autofree gint *islands = g_new0 (gint, n);
  g_autofree gint *owners = g_new0 (gint, n);

  for (gint i = 0; i < n; i++)
    ranks[i] = (Rank){ strength_of (rules, points[i]), i };
  qsort (ranks, (gsize) n, sizeof *ranks, by_rank);
  for (gint turn = 1; turn <= n; turn++) {
    gint here = ranks[turn - 1].index, best = here, around[9];

    turns[here] = turn;
    for (gint step = 0; step < 9; step++) {
      around[step] = neighbour_of (rules, grid, height, points[here], step);
      if (around[step] >= 0 && turns[around[step]] == 0)
        around[step] = -1;
      if (around[step] >= 0 && turns[around[step]] < turns[best])
        best = around[step];
    }
    owners[here] = here;
    peaks[here] = best == here ? here : peaks[best];
    islands[here] = best == here ? here : follow (islands, best);
    for (gint step = 0; step < 9; step++) {
      gint own = follow (islands, here),
           other = around[step] < 0 ? own : follow (islands, around[step]);
      gint lower = turns[own] > turns[other] ? own : other;

      if (own == other)
        continue;
      islands[lower] = own + other - lower;
      if (!stands (rules, points[lower], points[here]))
        owners[lower] = peaks[lower == own ? around[step] : here];
    }
  }
  for (gint i = 0; i < n; i++)
    labels[i] = follow (owners, peaks[i]);
}

GArray *
naive_blobs (const GArray *points, guint width, guint height,
    const Choices *choices, gint threshold, const BlobChoices *blob_choices)
{
  const NaivePoint *all = (const NaivePoint *) points->data;
  gint n = (gint) points->len;
  g_autofree gint *grid = g_new (gint, (gsize) width * height);
  g_autofree gint *labels = g_new (gint, n);
  g_autofree GArray **members = g_new0 (GArray *, n);
  GArray *blobs = g_array_new (FALSE, FALSE, sizeof (NaiveBlob));
  Rules rules = { choices, threshold,
    g_str_equal (choices->compare, "below") && threshold > 0 &&
        g_str_equal (choices->background, "none"),
    FALSE, blob_choices, width };

  rules.by_excess = g_str_equal (blob_choices->weight, "excess") ||
      ((rules.is_dark || scale_of (choices) > 1) &&
          g_str_equal (blob_choices->weight, "auto"));
  if (n == 0)
    return blobs;
  memset (grid, -1, sizeof *grid * width * height);
  memset (labels, -1, sizeof *labels * (gsize) n);
  for (gint i = 0; i < n; i++)
    grid[all[i].y * width + all[i].x] = i;
  (blob_choices->split ? split : flood) (&rules, all, n, grid, height, labels);
  for (gint i = 0; i < n; i++) {
    if (!members[labels[i]])
      members[labels[i]] = g_array_new (FALSE, FALSE, sizeof (NaivePoint));
    g_array_append_val (members[labels[i]], all[i]);
  }
  for (gint i = 0; i < n; i++) {
    g_autoptr (GArray) own = g_steal_pointer (&members[labels[i]]);
    NaiveBlob blob;

    if (!own)
      continue;
    blob = measure (&rules, (NaivePoint *) own->data, own->len);
    blob.first = (guint) i;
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
naive_check_blobs (const GArray *all_right, const PxlBlob *blobs, guint n,
    guint width, guint height, gboolean list_overflowed)
{
  for (guint i = 0; i < n; i++) {
    const NaiveBlob *right = &g_array_index (all_right, NaiveBlob, i);
    const PxlBlob *blob = &blobs[i];
    gdouble c = cos (blob->angle), s = sin (blob->angle);
    gboolean at_edge = right->left == 0 || right->top == 0 ||
        right->right == width || right->bottom == height;

    g_assert_cmpuint (blob->sum, ==, right->sum);
    g_assert_cmpuint (blob->area, ==, right->area);
    g_assert_cmpint (blob->peak, ==, right->peak);
    g_assert_true (right->peak_noise
            ? blob->snr == (gdouble) abs (right->peak) / right->peak_noise
            : isnan (blob->snr));
    g_assert_true (blob->box_x == right->left && blob->box_y == right->top &&
        blob->box_width == right->right - right->left &&
        blob->box_height == right->bottom - right->top);
    g_assert_cmpuint (blob->flags, ==,
        (at_edge ? PXL_BLOB_TOUCHES_EDGE : 0) |
            (list_overflowed ? PXL_BLOB_LIST_OVERFLOWED : 0));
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
  choices->split = g_rand_boolean (rand);
  choices->split_depth =
      g_rand_boolean (rand) ? 0 : pow (10, g_rand_double_range (rand, -3, 5));
  choices->min_area = (guint) g_rand_int_range (rand, 0, 4);
  choices->max_area = g_rand_int_range (rand, 0, 3) ? 0 : 9;
  choices->max_elongation =
      g_rand_int_range (rand, 0, 3) ? 0 : g_rand_double_range (rand, 1, 4);
  choices->min_fill = g_rand_int_range (rand, 0, 3) ? 0 : g_rand_double (rand);
  choices->split_extra_noise = g_rand_boolean (rand) ? 0 : 2;
  choices->split_share =
      g_rand_boolean (rand) ? 0 : (guint) g_rand_int_range (rand, 1, 32);
}
