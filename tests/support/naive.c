#include "naive.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "naive-q8.h"

#define IS(text, wanted) g_str_equal (text, wanted)

const gchar *const compares[] = { "above", "below", "inside", "outside", NULL };
const gchar *const channels[] = { "max", "min", "luma", "red", "green", "blue",
  "alpha", "red-excess", "green-excess", "blue-excess", NULL };
const gchar *const methods[] = { "append", "ordered", "strongest", NULL };
const gchar *const references[] = { "none", "previous", "fixed", NULL };
const gchar *const differences[] = { "absolute", "signed", NULL };
const gchar *const automatics[] = { "none", "otsu", "sigma", "noise", NULL };
const gchar *const backgrounds[] = { "none", "local", "running", NULL };

gint
scale_of (const Choices *choices)
{
  return choices->smooth > 0 || choices->taps ||
          !IS (choices->background, "none")
      ? 256
      : 1;
}

gint
in_scale (gint threshold, const Choices *choices)
{
  gint scale = scale_of (choices);

  return CLAMP (threshold, G_MININT / scale, G_MAXINT / scale) * scale;
}

gint
threshold_at (gint noise, const Choices *choices)
{
  gint64 threshold = llround (choices->sigma * 65536) * noise / 65536;

  return (gint) MAX (
      MIN (threshold, 1 << 28), in_scale (choices->floor, choices));
}

static gint
channel_value (const Image *image, const gchar *channel, const guint16 pixel[4])
{
  gint64 r = pixel[0], g = pixel[1], b = pixel[2];

  if (image->bits)
    return pixel[0];
  if (IS (channel, "alpha"))
    return pixel[3];
  if (!image->rgb || IS (channel, "red"))
    return pixel[0];
  if (IS (channel, "green"))
    return pixel[1];
  if (IS (channel, "blue"))
    return pixel[2];
  if (IS (channel, "max"))
    return (gint) MAX (r, MAX (g, b));
  if (IS (channel, "min"))
    return (gint) MIN (r, MIN (g, b));
  if (IS (channel, "luma"))
    return (gint) ((9798 * r + 19235 * g + 3735 * b + 16384) / 32768);
  if (IS (channel, "red-excess"))
    return (gint) MAX (0, r - MAX (g, b));
  if (IS (channel, "green-excess"))
    return (gint) MAX (0, g - MAX (r, b));
  return (gint) MAX (0, b - MAX (r, g));
}

static gint
value_at (
    const Image *frame, const Image *reference, const Choices *choices, gsize i)
{
  guint16 apart[4];

  if (!reference || IS (choices->reference, "none"))
    return channel_value (frame, choices->channel, frame->pixels[i]);
  if (IS (choices->difference, "signed"))
    return channel_value (frame, choices->channel, frame->pixels[i]) -
        channel_value (frame, choices->channel, reference->pixels[i]);
  for (guint c = 0; c < 4; c++)
    apart[c] = (guint16) abs (frame->pixels[i][c] - reference->pixels[i][c]);
  return channel_value (frame, choices->channel, apart);
}

static int
compare_ints (const void *a, const void *b)
{
  return *(const gint *) a - *(const gint *) b;
}

static gint
otsu (gint *values, gsize n)
{
  long double all = 0, below = 0, best = -1;
  gint threshold = values[0];

  qsort (values, n, sizeof *values, compare_ints);
  for (gsize i = 0; i < n; i++)
    all += values[i];
  for (gsize i = 1; i < n; i++) {
    long double gap, variance;

    below += values[i - 1];
    if (values[i] == values[i - 1])
      continue;
    gap = (all - below) / (n - i) - below / i;
    variance = gap * gap * i * (n - i);
    /* The margin keeps rounding from breaking an exact tie. */
    if (variance > best * (1 + 1e-16L)) {
      best = variance;
      threshold = values[i - 1];
    }
  }
  return threshold;
}

static gint
mean_plus_sigma (const gint *values, gsize n, gdouble sigma)
{
  long double mean = 0, variance = 0;

  for (gsize i = 0; i < n; i++)
    mean += values[i];
  mean /= n;
  for (gsize i = 0; i < n; i++)
    variance += (values[i] - mean) * (values[i] - mean);
  /* The margin keeps an exact integer from rounding down. */
  return (gint) floorl (mean + sigma * sqrtl (variance / n) + 1e-11L);
}

