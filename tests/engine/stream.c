#include "stream.h"

#include <string.h>

#define SAMPLES(bytes, step, big_endian, shift, max)            \
  {                                                             \
    PXL_PACKING_SAMPLES, bytes, step, big_endian, shift, max, 0 \
  }

const PxlFormat formats[] = {
  { SAMPLES (1, 1, 0, 0, 255), .n_planes = 1 },
  { SAMPLES (1, 3, 0, 0, 255), TRUE, FALSE, 1, { 0 }, { 0, 1, 2 } },
  { SAMPLES (2, 2, 0, 0, 65535), .n_planes = 1 },
  { { PXL_PACKING_BITS_MSB, 1, 1, 0, 0, 255, 0 }, .n_planes = 1 },
  { SAMPLES (1, 4, 0, 0, 255), TRUE, TRUE, 1, { 0 }, { 3, 2, 1, 0 } },
  { SAMPLES (2, 8, 1, 0, 65535), TRUE, TRUE, 1, { 0 }, { 0, 2, 4, 6 } },
  { SAMPLES (1, 1, 0, 0, 255), TRUE, FALSE, 3, { 2, 0, 1 }, { 0 } },
  { SAMPLES (2, 2, 0, 6, 1023), .n_planes = 1 },
  { SAMPLES (1, 2, 0, 0, 255), .n_planes = 1, .offset_bytes = { 1 } },
  { { PXL_PACKING_BITS_LSB, 1, 1, 0, 0, 255, 0 }, .n_planes = 1 },
  { SAMPLES (1, 3, 0, 0, 255), TRUE, FALSE, 1, { 0 }, { 2, 1, 0 } },
  { SAMPLES (2, 2, 1, 0, 4095), .n_planes = 1 },
  { SAMPLES (1, 4, 0, 0, 255), TRUE, FALSE, 1, { 0 }, { 0, 1, 2 } },
  { SAMPLES (2, 8, 0, 0, 65535), TRUE, TRUE, 1, { 0 }, { 2, 4, 6, 0 } },
  { SAMPLES (1, 4, 0, 0, 255), FALSE, TRUE, 1, { 0 }, { 1, 0, 0, 0 } },
};

void
clear_rig (Rig *rig)
{
  g_clear_pointer (&rig->kept_jobs, g_ptr_array_unref);
  g_clear_pointer (&rig->engine, pxl_engine_free);
  g_clear_pointer (&rig->rand, g_rand_free);
  naive_stream_clear (&rig->naive);
}

/* A device gives its first few uncapped lists room for the whole frame, and
 * those work just as capped ones do. While they are kept, all further ones
 * grow. */
static void
make_lists_grow (Rig *rig)
{
  g_autoptr (Image) image = image_for (GRAY8, 1, 1);
  Rig filler = *rig;

  filler.rand = seeded_rand (0);
  filler.choices.max_points = -1;
  rig->kept_jobs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) pxl_job_free);
  for (guint i = 0; i < N_WHOLE_LISTS; i++)
    g_ptr_array_add (rig->kept_jobs, submit_image (&filler, image));
  g_rand_free (filler.rand);
}

gboolean
open_rig (Rig *rig, const gchar *set, guint group_size, guint seed)
{
  *rig = (Rig){ .engine = open_engine (set, group_size),
    .format = GRAY8,
    .rand = seeded_rand (seed),
    .choices = DEFAULT_CHOICES };
  if (rig->engine && !set)
    make_lists_grow (rig);
  return rig->engine != NULL;
}

Image *
image_for (const PxlFormat *format, guint width, guint height)
{
  return image_new (width, height,
      format->layout.packing ? 1 : (gint) format->layout.max, format->has_rgb);
}

/* Writes the samples and leaves all other bits as they are. */
static void
write_pixels (const Image *image, const PxlFrame *frame)
{
  const PxlFormat *format = &frame->shape.format;
  const PxlLayout *layout = &format->layout;

  for (gsize i = 0; i < (gsize) image->width * image->height; i++) {
    gsize x = i % image->width, y = i / image->width;

    for (guint c = 0; c < 4; c++) {
      const PxlPlane *plane = &frame->planes[format->plane[c]];
      guint8 *row = (guint8 *) plane->data + y * plane->stride_bytes;
      guint stored = (guint) image->pixels[i][c] << layout->shift |
          ~(layout->max << layout->shift);
      gsize at = x * layout->step_bytes + format->offset_bytes[c];

      if (c > 0 && !(c == 3 ? format->has_alpha : format->has_rgb))
        continue;
      g_assert (plane->data);
      if (image->bits) {
        guint bit = layout->packing == PXL_PACKING_BITS_MSB ? 7 - x % 8 : x % 8;

        row[x / 8] = (row[x / 8] & ~(1u << bit)) | image->pixels[i][0] << bit;
      } else if (layout->sample_bytes == 1) {
        row[at] = (guint8) stored;
      } else {
        row[at] = (guint8) (layout->big_endian ? stored >> 8 : stored);
        row[at + 1] = (guint8) (layout->big_endian ? stored : stored >> 8);
      }
    }
  }
}

