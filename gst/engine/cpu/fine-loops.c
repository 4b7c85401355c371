/* Compiled once for each instruction set, with PXL_FINE_LOOPS naming the
 * table. */
#include "fine-loops.h"

#include "noise.h"
#include "vectors.h"

PXL_INLINE void
smooth_with (guint radius, PxlWindow window, gssize n, gint32 *restrict spare,
    gint32 *restrict to)
{
  /* Without a filter there is only the first step, which then also scales. */
  gint32 *sums = radius ? spare : to;
  gint32 scale = radius ? 1 : PXL_FINE_SCALE >> window.shift;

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
    to[i] = pxl_fine_from_sum (radius, window.shift, PXL_FILTER (radius, SUM));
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
    guint32 *restrict words){ FILL_WORDS (
    pxl_in_range (range, values[i]) != (range.invert & 1)) }

/* No more than the threshold of a pixel with @noise. Sigma is rounded down to
 * sixteenths, and the noise is cut off where the product would overflow. */
PXL_INLINE gint32 bound_threshold (PxlNoiseTest test, gint32 noise)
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
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_ABOVE))
  } else if (test.compare == PXL_COMPARE_BELOW) {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_BELOW))
  } else {
    FILL_WORDS (IS_BEYOND (PXL_COMPARE_OUTSIDE))
  }
}

/* The level that is nearest to the loud side is that of the envelope's first row
 * or its last, by the column's slope. An estimate is never too low, and is too high
 * by less than twice the radius. */
PXL_INLINE void
find_limits_on (gboolean is_above, const PxlWindow *window,
    PxlEnvelope envelope, PxlLoudSide side, gsize n, guint16 *restrict limits)
{
  guint bits = PXL_FINE_BITS - window->shift;
  gint32 margin = side.margin - side.noise.least_threshold;
  gint32 slack = is_above ? 0 : 2 * (gint32) window->radius;

  for (gsize i = 0; i < n; i++) {
    PxlSurfaceRow surface = envelope.surface;
    gint32 reach =
        margin + bound_threshold (side.noise, envelope.least_noise[i]);
    gint32 limit;

    surface.share = (surface.lower[i] < surface.upper[i]) == is_above
        ? envelope.last_share
        : surface.share;
    limit = pxl_surface_level (&surface, i) + (is_above ? reach : -reach - 1);
    limits[i] =
        (guint16) (limit < 0 ? 0
                             : MIN ((limit >> bits) + 1 + slack, G_MAXUINT16));
  }
}

static void
find_limits (const PxlWindow *window, const PxlEnvelope *envelope,
    PxlLoudSide side, gsize n, guint16 *limits)
{
  if (side.is_above)
    find_limits_on (TRUE, window, *envelope, side, n, limits);
  else
    find_limits_on (FALSE, window, *envelope, side, n, limits);
}

/* PXL_FILTER() as a mean. It is rounded up, by less than @radius. */
#define ESTIMATE(radius, VALUE)                                               \
  ((radius) == 0 ? VALUE (0)                                                  \
          : (radius) == 1                                                     \
          ? average (average (VALUE (0), VALUE (2)), VALUE (1))               \
          : average (average (VALUE (1), VALUE (3)),                          \
                average (average (average (VALUE (0), VALUE (4)), VALUE (2)), \
                    VALUE (2))))

PXL_INLINE Shorts
is_loud (guint radius, const guint16 *means, PxlLimits limits, gsize i)
{
#define MEANS(k) load_shorts (means + i + (k))
  UShorts estimates = ESTIMATE (radius, MEANS);
  Shorts loud = { 0 };

  /* Without its last bit, even the largest estimate is below a limit that was
   * clamped. */
  if (limits.lows)
    loud |= (estimates & 0xfffe) < load_shorts (limits.lows + i);
  if (limits.highs)
    loud |= estimates >= load_shorts (limits.highs + i);
  return loud;
}

PXL_INLINE void
screen_across (guint radius, const guint16 *means, PxlLimits limits,
    gsize n_words, PxlAhead ahead, guint32 *restrict words)
{
  gsize step_bytes = ahead.bytes / n_words;

  for (gsize w = 0; w < n_words; w++) {
    guint32 word = 0;

    __builtin_prefetch (ahead.data + w * step_bytes, 0, 2);
    for (gsize k = 0; k < PXL_WORD_PIXELS; k += 2 * N_SHORTS) {
      gsize i = w * PXL_WORD_PIXELS + k;

      word |= pack_results (is_loud (radius, means, limits, i),
                  is_loud (radius, means, limits, i + N_SHORTS))
          << k;
    }
    words[w] = word;
  }
}

PXL_INLINE void
screen_with (guint radius, PxlWindow window, PxlLimits limits, gsize n_words,
    PxlAhead ahead, guint16 *restrict spare, guint32 *words)
{
  const guint16 *means = radius ? spare - radius : window.rows[0];
  gsize n = radius ? n_words * PXL_WORD_PIXELS : 0;

#define ROW(k) load_shorts ((const guint16 *) window.rows[k] + i)
#pragma GCC unroll 4
  for (gsize i = 0; i < n; i += N_SHORTS)
    store_shorts (spare + i, ESTIMATE (radius, ROW));
  /* Each of these gets its own copy of the loop. */
  if (limits.lows && limits.highs)
    screen_across (radius, means, limits, n_words, ahead, words);
  else if (limits.lows)
    screen_across (
        radius, means, (PxlLimits){ limits.lows, NULL }, n_words, ahead, words);
  else if (limits.highs)
    screen_across (radius, means, (PxlLimits){ NULL, limits.highs }, n_words,
        ahead, words);
}

static void
screen (const PxlWindow *window, PxlLimits limits, gsize n_words,
    PxlAhead ahead, guint16 *spare, guint32 *words)
{
  PXL_WITH_RADIUS (window->radius, screen_with, *window, limits, n_words, ahead,
      spare, words);
}

PXL_INLINE void
find_used_words (const guint32 *from, gsize n_words, guint32 *restrict words)
{
  FILL_WORDS (from[i] != 0)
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

const PxlFineLoops PXL_FINE_LOOPS = { smooth, subtract_surface, expose, learn,
  test_range, test_noise, find_limits, screen, list_bits };
