/* Each row is first narrowed down to candidates, and those are tested one by
 * one. */
#include "cpu-q8.h"

#include <string.h>

#include "cpu-screen.h"
#include "noise.h"

/* If the screen leaves more than one pixel in so many, it is quicker to work
 * out the whole row with vectors. */
#define SPARSE_RATIO 8u

typedef struct
{
  /* NULL where the list is written straight away, and @noise also without
   * auto-threshold=noise. */
  gint32 *values;
  guint32 *noise;
  /* The memory of the bands' arrays, and how much of it each has. */
  guint8 *rows;
  gsize band_bytes;
} Selection;

typedef struct
{
  const PxlCpuTask *task;
  guint index;
  gboolean has_screen;
  PxlScreen screen;
  /* The candidates of the present row, as bits and as a list. */
  guint32 *words;
  PxlQ8Pixels pixels;
  guint8 *passes;
} Band;

/* Returns the bytes needed. @base may be NULL, to find only that. */
static gsize
lay_out (Band *band, const PxlRegion *region, guint8 *base)
{
  gsize n_pixels = (gsize) region->row_words * PXL_WORD_PIXELS, bytes = 0;

  PXL_TAKE (band->screen.limits.lows, n_pixels);
  PXL_TAKE (band->screen.limits.highs, n_pixels);
  PXL_TAKE (band->words, region->row_words + PXL_WORD_GROUP);
  PXL_TAKE (band->pixels.indices, n_pixels + PXL_INDEX_SLACK);
  PXL_TAKE (band->pixels.values, n_pixels);
  PXL_TAKE (band->pixels.noise, n_pixels);
  PXL_TAKE (band->passes, n_pixels);
  return bytes + PXL_LINE_BYTES;
}

/* Sets the bits of all pixels that are selected. It may set more. */
static void
test_row (const PxlCpuTask *task, const PxlQ8Row *row, guint32 *words)
{
  const PxlPlan *plan = task->parent.plan;
  gsize n_words = plan->region.row_words;

  /* Any pixel may be in a gap that is closed, and then needs its value. */
  if (plan->close_radius > 0 ||
      (plan->q8.has_noise && plan->compare == PXL_COMPARE_INSIDE))
    memset (words, 255, n_words * sizeof *words);
  else if (!plan->q8.has_noise || plan->compare == PXL_COMPARE_NOTHING)
    task->loops->q8->test_range (row->values,
        pxl_range (plan->compare, task->threshold, plan->threshold_high),
        n_words, words);
  else
    task->loops->q8->test_noise (row->values, row->least_noise,
        pxl_noise_test_for (plan), n_words, words);
}

/* Lists the unmasked pixels among the band's words. */
static void
list_candidates (Band *band)
{
  const PxlRowInput *input = &band->task->input;
  PxlQ8Pixels *pixels = &band->pixels;

  for (guint w = 0; w < input->region.row_words;
       w = pxl_next_border_word (input, 0, pixels->y, w))
    band->words[w] &= pxl_unmasked_bits (&input->region, input->mask,
        pixels->left + w * PXL_WORD_PIXELS, pixels->y);
  pixels->n = band->task->loops->q8->list_bits (
      band->words, input->region.row_words, pixels->indices);
}

/* Lists the candidates of row @y with their values and noise. */
static void
find_candidates (Band *band, guint y)
{
  const PxlCpuTask *task = band->task;
  const PxlQ8Reader *reader = &task->q8->readers[band->index];
  PxlQ8Pixels *pixels = &band->pixels;
  const PxlQ8Row *row = NULL;

  pixels->y = y;
  if (band->has_screen) {
    pxl_screen_row (&band->screen, task, band->index, y, band->words);
    list_candidates (band);
  }
  if (band->has_screen && pixels->n <= reader->row.n_pixels / SPARSE_RATIO) {
    pxl_q8_read_pixels (task, &reader->window, pixels);
  } else {
    row = pxl_q8_read_row (task, band->index, y, TRUE);
    test_row (task, row, band->words);
    list_candidates (band);
    for (gsize i = 0; i < pixels->n; i++)
      pixels->values[i] = row->values[pixels->indices[i]];
  }
  if (task->parent.plan->q8.has_noise)
    task->q8->background->find_noise (
        task, task->q8->background_state, row, pixels);
}

/* Leaves only those of @pixels that are selected. @passes is spare room. */
static void
test_candidates (const PxlCpuTask *task, PxlQ8Pixels *pixels, guint8 *passes)
{
  const PxlPlan *plan = task->parent.plan;
  const PxlQ8Pixels own = *pixels;
  const PxlCompare compare = plan->compare;
  const PxlRange range =
      pxl_range (compare, task->threshold, plan->threshold_high);
  const gboolean has_noise = plan->q8.has_noise;
  const guint32 sigma = plan->q8.noise_sigma;
  const gint32 at_least = plan->threshold;
  gsize n = 0;

  /* In a single loop, each test would wait for the stores that depend on the
   * last. */
  for (gsize i = 0; i < own.n; i++)
    passes[i] = (guint8) (has_noise
            ? pxl_passes_noise_test (compare, own.values[i],
                  pxl_noise_threshold (sigma, at_least, own.noise[i]))
            : pxl_in_range (range, own.values[i]) != (range.invert & 1));
  for (gsize i = 0; i < own.n; n += passes[i++]) {
    own.indices[n] = own.indices[i];
    own.values[n] = own.values[i];
    if (has_noise)
      own.noise[n] = own.noise[i];
  }
  pixels->n = n;
}

