/* Compiled once for each instruction set, with PXL_COLOURS naming the
 * function. */
#include "colours.h"

#include <string.h>

#include "load-samples.h"
#include "vectors.h"

#define SPAN (PXL_COLOUR_WORDS * PXL_WORD_PIXELS)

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

/* Samples of 8 bits are tested in lanes of 16. It tests whole words, so @found
 * has room for those. Meanwhile it fetches the pixels @below, which are likely
 * to be tested next and have left the cache since they were selected. */
PXL_INLINE void
test_bytes (const PxlGate *gate, const guint16 *const *found, gsize n,
    const guint8 *below, guint32 *restrict words)
{
  const gsize step_bytes = gate->layout.step_bytes;

#define SAMPLES(c, i) (Shorts) load_shorts (found[c] + (i))
#define PASSES(i) \
  passes_rgb (gate, SAMPLES (0, i), SAMPLES (1, i), SAMPLES (2, i))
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
  guint16 store[3][SPAN] __attribute__ ((aligned (64)));
  const guint8 *below = planes[0] + pxl_colour_offset_bytes (gate, 0, x, y + 1);
  const guint16 *const found[] = { store[0], store[1], store[2] };

  if (gate->layout.step_bytes == 3) {
    guint8 bytes[3][SPAN];

    split_triples (
        planes[0] + (gsize) y * gate->samples[0].stride_bytes + 3 * (gsize) x,
        n, bytes[0], bytes[1], bytes[2]);
    for (guint c = 0; c < 3; c++)
      load_samples (
          &gate->layout, bytes[gate->samples[c].offset_bytes], 1, n, store[c]);
  } else {
    for (guint c = 0; c < 3; c++)
      load_samples (&gate->layout,
          planes[c] + pxl_colour_offset_bytes (gate, c, x, y),
          gate->layout.step_bytes, n, store[c]);
  }
  if (gate->layout.max == G_MAXUINT8)
    test_bytes (gate, found, n, below, words);
  else
    test_deep_samples (gate, found, n, words);
}
