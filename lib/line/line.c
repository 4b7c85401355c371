/* A scan is one column, or one row with axis=rows, and a point's place is its
 * position in its scan. The points are sorted by place. Each scan then meets
 * its own in order, so one pass finds the runs of all scans. */
#include "line.h"

#include <math.h>

#include "blobs/blobs.h"
#include "core/error.h"

/* Neighbouring points of one scan. */
typedef struct
{
  guint first, length;
  /* The index of its strongest point, ties to the earlier place. */
  guint peak;
  guint32 peak_strength;
  guint64 sum;
  /* The sums of weight, weight * i and weight * i * i, where i counts its
   * points from 0. They are exact up to 2^53. */
  gdouble w, wi, wii;
} Run;

/* A run of length 0 is none. */
typedef struct
{
  Run open, chosen;
} Scan;

typedef struct
{
  const PxlResult *result;
  const PxlListing *listing;
  PxlLineSettings settings;
  PxlMeasures measures;
} List;

static inline guint
scan_of (const List *list, PxlPoint point)
{
  return list->settings.axis == PXL_AXIS_COLUMNS ? point.x : point.y;
}

static inline guint
place_of (const List *list, PxlPoint point)
{
  return list->settings.axis == PXL_AXIS_COLUMNS ? point.y : point.x;
}

static inline void
add_point (const List *list, Run *run, guint index)
{
  const PxlListing *listing = list->listing;
  gint32 value = listing->points[index].value;
  guint32 strength = pxl_measure (list->measures.strength, value);
  gdouble weight = pxl_weight (
      &list->measures, value, listing->noise ? listing->noise[index] : 0);
  gdouble i = run->length++;

  if (i == 0 || strength > run->peak_strength) {
    run->peak = index;
    run->peak_strength = strength;
  }
  run->sum += strength;
  run->w += weight;
  run->wi += weight * i;
  run->wii += weight * i * i;
}

/* Ties go to the earlier run. */
static inline void
close_run (Scan *scan, PxlLineSelect select)
{
  const Run *run = &scan->open;

  if (run->length > 0 &&
      (scan->chosen.length == 0 || select == PXL_SELECT_LAST ||
          (select == PXL_SELECT_SUM && run->sum > scan->chosen.sum) ||
          (select == PXL_SELECT_PEAK &&
              run->peak_strength > scan->chosen.peak_strength)))
    scan->chosen = *run;
}

/* The points' indices by rising place, or NULL without the memory. */
static guint32 *
sort_by_place (const List *list, guint n_places)
{
  const PxlListing *listing = list->listing;
  g_autofree guint32 *starts = g_new0 (guint32, (gsize) n_places + 1);
  guint32 *order = g_try_new0 (guint32, (gsize) listing->stored + 1);

  if (!order)
    return NULL;
  for (guint i = 0; i < listing->stored; i++)
    starts[place_of (list, listing->points[i]) + 1]++;
  for (guint place = 1; place < n_places; place++)
    starts[place] += starts[place - 1];
  for (guint i = 0; i < listing->stored; i++)
    order[starts[place_of (list, listing->points[i])]++] = i;
  return order;
}

/* Returns how many scans have a run. */
static guint
choose_runs (const List *list, const guint32 *order, Scan *scans, guint n_scans)
{
  guint n_chosen = 0;

  for (guint i = 0; i < list->listing->stored; i++) {
    PxlPoint point = list->listing->points[order[i]];
    Scan *scan = &scans[scan_of (list, point)];
    guint place = place_of (list, point);

    if (place != scan->open.first + scan->open.length) {
      close_run (scan, list->settings.select);
      scan->open = (Run){ .first = place };
    }
    add_point (list, &scan->open, order[i]);
  }
  for (guint i = 0; i < n_scans; i++) {
    close_run (&scans[i], list->settings.select);
    n_chosen += scans[i].chosen.length > 0;
  }
  return n_chosen;
}

static gboolean
touches_edge (const PxlBlob *blob, const PxlResult *result)
{
  return blob->box_x == 0 || blob->box_y == 0 ||
      (guint) blob->box_x + blob->box_width == result->width ||
      (guint) blob->box_y + blob->box_height == result->height;
}

/* The fields are those that pixellistblobs would give these points. */
static PxlBlob
make_blob (const List *list, const Run *run, guint scan)
{
  const PxlListing *listing = list->listing;
  gboolean is_column = list->settings.axis == PXL_AXIS_COLUMNS;
  /* If all weights are 0, the points count alike. */
  gdouble n = run->length, mean = run->w > 0 ? run->wi / run->w : (n - 1) / 2;
  gdouble variance =
      run->w > 0 ? fmax (run->wii / run->w - mean * mean, 0) : (n * n - 1) / 12;
  gint32 peak = listing->points[run->peak].value;
  PxlBlob blob = {
    .x = is_column ? scan : run->first + mean,
    .y = is_column ? run->first + mean : scan,
    .angle = is_column && variance > 0 ? G_PI / 2 : 0,
    /* Each pixel is a unit square, whose own variance is 1/12. */
    .elongation = sqrt (12 * variance + 1),
    .sum = run->sum,
    .area = run->length,
    .peak = peak,
    .box_x = (guint16) (is_column ? scan : run->first),
    .box_y = (guint16) (is_column ? run->first : scan),
    .box_width = (guint16) (is_column ? 1 : run->length),
    .box_height = (guint16) (is_column ? run->length : 1),
    .size = sqrt (variance),
    .snr = listing->noise ? fabs ((gdouble) peak) / listing->noise[run->peak]
                          : NAN,
  };

  if (touches_edge (&blob, list->result))
    blob.flags |= PXL_BLOB_TOUCHES_EDGE;
  if (listing->total > listing->stored)
    blob.flags |= PXL_BLOB_LIST_OVERFLOWED;
  return blob;
}

PxlResult *
pxl_line_find (
    PxlResult *points, const PxlLineSettings *settings, GError **error)
{
  g_autoptr (PxlResult) result = pxl_result_new_for_blobs (points);
  gboolean by_columns = settings->axis == PXL_AXIS_COLUMNS;
  guint n_scans = by_columns ? result->width : result->height, n_blobs;
  List list = { .result = result, .settings = *settings };
  PxlBlobRules rules =
      pxl_blob_rules_make (&(PxlBlobSettings){ .weight = PXL_WEIGHT_EXCESS },
          result->width, result->height, &result->criterion);
  g_autofree guint32 *order = NULL;
  g_autofree Scan *scans = NULL;
  PxlBlob *blob;

  if (!(list.listing = pxl_result_wait_for (
            result, PXL_NEED_POINTS | PXL_NEED_NOISE, error)))
    return NULL;
  list.measures = pxl_measures_for (&rules, list.listing->threshold);
  if (!(order = sort_by_place (
            &list, by_columns ? result->height : result->width))) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for sorting %u points. Lower max-points.",
        list.listing->stored);
    return NULL;
  }
  scans = g_new0 (Scan, n_scans);
  n_blobs = choose_runs (&list, order, scans, n_scans);
  blob = g_new (PxlBlob, n_blobs);
  result->blobs = (PxlBlobListing){ n_blobs, n_blobs, FALSE, blob, NULL };
  for (guint i = 0; i < n_scans; i++)
    if (scans[i].chosen.length > 0)
      *blob++ = make_blob (&list, &scans[i].chosen, i);
  return g_steal_pointer (&result);
}
