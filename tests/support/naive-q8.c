#include "naive-q8.h"

#include <math.h>
#include <stdlib.h>

#include "naive-mesh.h"

#define IS(text, wanted) g_str_equal (text, wanted)

static gint64
tap (const Choices *choices, gint distance)
{
  static const gint64 binomial[][3] = { { 1 }, { 2, 1 }, { 6, 4, 1 } };

  if (choices->taps)
    return choices->taps[(gint) choices->smooth + distance];
  g_assert (choices->smooth <= 2 && abs (distance) <= 2);
  return binomial[choices->smooth][abs (distance)];
}

/* The sum of the taps, each raised to a @power. */
static gdouble
add_up_taps (const Choices *choices, gint power)
{
  gdouble sum = 0;

  for (gint i = -(gint) choices->smooth; i <= (gint) choices->smooth; i++)
    sum += pow ((gdouble) tap (choices, i), power);
  return sum;
}

/* The weights of the unmasked pixels about (x, y), and in *@sum their weighted
 * sum. */
static gint64
add_up_window (
    const Plane *plane, const Choices *choices, gint x, gint y, gint64 *sum)
{
  gint radius = (gint) choices->smooth;
  gint64 weight = 0;

  *sum = 0;
  for (gint v = -radius; v <= radius; v++) {
    for (gint u = -radius; u <= radius; u++) {
      if (is_unmasked (plane, x + u, y + v)) {
        weight += tap (choices, u) * tap (choices, v);
        *sum += tap (choices, u) * tap (choices, v) *
            plane->values[place (plane, x + u, y + v)];
      }
    }
  }
  g_assert (weight > 0);
  return weight;
}

static gdouble
noise_left (const Choices *choices)
{
  return add_up_taps (choices, 2) / pow (add_up_taps (choices, 1), 2);
}

static gint64
noise_floor (const Choices *choices)
{
  return MAX (
      1, (gint64) (choices->noise_floor * (256 * noise_left (choices))));
}

static void
subtract_local (
    Plane *plane, const Plane *raw, const Choices *choices, gint *noise)
{
  gint64 unused, whole = (gint64) pow (add_up_taps (choices, 1), 2);

  naive_subtract_local (plane,
      &(NaiveMeshInput){ raw, (gint) choices->tile_size, noise_floor (choices),
          (gint64) (65536 * noise_left (choices)) },
      noise);
  FOR_EACH_UNMASKED_PIXEL (plane, x, y)
    noise[place (plane, x, y)] = (gint) (noise[place (plane, x, y)] * whole /
        add_up_window (plane, choices, x, y, &unused));
}

/* The running background. */

static gint64
knee_of (const Plane *plane)
{
  return 252 * (gint64) plane->white;
}

/* In 1/65536. */
static gint64
measure_gain (const Plane *plane, const NaiveStream *stream)
{
  /* Each is a ratio, and then its weight. */
  gint64 probes[64 * 32][2], all = 0, brighter = 0, darker = 0,
                             black = 256 * (gint64) plane->black;
  gsize n = 0;

  for (gint i = 0; i < 64 * 32; i++) {
    gint x = plane->left +
        (gint) ((i % 64 + 0.5) / 64 * (plane->right - plane->left));
    gint y = plane->top +
        (gint) (((i >> 6) + 0.5) / 32 * (plane->bottom - plane->top));
    gint64 value = plane->values[place (plane, x, y)],
           background = stream->background[place (plane, x, y)];
    gint64 tolerance = MAX (stream->deviation[place (plane, x, y)], 192),
           weight = (background - black) / 256;

    if (value == LEFT_OUT || background - black <= 2 * tolerance ||
        MAX (value, background) >= knee_of (plane))
      continue;
    probes[n][0] = floor_divide ((value - black) * 65536, background - black);
    probes[n++][1] = weight;
    all += weight;
    brighter += value > background + tolerance ? weight : 0;
    darker += value < background - tolerance ? weight : 0;
  }
  if (n < 16 || 2 * MAX (brighter, darker) <= all)
    return 65536;
  qsort (probes, n, sizeof *probes, by_size);
  for (gint64 above = 0; 2 * above <= all;)
    above += probes[--n][1];
  return probes[n][0] >= 65536 / 8 && probes[n][0] <= (gint64) 65536 * 8
      ? probes[n][0]
      : 65536;
}

static gint64
power_of_two_up_to (gint64 limit)
{
  gint64 power = 1;

  while (2 * power <= limit)
    power *= 2;
  return power;
}

/* Moves @average 1 / @memory of the way to @target, in the stream's frame
 * @n. */
static gint64
approach (gint64 average, gint64 target, gint64 memory, gint64 n)
{
  gint64 dither = n * 2654435769 % 4294967296 * memory / 4294967296;

  return average + floor_divide (target - average + dither, memory);
}

