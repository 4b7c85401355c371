/* Compiled once for each instruction set, with PXL_Q8_LOOPS naming the
 * table. */
#include "q8-loops.h"

#include "noise.h"
#include "vectors.h"

PXL_INLINE void
smooth_with (guint radius, PxlWindow window, gssize n, gint32 *restrict spare,
    gint32 *restrict to)
{
  /* Without a filter there is only the first step, which then also scales. */
  gint32 *sums = radius ? spare : to;
  gint32 scale = radius ? 1 : PXL_Q8_SCALE >> window.shift;

#define WIDE(k) ((const gint32 *) window.rows[k])[i]
#define NARROW(k) ((const guint16 *) window.rows[k])[i]
#define SUM(k) sums[i + (k) -radius]
  if (window.is_wide)
    for (gssize i = -(gssize) radius; i < n + radius; i++)
      sums[i] = scale * PXL_FILTER (radius, WIDE);
  else
    for (gssize i = -(gssize) radius; i < n + radius; i++)
      sums[i] = scale * PXL_FILTER (radius, NARROW);
  for (gssize i = -(gssize) radius; i < window.first; i++)
    sums[i] = 0;
  for (gssize i = window.end; i < n + radius; i++)
    sums[i] = 0;
  for (gssize i = 0; radius && i < n; i++)
    to[i] = pxl_q8_from_sum (radius, window.shift, PXL_FILTER (radius, SUM));
}

static void
smooth (const PxlWindow *window, gsize n, gint32 *spare, gint32 *to)
{
  PXL_WITH_RADIUS (window->radius, smooth_with, *window, (gssize) n, spare, to);
}

static void
subtract_surface (PxlSurfaceRow surface, gsize n, gint32 *restrict values)
{
  for (gsize i = 0; i < n; i++)
    values[i] -= pxl_surface_level (&surface, i);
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

/* @IS_SET is an expression of the index i. A loop that was unrolled would not
 * be vectorised. */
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
  FILL_WORDS (pxl_in_range (range, values[i]) != (range.invert & 1));
}

/* No more than the threshold of a pixel with @noise. Sigma is rounded down to
 * sixteenths, and the noise is cut off where the product would overflow. */
PXL_INLINE gint32
bound_threshold (PxlNoiseTest test, gint32 noise)
{
  gint32 sixteenths = (gint32) (test.sigma >> (PXL_NOISE_SIGMA_BITS - 4));
  gint32 most_noise = G_MAXINT32 / MAX (sixteenths, 1);

  return MAX (MIN (noise, most_noise) * sixteenths >> 4, test.least_threshold);
}

static void
test_noise (const gint32 *values, const gint32 *least_noise, PxlNoiseTest test,
    gsize n_words, guint32 *restrict words)
{
#define IS_BEYOND(compare)                   \
  (pxl_noise_distance (compare, values[i]) > \
      bound_threshold (test, least_noise[i]))

  if (test.compare == PXL_COMPARE_ABOVE) {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_ABOVE));
  } else if (test.compare == PXL_COMPARE_BELOW) {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_BELOW));
  } else {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_OUTSIDE));
  }
}

#include "screen.inc"

PXL_INLINE void
find_used_words (const guint32 *from, gsize n_words, guint32 *restrict words)
{
  FILL_WORDS (from[i] != 0);
}

/* No branch predictor can learn how many bits a word has. So its indices are
 * written in batches, of which the next overwrites any surplus. */
static gsize
list_bits (const guint32 *words, gsize n_words, guint32 *restrict indices)
{
  gsize n = 0;

  for (guint32 first = 0; first < n_words; first += PXL_WORD_GROUP) {
    guint32 halves[2];

    find_used_words (words + first, G_N_ELEMENTS (halves), halves);
    for (guint64 used = halves[0] | (guint64) halves[1] << 32; used;
         used &= used - 1) {
      guint32 w = first + (guint32) __builtin_ctzll (used), bits = words[w];
      guint32 *next = indices + n;

      n += pxl_popcount (bits);
      do {
        for (guint k = 0; k < PXL_INDEX_SLACK; k++, bits &= bits - 1)
          *next++ = w * PXL_WORD_PIXELS + pxl_lowest_bit (bits | 1u << 31);
      } while (bits);
    }
  }
  return n;
}

static void
add_weighted (
    const gdouble *from, gdouble weight, gsize n, gdouble *restrict sums)
{
  for (gsize i = 0; i < n; i++)
    sums[i] += weight * from[i];
}

static void
divide (const gdouble *sums, const gdouble *weights, gsize n,
    gint32 *restrict means)
{
  for (gsize i = 0; i < n; i++)
    means[i] = (gint32) (sums[i] / MAX (weights[i], 1));
}

const PxlQ8Loops PXL_Q8_LOOPS = { smooth, subtract_surface, expose, learn,
  test_range, test_noise, find_limits, screen, list_bits, add_weighted,
  divide };
