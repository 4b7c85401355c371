/* The clipped means of tiles. cpu-loops.c includes this.
 *
 * The first round takes all samples, and needs 32 bits. The later ones take
 * only those near the mean, so most of them can work on offsets of 16 bits. */

/* A tile's @n samples in one piece, with padding. @offsets has them again, less
 * @origin and clamped. */
typedef struct
{
  gint32 *samples;
  gint16 *offsets;
  gsize n;
  gint32 origin;
  /* The samples that count in the present round. */
  gint32 low, high;
} Clip;

/* How many samples lie in a range, and the sum of their distances from its low
 * end. */
typedef struct
{
  guint64 sum;
  guint32 count;
} Tally;

/* Gathers the group of tiles from @first on, and returns how many it has. */
static guint
gather_tiles (const PxlMesh *mesh, PxlTileRow row, guint first, Clip *clips)
{
  guint n_tiles = MIN (PXL_CLIP_GROUP, mesh->x.n_tiles - first);
  gsize stride = mesh->x.n_cells, end = pxl_tile_start (&mesh->x, first);
  gint32 *to = row.spare;

  for (guint t = 0; t < n_tiles; t++) {
    gsize start = end, width, n;
    const gint32 *from = row.samples + start;

    end = pxl_tile_start (&mesh->x, first + t + 1);
    width = end - start;
    n = width * row.height;
    /* Pieces of a fixed size are copied without a call. The last may
     * overlap. */
    for (gsize x = 0; width >= N_INTS && x < width; x += N_INTS)
#pragma GCC unroll 4
      for (gsize y = 0, at = MIN (x, width - N_INTS); y < row.height; y++)
        store_shorts (
            to + y * width + at, load_shorts (from + y * stride + at));
    for (gsize y = 0; width < N_INTS && y < row.height; y++)
      memcpy (to + y * width, from + y * stride, width * sizeof *to);
    for (gsize i = 0; i < PXL_CLIP_STEP; i++)
      to[n + i] = PXL_NO_SAMPLE;
    n += -n % PXL_CLIP_STEP;
    clips[t] = (Clip){ .samples = to, .offsets = (gint16 *) (to + n), .n = n };
    to += n + n / 2;
  }
  return n_tiles;
}

/* With @is_top no sample lies above @high, and the count is not found. */
PXL_INLINE Tally
tally_samples (const Clip *clip, gint32 low, gint32 high, gboolean is_top)
{
  guint32 width = (guint32) (high - low);
  /* So many distances add up within 32 bits. */
  gsize block = (gsize) 1 << __builtin_clz (width | 2);
  Tally tally = { 0, 0 };

  for (gsize first = 0; first < clip->n; first += block) {
    const gint32 *samples = clip->samples + first;
    gsize n = MIN (block, clip->n - first) / PXL_CLIP_STEP * PXL_CLIP_STEP;
    guint32 part = is_top ? (guint32) n * -(guint32) low : 0;

#pragma GCC unroll 4
    for (gsize i = 0; i < n; i++) {
      guint32 above = (guint32) (samples[i] - low);
      guint32 counts = above <= width ? ~0u : 0;

      part += is_top ? (guint32) MAX (samples[i], low) : above & counts;
      tally.count -= is_top ? 0 : counts;
    }
    tally.sum += part;
  }
  return tally;
}

/* As unsigned distances from a point below all values, missing samples are the
 * largest. Without any sample the two are the wrong way round. With
 * @drops_signs the samples become their sizes in the same pass. */
PXL_INLINE PxlClipWindow
find_extremes (Clip *clip, gboolean drops_signs)
{
  gint32 *samples = clip->samples;
  const gint32 origin = PXL_NO_SAMPLE + 1;
  guint32 least = 2u * PXL_BEYOND_VALUES;
  gint32 most = PXL_NO_SAMPLE;

  for (gsize i = 0, n = clip->n / PXL_CLIP_STEP * PXL_CLIP_STEP; i < n; i++) {
    gint32 sample = samples[i];

    least = MIN (least, (guint32) (sample - origin));
    most = MAX (most, sample);
    if (drops_signs)
      samples[i] = sample == PXL_NO_SAMPLE ? sample : ABS (sample);
  }
  return (PxlClipWindow){ (gint32) least + origin, most };
}

static void
make_offsets (Clip *clip, gint32 origin)
{
  const gint32 *samples = clip->samples;
  gint16 *offsets = clip->offsets;

  clip->origin = origin;
#pragma GCC unroll 2
  for (gsize i = 0, n = clip->n; i < n; i += N_SHORTS)
    store_shorts (offsets + i,
        (UShorts) narrow ((Ints) load_shorts (samples + i) - origin,
            (Ints) load_shorts (samples + i + N_INTS) - origin));
}

/* The range is turned so that it ends at the largest number. Then one signed
 * comparison tests both its ends. */
PXL_INLINE Tally
tally_offsets (const Clip *clip, gint32 low, gint32 high)
{
  const guint16 turn = (guint16) (G_MAXINT16 - high);
  const gint16 below = (gint16) (G_MAXINT16 - (high - low) - 1);
  Ints sums = { 0 };
  Shorts counts = { 0 };
  gint32 count;

  for (gsize first = 0; first < clip->n; first += PXL_CLIP_STEP) {
    for (gsize i = 0; i < PXL_CLIP_STEP; i += N_SHORTS) {
      UShorts offsets = load_shorts (clip->offsets + first + i);
      Shorts is_in = (Shorts) (offsets + turn) > below;

      sums -= multiply_pairs ((Shorts) offsets, is_in);
      counts += is_in;
    }
  }
  count = add_up (multiply_pairs (counts, (Shorts){ 0 } - 1));
  return (Tally){ (guint64) (add_up (sums) - (gint64) count * low),
    (guint32) count };
}

