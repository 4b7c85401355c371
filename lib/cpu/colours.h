/* The colour gate's vectorised loop. colours.c is compiled once for each
 * instruction set. */
#pragma once

#include "colour.h"

#define PXL_COLOUR_WORDS 32u

/* Clears the bits in @words of those of @n pixels from (x, y) on that the gate
 * does not pass. They are at most PXL_COLOUR_WORDS words, and @x starts one.
 * @planes is as for pxl_gate_passes_at(). */
typedef void PxlColourLoop (const PxlGate *gate, const guint8 *const *planes,
    guint x, guint y, gsize n, guint32 *words);

PxlColourLoop pxl_colours_baseline, pxl_colours_avx2, pxl_colours_avx512;
