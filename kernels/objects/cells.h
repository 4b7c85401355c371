/* The colour of a cell: the mean of its pixels, on one scale for all formats. */
#ifndef PXL_CELLS_H
#define PXL_CELLS_H

#include "light.h"

#define PXL_CELL_SCALE_BITS 18
/* Q8 samples lose so many bits, so that a cell's sum of them fits in 32. */
#define PXL_CELL_Q8_SHIFT 5

typedef enum
{
  /* One component is the brightness. */
  PXL_CELLS_FROM_GREY,
  PXL_CELLS_FROM_YUV,
  PXL_CELLS_FROM_RGB,
  /* The channel that the user has chosen is. */
  PXL_CELLS_FROM_CHANNEL,
} PxlCellSource;

typedef struct
{
  /* For each component, a cell's sum less @zeros is multiplied by this, in
   * 1 / 2^PXL_CELL_SCALE_BITS. */
  gint32 scales[3], zeros[3];
  PxlYuvSamples samples[3];
  /* On a device, where the plane of each starts in its buffer. */
  guint32 plane_offset_bytes[3];
  PxlLayout layout;
  /* A PxlCellSource, and for a channel its PxlReduce. */
  guint32 source, reduce;
} PxlCellReader;

/* All numbers that the steps need. */
typedef struct
{
  PxlCellReader reader;
  PxlSceneParams scene;
} PxlObjectParams;

PXL_INLINE gint32
pxl_cell_components (const PxlCellReader *reader)
{
  return reader->source == PXL_CELLS_FROM_GREY ? 1 : 3;
}

/* How many samples a cell has along an axis on which 2^@shift pixels share
 * one. */
PXL_INLINE guint32
pxl_samples_across (const PxlSceneParams *params, guint32 shift)
{
  return (((guint32) params->cell_size - 1) >> shift) + 1;
}

PXL_INLINE gint32
pxl_read_cell_sample (const PxlLayout *layout, PXL_GLOBAL const guint8 *at)
{
  return layout->is_q8 ? *(PXL_GLOBAL const gint32 *) at >> PXL_CELL_Q8_SHIFT
                       : pxl_read_sample (layout, at);
}

/* @plane is pixel (0, 0) of the plane of component @c. A cell that reaches past
 * the region repeats the last pixels. */
PXL_INLINE gint32
pxl_add_up_cell (const PxlSceneParams *params, const PxlCellReader *reader,
    const PxlRegion *region, gint32 c, PXL_GLOBAL const guint8 *plane, gint32 x,
    gint32 y)
{
  const PxlYuvSamples *samples = &reader->samples[c];
  guint32 left = region->left + (guint32) (x * params->cell_size),
          top = region->top + (guint32) (y * params->cell_size);
  gint32 sum = 0;

  for (guint32 j = 0; j < pxl_samples_across (params, samples->y_shift); j++)
    for (guint32 i = 0; i < pxl_samples_across (params, samples->x_shift); i++)
      sum += pxl_read_cell_sample (&reader->layout,
          plane +
              pxl_yuv_offset_bytes (samples,
                  PXL_MIN (left + (i << samples->x_shift), region->right - 1),
                  PXL_MIN (top + (j << samples->y_shift), region->bottom - 1)));
  return sum;
}

PXL_INLINE gint32
pxl_scale_sum (const PxlCellReader *reader, gint32 c, gint32 sum)
{
  return (gint32) ((gint64) (sum - reader->zeros[c]) * reader->scales[c] >>
      PXL_CELL_SCALE_BITS);
}

/* From the sums of a cell's components. */
PXL_INLINE PxlCellColour
pxl_colour_of_cell (
    const PxlCellReader *reader, gint32 sum_0, gint32 sum_1, gint32 sum_2)
{
  gint32 a = pxl_scale_sum (reader, 0, sum_0),
         b = pxl_scale_sum (reader, 1, sum_1),
         c = pxl_scale_sum (reader, 2, sum_2);
  PxlCellColour colour = { a, b, c };

  if (reader->source == PXL_CELLS_FROM_YUV) {
    colour.y = pxl_clamp (a, 0, PXL_WHITE);
  } else if (reader->source == PXL_CELLS_FROM_RGB) {
    colour = pxl_colour_of_rgb (a, b, c);
  } else {
    if (reader->source == PXL_CELLS_FROM_CHANNEL)
      colour.y = pxl_reduce ((PxlReduce) reader->reduce, a >> 4, b >> 4, c >> 4)
          << 4;
    colour.u = colour.v = 0;
  }
  return colour;
}

PXL_INLINE guint8
pxl_cell_is_masked (const PxlSceneParams *params, const PxlRegion *region,
    PXL_GLOBAL const guint32 *mask, gint32 x, gint32 y)
{
  guint32 size = (guint32) params->cell_size;
  guint32 left = region->left + (guint32) x * size,
          top = region->top + (guint32) y * size;

  for (guint32 row = top;
       region->mask_row_words && row < PXL_MIN (top + size, region->bottom);
       row++)
    for (guint32 column = left; column < PXL_MIN (left + size, region->right);
         column++)
      if (!pxl_is_unmasked (region, mask, column, row))
        return 1;
  return 0;
}

/* A masked cell is given no colour, so that its pixels affect nothing. */
PXL_INLINE void
pxl_store_colour (const PxlSceneParams *params, const PxlScene *scene,
    const PxlRegion *region, PXL_GLOBAL const guint32 *mask, gint32 x, gint32 y,
    PxlCellColour colour)
{
  gint32 cell = y * params->columns + x;

  if (params->frame == 0)
    scene->is_masked[cell] = pxl_cell_is_masked (params, region, mask, x, y);
  if (params->is_deep_grey) {
    scene->levels[cell] = colour.y;
    if (params->frame > 0)
      colour = pxl_colour_in_window (*scene->window, colour.y);
  }
  if (region->mask_row_words && scene->is_masked[cell])
    colour.y = colour.u = colour.v = 0;
  pxl_save_colour (scene, scene->colours + cell, colour);
}

#endif
