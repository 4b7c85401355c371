#include "borders.h"

/* Without a limit, an unmasked row of a mask would be searched to its end again
 * for each masked word in the next row. */
#define MOST_WORDS_SKIPPED 64u

/* Of the word at (x, y), the pixels whose column is unmasked for @radius rows up
 * and down. */
static guint32
unmasked_columns (const PxlRowInput *input, guint radius, guint x, guint y)
{
  const PxlRegion *region = &input->region;
  guint32 bits = ~0u;

  if (y < region->top + radius || y + radius >= region->bottom ||
      x >= region->right || x < region->first_word * PXL_WORD_PIXELS)
    return 0;
  for (guint v = y - radius; v <= y + radius; v++)
    bits &= pxl_unmasked_bits (region, input->mask, x, v);
  return bits;
}

guint32
pxl_partial_windows (const PxlRowInput *input, guint radius, guint x, guint y)
{
  guint32 unmasked = pxl_unmasked_bits (&input->region, input->mask, x, y);
  guint32 before, here, after, whole;

  if (!unmasked)
    return 0;
  before = unmasked_columns (input, radius, x - PXL_WORD_PIXELS, y);
  whole = here = unmasked_columns (input, radius, x, y);
  after = unmasked_columns (input, radius, x + PXL_WORD_PIXELS, y);
  for (guint i = 1; i <= radius; i++)
    whole &= (here << i | before >> (32 - i)) & (here >> i | after << (32 - i));
  return unmasked & ~whole;
}

/* The first word from @word to before @end in which the mask closes a pixel
 * within @radius rows of @y, or else @end. */
static guint
next_masked_word (
    const PxlRowInput *input, guint radius, guint y, guint word, guint end)
{
  const PxlRegion *region = &input->region;

  for (guint v = y - radius; v <= y + radius && word < end; v++) {
    const guint32 *words =
        input->mask + (gsize) v * region->mask_row_words + region->first_word;
    guint w = word;

    while (w + 4 <= end &&
        (words[w] & words[w + 1] & words[w + 2] & words[w + 3]) == ~0u)
      w += 4;
    while (w < end && words[w] == ~0u)
      w++;
    end = w;
  }
  return end;
}

guint
pxl_next_border_word (
    const PxlRowInput *input, guint radius, guint y, guint word)
{
  const PxlRegion *region = &input->region;
  guint x = (region->first_word + word + 1) * PXL_WORD_PIXELS, last;

  if (y < region->top + radius || y + radius >= region->bottom ||
      x < region->left + radius || x + radius >= region->right)
    return word + 1;
  last = (region->right - radius - 1) / PXL_WORD_PIXELS - region->first_word;
  if (!input->mask)
    return last;
  last = MIN (last, word + MOST_WORDS_SKIPPED);
  /* Windows reach into a masked word from the one before it. */
  return MAX (next_masked_word (input, radius, y, word, last + 1), word + 2) -
      1;
}
