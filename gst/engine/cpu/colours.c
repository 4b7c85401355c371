/* Compiled once for each instruction set, with PXL_COLOURS naming the
 * function. */
#include "colours.h"

#include <string.h>

#include "simd.h"

#define SPAN (PXL_COLOUR_WORDS * PXL_WORD_PIXELS)

/* Only a constant step lets the compiler vectorise these loads. */
#define LOAD_BYTES(step)          \
  case step:                      \
    for (gsize i = 0; i < n; i++) \
      to[i] = from[i * (step)];   \
    return

static void
load_samples (const PxlLayout *layout, const guint8 *restrict from,
    gsize step_bytes, gsize n, guint16 *restrict to)
{
  const PxlLayout own = *layout;

  if (own.sample_bytes == 1) {
    switch (step_bytes) {
      LOAD_BYTES (1);
      LOAD_BYTES (2);
      LOAD_BYTES (4);
      default:
        g_assert_not_reached ();
    }
  }
  for (gsize i = 0; i < n; i++)
    to[i] = (guint16) pxl_decode (
        &own, from[i * step_bytes] | (guint32) from[i * step_bytes + 1] << 8);
}

/* Gives each of @n pixels from (x, y) on its sample, which it may share with its
 * neighbours. @to has room for those before and after that share them too, and
 * the result is the place of the first pixel. */
static const guint16 *
load_component (const PxlGate *gate, guint c, const guint8 *plane, guint x,
    guint y, gsize n, guint16 *restrict to)
{
  const PxlColourSamples *samples = &gate->samples[c];
  const guint8 *from = plane + pxl_colour_offset_bytes (samples, x, y);
  gsize n_samples = ((n - 1 + samples->x_phase) >> samples->x_shift) + 1;
  guint16 shared[SPAN / 2 + 1];

  load_samples (&gate->layout, from, samples->step_bytes, n_samples,
      samples->x_shift ? shared : to);
  if (samples->x_shift == 1)
    for (gsize i = 0; i < n_samples; i++)
      to[2 * i] = to[2 * i + 1] = shared[i];
  else if (samples->x_shift > 1)
    for (gsize i = 0; i < n + samples->x_phase; i++)
      to[i] = shared[i >> samples->x_shift];
  return to + samples->x_phase;
}

void
PXL_COLOURS (const PxlGate *gate, const guint8 *const *planes, guint x, guint y,
    gsize n, guint32 *words)
{
  const PxlGate own = *gate;
  guint16 store[3][SPAN + PXL_WORD_PIXELS];
  const guint16 *found[3];
  guint8 flags[SPAN] = { 0 };

  if (own.layout.step_bytes == 3) {
    guint8 bytes[3][SPAN];

    split_triples (
        planes[0] + (gsize) y * own.samples[0].stride_bytes + 3 * (gsize) x, n,
        bytes[0], bytes[1], bytes[2]);
    for (guint c = 0; c < 3; c++) {
      load_samples (
          &own.layout, bytes[own.samples[c].offset_bytes], 1, n, store[c]);
      found[c] = store[c];
    }
  } else {
    for (guint c = 0; c < 3; c++)
      found[c] = load_component (gate, c, planes[c], x, y, n, store[c]);
  }
  if (own.is_yuv)
    for (gsize i = 0; i < n; i++)
      flags[i] = (guint8) -pxl_gate_passes_yuv (
          &own, found[0][i], found[1][i], found[2][i]);
  else
    for (gsize i = 0; i < n; i++)
      flags[i] = (guint8) -pxl_gate_passes_rgb (
          &own, found[0][i], found[1][i], found[2][i]);
  for (gsize w = 0; w * PXL_WORD_PIXELS < n; w++)
    words[w] &= pack_flags (flags + w * PXL_WORD_PIXELS);
}
