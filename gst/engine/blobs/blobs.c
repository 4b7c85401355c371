/* The points are sorted into rows and cut into runs of neighbours. Union-find
 * joins the runs that touch into components. Those are ranked by their sums,
 * and only the ones that are stored get measured. */
#include "blobs.h"

#include <math.h>
#include <stdlib.h>

#include "core/error.h"

#define NOT_STORED G_MAXUINT

typedef struct
{
  /* Points first..first + length - 1. */
  guint first, length;
  /* Never a later run, so a component's root is its first run. */
  guint parent;
  /* Only in a root: its component's area and sum, and its place among the
   * blobs. */
  guint area, place;
  guint64 sum;
} Run;

typedef struct
{
  guint64 sum;
  guint root;
} Rank;

/* Moments about the blob's first pixel. They are exact up to 1 << 53. */
typedef struct
{
  gint origin_x, origin_y;
  gdouble weight, x, y, xx, xy, yy;
  guint right, bottom;
  /* Some point has a weight. If none has, all count the same. */
  gboolean is_weighted;
} Moments;

/* Measures a value by how far it lies below @low, or else above @high. */
typedef struct
{
  gint64 low, high;
} Measure;

static const Measure magnitude = { 0, 0 };

static inline guint64
measure_value (Measure measure, gint32 value)
{
  return (guint64) (value < measure.low ? measure.low - value
                                        : value - measure.high);
}

static gboolean
is_dark (const PxlBlobSettings *settings)
{
  return settings->compare == PXL_COMPARE_BELOW && settings->threshold > 0;
}

/* How far a point passed its test. */
static Measure
excess_measure (const PxlBlobSettings *settings)
{
  gint low = settings->threshold;

  if (settings->compare == PXL_COMPARE_INSIDE)
    return magnitude;
  return (Measure){ low,
    settings->compare == PXL_COMPARE_OUTSIDE ? settings->threshold_high : low };
}

/* What a blob's sum adds up, and what its peak has most of. */
static Measure
strength_measure (const PxlBlobSettings *settings)
{
  return is_dark (settings) ? excess_measure (settings) : magnitude;
}

/* What weights a blob's centre and shape. */
static Measure
weight_measure (const PxlBlobSettings *settings)
{
  if (settings->weight == PXL_WEIGHT_AUTO)
    return strength_measure (settings);
  return settings->weight == PXL_WEIGHT_EXCESS ? excess_measure (settings)
                                               : magnitude;
}

static guint32
position (GstPixelListPoint point)
{
  return (guint32) point.y << 16 | point.x;
}

/* Frames are at most 65535 wide, so a run never wraps into the next row. */
static guint
step_to (const GstPixelListPoint *points, gsize i)
{
  return position (points[i]) - position (points[i - 1]);
}

/* Returns 0 if the points are not row by row. The loop has no branches, so that
 * it vectorises. */
static guint
count_runs (const GstPixelListPoint *points, guint n)
{
  guint n_runs = 1, backwards = 0;

  for (gsize i = 1; i < n; i++) {
    n_runs += step_to (points, i) != 1;
    backwards |= position (points[i]) < position (points[i - 1]);
  }
  return backwards ? 0 : n_runs;
}

/* A radix sort by bytes. @room holds 2 * @n; the result is in its second
 * half. */
static const GstPixelListPoint *
sort_into_rows (const GstPixelListPoint *from, guint n, GstPixelListPoint *room)
{
  for (guint byte = 0; byte < 4; byte++) {
    GstPixelListPoint *to = room + (gsize) (byte % 2) * n;
    guint starts[257] = { 0 };

    for (guint i = 0; i < n; i++)
      starts[(position (from[i]) >> 8 * byte & 255) + 1]++;
    for (guint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < n; i++)
      to[starts[position (from[i]) >> 8 * byte & 255]++] = from[i];
    from = to;
  }
  return from;
}