/* Q8 values are counted in steps, of which there are at most 2^17. */
static gint
choose_threshold (const Plane *plane, const Choices *choices)
{
  gsize n_pixels = (gsize) plane->width * (gsize) plane->height, n = 0;
  g_autofree gint *unmasked = g_new (gint, n_pixels);
  gint span =
      plane->highest - (IS (choices->background, "none") ? 0 : plane->lowest);
  gint largest = scale_of (choices) * span,
       floor = in_scale (choices->floor, choices), step = 1, threshold;

  while (scale_of (choices) > 1 && 2 * largest / step >= 1 << 17)
    step *= 2;
  for (gsize i = 0; i < n_pixels; i++)
    if (plane->values[i] != LEFT_OUT)
      unmasked[n++] =
          (gint) floorl ((long double) plane->values[i] / step + 0.5L) * step;
  if (n == 0 || IS (choices->automatic, "noise"))
    return floor;
  threshold = IS (choices->automatic, "otsu")
      ? otsu (unmasked, n) + (step - 1) / 2
      : mean_plus_sigma (unmasked, n, choices->sigma);
  return MAX (threshold, floor);
}

static gboolean
passes (gint value, gint low, gint high, const Choices *choices)
{
  gboolean inside = low <= value && value <= high;

  if (IS (choices->compare, "above"))
    return value > (IS (choices->automatic, "noise") ? high : low);
  if (IS (choices->compare, "below"))
    return value < low;
  return IS (choices->compare, "inside") ? inside : !inside;
}

static gint
strength (gint value, const Choices *choices)
{
  return IS (choices->compare, "below") ? -value : abs (value);
}

static gboolean
is_peak (const gint *values, const Image *frame, gint x, gint y,
    const Choices *choices)
{
  gint radius = (gint) choices->peak_radius, width = (gint) frame->width;
  gssize here = (gssize) y * width + x;

  for (gint v = MAX (0, y - radius);
       v <= MIN ((gint) frame->height - 1, y + radius); v++) {
    for (gint u = MAX (0, x - radius); u <= MIN (width - 1, x + radius); u++) {
      gssize there = (gssize) v * width + u;
      gint lead;

      if (there == here || values[there] == LEFT_OUT)
        continue;
      lead =
          strength (values[there], choices) - strength (values[here], choices);
      if (lead > 0 || (lead == 0 && there < here))
        return FALSE;
    }
  }
  return TRUE;
}

static gint
end_of (guint start, guint size, guint limit)
{
  return (gint) (size == 0 ? limit : MIN (start + size, limit));
}

static Plane
make_plane (const Image *frame, const Image *reference, const Image *mask,
    const Choices *choices)
{
  gboolean subtracts = !IS (choices->reference, "none");
  gboolean is_y =
      frame->white > 0 && !subtracts && !IS (choices->channel, "alpha");
  gsize n = (gsize) frame->width * frame->height;
  Plane plane = { g_new0 (gint, n), (gint) frame->width, (gint) frame->height,
    (gint) choices->roi_x, (gint) choices->roi_y,
    end_of (choices->roi_x, choices->roi_width, frame->width),
    subtracts && !reference
        ? 0
        : end_of (choices->roi_y, choices->roi_height, frame->height),
    subtracts && IS (choices->difference, "signed") ? -frame->max : 0,
    frame->max, is_y ? frame->black : 0, is_y ? frame->white : frame->max };

  for (gsize i = 0; i < n; i++) {
    gint x = (gint) (i % frame->width), y = (gint) (i / frame->width);
    gboolean unmasked = x >= plane.left && x < plane.right && y >= plane.top &&
        y < plane.bottom && (!mask || mask->pixels[i][0] != 0);

    plane.values[i] =
        unmasked ? value_at (frame, reference, choices, i) : LEFT_OUT;
  }
  return plane;
}

