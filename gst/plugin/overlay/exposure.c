/* The range comes from a sample of the pixels. Sparse spots slip through any
 * sample, so the frame is also read where its lists have found some. */
#include "exposure.h"

#include <gst/pixellist/meta-private.h>
#include <math.h>
#include <stdlib.h>

#define MAX_SAMPLES 32768
#define MAX_SPOTS 256
#define N_CAST_PROBES 15
/* The background is shown no brighter than this, so that light marks stand out
 * from it. */
#define MAX_BACKGROUND 0.65
/* Over fewer code values, the rounding of R, G and B would show as loud
 * colours. */
#define MIN_RGB_SPAN 16

typedef struct
{
  const PxlFrame *frame;
  const gint *cast;
  /* R, G and B count alike. Other formats have only their grey or their Y. */
  guint n_components;
  /* For each code value, how often it has been seen. */
  guint *counts;
  guint n_counted;
} Histogram;

static Histogram
histogram_new (const PxlFrame *frame, const gint *cast)
{
  return (Histogram){ frame, cast, frame->shape.format.has_rgb ? 3 : 1,
    g_new0 (guint, frame->shape.format.layout.max + 1), 0 };
}

static guint
read_value (const Histogram *histogram, guint component, guint x, guint y)
{
  gint value = (gint) pxl_frame_get (histogram->frame, component, x, y) -
      histogram->cast[component];

  return MIN (
      (guint) MAX (value, 0), histogram->frame->shape.format.layout.max);
}

static void
add_value (Histogram *histogram, guint value)
{
  histogram->counts[value]++;
  histogram->n_counted++;
}

/* Rank 0 is the lowest value. */
static guint
value_of_rank (const Histogram *histogram, guint rank)
{
  guint value = 0;

  for (guint seen = histogram->counts[0]; seen <= rank;)
    seen += histogram->counts[++value];
  return value;
}

/* When videoconvert makes deep RGB of grey, it leaves red and blue a little off
 * green. Stretched, that would colour the whole frame. Such a cast is known by
 * being too small to show in 8 bits, and the same at most pixels. */
static gint
find_cast (const PxlFrame *frame, PxlComponent component)
{
  gint casts[N_CAST_PROBES];

  for (guint i = 0; i < N_CAST_PROBES; i++) {
    guint x = frame->shape.width * (2 * i + 1) / (2 * N_CAST_PROBES),
          y = frame->shape.height * (2 * i + 1) / (2 * N_CAST_PROBES);

    casts[i] = (gint) pxl_frame_get (frame, component, x, y) -
        (gint) pxl_frame_get (frame, PXL_COMPONENT_GREEN, x, y);
  }
  for (guint i = 0; i < N_CAST_PROBES; i++) {
    guint n_alike = 0;

    for (guint k = 0; k < N_CAST_PROBES; k++)
      n_alike += casts[k] == casts[i];
    if (n_alike > N_CAST_PROBES / 2 &&
        (guint) abs (casts[i]) <= frame->shape.format.layout.max / 256)
      return casts[i];
  }
  return 0;
}

/* Each sample has a scattered place in its own stretch of pixels. Even steps
 * could fall in with the rows, or with a grid of spots. */
static void
sample_pixels (const PxlFrame *frame, PxlExposure *exposure)
{
  Histogram all = histogram_new (frame, exposure->cast);
  guint width = frame->shape.width, n_outliers;
  guint64 n_pixels = (guint64) width * frame->shape.height;
  guint64 step = (n_pixels - 1) / MAX_SAMPLES + 1;
  guint32 scatter = 0;

  for (guint64 start = 0; start + step <= n_pixels; start += step) {
    guint64 at = start + (scatter * step >> 32);

    scatter = scatter * 1664525 + 1013904223;
    for (guint c = 0; c < all.n_components; c++)
      add_value (&all,
          read_value (&all, c, (guint) (at % width), (guint) (at / width)));
  }
  /* A thousandth at each end, and a few more for the sake of small frames. */
  n_outliers =
      MIN (all.n_counted / 1000 + 4 * all.n_components, all.n_counted / 16);
  exposure->black = exposure->low = value_of_rank (&all, n_outliers);
  exposure->median = value_of_rank (&all, all.n_counted / 2);
  exposure->white = exposure->high =
      value_of_rank (&all, all.n_counted - 1 - n_outliers);
  g_free (all.counts);
}

