#include "image.h"

#include <math.h>

Image *
image_new (guint width, guint height, gint max, gboolean rgb)
{
  Image *image = g_new (Image, 1);

  *image = (Image){ width, height, max, rgb, max == 1,
    .pixels = g_malloc0_n ((gsize) width * height, sizeof *image->pixels) };
  return image;
}

void
image_free (Image *image)
{
  g_free (image->pixels);
  g_free (image);
}

void
image_light (Image *image, guint x, guint y, gint value)
{
  for (guint c = 0; c < 4; c++)
    image->pixels[(gsize) y * image->width + x][c] = (guint16) value;
}

void
image_scatter (Image *image, GRand *rand, gdouble density, gint levels)
{
  gint half = (image->max + 1) / 2;

  levels = levels ? MIN (levels, half) : half;
  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    gboolean lit = g_rand_double (rand) < density;

    for (guint c = 0; c < 4; c++) {
      gint noise =
          (gint) (g_rand_int (rand) % (guint) levels) * (half / levels);

      image->pixels[i][c] = (guint16) (lit ? image->max - noise : noise);
    }
    /* Some lit pixels are coloured. */
    if (lit && image->rgb && g_rand_boolean (rand))
      image->pixels[i][g_rand_int_range (rand, 0, 3)] /= 4;
  }
}

void
image_paint_slope (Image *image, GRand *rand)
{
  for (guint c = 0; c < 4; c++) {
    gdouble level = g_rand_double (rand) * image->max / 2;
    gdouble across =
        g_rand_double_range (rand, -0.3, 1) * image->max / image->width;
    gdouble down =
        g_rand_double_range (rand, -0.3, 0.3) * image->max / image->height;

    for (guint y = 0; y < image->height; y++)
      for (guint x = 0; x < image->width; x++)
        image->pixels[(gsize) y * image->width + x][c] =
            (guint16) CLAMP (level + across * x + down * y, 0, image->max);
  }
}

static void
paint_box (Image *image, GRand *rand, gint largest_side, gint value)
{
  guint left = g_rand_int (rand) % image->width,
        top = g_rand_int (rand) % image->height;
  guint right = left + (guint) g_rand_int_range (rand, 1, largest_side);
  guint bottom = top + (guint) g_rand_int_range (rand, 1, largest_side);

  for (guint y = top; y < MIN (bottom, image->height); y++)
    for (guint x = left; x < MIN (right, image->width); x++)
      image_light (image, x, y, value);
}

Image *
image_shoot (const Image *scene, GRand *rand, gdouble exposure, gint noise)
{
  Image *image =
      image_new (scene->width, scene->height, scene->max, scene->rgb);

  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    for (guint c = 0; c < 4; c++) {
      gdouble value = scene->pixels[i][c] * exposure +
          g_rand_int_range (rand, -noise, noise + 1);

      image->pixels[i][c] = (guint16) CLAMP (value, 0, image->max);
    }
  }
  for (gint n = g_rand_int_range (rand, 0, 6); n > 0; n--)
    paint_box (image, rand, 9,
        g_rand_boolean (rand) ? image->max
                              : g_rand_int_range (rand, 0, image->max));
  return image;
}

Image *
image_draw_mask (const Image *image, GRand *rand)
{
  Image *mask = image_new (image->width, image->height, 1, FALSE);
  gint kind = g_rand_int_range (rand, 0, 5);

  image_scatter (mask, rand,
      kind == 0       ? g_rand_double (rand)
          : kind == 1 ? 0.01
                      : 1,
      0);
  for (gint n = kind >= 3 ? 4 : 0; n > 0; n--)
    paint_box (mask, rand, 90, 0);
  for (gsize i = 0; kind == 2 && i < (gsize) image->width * image->height; i++)
    mask->pixels[i][0] =
        i / image->width % 2 && i % image->width > i / image->width;
  return mask;
}

static guint
number_from_environment (const gchar *name, guint otherwise)
{
  const gchar *text = g_getenv (name);

  return text ? (guint) g_ascii_strtoull (text, NULL, 10) : otherwise;
}

GRand *
seeded_rand (guint salt)
{
  return g_rand_new_with_seed (
      number_from_environment ("PIXELLIST_TEST_SEED", 1) * 7919 + salt);
}

guint
rounds (guint usual)
{
  return MAX (1,
      (guint) ((guint64) usual *
          number_from_environment ("PIXELLIST_TEST_EFFORT", 100) / 100));
}

gdouble
share_of_pixel (gdouble distance, gdouble sigma)
{
  return (erf ((distance + 0.5) / (G_SQRT2 * sigma)) -
             erf ((distance - 0.5) / (G_SQRT2 * sigma))) /
      2;
}
