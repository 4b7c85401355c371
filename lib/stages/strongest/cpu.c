#include "strongest.h"

#include <string.h>

#include "cpu/bitmap.h"

/* The strength of the first pixel in @bits, which is the word at @origin. */
static inline guint
first_strength (const PxlCpuTask *task, PxlPoint origin, guint32 bits)
{
  return pxl_strength (task->parent.rule, task->parent.plan->compare,
      pxl_bitmap_first_point (&task->input.view, origin, bits).value);
}

static void
count_strengths (const PxlCpuTask *task, PxlPass pass, guint32 *histogram)
{
  gsize n_words = pxl_plan_bitmap_words (task->parent.plan);

  PXL_FOR_EACH_WORD (i, task->bitmap, 0, n_words) {
    PxlPoint origin = pxl_bitmap_word_origin (&task->input.region, i);

    for (guint32 bits = task->bitmap[i]; bits; bits &= bits - 1)
      histogram[pxl_strength_bin (
          task->parent.rule, pass, first_strength (task, origin, bits))]++;
  }
}

static void
clear_weaker_pixels (PxlCpuTask *task, PxlCutOff cut_off)
{
  gsize n_words = pxl_plan_bitmap_words (task->parent.plan);

  PXL_FOR_EACH_WORD (i, task->bitmap, 0, n_words) {
    PxlPoint origin = pxl_bitmap_word_origin (&task->input.region, i);
    guint32 kept = 0;

    for (guint32 bits = task->bitmap[i]; bits; bits &= bits - 1) {
      guint strength = first_strength (task, origin, bits);

      if (strength > cut_off.strength ||
          (strength == cut_off.strength && cut_off.quota > 0)) {
        cut_off.quota -= strength == cut_off.strength;
        kept |= 1u << pxl_lowest_bit (bits);
      }
    }
    task->bitmap[i] = kept;
  }
}

static gboolean
keep_strongest (PxlTask *base, gpointer state, GError **error)
{
  PxlCpuTask *task = (PxlCpuTask *) base;
  PxlScratch *histogram = state;
  guint n_bins = pxl_strength_bins (base->rule);
  PxlCutOff cut_off = { 0, 0 };

  if (task->total <= base->plan->cap)
    return TRUE;
  if (!pxl_scratch_resize (histogram, sizeof (guint32) * n_bins, error))
    return FALSE;
  for (guint i = 0; i <= pxl_is_q8 (base->rule); i++) {
    PxlPass pass = { i, cut_off.strength };

    memset (histogram->data, 0, histogram->bytes);
    count_strengths (task, pass, histogram->data);
    cut_off = pxl_find_cut_off (histogram->data, n_bins, 0, base->plan->cap);
    cut_off.strength = pxl_bin_strength (base->rule, pass, cut_off.strength);
  }
  clear_weaker_pixels (task, cut_off);
  pxl_cpu_task_set_bitmap (task, task->bitmap);
  return TRUE;
}

const PxlStageCode pxl_strongest_cpu = { sizeof (PxlScratch), keep_strongest,
  pxl_scratch_clear };
