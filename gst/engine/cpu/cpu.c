/* The order of stages for one frame, each over bands of rows:
 * [automatic threshold] -> select -> [peaks] -> [strongest]. */
#include "cpu.h"

#include <string.h>

#include "error.h"
#include "parallel.h"
#include "peak.h"
#include "rows.h"

typedef struct
{
  const gchar *name;
  const PxlRows *rows;
} InstructionSet;

typedef struct
{
  gpointer data;
  gsize bytes;
} Scratch;

typedef struct
{
  PxlSelector parent;
  const PxlRows *rows;
  Scratch kept, words, peaks, histograms;
  /* What the last frame's bands stored: a first guess at the memory needed. */
  guint last_stored[PXL_MAX_THREADS];
} CpuSelector;

/* One frame on its way through the stages. */
typedef struct
{
  const PxlRows *rows;
  const PxlPlan *plan;
  PxlScan scan;
  guint n_bands;
  guint32 *words, *peaks, *histograms;
  PxlFrame kept;
  PxlPoints bands[PXL_MAX_THREADS];
} Work;

static guint
list_instruction_sets (InstructionSet sets[3])
{
  guint n = 0;

#if defined(__x86_64__)
  gboolean avx2 = __builtin_cpu_supports ("avx2") &&
      __builtin_cpu_supports ("bmi") && __builtin_cpu_supports ("bmi2") &&
      __builtin_cpu_supports ("popcnt");

  if (avx2 && __builtin_cpu_supports ("avx512bw") &&
      __builtin_cpu_supports ("avx512vl") &&
      __builtin_cpu_supports ("avx512vbmi"))
    sets[n++] = (InstructionSet){ "avx512", &pxl_rows_avx512 };
  if (avx2)
    sets[n++] = (InstructionSet){ "avx2", &pxl_rows_avx2 };
  sets[n++] = (InstructionSet){ "sse2", &pxl_rows_baseline };
#elif defined(__aarch64__)
  sets[n++] = (InstructionSet){ "neon", &pxl_rows_baseline };
#else
  sets[n++] = (InstructionSet){ "generic", &pxl_rows_baseline };
#endif
  return n;
}

const gchar **
pxl_cpu_list (void)
{
  InstructionSet sets[3];
  guint n = list_instruction_sets (sets);
  const gchar **names = g_new0 (const gchar *, n + 1);

  for (guint i = 0; i < n; i++)
    names[i] = sets[i].name;
  return names;
}

/* Keeps the contents while the size stays the same. Size 0 frees. */
static gboolean
resize (Scratch *scratch, gsize bytes, GError **error)
{
  if (scratch->bytes == bytes)
    return TRUE;
  g_free (scratch->data);
  scratch->data = g_try_malloc (bytes);
  scratch->bytes = scratch->data ? bytes : 0;
  return scratch->bytes == bytes ||
      PXL_FAIL (error, PXL_ERROR_MEMORY,
          "Out of memory for %" G_GSIZE_FORMAT " bytes of working space. Use "
          "smaller frames.",
          bytes);
}

static guint
band_top (const Work *work, guint band)
{
  const PxlRegion *region = &work->scan.region;

  return region->top + (region->bottom - region->top) * band / work->n_bands;
}

static PxlImage
make_image (const PxlPlan *plan, const PxlFrame *frame)
{
  PxlImage image;

  for (guint c = 0; c < 3; c++) {
    image.origin[c] = frame->planes[plan->plane[c]].data;
    image.stride_bytes[c] =
        (guint32) frame->planes[plan->plane[c]].stride_bytes;
  }
  return image;
}

static void
count_band (gpointer data, guint band)
{
  Work *work = data;
  gsize levels = pxl_levels (&work->plan->rule);
  guint32 *histogram = work->histograms + band * levels;

  memset (histogram, 0, levels * sizeof *histogram);
  work->rows->count_levels (
      &work->scan, band_top (work, band), band_top (work, band + 1), histogram);
}

static gint
choose_threshold (Work *work)
{
  const PxlPlan *plan = work->plan;
  guint levels = pxl_levels (&plan->rule);
  guint32 *histogram = work->histograms;
  PxlMoments all, none = { 0 };

  pxl_parallel_run (count_band, work, work->n_bands);
  for (gsize band = 1; band < work->n_bands; band++)
    for (guint level = 0; level < levels; level++)
      histogram[level] += histogram[band * levels + level];
  all = pxl_moments (histogram, 0, levels);
  return pxl_auto_threshold (plan->automatic, all,
      pxl_best_split (histogram, 0,
          plan->automatic == PXL_AUTO_OTSU ? levels : 0, none, all),
      plan->sigma, pxl_lowest_value (&plan->rule), plan->threshold);
}

