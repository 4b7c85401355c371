/* Works out the values of packed 8-bit pixels in registers, for the usual rules.
 * That needs AVX-512's permutes of bytes. Without them the components go through
 * arrays, in lanes.inc. Only rows.c includes this. */
#pragma once

#include "rows.h"
#include "simd.h"

#ifdef __AVX512VBMI2__
static inline gboolean
is_packed (const PxlRule *rule)
{
  return rule->layout.sample_bytes == 1 && rule->layout.step_bytes > 1 &&
      rule->difference != PXL_DIFFERENCE_SIGNED &&
      (rule->reduce == PXL_REDUCE_FIRST || rule->reduce == PXL_REDUCE_MAX ||
          rule->reduce == PXL_REDUCE_MIN);
}

/* Of a block's @bytes, the one at @offset in each pixel. */
PXL_INLINE __m512i
pick_component (const __m512i *bytes, guint step_bytes, guint offset)
{
  __m512i from = _mm512_add_epi8 (_mm512_mullo_epi16 (count_to_64 (),
                                      _mm512_set1_epi16 ((gint16) step_bytes)),
      _mm512_set1_epi8 ((gchar) offset));
  __m512i early = _mm512_permutex2var_epi8 (bytes[0], from, bytes[1]);
  /* These come from the third or the fourth vector. */
  __mmask64 is_late = _mm512_movepi8_mask (from);

  if (step_bytes == 2)
    return early;
  if (step_bytes == 3)
    return _mm512_mask_permutexvar_epi8 (early, is_late, from, bytes[2]);
  return _mm512_mask_blend_epi8 (
      is_late, early, _mm512_permutex2var_epi8 (bytes[2], from, bytes[3]));
}

PXL_INLINE void
reduce_blocks (const PxlView *view, guint step_bytes, guint x, guint y, gsize n,
    guint8 *restrict values)
{
  const PxlRule rule = view->rule;
  gboolean differs = rule.difference != PXL_DIFFERENCE_NONE;
  const guint8 *now = pxl_address (&rule, &view->frame, 0, x, y);
  const guint8 *then =
      differs ? pxl_address (&rule, &view->reference, 0, x, y) : NULL;

  for (gsize first = 0; first < n; first += PXL_BLOCK_PIXELS) {
    __m512i bytes[4], value;

    for (gsize i = 0; i < step_bytes; i++) {
      gsize at = first * step_bytes + i * sizeof *bytes;

      bytes[i] = _mm512_loadu_si512 (now + at);
      if (differs) {
        __m512i old = _mm512_loadu_si512 (then + at);

        bytes[i] =
            _mm512_subs_epu8 (bytes[i], old) | _mm512_subs_epu8 (old, bytes[i]);
      }
    }
    value = pick_component (bytes, step_bytes, rule.offset_bytes[0]);
    if (rule.reduce != PXL_REDUCE_FIRST) {
      __m512i b = pick_component (bytes, step_bytes, rule.offset_bytes[1]);
      __m512i c = pick_component (bytes, step_bytes, rule.offset_bytes[2]);

      value = rule.reduce == PXL_REDUCE_MAX
          ? _mm512_max_epu8 (value, _mm512_max_epu8 (b, c))
          : _mm512_min_epu8 (value, _mm512_min_epu8 (b, c));
    }
    _mm512_storeu_si512 (values + first, value);
  }
}

/* Writes the values of @n pixels from (x, y) on, for a rule that is_packed().
 * @n is a multiple of PXL_BLOCK_PIXELS. */
PXL_INLINE void
reduce_packed (const PxlView *view, guint x, guint y, gsize n, guint8 *values)
{
  if (view->rule.layout.step_bytes == 2)
    reduce_blocks (view, 2, x, y, n, values);
  else if (view->rule.layout.step_bytes == 3)
    reduce_blocks (view, 3, x, y, n, values);
  else
    reduce_blocks (view, 4, x, y, n, values);
}

#else
#define is_packed(rule) FALSE
#define reduce_packed(view, x, y, n, values) g_assert_not_reached ()
#endif
