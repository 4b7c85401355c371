/* Turns a sequence of images of any sample type into frames of Q8 values, which
 * the engine's plain path takes on either back end. It keeps the real numbers
 * too, on which the selected pixels are then measured. */
#pragma once

#include "array.h"
#include "core/options.h"
#include "core/result.h"
#include "scale.h"

/* It starts as zeros, and lasts from image to image. */
struct PxlRealFrame
{
  /* What the engine is to be given. A frame with no reference yet is a gap. */
  PxlFrame q8;
  PxlSettings q8_settings;
  /* The user's, in the image's units, with the defaults that suit real
   * numbers. */
  PxlSettings settings;
  PxlFilter filter;
  PxlRealScale scale;
  /* The largest value of the image's type. */
  gdouble largest;
  /* The running background has been learnt in another scale, or in none. */
  gboolean needs_new_history;

  /* Each has one for each pixel, row by row. A value is NaN where the pixel is
   * left out. Only with a running background, @is_filled marks those that have
   * no value in this image, and so repeat their @last one. */
  PXL_SCRATCH_OF (gdouble) values, last;
  PXL_SCRATCH_OF (gint32) q8_values;
  PXL_SCRATCH_OF (guint8) is_filled;
  gboolean has_history;
};

/* @reference and the options' @mask are NULL or of the image's size. */
gboolean pxl_real_frame_make (PxlRealFrame *frame, const PxlArray *image,
    const PxlArray *reference, GBytes *mask, const PxlOptions *options,
    GError **error);

/* The next image starts a new sequence. */
void pxl_real_frame_forget (PxlRealFrame *frame);
void pxl_real_frame_clear (PxlRealFrame *frame);