static void
subtract_running (Plane *plane, const Choices *choices, NaiveStream *stream)
{
  gint64 n = ++stream->n_learnt, black = 256 * (gint64) plane->black,
         gain = 65536;
  gint64 memory = power_of_two_up_to (choices->background_frames * 4 / 3);
  gint64 for_background = MIN (memory, power_of_two_up_to (n));
  gint64 for_deviation = MIN (memory, power_of_two_up_to (n - 1));

  if (n == 1) {
    g_free (stream->background);
    g_free (stream->deviation);
    stream->background = g_memdup2 (
        plane->values, sizeof (gint) * place (plane, 0, plane->height));
    stream->deviation = g_new0 (gint, place (plane, 0, plane->height));
    stream->excess = 65536;
  } else {
    gain = measure_gain (plane, stream);
    stream->excess = between (
        approach (stream->excess, 65536, for_deviation, n) * gain / 65536, 1,
        (gint64) 8 * 65536);
  }
  FOR_EACH_UNMASKED_PIXEL (plane, x, y) {
    gsize i = place (plane, x, y);
    gint64 value = plane->values[i], before = stream->background[i],
           deviation = stream->deviation[i];
    gint64 background =
        between (black + floor_divide ((before - black) * gain + 32768, 65536),
            256 * (gint64) plane->lowest, 256 * (gint64) plane->highest);
    gint64 factor =
        (256 + floor_divide (1024, n)) * MAX (stream->excess, 65536) / 65536;
    gboolean is_mover;

    if (before >= knee_of (plane))
      background = between (value, before, background);
    else if (background > knee_of (plane))
      background = between (value, knee_of (plane), background);
    plane->values[i] = (gint) (value - background);
    stream->noise[i] =
        (gint) MAX (deviation * 5 / 4 * factor / 256, noise_floor (choices));
    is_mover = n > 7 &&
        llabs (value - background) > 4 * MAX (deviation, noise_floor (choices));
    stream->background[i] = (gint) approach (
        background, value, is_mover ? 8 * memory : for_background, n);
    stream->deviation[i] = (gint) approach (deviation,
        llabs (value - background), is_mover ? 8 * memory : for_deviation, n);
  }
}

void
naive_make_q8 (Plane *plane, const Choices *choices, NaiveStream *stream)
{
  gsize n = place (plane, 0, plane->height);
  g_autofree gint *code_values = g_memdup2 (plane->values, n * sizeof (gint));
  Plane raw = *plane;

  raw.values = code_values;
  FOR_EACH_UNMASKED_PIXEL (&raw, x, y) {
    gint64 sum, weight = add_up_window (&raw, choices, x, y, &sum);

    plane->values[place (plane, x, y)] = (gint) (256 * sum / weight);
  }
  g_free (stream->noise);
  stream->noise = g_new0 (gint, n);
  stream->width = (guint) plane->width;
  if (plane->left >= plane->right || plane->top >= plane->bottom)
    return;
  if (IS (choices->background, "local"))
    subtract_local (plane, &raw, choices, stream->noise);
  else if (IS (choices->background, "running"))
    subtract_running (plane, choices, stream);
}

/* A coefficient of the matrix for samples of that @range, in 1/4096. */
static gint64
coefficient (const Image *image, gdouble factor, gint range)
{
  return llround (factor * image->max * 4096 / range);
}

static void
convert_to_rgb (const Image *image, const guint16 *yuv, gint64 rgb[3])
{
  gdouble kr = image->kr, kb = image->kb, kg = 1 - kr - kb;
  gint64 y = coefficient (image, 1, image->white - image->black) *
      (yuv[0] - image->black);
  gint64 u = yuv[1] - (image->max + 1) / 2, v = yuv[2] - (image->max + 1) / 2;

  rgb[0] = y + coefficient (image, 2 - 2 * kr, image->chroma_range) * v;
  rgb[1] = y -
      coefficient (image, (2 - 2 * kb) * kb / kg, image->chroma_range) * u -
      coefficient (image, (2 - 2 * kr) * kr / kg, image->chroma_range) * v;
  rgb[2] = y + coefficient (image, 2 - 2 * kb, image->chroma_range) * u;
  for (gint c = 0; c < 3; c++)
    rgb[c] = between (floor_divide (rgb[c] + 2048, 4096), 0, image->max);
}

static gboolean
has_gate (const Choices *choices)
{
  return choices->hue_min > 0 || choices->hue_max < 360 ||
      choices->saturation_min > 0;
}

Image *
naive_convert_for_gate (const Image *image, const Choices *choices)
{
  Image *converted;

  if (!image || image->rgb || !has_gate (choices))
    return NULL;
  converted = image_new (image->width, image->height, image->max, TRUE);
  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    gint64 rgb[3];

    convert_to_rgb (image, image->pixels[i], rgb);
    for (gint c = 0; c < 4; c++)
      converted->pixels[i][c] = c < 3 ? (guint16) rgb[c] : image->pixels[i][c];
  }
  return converted;
}

gboolean
naive_passes_gate (const Image *image, gsize index, const Choices *choices)
{
  const guint16 *pixel = image->pixels[index];
  gint64 rgb[3] = { pixel[0], pixel[1], pixel[2] }, chroma;
  gint top = 0;
  gdouble hue;

  if (!has_gate (choices))
    return TRUE;
  for (gint c = 1; c < 3; c++)
    top = rgb[c] > rgb[top] ? c : top;
  chroma = rgb[top] - MIN (rgb[(top + 1) % 3], rgb[(top + 2) % 3]);
  if (chroma == 0 || 255 * chroma < choices->saturation_min * rgb[top])
    return FALSE;
  hue = 120 * top +
      60.0 * (gdouble) (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) /
          (gdouble) chroma;
  hue += hue < 0 ? 360 : 0;
  if (choices->hue_min > choices->hue_max)
    return hue >= choices->hue_min || hue <= choices->hue_max;
  return hue >= choices->hue_min && hue <= choices->hue_max;
}
