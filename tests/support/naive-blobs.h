/* The reference for blobs: the manual's rules, by flood fill and in long
 * double, sharing no code with the product. */
#pragma once

#include "records.h"

#include "naive.h"

/* In the order of the property's values. NULL-terminated. */
extern const gchar *const weights[];

typedef struct
{
  /* The property's nickname. */
  const gchar *weight;
  gint connectivity;
  guint min_area, max_area;
  gdouble max_elongation, min_fill;
  gboolean split;
  gdouble split_depth;
  /* As detect=spots sets them: further times the noise, and 256ths of the
   * peak. */
  guint split_extra_noise, split_share;
  /* Not a choice: with auto-threshold=noise, each pixel's, row by row. */
  const gint *noise;
} BlobChoices;

typedef struct
{
  /* The centre, and the second moments about it of unit squares. */
  gdouble x, y, xx, xy, yy;
  guint64 sum;
  guint area, left, top, right, bottom;
  gint peak, peak_noise;
  /* The blob's first point, counted row by row. */
  guint first;
} NaiveBlob;

/* All the blobs of @points, which are row by row and were selected by @choices
 * at @threshold, in the order of the product's list. */
GArray *naive_blobs (const GArray *points, guint width, guint height,
    const Choices *choices, gint threshold, const BlobChoices *blob_choices);

/* Aborts the test unless @blobs are the first @n of @right. */
void naive_check_blobs (const GArray *right, const PxlBlob *blobs, guint n,
    guint width, guint height, gboolean list_overflowed);

void draw_blob_choices (BlobChoices *choices, GRand *rand);
