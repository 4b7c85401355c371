/* Compiled once for each instruction set, with PXL_COLOURS naming the
 * function. */
#include "colours.h"

#include <string.h>

#include "vectors.h"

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

/* Gives each of @n pixels from (x, y) on its sample, which it may share with
 * its neighbours. @to has room for those before and after that share them too,
 * and the result is the place of the first pixel. */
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
    for (gsize i = 0; i < n_samples; i++)
      for (gsize k = 0; k < (gsize) 1 << samples->x_shift; k++)
        to[(i << samples->x_shift) + k] = shared[i];
  return to + samples->x_phase;
}

/* pxl_gate_passes_rgb() for samples of 8 bits. */
PXL_INLINE Shorts
passes_rgb (const PxlGate *gate, Shorts red, Shorts green, Shorts blue)
{
  const gint32 sixth = 60 * PXL_HUE_DEGREE;
  Shorts most = larger (red, larger (green, blue));
  Shorts chroma = most - smaller (red, smaller (green, blue));
  Shorts is_saturated = (chroma > 0) &
      (255 * (UShorts) chroma >=
          (guint16) gate->saturation_min * (UShorts) most);
  Shorts sixths, too_low, too_high;

  /* Much of a scene is grey, in large patches. */
  if (holds_nowhere (is_saturated))
    return is_saturated;
  sixths = choose (most == red, green - blue + ((green < blue) & 6 * chroma),
      choose (
          most == green, 2 * chroma + blue - red, 4 * chroma + red - green));
  too_low = narrow (weigh (sixths, sixth, chroma, -gate->hue_min, 0),
                weigh (sixths, sixth, chroma, -gate->hue_min, 1)) < 0;
  too_high = narrow (weigh (sixths, sixth, chroma, -gate->hue_max, 0),
                 weigh (sixths, sixth, chroma, -gate->hue_max, 1)) > 0;
  return is_saturated &
      (too_low + too_high > repeat (gate->hue_min <= gate->hue_max ? -1 : -2));
}

PXL_INLINE Shorts
rgb_samples (Ints first, Ints second)
{
  const gint32 half = (1 << PXL_MATRIX_BITS) / 2;
  Shorts samples = narrow (
      (first + half) >> PXL_MATRIX_BITS, (second + half) >> PXL_MATRIX_BITS);

  return smaller (larger (samples, repeat (0)), repeat (G_MAXUINT8));
}

/* And pxl_gate_passes_yuv(). */
PXL_INLINE Shorts
passes_yuv (const PxlGate *gate, Shorts y, Shorts u, Shorts v)
{
  const PxlColourMatrix *m = &gate->matrix;

  y -= repeat (m->black);
  u -= repeat (m->grey);
  v -= repeat (m->grey);
#define RED(half) weigh (y, m->luma, v, m->red_v, half)
#define GREEN(half) \
  (weigh (y, m->luma, u, -m->green_u, half) - weigh (y, 0, v, m->green_v, half))
#define BLUE(half) weigh (y, m->luma, u, m->blue_u, half)
  return passes_rgb (gate, rgb_samples (RED (0), RED (1)),
      rgb_samples (GREEN (0), GREEN (1)), rgb_samples (BLUE (0), BLUE (1)));
}

/* Samples of 8 bits are tested in lanes of 16. It tests whole words, so @found
 * has room for those. Meanwhile it fetches the pixels @below, which are likely to
 * be tested next and have left the cache since they were selected. */
PXL_INLINE void
test_bytes (const PxlGate *gate, gboolean is_yuv, const guint16 *const *found,
    gsize n, const guint8 *below, guint32 *restrict words)
{
  const gsize step_bytes = gate->samples[0].step_bytes;

#define SAMPLES(c, i) (Shorts) load_shorts (found[c] + (i))
#define PASSES(i)                                                             \
  (is_yuv ? passes_yuv (gate, SAMPLES (0, i), SAMPLES (1, i), SAMPLES (2, i)) \
          : passes_rgb (gate, SAMPLES (0, i), SAMPLES (1, i), SAMPLES (2, i)))
  for (gsize w = 0; w * PXL_WORD_PIXELS < n; w++) {
    guint32 word = 0;

    __builtin_prefetch (below + w * PXL_WORD_PIXELS * step_bytes, 0, 2);
    __builtin_prefetch (below + w * PXL_WORD_PIXELS * step_bytes + 64, 0, 2);
    for (gsize k = 0; k < PXL_WORD_PIXELS; k += 2 * N_SHORTS) {
      gsize i = w * PXL_WORD_PIXELS + k;

      word |= pack_results (PASSES (i), PASSES (i + N_SHORTS)) << k;
    }
    words[w] &= word;
  }
}

static void
test_deep_samples (
    const PxlGate *gate, const guint16 *const *found, gsize n, guint32 *words)
{
  const PxlGate own = *gate;
  guint8 flags[SPAN] = { 0 };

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

void
PXL_COLOURS (const PxlGate *gate, const guint8 *const *planes, guint x, guint y,
    gsize n, guint32 *words)
{
  guint16 store[3][SPAN + PXL_WORD_PIXELS] __attribute__ ((aligned (64)));
  const guint8 *below = planes[0] +
      pxl_colour_offset_bytes (gate->samples, x, y) +
      gate->samples->stride_bytes;
  const guint16 *found[3];

  if (gate->layout.step_bytes == 3) {
    guint8 bytes[3][SPAN];

    split_triples (
        planes[0] + (gsize) y * gate->samples[0].stride_bytes + 3 * (gsize) x,
        n, bytes[0], bytes[1], bytes[2]);
    for (guint c = 0; c < 3; c++) {
      load_samples (
          &gate->layout, bytes[gate->samples[c].offset_bytes], 1, n, store[c]);
      found[c] = store[c];
    }
  } else {
    for (guint c = 0; c < 3; c++)
      found[c] = load_component (gate, c, planes[c], x, y, n, store[c]);
  }
  if (gate->layout.max != G_MAXUINT8)
    test_deep_samples (gate, found, n, words);
  else if (gate->is_yuv)
    test_bytes (gate, TRUE, found, n, below, words);
  else
    test_bytes (gate, FALSE, found, n, below, words);
}
