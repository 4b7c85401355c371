#include "mask.h"

/* The share of a mask's pixels, as 1 in this many, that noise may make look
 * like a dark shade. */
#define NOISY_SHARE 100

static guint
brightness_at (const PxlFrame *picture, guint x, guint y)
{
  guint brightness = 0;

  for (guint c = 0; c < (picture->shape.format.has_rgb ? 3 : 1); c++) {
    guint sample = pxl_frame_get (picture, c, x, y);

    brightness = MAX (brightness, sample);
  }
  return brightness;
}

static guint
find_brightest (const PxlFrame *picture)
{
  guint brightest = 0;

  for (guint y = 0; y < picture->shape.height; y++) {
    for (guint x = 0; x < picture->shape.width; x++) {
      guint brightness = brightness_at (picture, x, y);

      brightest = MAX (brightest, brightness);
    }
  }
  return brightest;
}

/* Compression noise swings about zero, so it seldom lifts a whole 3x3 area to
 * above a sixteenth of @black. */
static gboolean
is_dark_shade (const PxlFrame *picture, guint x, guint y, guint black)
{
  if (x < 2 || y < 2)
    return FALSE;
  for (guint i = 0; i < 9; i++) {
    guint brightness = brightness_at (picture, x - i % 3, y - i / 3);

    if (brightness <= black / 16 || brightness > black)
      return FALSE;
  }
  return TRUE;
}

GBytes *
pxl_mask_from_picture (
    const PxlFrame *picture, gboolean is_lossy, gboolean *has_dark_shades)
{
  const PxlShape *shape = &picture->shape;
  gsize row_words = pxl_shape_mask_row_words (shape), n_shaded = 0;
  guint32 *words = g_new0 (guint32, row_words * shape->height);
  guint black = is_lossy ? find_brightest (picture) / 2 : 0;

  for (guint y = 0; y < shape->height; y++) {
    for (guint x = 0; x < shape->width; x++) {
      if (brightness_at (picture, x, y) > black)
        words[y * row_words + x / PXL_WORD_PIXELS] |= 1u << x % PXL_WORD_PIXELS;
      else if (is_lossy && is_dark_shade (picture, x, y, black))
        n_shaded++;
    }
  }
  *has_dark_shades =
      n_shaded > (gsize) shape->width * shape->height / NOISY_SHARE;
  return g_bytes_new_take (words, row_words * shape->height * sizeof *words);
}
