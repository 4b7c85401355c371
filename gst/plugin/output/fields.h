/* Writes the fields of one point, blob or track, as JSON or CSV. Each function
 * that puts something returns the end of what it wrote. */
#pragma once

#include <gst/pixellist/pixellist-types.h>
#include <math.h>
#include <string.h>

#include "reals.h"

/* A point, blob or track is written straight into the stream's text, and takes
 * no more than this in either format. */
#define ITEM_BYTES 1024

static inline gchar *
put_text (gchar *to, const gchar *text, gsize length)
{
  return (gchar *) memcpy (to, text, length) + length;
}

#define PUT_LITERAL(to, text) put_text (to, text, sizeof (text) - 1)

/* In JSON a field's name goes before its value, and in CSV only a comma. */
#define PUT_NAME(to, is_json, name) \
  ((is_json) ? PUT_LITERAL (to, ",\"" name "\":") : PUT_LITERAL (to, ","))

static inline gchar *
put_flag (gchar *to, guint flag)
{
  return flag ? PUT_LITERAL (to, "true") : PUT_LITERAL (to, "false");
}

static inline gchar *
put_value (gchar *to, gint32 value, gboolean is_q8)
{
  return is_q8 ? pxl_put_256ths (to, value) : pxl_put_signed (to, value);
}

/* The real numbers of a blob or a track. The last two of a track are those of
 * its blob. */
enum
{
  REAL_X,
  REAL_Y,
  REAL_ANGLE,
  REAL_VX = REAL_ANGLE,
  REAL_ELONGATION,
  REAL_VY = REAL_ELONGATION,
  REAL_SIZE,
  REAL_SNR,
  N_REALS,
};

#define BATCH_ITEMS 16u

/* Those of several items, one item after another. */
typedef struct
{
  PxlReal reals[N_REALS * BATCH_ITEMS];
  /* How many of the fields are wanted. */
  guint n_fields;
} RealBatch;

static inline void
set_reals (RealBatch *batch, gsize item, const gdouble numbers[N_REALS])
{
  for (gsize field = 0; field < batch->n_fields; field++)
    batch->reals[item * batch->n_fields + field].number = numbers[field];
}

/* The reals of blob @i of @n. It must be called for each blob in turn. */
static inline const PxlReal *
reals_of_blob (
    RealBatch *batch, const GstPixelListBlob *blobs, gsize i, gsize n)
{
  if (i % BATCH_ITEMS == 0) {
    gsize n_items = MIN (n - i, BATCH_ITEMS);

    for (gsize k = 0; k < n_items; k++) {
      const GstPixelListBlob *blob = &blobs[i + k];

      set_reals (batch, k,
          (gdouble[]){ blob->x, blob->y, blob->angle, blob->elongation,
              blob->size, blob->snr });
    }
    pxl_reals_prepare (batch->reals, n_items * batch->n_fields);
  }
  return &batch->reals[i % BATCH_ITEMS * batch->n_fields];
}

/* @blob may be NULL. */
static inline void
set_track_reals (RealBatch *batch, gsize item, const GstPixelListTrack *track,
    const GstPixelListBlob *blob)
{
  set_reals (batch, item,
      (gdouble[]){ track->x, track->y, track->vx, track->vy,
          blob ? blob->size : 0, blob ? blob->snr : 0 });
}

/* As reals_of_blob(), for a track. @blobs may be NULL if their fields are not
 * wanted. */
static inline const PxlReal *
reals_of_track (RealBatch *batch, const GstPixelListTrack *tracks,
    const GstPixelListBlob *blobs, gsize i, gsize n)
{
  if (i % BATCH_ITEMS == 0) {
    gsize n_items = MIN (n - i, BATCH_ITEMS);

    for (gsize k = 0; k < n_items; k++) {
      const GstPixelListTrack *track = &tracks[i + k];

      set_track_reals (batch, k, track,
          blobs && track->blob >= 0 ? &blobs[track->blob] : NULL);
    }
    pxl_reals_prepare (batch->reals, n_items * batch->n_fields);
  }
  return &batch->reals[i % BATCH_ITEMS * batch->n_fields];
}