/* Along x or y, sets each of @cells to @wanted if any within @radius is that. */
static void
spread (guint8 *cells, gint width, gint height, gint radius, gboolean along_x,
    guint8 wanted)
{
  g_autofree guint8 *before = g_memdup2 (cells, (gsize) width * height);
  gint step = along_x ? 1 : width, length = along_x ? width : height;

  for (gint i = 0; i < width * height; i++) {
    gint at = along_x ? i % width : i / width;

    for (gint k = MAX (-radius, -at);
         k <= MIN (radius, length - 1 - at) && cells[i] != wanted; k++)
      cells[i] = before[i + k * step];
  }
}

/* A pixel gets its value back if no square of the radius can cover it without
 * covering a selected one. Such squares may reach beyond the frame. */
static void
close_gaps (
    gint *values, const gint *all_values, const Image *frame, gint radius)
{
  gint width = (gint) frame->width + 2 * radius,
       height = (gint) frame->height + 2 * radius;
  g_autofree guint8 *cells = g_malloc0 ((gsize) width * height);
  gsize n = (gsize) frame->width * frame->height;

#define CELL(i) \
  cells[((i) / frame->width + radius) * width + (i) % frame->width + radius]
  for (gsize i = 0; i < n; i++)
    CELL (i) = values[i] != LEFT_OUT;
  for (guint pass = 0; pass < 4; pass++)
    spread (cells, width, height, radius, pass % 2 == 0, pass < 2);
  for (gsize i = 0; i < n; i++)
    values[i] = CELL (i) ? all_values[i] : LEFT_OUT;
}

static GArray *
select_next (NaiveStream *stream, const Image *frame, const Image *reference,
    const Image *mask, const Choices *choices, gint *threshold)
{
  GArray *selected = g_array_new (FALSE, FALSE, sizeof (NaivePoint));
  gsize n = (gsize) frame->width * frame->height;
  Plane plane = make_plane (frame, reference, mask, choices);
  g_autofree gint *values = plane.values;
  g_autofree gint *all_values = g_new (gint, n);

  stream->was_warming_up =
      IS (choices->background, "running") && stream->n_learnt < 7;
  if (scale_of (choices) > 1)
    naive_make_q8 (&plane, choices, stream);
  for (gsize i = 0; stream->was_warming_up && i < n; i++)
    values[i] = LEFT_OUT;
  if (!IS (choices->automatic, "none"))
    *threshold = choose_threshold (&plane, choices);
  else
    *threshold = frame->bits ? 0 : in_scale (choices->threshold, choices);

  for (gsize i = 0; i < n; i++) {
    gboolean by_noise = stream->noise && IS (choices->automatic, "noise");
    gint high = by_noise ? threshold_at (stream->noise[i], choices)
                         : in_scale (choices->threshold_high, choices);

    all_values[i] = frame->bits && values[i] != LEFT_OUT ? 1 : values[i];
    if (frame->bits ? values[i] != 1
                    : !passes (values[i], by_noise ? -high : *threshold, high,
                          choices) ||
                !naive_passes_gate (frame, i, choices))
      values[i] = LEFT_OUT;
  }
  if (choices->close_radius > 0)
    close_gaps (values, all_values, frame, (gint) choices->close_radius);
  for (gsize i = 0; i < n; i++) {
    NaivePoint point = { i % frame->width, i / frame->width, values[i] };

    if (values[i] != LEFT_OUT &&
        is_peak (values, frame, point.x, point.y, choices))
      g_array_append_val (selected, point);
  }
  return selected;
}

GArray *
naive_select_next (NaiveStream *stream, const Image *frame,
    const Image *reference, const Image *mask, const Choices *choices,
    gint *threshold)
{
  g_autoptr (Image) rgb_frame = naive_convert_for_gate (frame, choices);
  g_autoptr (Image) rgb_reference = naive_convert_for_gate (reference, choices);

  return select_next (stream, rgb_frame ? rgb_frame : frame,
      rgb_reference ? rgb_reference : reference, mask, choices, threshold);
}

GArray *
naive_select (const Image *frame, const Image *reference, const Image *mask,
    const Choices *choices, gint *threshold)
{
  g_auto (NaiveStream) stream = { 0 };

  return naive_select_next (
      &stream, frame, reference, mask, choices, threshold);
}

void
naive_stream_clear (NaiveStream *stream)
{
  g_free (stream->noise);
  g_free (stream->background);
  g_free (stream->deviation);
  *stream = (NaiveStream){ 0 };
}

