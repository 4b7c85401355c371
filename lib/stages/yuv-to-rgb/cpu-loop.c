/* Compiled once for each instruction set, with PXL_YUV_LOOP naming the
 * function. */
#include "cpu-loop.h"

#include "cpu/load-samples.h"

/* The pixels that are converted at a time. */
#define SPAN 1024u
/* The most pixels of a row that share a sample. */
#define MAX_SHARING 4u

/* Gives each of @n pixels from (x, y) on its sample, which it may share with
 * its neighbours. @to has room for those before and after that share them too,
 * and the result is the place of the first pixel. */
static const guint16 *
load_component (const PxlYuvConversion *conversion, guint c,
    const guint8 *plane, guint x, guint y, gsize n, guint16 *restrict to)
{
  const PxlYuvSamples *samples = &conversion->samples[c];
  gsize n_samples = ((n - 1 + samples->x_phase) >> samples->x_shift) + 1;
  guint16 shared[SPAN / 2 + 1];

  load_samples (&conversion->layout,
      plane + pxl_yuv_offset_bytes (samples, x, y), samples->step_bytes,
      n_samples, samples->x_shift ? shared : to);
  if (samples->x_shift == 1)
    for (gsize i = 0; i < n_samples; i++)
      to[2 * i] = to[2 * i + 1] = shared[i];
  else if (samples->x_shift > 1)
    for (gsize i = 0; i < n_samples; i++)
      for (gsize k = 0; k < (gsize) 1 << samples->x_shift; k++)
        to[(i << samples->x_shift) + k] = shared[i];
  return to + samples->x_phase;
}

PXL_INLINE void
store_sample (guint8 *row, gsize sample_bytes, gsize i, gint32 sample)
{
  if (sample_bytes == 1)
    row[i] = (guint8) sample;
  else
    ((guint16 *) row)[i] = (guint16) sample;
}

PXL_INLINE void
convert_span (const PxlYuvConversion *conversion, gsize sample_bytes,
    const guint16 *const *found, gsize n, guint8 *restrict red,
    guint8 *restrict green, guint8 *restrict blue)
{
  const PxlColourMatrix matrix = conversion->matrix;
  const gint32 max =
      sample_bytes == 1 ? G_MAXUINT8 : (gint32) conversion->layout.max;
  const guint16 *y = found[0], *u = found[1], *v = found[2];

  for (gsize i = 0; i < n; i++) {
    gint32 pixel[] = { y[i], u[i], v[i] };

    pxl_yuv_to_rgb (&matrix, max, pixel);
    store_sample (red, sample_bytes, i, pixel[0]);
    store_sample (green, sample_bytes, i, pixel[1]);
    store_sample (blue, sample_bytes, i, pixel[2]);
  }
}

void
PXL_YUV_LOOP (const PxlYuvConversion *conversion, const guint8 *const *planes,
    guint y, guint8 *rgb)
{
  const gsize sample_bytes = conversion->layout.sample_bytes,
              plane_bytes = conversion->rgb_plane_bytes;
  guint16 store[4][SPAN + 8 * MAX_SHARING] __attribute__ ((aligned (64)));

  for (guint x = 0; x < conversion->width; x += SPAN) {
    gsize n = MIN (conversion->width - x, SPAN);
    guint8 *to =
        rgb + (gsize) y * conversion->rgb_stride_bytes + x * sample_bytes;
    const guint16 *found[3];

    for (guint c = 0; c < 3; c++)
      found[c] = load_component (conversion, c, planes[c], x, y, n, store[c]);
    if (sample_bytes == 1)
      convert_span (
          conversion, 1, found, n, to, to + plane_bytes, to + 2 * plane_bytes);
    else
      convert_span (
          conversion, 2, found, n, to, to + plane_bytes, to + 2 * plane_bytes);
    if (conversion->n_components == 4) {
      const guint16 *alpha =
          load_component (conversion, 3, planes[3], x, y, n, store[3]);

      for (gsize i = 0; i < n; i++)
        store_sample (to + 3 * plane_bytes, sample_bytes, i, alpha[i]);
    }
  }
}
