/* Test frames as plain arrays of components, and seeded ways to fill them. */
#pragma once

#include <glib.h>

typedef struct
{
  guint width, height;
  gint max;
  gboolean rgb, bits;
  /* R, G, B and A of each pixel, row by row; or its grey; or Y, U, V and A. */
  guint16 (*pixels)[4];
  /* For YUV, where it matters: the colorimetry. Otherwise 0. */
  gint black, white, chroma_range;
  gdouble kr, kb;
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

/* A slope of colour, with a saturated corner. */
void image_paint_slope (Image *image, GRand *rand);

/* A noisy shot of @scene at some exposure, with a few bright or dark boxes. */
Image *image_shoot (
    const Image *scene, GRand *rand, gdouble exposure, gint noise);

/* A mask of @image's size: speckled, or with large holes, or in stripes. */
Image *image_draw_mask (const Image *image, GRand *rand);

/* Along one axis, the share of a Gaussian's light in a pixel at this @distance. */
gdouble share_of_pixel (gdouble distance, gdouble sigma);

/* The same sequence on every run, unless PIXELLIST_TEST_SEED changes it. */
GRand *seeded_rand (guint salt);

/* @usual, or that scaled by PIXELLIST_TEST_EFFORT (a percentage). */
guint rounds (guint usual);
