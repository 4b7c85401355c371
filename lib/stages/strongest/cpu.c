#include "strongest.h"

#include <string.h>

#include "cpu/bitmap.h"

/* The strength of the first pixel in @bits, which is the word at @origin. */
static inline guint
first_strength (const PxlCpuRun *run, PxlPoint origin, guint32 bits)
{
  return pxl_strength (run->parent.rule, run->parent.plan->compare,
      pxl_bitmap_first_point (&run->input.view, origin, bits).value);
}

static void
count_strengths (const PxlCpuRun *run, PxlPass pass, guint32 *histogram)
{
  gsize n_words = pxl_plan_bitmap_words (run->parent.plan);

  PXL_FOR_EACH_WORD (i, run->bitmap, 0, n_words) {
    PxlPoint origin = pxl_bitmap_word_origin (&run->input.region, i);

    for (guint32 bits = run->bitmap[i]; bits; bits &= bits - 1)
      histogram[pxl_strength_level (
          run->parent.rule, pass, first_strength (run, origin, bits))]++;
  }
}

static void
clear_weaker_pixels (PxlCpuRun *run, PxlCutOff cut_off)
{
  gsize n_words = pxl_plan_bitmap_words (run->parent.plan);

  PXL_FOR_EACH_WORD (i, run->bitmap, 0, n_words) {
    PxlPoint origin = pxl_bitmap_word_origin (&run->input.region, i);
    guint32 kept = 0;

    for (guint32 bits = run->bitmap[i]; bits; bits &= bits - 1) {
      guint strength = first_strength (run, origin, bits);

      if (strength > cut_off.strength ||
          (strength == cut_off.strength && cut_off.quota > 0)) {
        cut_off.quota -= strength == cut_off.strength;
        kept |= 1u << pxl_lowest_bit (bits);
      }
    }
    run->bitmap[i] = kept;
  }
}

static gboolean
keep_strongest (PxlRun *base, gpointer state, GError **error)
{
  PxlCpuRun *run = (PxlCpuRun *) base;
  PxlScratch *histogram = state;
  guint n_levels = pxl_strength_levels (base->rule);
  PxlCutOff cut_off = { 0, 0 };

  if (run->total <= base->plan->cap)
    return TRUE;
  if (!pxl_scratch_resize (histogram, sizeof (guint32) * n_levels, error))
    return FALSE;
  for (guint i = 0; i <= pxl_is_fine (base->rule); i++) {
    PxlPass pass = { i, cut_off.strength };

    memset (histogram->data, 0, histogram->bytes);
    count_strengths (run, pass, histogram->data);
    cut_off = pxl_find_cut_off (histogram->data, n_levels, 0, base->plan->cap);
    cut_off.strength = pxl_level_strength (base->rule, pass, cut_off.strength);
  }
  clear_weaker_pixels (run, cut_off);
  pxl_cpu_run_set_bitmap (run, run->bitmap);
  return TRUE;
}

const PxlStageCode pxl_strongest_cpu = { sizeof (PxlScratch), keep_strongest,
  pxl_scratch_clear };
