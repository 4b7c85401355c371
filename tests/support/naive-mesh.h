/* The reference for background=local: the arithmetic of docs/methods.md, tile
 * by tile in 64 bits, sharing no code with the product. */
#pragma once

#include "naive-plane.h"

typedef struct
{
  /* The frame's code values, before smoothing. */
  const Plane *raw;
  gint tile_size;
  /* In 1/256 code value, and in 1/65536 of a raw pixel's noise. */
  gint64 noise_floor, noise_left;
} NaiveMeshInput;

/* Subtracts the background from the smoothed @plane, and writes the @noise that
 * each unmasked pixel would have in a whole window. */
void naive_subtract_local (
    Plane *plane, const NaiveMeshInput *input, gint *noise);