/* Counts the darkest and the brightest value among the pixels about a spot's
 * centre. Without @with_centre, a hot pixel does not count as a bright spot. */
static void
add_spot (Histogram *darkest, Histogram *brightest, guint x, guint y,
    gboolean with_centre)
{
  const PxlShape *shape = &darkest->frame->shape;
  guint low = shape->format.layout.max, high = 0;

  for (guint v = MAX (y, 1) - 1; v < MIN (y + 2, shape->height); v++)
    for (guint u = MAX (x, 1) - 1; u < MIN (x + 2, shape->width); u++)
      for (guint c = 0;
           c < darkest->n_components && (with_centre || u != x || v != y);
           c++) {
        guint value = read_value (darkest, c, u, v);

        low = MIN (low, value);
        high = MAX (high, value);
      }
  add_value (darkest, low);
  add_value (brightest, high);
}

/* The spots are the list's blobs if it has been through pixellistblobs, and
 * otherwise its points. */
static void
add_spots (Histogram *darkest, Histogram *brightest,
    const GstPixelListMeta *meta, gboolean with_centre)
{
  const PxlShape *shape = &darkest->frame->shape;
  PxlMap map = pxl_meta_get_map (meta);
  const GstPixelListBlob *blobs = NULL;
  const GstPixelListPoint *points = NULL;
  guint n;
  gdouble x, y;

  if (gst_pixel_list_result_get_flags (meta->result) &
      GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    blobs = gst_pixel_list_result_get_blobs (meta->result, &n);
  else
    points = gst_pixel_list_result_get_points (meta->result, &n);
  for (guint i = 0; (blobs || points) && i < n; i += n / MAX_SPOTS + 1) {
    pxl_map_point (&map, blobs ? blobs[i].x : points[i].x,
        blobs ? blobs[i].y : points[i].y, &x, &y);
    x += 0.5;
    y += 0.5;
    if (x >= 0 && x < shape->width && y >= 0 && y < shape->height)
      add_spot (darkest, brightest, (guint) x, (guint) y, with_centre);
  }
}

/* The strong spots may add twice the span at each end. More would dim the faint
 * ones. */
static void
include_spots (
    PxlExposure *self, const Histogram *darkest, const Histogram *brightest)
{
  guint last = darkest->n_counted - 1;
  gdouble reach;

  self->low = fmin (self->low, value_of_rank (darkest, last - last / 2));
  self->high = fmax (self->high, value_of_rank (brightest, last / 2));
  reach = 2 * (self->high - self->low);
  self->black = fmax (
      self->low - reach, fmin (self->low, value_of_rank (darkest, last / 10)));
  self->white = fmin (self->high + reach,
      fmax (self->high, value_of_rank (brightest, last - last / 10)));
}

PxlExposure
pxl_exposure_measure (const PxlFrame *frame, const GPtrArray *lists)
{
  PxlExposure self = { 0 };
  Histogram darkest = histogram_new (frame, self.cast),
            brightest = histogram_new (frame, self.cast);

  for (guint c = 0; frame->shape.format.has_rgb && c < 3; c++)
    self.cast[c] = find_cast (frame, c);
  sample_pixels (frame, &self);
  /* On a flat background, single pixels may be all that there is to see. */
  for (guint i = 0; i < lists->len; i++)
    add_spots (&darkest, &brightest, lists->pdata[i], self.low == self.high);
  if (darkest.n_counted > 0)
    include_spots (&self, &darkest, &brightest);
  self.white = fmax (
      self.white, self.black + (self.median - self.black) / MAX_BACKGROUND);
  if (frame->shape.format.has_rgb)
    self.white = fmax (self.white, self.black + MIN_RGB_SPAN);
  g_free (darkest.counts);
  g_free (brightest.counts);
  return self;
}