/* An offset that was clamped must lie outside the range. */
PXL_INLINE Tally
tally_range (const Clip *clip, gint32 low, gint32 high)
{
  if (low - clip->origin > G_MININT16 && high - clip->origin < G_MAXINT16)
    return tally_offsets (clip, low - clip->origin, high - clip->origin);
  return tally_samples (clip, low, high, FALSE);
}

/* Rounded down, and 0 for no samples. */
PXL_INLINE gint32
mean_of (Tally tally)
{
  return (gint32) (tally.sum / MAX (tally.count, 1));
}

/* Sets the range for the next round, from the mean absolute deviation of @all
 * the samples that count now. For their differences d from the mean, sum abs
 * (d) = 2 sum max (d, 0) - sum d, so only those @above it were added up. */
PXL_INLINE void
clip_about (
    const PxlMesh *mesh, Clip *clip, PxlTile *tile, Tally all, Tally above)
{
  guint64 differences =
      all.sum - (guint64) (tile->mean - clip->low) * all.count;
  PxlClipWindow window;

  tile->spread = mean_of ((Tally){ 2 * above.sum - differences, all.count });
  window = pxl_next_window (mesh, tile);
  clip->low = window.low;
  clip->high = window.high;
}

static void
clip_means (const PxlMesh *mesh, PxlTileRow row)
{
  /* The pixels are fetched while means are found, and the samples during the
   * distances from them. */
  gsize n_steps = (gsize) PXL_CLIP_ROUNDS * mesh->x.n_tiles;
  gsize pixel_lines = pxl_ahead_lines (row.next_pixels, n_steps);
  gsize sample_lines =
      pxl_ahead_lines (row.next_samples, n_steps - mesh->x.n_tiles);

  for (guint first = 0; first < mesh->x.n_tiles; first += PXL_CLIP_GROUP) {
    Clip clips[PXL_CLIP_GROUP];
    Tally all[PXL_CLIP_GROUP];
    PxlTile *tiles = row.tiles + first;
    guint n = gather_tiles (mesh, row, first, clips);

    for (guint t = 0; t < n; t++) {
      PxlClipWindow extremes = tiles[t].count ? find_extremes (&clips[t], FALSE)
                                              : (PxlClipWindow){ 0, 0 };

      pxl_ahead_fetch (&row.next_pixels, pixel_lines);
      clips[t].low = tiles[t].least = extremes.low;
      tiles[t].most = extremes.high;
      all[t] = tally_samples (&clips[t], extremes.low, extremes.high, TRUE);
      all[t].count = tiles[t].count;
      tiles[t].mean = extremes.low + mean_of (all[t]);
    }
    for (guint t = 0; t < n; t++) {
      pxl_ahead_fetch (&row.next_samples, sample_lines);
      make_offsets (&clips[t], tiles[t].mean);
      clip_about (mesh, &clips[t], &tiles[t], all[t],
          tally_samples (&clips[t], tiles[t].mean, tiles[t].most, TRUE));
    }
    for (guint round = 2; round <= PXL_CLIP_ROUNDS; round++) {
      for (guint t = 0; t < n; t++) {
        pxl_ahead_fetch (&row.next_pixels, pixel_lines);
        all[t] = tally_range (&clips[t], clips[t].low, clips[t].high);
        tiles[t].mean = clips[t].low + mean_of (all[t]);
      }
      for (guint t = 0; round < PXL_CLIP_ROUNDS && t < n; t++) {
        pxl_ahead_fetch (&row.next_samples, sample_lines);
        clip_about (mesh, &clips[t], &tiles[t], all[t],
            tally_range (&clips[t], tiles[t].mean, clips[t].high));
      }
    }
  }
}

static void
clip_deviations (const PxlMesh *mesh, PxlTileRow row, PxlResiduals *residuals)
{
  gint32 most = mesh->highest - mesh->lowest;
  gsize lines = pxl_ahead_lines (
      row.next_samples, (gsize) (PXL_CLIP_ROUNDS - 1) * mesh->x.n_tiles);

  for (guint first = 0; first < mesh->x.n_tiles; first += PXL_CLIP_GROUP) {
    Clip clips[PXL_CLIP_GROUP];
    PxlResiduals *found = residuals + first;
    guint n = gather_tiles (mesh, row, first, clips);

    for (guint t = 0; t < n; t++) {
      PxlClipWindow extremes = find_extremes (&clips[t], TRUE);

      found[t].reach_both_ways = MIN (-extremes.low, extremes.high);
      make_offsets (&clips[t], -(G_MININT16 + 1));
      found[t].deviation =
          mean_of ((Tally){ tally_samples (&clips[t], 0, most, TRUE).sum,
              row.tiles[first + t].count });
    }
    for (guint round = 2; round <= PXL_CLIP_ROUNDS; round++) {
      for (guint t = 0; t < n; t++) {
        pxl_ahead_fetch (&row.next_samples, lines);
        found[t].deviation = mean_of (tally_range (
            &clips[t], 0, pxl_clip_reach (mesh, found[t].deviation)));
      }
    }
  }
}