static void
select_band (gpointer data, guint band)
{
  Work *work = data;
  /* A copy, so that threads do not count in one cache line. */
  PxlPoints points = work->peaks ? (PxlPoints){ 0 } : work->bands[band];

  work->rows->select (&work->scan, band_top (work, band),
      band_top (work, band + 1), work->words, &points);
  if (!work->peaks)
    work->bands[band] = points;
}

/* The first pixel of the region's word @index. */
static PxlPoint
word_origin (const PxlRegion *region, gsize index)
{
  return (PxlPoint){
    .x = (guint16) ((region->first_word + index % region->row_words) *
        PXL_WORD_PIXELS),
    .y = (guint16) (region->top + index / region->row_words),
  };
}

/* Takes the first point out of @bits, the word at @origin. */
static PxlPoint
take_point (const PxlView *view, PxlPoint origin, guint32 *bits)
{
  origin.x += (guint16) pxl_lowest_bit (*bits);
  origin.value = pxl_value_at (view, origin.x, origin.y);
  *bits &= *bits - 1;
  return origin;
}

static void
keep_peaks_in_band (gpointer data, guint band)
{
  Work *work = data;
  const PxlView *view = &work->scan.view;
  const PxlRegion *region = &work->scan.region;
  gsize row_words = region->row_words;
  gsize end = (band_top (work, band + 1) - region->top) * row_words;

  for (gsize i = (band_top (work, band) - region->top) * row_words; i < end;
       i++) {
    PxlPoint origin, *to;
    guint32 bits = work->peaks[i] = work->words[i];

    if (!bits)
      continue;
    origin = word_origin (region, i);
    bits = work->peaks[i] = pxl_peak_bits (view, region, work->words,
        work->plan->compare, origin.x, origin.y, bits, work->plan->peak_radius);
    to = bits ? pxl_points_claim (&work->bands[band], pxl_popcount (bits))
              : NULL;
    while (to && bits)
      *to++ = take_point (view, origin, &bits);
  }
}

/* Replaces the points of a full list with the strongest of all. */
static void
keep_strongest (Work *work, PxlPoints *points)
{
  const PxlPlan *plan = work->plan;
  const guint32 *words = work->peaks ? work->peaks : work->words;
  guint levels = pxl_levels (&plan->rule);
  gsize n_words = pxl_plan_words (plan);
  PxlPoint *to = points->data;
  PxlCut cut = { 0 };

  memset (work->histograms, 0, levels * sizeof (guint32));
  for (guint pass = 0; pass < 2; pass++) {
    for (gsize i = 0; i < n_words; i++) {
      for (guint32 bits = words[i]; bits;) {
        PxlPoint point = take_point (
            &work->scan.view, word_origin (&plan->region, i), &bits);
        guint strength = pxl_strength (&plan->rule, plan->compare, point.value);

        if (pass == 0) {
          work->histograms[strength]++;
        } else if (strength > cut.strength ||
            (strength == cut.strength && cut.quota > 0)) {
          cut.quota -= strength == cut.strength;
          *to++ = point;
        }
      }
    }
    if (pass == 0)
      cut = pxl_cut (work->histograms, levels, 0, plan->cap);
  }
}

static void
keep_band (gpointer data, guint band)
{
  Work *work = data;
  const PxlFrame *frame = work->plan->frame;
  guint height = frame->shape.height;

  for (guint p = 0; p < frame->shape.format.n_planes; p++) {
    const PxlPlane *from = &frame->planes[p], *to = &work->kept.planes[p];

    for (gsize y = height * band / work->n_bands;
         y < height * (band + 1) / work->n_bands; y++)
      memcpy ((guint8 *) to->data + y * to->stride_bytes,
          from->data + y * from->stride_bytes,
          pxl_shape_row_bytes (&frame->shape));
  }
}

