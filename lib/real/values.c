#include "values.h"

#include <math.h>

/* One row's R, G and B. A channel that reads one component has only the
 * first. */
typedef struct
{
  gdouble *of[3];
} Components;

static gdouble
luma (gdouble red, gdouble green, gdouble blue)
{
  return 0.299 * red + 0.587 * green + 0.114 * blue;
}

/* Grey stands for all three colours. For an @image that is grey, colour gives
 * its luma. */
static void
read_components (const PxlArray *array, const PxlArray *image,
    PxlChannel channel, guint y, Components row)
{
  gboolean is_grey = array->n_channels == 1;

  if (channel >= PXL_CHANNEL_RED && channel <= PXL_CHANNEL_ALPHA) {
    pxl_array_read_row (array,
        MIN (channel - PXL_CHANNEL_RED, array->n_channels - 1), y, row.of[0]);
    return;
  }
  for (guint c = 0; c < (is_grey && image->n_channels == 1 ? 1 : 3); c++)
    pxl_array_read_row (array, is_grey ? 0 : c, y, row.of[c]);
  for (gsize x = 0; !is_grey && image->n_channels == 1 && x < image->width; x++)
    row.of[0][x] = luma (row.of[0][x], row.of[1][x], row.of[2][x]);
}

static gdouble
reduce_pixel (PxlChannel channel, const gdouble rgb[3])
{
  guint first =
      channel >= PXL_CHANNEL_RED_EXCESS ? channel - PXL_CHANNEL_RED_EXCESS : 0;
  gdouble a = rgb[first], b = rgb[(first + 1) % 3], c = rgb[(first + 2) % 3];
  gdouble larger = MAX (b, c), smaller = MIN (b, c);

  if (!isfinite (a) || !isfinite (b) || !isfinite (c))
    return NAN;
  if (channel == PXL_CHANNEL_LUMA)
    return luma (a, b, c);
  if (channel == PXL_CHANNEL_MIN)
    return MIN (a, smaller);
  return channel == PXL_CHANNEL_MAX ? MAX (a, larger) : MAX (a - larger, 0);
}

static guint
count_components (const PxlArray *image, PxlChannel channel)
{
  return image->n_channels == 1 ||
          (channel >= PXL_CHANNEL_RED && channel <= PXL_CHANNEL_ALPHA)
      ? 1
      : 3;
}

/* Leaves the values in the first component. */
static void
reduce (const PxlArray *image, PxlChannel channel, Components row)
{
  if (count_components (image, channel) == 3)
    for (gsize x = 0; x < image->width; x++)
      row.of[0][x] = reduce_pixel (
          channel, (gdouble[]){ row.of[0][x], row.of[1][x], row.of[2][x] });
}

static void
subtract (const PxlArray *image, const PxlSettings *settings, Components now,
    Components then)
{
  if (settings->difference == PXL_DIFFERENCE_ABSOLUTE) {
    for (guint c = 0; c < count_components (image, settings->channel); c++)
      for (gsize x = 0; x < image->width; x++)
        now.of[c][x] = fabs (now.of[c][x] - then.of[c][x]);
    reduce (image, settings->channel, now);
    return;
  }
  reduce (image, settings->channel, now);
  reduce (image, settings->channel, then);
  for (gsize x = 0; x < image->width; x++)
    now.of[0][x] -= then.of[0][x];
}

static void
blank_out_masked (const PxlArray *array, guint y, gdouble *values)
{
  gsize width = array && array->masked ? array->width : 0;

  for (gsize x = 0; x < width; x++)
    values[x] = array->masked[y * width + x] ? NAN : values[x];
}

void
pxl_real_values_read (const PxlArray *image, const PxlArray *reference,
    const PxlSettings *settings, gdouble *values)
{
  gsize width = image->width;
  g_autofree gdouble *spare = g_new0 (gdouble, 5 * width);
  Components then = { { spare + 2 * width, spare + 3 * width,
      spare + 4 * width } };

  for (guint y = 0; y < image->height; y++, values += width) {
    Components now = { { values, spare, spare + width } };

    read_components (image, image, settings->channel, y, now);
    if (reference) {
      read_components (reference, image, settings->channel, y, then);
      subtract (image, settings, now, then);
    } else {
      reduce (image, settings->channel, now);
    }
    for (gsize x = 0; x < width; x++)
      values[x] = fabs (values[x]) <= G_MAXDOUBLE ? values[x] : NAN;
    blank_out_masked (image, y, values);
    blank_out_masked (reference, y, values);
  }
}
