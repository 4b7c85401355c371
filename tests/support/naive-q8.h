/* The reference for smoothing, backgrounds and the colour gate: the arithmetic
 * of docs/scenes.md, pixel by pixel in 64 bits, sharing no code with the
 * product. */
#pragma once

#include "naive.h"

/* The value of a pixel that the region or the mask leave out. */
#define LEFT_OUT G_MININT

/* One frame's values, row by row, and what is known about them. */
typedef struct
{
  gint *values;
  gint width, height;
  /* The region, with its right and bottom excluded. */
  gint left, top, right, bottom;
  /* In code values: what pixels can have, and black and white. */
  gint lowest, highest, black, white;
} Plane;

/* Makes the plane's values Q8, and subtracts any background. Its noise goes
 * to @stream, which also has the running background. */
void naive_make_q8 (Plane *plane, const Choices *choices, NaiveStream *stream);

gboolean naive_passes_gate (
    const Image *image, gsize index, const Choices *choices);

/* The RGB that a YUV @image is read as under a colour gate. Otherwise NULL. */
Image *naive_convert_for_gate (const Image *image, const Choices *choices);