static gboolean
prepare (CpuSelector *self, Work *work, GError **error)
{
  const PxlPlan *plan = work->plan;
  const PxlShape *shape = &plan->frame->shape;
  gboolean strongest = plan->method == PXL_METHOD_STRONGEST;
  gsize words_bytes = pxl_plan_words (plan) * sizeof (guint32);
  gsize histogram_bytes = pxl_levels (&plan->rule) * sizeof (guint32);

  work->n_bands = pxl_parallel_parts (plan->n_threads,
      pxl_shape_row_bytes (shape) * (plan->region.bottom - plan->region.top));
  if (!resize (&self->words, plan->peak_radius || strongest ? words_bytes : 0,
          error) ||
      !resize (&self->peaks, plan->peak_radius ? words_bytes : 0, error) ||
      !resize (&self->histograms,
          plan->automatic || strongest ? histogram_bytes * work->n_bands : 0,
          error) ||
      (!plan->frame->is_gap &&
          !resize (&self->kept,
              plan->keep_frame ? pxl_shape_packed_bytes (shape) : 0, error)))
    return FALSE;
  work->words = self->words.data;
  work->peaks = self->peaks.data;
  work->histograms = self->histograms.data;

  work->scan.region = plan->region;
  work->scan.mask = plan->mask ? g_bytes_get_data (plan->mask, NULL) : NULL;
  work->scan.view.rule = plan->rule;
  work->scan.view.frame = make_image (plan, plan->frame);
  if (plan->keep_frame) {
    work->kept = pxl_frame_packed (shape, self->kept.data);
    work->scan.view.reference = make_image (plan, &work->kept);
  } else if (plan->fixed_reference) {
    PxlFrame fixed = pxl_frame_packed (
        shape, g_bytes_get_data (plan->fixed_reference, NULL));

    work->scan.view.reference = make_image (plan, &fixed);
  }
  return TRUE;
}

/* Leaves the whole list in the first band's. */
static void
collect_points (CpuSelector *self, Work *work, guint cap)
{
  for (guint band = 0; band < work->n_bands; band++) {
    gsize guess = MIN (self->last_stored[band], cap);

    work->bands[band] = (PxlPoints){ .cap = cap };
    if (guess > 0)
      pxl_points_grow (&work->bands[band], guess + guess / 8 + 512);
  }
  pxl_parallel_run (select_band, work, work->n_bands);
  if (work->peaks)
    pxl_parallel_run (keep_peaks_in_band, work, work->n_bands);
  for (guint band = 1; band < work->n_bands; band++) {
    self->last_stored[band] = work->bands[band].stored;
    pxl_points_join (&work->bands[0], &work->bands[band]);
  }
  self->last_stored[0] = work->bands[0].stored;
}

static PxlJob *
submit (PxlSelector *selector, const PxlPlan *plan, GError **error)
{
  CpuSelector *self = (CpuSelector *) selector;
  Work work = { .rows = self->rows, .plan = plan };
  PxlPoints *points = &work.bands[0];
  gint threshold;

  if (!prepare (self, &work, error))
    return NULL;
  threshold = plan->automatic ? choose_threshold (&work) : plan->threshold;
  work.scan.range = pxl_range (plan->compare, threshold, plan->threshold_high);

  /* Where the limit can be passed, count first rather than fill 2 GiB. */
  if (plan->uncapped && plan->cap == PXL_MAX_POINTS) {
    collect_points (self, &work, 0);
    if (!pxl_plan_check_total (plan, points->total, error))
      return NULL;
  }
  collect_points (self, &work, plan->cap);
  if (points->out_of_memory) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_MEMORY,
        "Out of memory for a list of %u points. Lower max-points.",
        MIN (points->total, plan->cap));
    g_free (points->data);
    return NULL;
  }
  if (plan->method == PXL_METHOD_STRONGEST && points->total > plan->cap)
    keep_strongest (&work, points);
  if (plan->keep_frame)
    pxl_parallel_run (keep_band, &work, work.n_bands);
  return pxl_points_to_job (points, threshold);
}

static void
free_selector (PxlSelector *selector)
{
  CpuSelector *self = (CpuSelector *) selector;

  g_free (self->kept.data);
  g_free (self->words.data);
  g_free (self->peaks.data);
  g_free (self->histograms.data);
  g_free (self);
}

PxlSelector *
pxl_cpu_selector_new (const gchar *wanted, GError **error)
{
  static const PxlBackend backend = { "cpu", submit, free_selector };
  g_autofree const gchar **names = pxl_cpu_list ();
  gint index = wanted ? pxl_match_device (names, wanted, error) : 0;
  InstructionSet sets[3];
  CpuSelector *self;

  if (index < 0)
    return NULL;
  list_instruction_sets (sets);
  self = g_new0 (CpuSelector, 1);
  self->parent.backend = &backend;
  self->parent.device_name = sets[index].name;
  self->rows = sets[index].rows;
  return &self->parent;
}
