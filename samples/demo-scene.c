#include "demo-scene.h"

#include <math.h>

/* As in DEMO_SCENE_CAPS. */
#define WIDTH 960
#define HEIGHT 540
#define FPS 30

#define N_SPOTS 40
/* A spot is painted this far from its centre. */
#define REACH 12

/* A gradient, and the glow of a lamp. */
static gdouble
background_at (gint x, gint y)
{
  gdouble dx = (x - 0.72 * WIDTH) / 260, dy = (y - 0.35 * HEIGHT) / 220;

  return 15 + 25.0 * x / WIDTH + 110 * exp (-dx * dx - dy * dy);
}

static void
paint_spot (gdouble *light, gdouble x, gdouble y, gdouble size, gdouble peak)
{
  for (gint v = (gint) y - REACH; v <= (gint) y + REACH; v++)
    for (gint u = (gint) x - REACH; u <= (gint) x + REACH; u++)
      if (u >= 0 && u < WIDTH && v >= 0 && v < HEIGHT)
        light[v * WIDTH + u] +=
            peak * exp (-pow (hypot (u - x, v - y) / size, 2));
}

/* Each spot has its own circle, speed and direction. */
static void
paint_spots (gdouble *light, guint frame)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  for (guint i = 0; i < N_SPOTS; i++) {
    gdouble radius = g_rand_double_range (rand, 30, 90);
    gdouble margin = radius + 30;
    gdouble x = g_rand_double_range (rand, margin, WIDTH - margin);
    gdouble y = g_rand_double_range (rand, margin, HEIGHT - margin);
    gdouble step = g_rand_double_range (rand, 1.5, 4) * (i % 2 ? 1 : -1);
    gdouble angle = i + frame * step / radius;

    paint_spot (light, x + radius * cos (angle), y + radius * sin (angle),
        2 + i % 3 * 0.7, g_rand_double_range (rand, 40, 90));
  }
}

/* Close to a normal distribution of deviation 1: the sum of four random
 * bytes. */
static gdouble
draw_noise (GRand *rand)
{
  guint32 bits = g_rand_int (rand);
  guint sum =
      (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);

  return (sum - 510.0) / 147.8;
}

GstBuffer *
demo_scene_draw (guint frame)
{
  const gsize n_pixels = (gsize) WIDTH * HEIGHT;
  g_autoptr (GRand) rand = g_rand_new_with_seed (frame);
  g_autofree gdouble *light = g_new0 (gdouble, n_pixels);
  guint8 *pixels = g_malloc (n_pixels);
  GstBuffer *buffer = gst_buffer_new_wrapped (pixels, n_pixels);

  paint_spots (light, frame);
  for (gint i = 0; i < WIDTH * HEIGHT; i++) {
    gdouble mean = light[i] + background_at (i % WIDTH, i / WIDTH);
    /* As in a camera, the noise grows with the root of the light. */
    gdouble value = mean + 0.7 * sqrt (mean) * draw_noise (rand);

    pixels[i] = (guint8) CLAMP (value, 0, 255);
  }
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / FPS;
  return buffer;
}
