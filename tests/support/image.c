#include "image.h"

Image *
image_new (guint width, guint height, gint max, gboolean rgb)
{
  Image *image = g_new (Image, 1);

  *image = (Image){ width, height, max, rgb, max == 1,
    g_malloc0_n ((gsize) width * height, sizeof *image->pixels) };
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
