/* Fuzzes caps, video metas, crop metas and regions. A frame that is accepted is
 * scanned, in an allocation of exactly its size. */
#include <string.h>

#include "cpu/cpu.h"
#include "frames/input.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

typedef struct
{
  const guint8 *next, *end;
} Dice;

static guint
roll (Dice *dice)
{
  return dice->next < dice->end ? *dice->next++ : 0;
}

/* Mostly small, sometimes at the edge of a type. */
static guint64
roll_number (Dice *dice)
{
  const guint64 edges[] = { 400, 65535, G_MAXINT32, G_MAXUINT32, G_MAXUINT64 };
  guint first = roll (dice);

  return first < 246 ? first % 64 : edges[first % 5] - 8 + roll (dice) % 16;
}

static GstCaps *
roll_caps (Dice *dice)
{
  static GstCaps *all;
  GstCaps *caps;
  guint index;

  if (!all)
    all = gst_caps_normalize (
        gst_caps_merge (pxl_formats_raw_caps (PXL_CHANNEL_MAX),
            pxl_formats_other_caps (PXL_CHANNEL_MAX)));
  index = roll (dice) * 256;
  index += roll (dice);
  caps = gst_caps_copy_nth (all, index % gst_caps_get_size (all));
  gst_caps_set_simple (caps, "width", G_TYPE_INT, (gint) roll_number (dice),
      "height", G_TYPE_INT, (gint) roll_number (dice), NULL);
  if (roll (dice) % 4 == 0)
    gst_caps_set_simple (
        caps, "interlace-mode", G_TYPE_STRING, "interleaved", NULL);
  return caps;
}

static GstBuffer *
roll_buffer (Dice *dice, const PxlStream *stream)
{
  gsize size = roll (dice) % 2 ? MIN (stream->info.size, 1 << 16)
                               : roll (dice) * (gsize) roll (dice);
  GstBuffer *buffer = size
      ? gst_buffer_new_wrapped (memset (g_malloc (size), 200, size), size)
      : gst_buffer_new ();
  guint parts = roll (dice);

  if (parts & 1) {
    GstVideoMeta *meta =
        gst_buffer_add_video_meta (buffer, 0, stream->info.finfo->format, 1, 1);

    meta->width = parts & 8 ? (guint) roll_number (dice) : stream->shape.width;
    meta->height =
        parts & 16 ? (guint) roll_number (dice) : stream->shape.height;
    for (guint p = 0; p < meta->n_planes; p++) {
      meta->offset[p] = roll_number (dice);
      meta->stride[p] = (gint) (roll_number (dice) * (parts & 32 ? 8 : 1));
    }
  }
  if (parts & 2) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    crop->x = (guint) roll_number (dice);
    crop->y = (guint) roll_number (dice);
    crop->width = (guint) roll_number (dice);
    crop->height = (guint) roll_number (dice);
  }
  if (parts & 4)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  Dice dice = { data, data + size };
  g_autoptr (PxlEngine) engine = pxl_cpu_engine_new (NULL, NULL);
  g_autoptr (GstCaps) caps = NULL;
  g_autoptr (GstBuffer) buffer = NULL;
  g_auto (PxlInput) input = { 0 };
  PxlSettings settings = {
    .max_points = -1, .tile_size = 16, .background_frames = 2, .hue_max = 360
  };
  gboolean with_gate = roll (&dice) % 2;
  PxlStream stream;

  gst_init (NULL, NULL);
  caps = roll_caps (&dice);
  if (!pxl_stream_from_caps (&stream, caps, NULL))
    return 0;
  buffer = roll_buffer (&dice, &stream);
  if (!pxl_input_locate (&input, &stream, buffer, NULL) ||
      (with_gate && !pxl_input_add_chroma (&input, NULL)) ||
      !pxl_input_map (&input, NULL))
    return 0;
  settings.channel = roll (&dice) % 10;
  settings.reference = roll (&dice) % 2;
  settings.auto_threshold =
      roll (&dice) % 8 == 7 ? PXL_AUTO_OTSU : PXL_AUTO_NONE;
  settings.saturation_min = (guint) with_gate;
  settings.smooth = roll (&dice) % 3;
  settings.background = roll (&dice) % 3;
  settings.peak_radius = roll (&dice) % 3;
  settings.roi_x = (guint) roll_number (&dice);
  settings.roi_y = (guint) roll_number (&dice);
  settings.roi_width = (guint) roll_number (&dice);
  settings.roi_height = (guint) roll_number (&dice);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (PxlJob) job =
        pxl_engine_submit (engine, &input.frame, &settings, NULL);
    const PxlPoint *points;

    if (!job)
      continue;
    pxl_job_read_points (job, &points, NULL);
    for (guint p = 0; p < pxl_job_read_header (job, NULL)->stored; p++)
      g_assert_true (points[p].x < input.frame.shape.width &&
          points[p].y < input.frame.shape.height);
  }
  return 0;
}
