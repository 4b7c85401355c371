/* Test frames as plain arrays of components, and seeded ways to fill them. */
#pragma once

#include <glib.h>

typedef struct
{
  guint width, height;
  gint max;
  gboolean rgb, bits;
  /* R (or grey, or Y), G, B and A of each pixel, row by row. */
  guint16 (*pixels)[4];
} Image;

/* All black. */
Image *image_new (guint width, guint height, gint max, gboolean rgb);
void image_free (Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Image, image_free)

/* Sets all components of a pixel. */
void image_light (Image *image, guint x, guint y, gint value);

/* Noise in the lower half of the range, with each pixel in the upper half at
 * the odds @density. Few @levels make ties common; 0 uses all. */
void image_scatter (Image *image, GRand *rand, gdouble density, gint levels);

/* The same sequence on every run, unless PIXELLIST_TEST_SEED changes it. */
GRand *seeded_rand (guint salt);

/* @usual, or that scaled by PIXELLIST_TEST_EFFORT (a percentage). */
guint rounds (guint usual);
