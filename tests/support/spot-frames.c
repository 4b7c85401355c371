#include "spot-frames.h"

#include <math.h>

#include "image.h"

TrueSpot
true_spot (guint frame, guint index)
{
  static const TrueSpot first[N_SPOTS] = { { 14.3, 15.6, 90000 },
    { 45.8, 14.1, 70000 }, { 76.5, 17.4, 55000 }, { 15.1, 47.9, 42000 },
    { 62.2, 45.3, 30000 }, { 66.6, 47.7, 20000 } };
  TrueSpot spot = first[index];

  spot.x += 0.25 * (frame % 16);
  return spot;
}

GstBuffer *
spot_frame (guint frame, gdouble sigma)
{
  const gsize n_pixels = (gsize) SPOT_FRAME_WIDTH * SPOT_FRAME_HEIGHT;
  g_autoptr (GRand) rand = g_rand_new_with_seed (frame);
  guint16 *pixels = g_new (guint16, n_pixels);

  for (guint y = 0; y < SPOT_FRAME_HEIGHT; y++) {
    for (guint x = 0; x < SPOT_FRAME_WIDTH; x++) {
      gdouble light = SPOT_SKY,
              radius = sqrt (-2 * log (1 - g_rand_double (rand)));

      for (guint i = 0; sigma > 0 && i < N_SPOTS; i++) {
        TrueSpot spot = true_spot (frame, i);

        light += spot.flux * share_of_pixel (x - spot.x, sigma) *
            share_of_pixel (y - spot.y, sigma);
      }
      pixels[y * SPOT_FRAME_WIDTH + x] = (guint16) lround (light +
          sqrt (light) * radius * cos (2 * G_PI * g_rand_double (rand)));
    }
  }
  return gst_buffer_new_wrapped (pixels, n_pixels * sizeof *pixels);
}