static inline gchar *
put_point (gchar *to, GstPixelListPoint point, gboolean is_q8)
{
  to = PUT_LITERAL (pxl_put_unsigned (to, point.x), ",");
  to = PUT_LITERAL (pxl_put_unsigned (to, point.y), ",");
  return put_value (to, point.value, is_q8);
}

static inline gchar *
put_area_sum_and_peak (
    gchar *to, const GstPixelListBlob *blob, gboolean is_json, gboolean is_q8)
{
  to = pxl_put_unsigned (PUT_NAME (to, is_json, "area"), blob->area);
  to = PUT_NAME (to, is_json, "sum");
  to = is_q8 ? pxl_put_256ths (to, (gint64) (blob->sum & G_MAXINT64))
             : pxl_put_unsigned (to, blob->sum);
  return put_value (PUT_NAME (to, is_json, "peak"), blob->peak, is_q8);
}

/* The fields that are CSV's standard columns, from the value of x on. */
static inline gchar *
put_blob (gchar *to, const GstPixelListBlob *blob, const PxlReal *reals,
    gboolean is_json, gboolean is_q8)
{
  to = pxl_put_real (to, &reals[REAL_X]);
  to = pxl_put_real (PUT_NAME (to, is_json, "y"), &reals[REAL_Y]);
  to = put_area_sum_and_peak (to, blob, is_json, is_q8);
  to = is_json ? PUT_LITERAL (to, ",\"box\":[") : PUT_LITERAL (to, ",");
  to = PUT_LITERAL (pxl_put_unsigned (to, blob->box_x), ",");
  to = PUT_LITERAL (pxl_put_unsigned (to, blob->box_y), ",");
  to = PUT_LITERAL (pxl_put_unsigned (to, blob->box_width), ",");
  to = pxl_put_unsigned (to, blob->box_height);
  to = is_json ? PUT_LITERAL (to, "]") : to;
  to = pxl_put_real (PUT_NAME (to, is_json, "angle"), &reals[REAL_ANGLE]);
  to = pxl_put_real (
      PUT_NAME (to, is_json, "elongation"), &reals[REAL_ELONGATION]);
  to = put_flag (PUT_NAME (to, is_json, "touches-edge"),
      blob->flags & GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE);
  return put_flag (PUT_NAME (to, is_json, "list-overflowed"),
      blob->flags & GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED);
}

static inline gchar *
put_real_or_none (gchar *to, const PxlReal *real, gboolean is_json)
{
  if (isnan (real->number))
    return is_json ? PUT_LITERAL (to, "null") : to;
  return pxl_put_real (to, real);
}

static inline gchar *
put_size_and_snr (gchar *to, const PxlReal *reals, gboolean is_json)
{
  to = put_real_or_none (
      PUT_NAME (to, is_json, "size"), &reals[REAL_SIZE], is_json);
  return put_real_or_none (
      PUT_NAME (to, is_json, "snr"), &reals[REAL_SNR], is_json);
}

/* The fields that CSV has only with columns=all. */
static inline gchar *
put_further_blob_fields (gchar *to, const GstPixelListBlob *blob,
    const PxlReal *reals, gboolean is_json)
{
  to = put_size_and_snr (to, reals, is_json);
  to = PUT_NAME (to, is_json, "track");
  if (blob->track)
    return pxl_put_unsigned (to, blob->track);
  return is_json ? PUT_LITERAL (to, "null") : to;
}

/* From the value of id on. */
static inline gchar *
put_track (gchar *to, const GstPixelListTrack *track, const PxlReal *reals,
    gboolean is_json)
{
  to = pxl_put_unsigned (to, track->id);
  to = pxl_put_real (PUT_NAME (to, is_json, "x"), &reals[REAL_X]);
  to = pxl_put_real (PUT_NAME (to, is_json, "y"), &reals[REAL_Y]);
  to = pxl_put_real (PUT_NAME (to, is_json, "vx"), &reals[REAL_VX]);
  to = pxl_put_real (PUT_NAME (to, is_json, "vy"), &reals[REAL_VY]);
  to = pxl_put_unsigned (PUT_NAME (to, is_json, "age"), track->age);
  return pxl_put_unsigned (PUT_NAME (to, is_json, "missed"), track->missed);
}