static GBytes *
pack_reference (const Image *image, const PxlShape *shape)
{
  gsize size = pxl_shape_packed_bytes (shape);
  guint8 *data = g_malloc0 (size);
  PxlFrame frame = pxl_frame_packed (shape, data);

  write_pixels (image, &frame);
  return g_bytes_new_take (data, size);
}

static GBytes *
pack_mask (const Image *mask)
{
  gsize row_words = (mask->width + 31) / 32;
  guint32 *words = g_new0 (guint32, row_words * mask->height);

  for (gsize y = 0; y < mask->height; y++)
    for (gsize x = 0; x < mask->width; x++)
      if (mask->pixels[y * mask->width + x][0])
        words[y * row_words + x / 32] |= 1u << x % 32;
  return g_bytes_new_take (words, row_words * mask->height * sizeof *words);
}

/* Each plane is an allocation that ends with its last pixel, at a random
 * stride and alignment, with white in all padding. It is freed at once. */
PxlJob *
submit_image (Rig *rig, const Image *image)
{
  PxlFrame frame = { .shape = { *rig->format, image->width, image->height } };
  PxlSettings settings = settings_for (&rig->choices);
  g_autoptr (GPtrArray) memory = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GBytes) reference = NULL;
  g_autoptr (GBytes) mask = rig->mask ? pack_mask (rig->mask) : NULL;
  g_autoptr (GError) error = NULL;
  gsize row_bytes = pxl_shape_row_bytes (&frame.shape);
  PxlJob *job;

  for (guint p = 0; p < rig->format->n_planes; p++) {
    gsize offset = (gsize) g_rand_int_range (rig->rand, 0, 3);
    gsize stride = g_rand_boolean (rig->rand)
        ? (row_bytes + 15) / 16 * 16
        : row_bytes + (gsize) g_rand_int_range (rig->rand, 0, 9);
    gsize size = offset + stride * (image->height - 1) + row_bytes;
    guint8 *data = memset (g_malloc (size), 255, size);

    g_ptr_array_add (memory, data);
    frame.planes[p] =
        (PxlPlane){ .data = data + offset, .stride_bytes = stride };
  }
  write_pixels (image, &frame);
  if (rig->reference && settings.reference == PXL_REFERENCE_FIXED)
    reference = pack_reference (rig->reference, &frame.shape);
  settings.fixed_reference = reference;
  settings.mask = mask;
  if (rig->choices.taps) {
    settings.filter = &rig->filter;
    settings.smooth = 0;
  }
  settings.n_threads = (guint) g_rand_int_range (rig->rand, 0, 6);
  job = pxl_engine_submit (rig->engine, &frame, &settings, &error);
  g_assert_no_error (error);
  return job;
}

Answer
read_job (PxlJob *job)
{
  g_autoptr (GError) error = NULL;
  const PxlPoint *points = NULL;
  const PxlHeader *header = pxl_job_read_header (job, &error);

  g_assert_no_error (error);
  pxl_job_read_points (job, &points, &error);
  g_assert_no_error (error);
  return (Answer){ header->total, header->stored, header->threshold, points };
}

gint
check_image (Rig *rig, const Image *image)
{
  gint threshold;
  g_autoptr (GArray) selected = naive_select_next (
      &rig->naive, image, rig->reference, rig->mask, &rig->choices, &threshold);
  g_autoptr (PxlJob) job = NULL;
  g_autofree gchar *text = NULL;
  const guint32 *noise;

  if (rig->draw_cap)
    rig->choices.max_points = draw_cap (rig->rand, selected->len);
  text = describe_choices (&rig->choices);
  g_debug ("format %d %ux%u %s", (gint) (rig->format - formats), image->width,
      image->height, text);
  job = submit_image (rig, image);
  g_assert_cmpint (job->no_reference, ==,
      rig->naive.was_warming_up ||
          (!rig->reference &&
              g_str_equal (rig->choices.reference, "previous")));
  naive_check (selected, threshold, &rig->choices, read_job (job));
  g_assert_true (pxl_job_read_noise (job, &noise, NULL));
  naive_check_noise (&rig->naive, &rig->choices, read_job (job), noise);
  return threshold;
}

void
draw_format_and_rule (Rig *rig, guint index)
{
  g_autoptr (GRand) rand = seeded_rand (1000 + index);
  g_autoptr (Image) like = NULL;

  rig->format = &formats[index % G_N_ELEMENTS (formats)];
  like = image_for (rig->format, 1, 1);
  draw_rule (&rig->choices, rand, like, rig->format->has_alpha);
}
