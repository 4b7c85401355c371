/* Links the rows of a table, which has all its frames at once. */
#pragma once

#include "core/option-values.h"

/* The Python module declares the same. */
typedef struct
{
  guint64 n_rows;
  /* They never fall. */
  const gint64 *frames;
  /* All finite. @z is NULL in two dimensions. */
  const gdouble *x, *y, *z;
  /* The linker thinks in pixels. Places are multiplied by this, so that spots
   * lie about as far apart as in a picture, whatever their unit. */
  gdouble scale;
  /* The area or volume that they then fill. */
  gdouble volume;
  /* Frames are only ever a multiple of this apart. */
  gint64 stride;
  /* The blobs' areas, and their boxes' x, y, width and height, or all NULL. With
   * them the places are in pixels already. */
  const gdouble *area, *box[4];
} PxlRows;

/* Sets the @ids of the rows, which start as zeros. @given are options of the
 * tracker. *@advice becomes a warning for the caller to free, or NULL. */
gboolean pxl_rows_link (const PxlRows *rows, const PxlGiven *given,
    guint n_given, guint32 *ids, gchar **advice, GError **error);
