/* The reference for smoothing, backgrounds and the colour gate: the arithmetic
 * of docs/methods.md, pixel by pixel in 64 bits, sharing no code with the
 * product. */
#pragma once

#include "naive-plane.h"
#include "naive.h"

/* Makes the plane's values Q8, and subtracts any background. Its noise goes
 * to @stream, which also has the running background. */
void naive_make_q8 (Plane *plane, const Choices *choices, NaiveStream *stream);

gboolean naive_passes_gate (
    const Image *image, gsize index, const Choices *choices);

/* The RGB that a YUV @image is read as under a colour gate. Otherwise NULL. */
Image *naive_convert_for_gate (const Image *image, const Choices *choices);