void
naive_check_noise (const NaiveStream *stream, const Choices *choices,
    Answer answer, const guint32 *noise)
{
  const NaivePoint *points = answer.points;

  if (!IS (choices->automatic, "noise")) {
    g_assert_null (noise);
    return;
  }
  for (guint i = 0; i < answer.stored; i++)
    g_assert_cmpint (noise[i], ==,
        stream->noise[(gsize) points[i].y * stream->width + points[i].x]);
}

int
by_position (const void *first, const void *second)
{
  const NaivePoint *a = first, *b = second;

  return a->y != b->y ? a->y - b->y : a->x - b->x;
}

static gint
by_strength (gconstpointer first, gconstpointer second, gpointer choices)
{
  const NaivePoint *a = first, *b = second;
  gint lead = strength (b->value, choices) - strength (a->value, choices);

  return lead ? lead : by_position (a, b);
}

void
naive_check (
    GArray *selected, gint threshold, const Choices *choices, Answer answer)
{
  g_autoptr (GArray) expected = g_array_copy (selected);
  g_autofree NaivePoint *found = NULL;
  guint stored = choices->max_points < 0
      ? selected->len
      : MIN (selected->len, (guint) choices->max_points);
  gboolean any_subset = IS (choices->method, "append");

  g_assert_cmpint (answer.threshold, ==, threshold);
  g_assert_cmpuint (answer.total, ==, selected->len);
  g_assert_cmpuint (answer.stored, ==, stored);
  if (stored == 0)
    return;

  found = g_memdup2 (answer.points, stored * sizeof *found);
  if (any_subset)
    qsort (found, stored, sizeof *found, by_position);
  if (IS (choices->method, "strongest")) {
    g_array_sort_with_data (expected, by_strength, (gpointer) choices);
    g_array_set_size (expected, stored);
    g_array_sort (expected, by_position);
  }
  for (guint i = 0, at = 0; i < stored; i++, at++) {
    const NaivePoint *points = (const NaivePoint *) expected->data;

    while (any_subset && at < expected->len &&
        by_position (&points[at], &found[i]) < 0)
      at++;
    g_assert_cmpuint (at, <, expected->len);
    g_assert_cmpuint (found[i].x, ==, points[at].x);
    g_assert_cmpuint (found[i].y, ==, points[at].y);
    g_assert_cmpint (found[i].value, ==, points[at].value);
  }
}

#define ONE_IN(n) (g_rand_int_range (rand, 0, n) == 0)
#define UP_TO(n) g_rand_int_range (rand, 0, (gint) (n) + 1)

void
draw_rule (Choices *choices, GRand *rand, const Image *like, gboolean has_alpha)
{
  do
    choices->channel = channels[UP_TO (like->rgb || like->bits ? 9 : 2)];
  while (IS (choices->channel, "alpha") && !has_alpha && !like->bits);
  if (has_alpha && ONE_IN (6))
    choices->channel = "alpha";
  choices->reference = references[like->bits || ONE_IN (3) ? 0 : UP_TO (2)];
  choices->difference = differences[UP_TO (1)];
}

static gint
draw_threshold (GRand *rand, gint max)
{
  const gint edges[] = { G_MININT, -max - 1, -max, -1, 0, 1, max - 1, max,
    max + 1, G_MAXINT };

  if (ONE_IN (6))
    return edges[UP_TO (G_N_ELEMENTS (edges) - 1)];
  return ONE_IN (2) ? max / 2 : UP_TO (max) - (ONE_IN (5) ? max / 2 : 0);
}

