/* Compiled once for each instruction set, with PXL_FINE_LOOPS naming the
 * table. */
#include "fine-loops.h"

#include "noise.h"
#include "simd.h"

static void
smooth (const gint32 *const *rows, guint radius, gsize n,
    gint32 *restrict spare, gint32 *restrict to)
{
  const gint32 *a = rows[0], *b = rows[MIN (radius, 1)],
               *c = rows[2 * MIN (radius, 1)];
  const gssize end = (gssize) n;

  if (radius == 0) {
    for (gssize i = 0; i < end; i++)
      to[i] = a[i] * PXL_FINE_SCALE;
  } else if (radius == 1) {
    spare[-1] = a[-1] + 2 * b[-1] + c[-1];
    for (gssize i = 0; i < end + 1; i++)
      spare[i] = a[i] + 2 * b[i] + c[i];
    for (gssize i = 0; i < end; i++)
      to[i] =
          (spare[i - 1] + 2 * spare[i] + spare[i + 1]) * (PXL_FINE_SCALE / 16);
  } else {
    const gint32 *d = rows[3], *e = rows[4];

    for (gssize i = -2; i < end + 2; i++)
      spare[i] = a[i] + 4 * (b[i] + d[i]) + 6 * c[i] + e[i];
    for (gssize i = 0; i < end; i++)
      to[i] = spare[i - 2] + 4 * (spare[i - 1] + spare[i + 1]) + 6 * spare[i] +
          spare[i + 2];
  }
}

static void
sample (const gint32 *restrict values, guint side, gboolean fills_in, gsize n,
    gint32 *restrict samples)
{
  for (gsize i = 0; i < n; i++) {
    gint32 left = values[2 * i], right = values[2 * i + 1], old = samples[i];
    gint32 first = side ? right : left, second = side ? left : right;
    gint32 found = first == PXL_NO_SAMPLE ? second : first;

    samples[i] = (fills_in != 0) & (old != PXL_NO_SAMPLE) ? old : found;
  }
}

static gint32
mean_distance (
    const gint32 *samples, gsize n, gint32 low, gint32 high, gint32 centre)
{
  guint32 width = (guint32) (high - low), count = 0;
  /* So many distances add up within 32 bits. */
  gsize block = (gsize) 1 << __builtin_clz (width | 2);
  guint64 sum = 0;

  for (gsize first = 0; first < n; first += block) {
    gsize end = MIN (first + block, n);
    guint32 part = 0;

    for (gsize i = first; i < end; i++) {
      guint32 counts = (guint32) (samples[i] - low) <= width ? ~0u : 0;

      part += (guint32) ABS (samples[i] - centre) & counts;
      count -= counts;
    }
    sum += part;
  }
  return (gint32) (sum / MAX (count, 1));
}

PXL_INLINE gint32
level_at (const PxlSurfaceRow *surface, gsize i)
{
  return pxl_clamp (
      pxl_interpolate (surface->upper[i], surface->lower[i], surface->share),
      surface->lowest, surface->highest);
}

static void
measure_samples (PxlSurfaceRow surface, gsize n, gint32 *restrict samples)
{
  for (gsize i = 0; i < n; i++) {
    gint32 distance = pxl_distance (samples[i], level_at (&surface, 2 * i));

    samples[i] = samples[i] == PXL_NO_SAMPLE ? PXL_NO_SAMPLE : distance;
  }
}

static void
subtract_surface (PxlSurfaceRow surface, gsize n, gint32 *restrict values)
{
  for (gsize i = 0; i < n; i++)
    values[i] -= level_at (&surface, i);
}

static void
expose (const PxlLearning *learning, guint32 gain, gsize n,
    const gint32 *values, const gint32 *background, gint32 *to)
{
  const PxlLearning own = *learning;

  for (gsize i = 0; i < n; i++)
    to[i] = pxl_expose (&own, gain, background[i], values[i]);
}

static void
learn (const PxlLearning *learning, gsize n, gint32 *restrict values,
    gint32 *restrict background, gint32 *restrict deviation,
    gint32 *restrict noise)
{
  const PxlLearning own = *learning;

  for (gsize i = 0; i < n; i++) {
    noise[i] = pxl_standard_deviation (deviation[i]);
    values[i] -= background[i];
    pxl_learn (&own, values[i], &background[i], &deviation[i]);
  }
}

/* @IS_SET is an expression of the index i. A loop that was unrolled would not be
 * vectorised. */
#define FILL_WORDS(IS_SET)                                               \
  for (gsize w = 0; w < n_words; w++) {                                  \
    guint8 flags[PXL_WORD_PIXELS];                                       \
    _Pragma ("GCC unroll 1") for (gsize k = 0; k < PXL_WORD_PIXELS; k++) \
    {                                                                    \
      gsize i = w * PXL_WORD_PIXELS + k;                                 \
      flags[k] = (IS_SET) ? 255 : 0;                                     \
    }                                                                    \
    words[w] = pack_flags (flags);                                       \
  }

static void
test_range (const gint32 *values, PxlRange range, gsize n_words,
    guint32 *restrict words)
{
  FILL_WORDS (pxl_in_range (range, values[i]) != (range.invert & 1))
}

static void
test_noise (const gint32 *values, const gint32 *least_noise, PxlNoiseTest test,
    gsize n_words, guint32 *restrict words)
{
  /* Sigma is rounded down to sixteenths, and the noise is cut off where the
   * product would overflow. Both only lower the bound. */
  gint32 sixteenths = (gint32) (test.sigma >> (PXL_NOISE_SIGMA_BITS - 4));
  gint32 most_noise = G_MAXINT32 / MAX (sixteenths, 1);

#define IS_BEYOND(compare)                                     \
  (pxl_noise_distance (compare, values[i]) >                   \
      MAX (MIN (least_noise[i], most_noise) * sixteenths >> 4, \
          test.least_threshold))

  if (test.compare == PXL_COMPARE_ABOVE) {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_ABOVE))
  } else if (test.compare == PXL_COMPARE_BELOW) {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_BELOW))
  } else {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_OUTSIDE))
  }
}

const PxlFineLoops PXL_FINE_LOOPS = { smooth, sample, mean_distance,
  measure_samples, subtract_surface, expose, learn, test_range, test_noise };
