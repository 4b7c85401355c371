/* The loops of the screen, which estimates smoothed values in 16 bits and
 * compares them with limits for each column. q8-loops.c includes this. */

/* The level that is furthest from the side that is tested is that of the
 * envelope's first row or its last, by the column's slope. An estimate is never
 * too low, and is too high by at most twice the radius. */
PXL_INLINE void
find_limits_on (gboolean is_above, const PxlWindow *window,
    PxlEnvelope envelope, PxlScreenSide side, gsize n, guint16 *restrict limits)
{
  guint bits = PXL_Q8_BITS - window->shift;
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
    PxlScreenSide side, gsize n, guint16 *limits)
{
  if (side.is_above)
    find_limits_on (TRUE, window, *envelope, side, n, limits);
  else
    find_limits_on (FALSE, window, *envelope, side, n, limits);
}

/* PXL_FILTER() as a mean. It is rounded up, by at most @radius. */
#define ESTIMATE(radius, VALUE)                                               \
  ((radius) == 0 ? VALUE (0)                                                  \
          : (radius) == 1                                                     \
          ? average (average (VALUE (0), VALUE (2)), VALUE (1))               \
          : average (average (VALUE (1), VALUE (3)),                          \
                average (average (average (VALUE (0), VALUE (4)), VALUE (2)), \
                    VALUE (2))))

PXL_INLINE Shorts
reaches_limit (guint radius, const guint16 *means, PxlLimits limits, gsize i)
{
#define MEANS(k) load_shorts (means + i + (k))
  UShorts estimates = ESTIMATE (radius, MEANS);
  Shorts reaches = { 0 };

  /* Without its last bit, even the largest estimate is below a limit that was
   * clamped. */
  if (limits.lows)
    reaches |= (estimates & 0xfffe) < load_shorts (limits.lows + i);
  if (limits.highs)
    reaches |= estimates >= load_shorts (limits.highs + i);
  return reaches;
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

      word |= pack_results (reaches_limit (radius, means, limits, i),
                  reaches_limit (radius, means, limits, i + N_SHORTS))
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