void
draw_numbers (Choices *choices, GRand *rand, const Image *like)
{
  choices->threshold = draw_threshold (rand, like->max);
  choices->threshold_high =
      ONE_IN (2) ? like->max - like->max / 8 : draw_threshold (rand, like->max);
  choices->compare = compares[ONE_IN (2) ? 0 : UP_TO (3)];
  choices->method = methods[UP_TO (2)];
  choices->automatic = automatics[like->bits || ONE_IN (2) ? 0 : UP_TO (2)];
  choices->sigma = (UP_TO (400) - 100) / 100.0;
  choices->floor = ONE_IN (2) ? 0 : draw_threshold (rand, like->max);
  choices->peak_radius = ONE_IN (4) ? UP_TO (ONE_IN (4) ? 40 : 4) : 0;
  choices->close_radius =
      ONE_IN (6) && like->width < 5000 && like->height < 5000
      ? UP_TO (ONE_IN (4) ? 64 : 4)
      : 0;
  choices->roi_x = ONE_IN (4) ? UP_TO (like->width) : 0;
  choices->roi_y = ONE_IN (4) ? UP_TO (like->height) : 0;
  choices->roi_width = ONE_IN (4) ? UP_TO (like->width) : 0;
  choices->roi_height = ONE_IN (4) ? UP_TO (like->height) : 0;
}

void
draw_q8_numbers (Choices *choices, GRand *rand, const Image *like)
{
  const gdouble floors[] = { 0, 0.5, 0.5, 3.3, 65535 };

  choices->tile_size = ONE_IN (4) ? 16 + UP_TO (240) : 16 + UP_TO (20);
  choices->background_frames =
      ONE_IN (8) ? 65536 : 1 + UP_TO (ONE_IN (2) ? 8 : 70);
  choices->noise_floor = floors[UP_TO (G_N_ELEMENTS (floors) - 1)];
  if (IS (choices->background, "none"))
    return;
  if (!ONE_IN (4))
    choices->threshold = UP_TO (like->max / 16) - like->max / 64;
  if (!ONE_IN (4))
    choices->floor = ONE_IN (2) ? 0 : UP_TO (like->max / 32);
  if (ONE_IN (3))
    return;
  choices->automatic = "noise";
  choices->sigma = ONE_IN (16) ? 1000 : UP_TO (400) / 100.0;
}

void
draw_gate (Choices *choices, GRand *rand)
{
  /* Primary colours lie exactly on multiples of 60 degrees. */
  gint step = ONE_IN (2) ? 240 : 1;

  choices->hue_min = ONE_IN (6) ? 0 : UP_TO (1440 / step) * step / 4.0;
  choices->hue_max = ONE_IN (6) ? 360 : UP_TO (1440 / step) * step / 4.0;
  choices->saturation_min = ONE_IN (2) ? 0 : ONE_IN (8) ? 255 : UP_TO (200);
}

gint
draw_cap (GRand *rand, guint total)
{
  const gint caps[] = { -1, 0, 1, MAX ((gint) total - 1, 0), (gint) total,
    (gint) total + 1, UP_TO (total), UP_TO (total), 65536, 1 << 28 };

  return caps[UP_TO (G_N_ELEMENTS (caps) - 1)];
}

gdouble
draw_density (GRand *rand)
{
  const gdouble densities[] = { 0, 0.0005, 0.01, 0.01, 0.1, 0.5, 0.95, 1 };

  return densities[UP_TO (G_N_ELEMENTS (densities) - 1)];
}

gchar *
describe_choices (const Choices *choices)
{
  gchar reals[4][G_ASCII_DTOSTR_BUF_SIZE];

#define REAL(i, field) \
  g_ascii_formatd (reals[i], sizeof *reals, "%g", choices->field)
  return g_strdup_printf (
      "threshold=%d threshold-high=%d compare=%s channel=%s max-points=%d "
      "method=%s reference=%s difference=%s auto-threshold=%s sigma=%s "
      "auto-threshold-floor=%d peak-radius=%u roi-x=%u roi-y=%u roi-width=%u "
      "roi-height=%u smooth=%u background=%s tile-size=%u "
      "background-frames=%u noise-floor=%s hue-min=%s hue-max=%s "
      "saturation-min=%u close-radius=%u",
      choices->threshold, choices->threshold_high, choices->compare,
      choices->channel, choices->max_points, choices->method,
      choices->reference, choices->difference, choices->automatic,
      REAL (0, sigma), choices->floor, choices->peak_radius, choices->roi_x,
      choices->roi_y, choices->roi_width, choices->roi_height, choices->smooth,
      choices->background, choices->tile_size, choices->background_frames,
      REAL (1, noise_floor), REAL (2, hue_min), REAL (3, hue_max),
      choices->saturation_min, choices->close_radius);
}