static void
add_to_list (const PxlQ8Pixels *pixels, PxlPointList *points)
{
  PxlPoint *to =
      pixels->n ? pxl_point_list_claim (points, (guint) pixels->n) : NULL;

  if (!to)
    return;
  for (gsize i = 0; i < pixels->n; i++)
    to[i] = (PxlPoint){ (guint16) (pixels->left + pixels->indices[i]),
      (guint16) pixels->y, pixels->values[i] };
  if (points->has_noise)
    memcpy (points->noise + (to - points->data), pixels->noise,
        pixels->n * sizeof *pixels->noise);
}

static void
add_to_planes (const PxlCpuTask *task, const Selection *selection,
    const PxlQ8Pixels *pixels)
{
  gsize first =
      pixels->y * pxl_plan_q8_row_pixels (task->parent.plan) + pixels->left;

  for (gsize i = 0; i < pixels->n; i++) {
    selection->values[first + pixels->indices[i]] = pixels->values[i];
    if (selection->noise)
      selection->noise[first + pixels->indices[i]] = pixels->noise[i];
  }
}

static void
add_to_bitmap (const PxlCpuTask *task, const PxlQ8Pixels *pixels)
{
  const PxlRegion *region = &task->input.region;
  guint32 *words =
      task->bitmap + (gsize) (pixels->y - region->top) * region->row_words;

  memset (words, 0, region->row_words * sizeof *words);
  for (gsize i = 0; i < pixels->n; i++)
    words[pixels->indices[i] / PXL_WORD_PIXELS] |= 1u
        << pixels->indices[i] % PXL_WORD_PIXELS;
}

static void
select_band (
    const PxlCpuTask *task, gpointer data, guint index, PxlPointList *points)
{
  const Selection *selection = data;
  Band band = { .task = task,
    .index = index,
    .pixels.left = task->q8->readers[index].row.left };
  guint bottom = pxl_cpu_task_band_top (task, index + 1);

  lay_out (&band, &task->input.region,
      selection->rows + index * selection->band_bytes);
  memset (band.words + task->input.region.row_words, 0,
      PXL_WORD_GROUP * sizeof *band.words);
  band.has_screen = task->parent.plan->close_radius == 0 &&
      pxl_screen_start (&band.screen, task, index);
  for (guint y = pxl_cpu_task_band_top (task, index); y < bottom; y++) {
    find_candidates (&band, y);
    if (selection->values)
      add_to_planes (task, selection, &band.pixels);
    test_candidates (task, &band.pixels, band.passes);
    add_to_list (&band.pixels, points);
    if (selection->values)
      add_to_bitmap (task, &band.pixels);
  }
}

gboolean
pxl_select_q8_pixels (PxlQ8Selector *self, PxlCpuTask *task, GError **error)
{
  const PxlPlan *plan = task->parent.plan;
  gsize n_pixels = task->bitmap ? pxl_plan_q8_pixels (plan) : 0;
  Selection selection = { .band_bytes =
                              lay_out (&(Band){ 0 }, &plan->region, NULL) };

  if (!pxl_scratch_resize (&self->plane,
          n_pixels * PXL_Q8_BYTES * (plan->q8.has_noise ? 2 : 1), error) ||
      !pxl_scratch_resize (
          &self->rows, selection.band_bytes * task->n_bands, error))
    return FALSE;
  selection.rows = self->rows.data;
  if (task->bitmap) {
    selection.values = self->plane.data;
    selection.noise =
        plan->q8.has_noise ? (guint32 *) self->plane.data + n_pixels : NULL;
  }
  /* With a bitmap the points are only counted. */
  if (!pxl_cpu_task_collect_points (
          task, select_band, &selection, task->bitmap ? 0 : plan->cap, error))
    return FALSE;
  task->total = task->points.total;
  if (!task->bitmap) {
    task->parent.filled |= PXL_PRODUCT_POINTS;
    return pxl_plan_check_total (plan, task->total, error);
  }
  task->noise = selection.noise;
  task->input.view = (PxlView){ plan->q8.rule,
    .frame = { { self->plane.data },
        { (guint32) pxl_plan_q8_row_pixels (plan) * PXL_Q8_BYTES } } };
  return TRUE;
}

void
pxl_q8_selector_clear (PxlQ8Selector *self)
{
  pxl_scratch_clear (&self->plane);
  pxl_scratch_clear (&self->rows);
}