static guint
find_root (Run *runs, guint run)
{
  while (runs[run].parent != run)
    run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

static void
join_runs (
    const GstPixelListPoint *points, Run *runs, guint n_runs, guint reach)
{
  for (guint run = 0, above = 0; run < n_runs; run++) {
    /* The span of positions in the row above that touch this run. */
    gint64 low =
        (gint64) position (points[runs[run].first]) - (1 << 16) - reach;
    gint64 high = low + runs[run].length - 1 + 2 * (gint64) reach;

    while (position (points[runs[above].first]) + runs[above].length <= low)
      above++;
    for (guint other = above; position (points[runs[other].first]) <= high;
         other++) {
      guint a = find_root (runs, other), b = find_root (runs, run);

      runs[MAX (a, b)].parent = MIN (a, b);
    }
  }
}

/* Leaves every run's parent at its root, and the roots with area and sum. */
static void
make_components (const GstPixelListPoint *points, guint n_points, Run *runs,
    const PxlBlobSettings *settings)
{
  Measure strength = strength_measure (settings);
  guint n_runs = 0;

  for (guint first = 0, end = 0; first < n_points; first = end, n_runs++) {
    guint64 sum = 0;

    do
      sum += measure_value (strength, points[end].value);
    while (++end < n_points && step_to (points, end) == 1);
    runs[n_runs] = (Run){ first, end - first, n_runs, 0, NOT_STORED, sum };
  }
  join_runs (points, runs, n_runs, settings->diagonal ? 1 : 0);
  for (guint run = 0; run < n_runs; run++) {
    Run *root = &runs[runs[run].parent = runs[runs[run].parent].parent];

    root->area += runs[run].length;
    if (root != &runs[run])
      root->sum += runs[run].sum;
  }
}

static int
compare_ranks (const void *first, const void *second)
{
  const Rank *a = first, *b = second;

  if (a->sum != b->sum)
    return a->sum > b->sum ? -1 : 1;
  return a->root < b->root ? -1 : a->root > b->root;
}

static gboolean
is_wanted (const Run *runs, guint run, const PxlBlobSettings *settings)
{
  return runs[run].parent == run && runs[run].area >= settings->min_area &&
      (settings->max_area == 0 || runs[run].area <= settings->max_area);
}

/* Leaves the best @stored components, at least one, at the start of @ranks,
 * which has room for twice as many. Whenever it fills up, it is sorted and cut
 * to the better half. From then on a component must beat the last of those to
 * enter. */
static void
rank_components (const Run *runs, guint n_runs, const PxlBlobSettings *settings,
    Rank *ranks, guint stored)
{
  gboolean barred = FALSE;
  guint n = 0;

  for (guint run = 0; run < n_runs; run++) {
    if (!is_wanted (runs, run, settings) ||
        (barred && runs[run].sum <= ranks[stored - 1].sum))
      continue;
    ranks[n++] = (Rank){ runs[run].sum, run };
    if (n == 2 * stored) {
      qsort (ranks, n, sizeof *ranks, compare_ranks);
      n = stored;
      barred = TRUE;
    }
  }
  qsort (ranks, n, sizeof *ranks, compare_ranks);
}

static void
add_run (const GstPixelListPoint *points, guint length, Measure strength,
    Measure weights, GstPixelListBlob *blob, Moments *moments)
{
  gdouble dx = points[0].x - moments->origin_x,
          dy = points[0].y - moments->origin_y;
  /* The run's moments about its own first pixel. */
  gdouble w = 0, wi = 0, wii = 0, wx;
  gint peak = blob->peak;

  for (guint i = 0; i < length; i++) {
    gint32 value = points[i].value;
    gdouble weight = moments->is_weighted
        ? (gdouble) (gint64) measure_value (weights, value)
        : 1;

    w += weight;
    wi += weight * i;
    wii += weight * i * i;
    if (measure_value (strength, value) > measure_value (strength, peak))
      peak = value;
  }
  wx = wi + w * dx;
  moments->weight += w;
  moments->x += wx;
  moments->y += w * dy;
  moments->xx += wii + (wi + wx) * dx;
  moments->xy += wx * dy;
  moments->yy += w * dy * dy;
  blob->peak = peak;
  blob->box_x = MIN (blob->box_x, points[0].x);
  moments->right = MAX (moments->right, points[0].x + length);
  moments->bottom = points[0].y + 1u;
}

static void
finish_blob (GstPixelListBlob *blob, const Moments *moments,
    const PxlBlobSettings *settings)
{
  gdouble weight = moments->weight;
  gdouble x = moments->x / weight, y = moments->y / weight;
  gdouble xx = moments->xx / weight - x * x, yy = moments->yy / weight - y * y;
  gdouble xy = moments->xy / weight - x * y;
  /* Each pixel is a unit square, whose own variance is 1/12 along any axis. */
  gdouble mean = (xx + yy) / 2 + 1.0 / 12, spread = hypot ((xx - yy) / 2, xy);

  blob->x = moments->origin_x + x;
  blob->y = moments->origin_y + y;
  blob->angle = atan2 (2 * xy, xx - yy) / 2;
  blob->elongation = sqrt ((mean + spread) / MAX (mean - spread, 1.0 / 12));
  blob->box_width = (guint16) (moments->right - blob->box_x);
  blob->box_height = (guint16) (moments->bottom - blob->box_y);
  blob->flags = settings->flags;
  if (blob->box_x == 0 || blob->box_y == 0 ||
      moments->right == settings->frame_width ||
      moments->bottom == settings->frame_height)
    blob->flags |= GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE;
}

static gboolean
store_blobs (const GstPixelListPoint *points, Run *runs, guint n_runs,
    const PxlBlobSettings *settings, PxlBlobs *blobs)
{
  g_autofree Rank *ranks = g_try_new (Rank, 2 * (gsize) blobs->stored);
  g_autofree Moments *moments = g_try_new (Moments, blobs->stored);

  Measure strength = strength_measure (settings),
          weights = weight_measure (settings);

  if (!ranks || !moments ||
      !(blobs->data = g_try_new (GstPixelListBlob, blobs->stored)))
    return FALSE;
  rank_components (runs, n_runs, settings, ranks, blobs->stored);
  for (guint i = 0; i < blobs->stored; i++) {
    Run *root = &runs[ranks[i].root];
    GstPixelListPoint first = points[root->first];

    root->place = i;
    moments[i] = (Moments){ .origin_x = first.x, .origin_y = first.y };
    blobs->data[i] = (GstPixelListBlob){ .sum = root->sum,
      .area = root->area,
      .peak = first.value,
      .box_x = first.x,
      .box_y = first.y };
  }
  for (guint run = 0; run < n_runs; run++) {
    guint place = runs[runs[run].parent].place;

    for (guint i = 0; place != NOT_STORED && !moments[place].is_weighted &&
         i < runs[run].length;
         i++)
      moments[place].is_weighted =
          measure_value (weights, points[runs[run].first + i].value) > 0;
  }
  for (guint run = 0; run < n_runs; run++) {
    guint place = runs[runs[run].parent].place;

    if (place != NOT_STORED)
      add_run (points + runs[run].first, runs[run].length, strength, weights,
          &blobs->data[place], &moments[place]);
  }
  for (guint i = 0; i < blobs->stored; i++)
    finish_blob (&blobs->data[i], &moments[i], settings);
  return TRUE;
}

static gboolean
out_of_memory (guint n_points, GError **error)
{
  return PXL_FAIL (error, PXL_ERROR_MEMORY,
      "Out of memory for the blobs of %u points. Lower max-points.", n_points);
}

gboolean
pxl_blobs_find (const GstPixelListPoint *points, guint n_points,
    const PxlBlobSettings *settings, PxlBlobs *blobs, GError **error)
{
  g_autofree GstPixelListPoint *room = NULL;
  g_autofree Run *runs = NULL;
  guint n_runs;

  *blobs = (PxlBlobs){ 0 };
  if (n_points == 0)
    return TRUE;
  if (!(n_runs = count_runs (points, n_points))) {
    if (!(room = g_try_new (GstPixelListPoint, 2 * (gsize) n_points)))
      return out_of_memory (n_points, error);
    points = sort_into_rows (points, n_points, room);
    n_runs = count_runs (points, n_points);
  }
  if (!(runs = g_try_new (Run, n_runs)))
    return out_of_memory (n_points, error);
  make_components (points, n_points, runs, settings);

  for (guint run = 0; run < n_runs; run++)
    blobs->total += is_wanted (runs, run, settings) ? 1 : 0;
  if (settings->max_blobs < 0 && blobs->total > PXL_MAX_BLOBS)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The frame has %u blobs, and max-blobs=-1 stores at most %d. "
        "Set a cap, or raise min-area.",
        blobs->total, PXL_MAX_BLOBS);
  blobs->stored = MIN (blobs->total, (guint) settings->max_blobs);
  return blobs->stored == 0 ||
      store_blobs (points, runs, n_runs, settings, blobs) ||
      out_of_memory (n_points, error);
}
