/* interlace-mode=alternate, where each buffer is one field. */
#include "formats.h"

#define WIDTH 40
#define FIELD_CAPS                                           \
  "video/x-raw(format:Interlaced),interlace-mode=alternate," \
  "format=%s,width=%u,height=%u"

typedef enum
{
  NO_META,
  META_OF_FRAME,
  META_OF_FIELD,
  N_META_KINDS,
} MetaKind;

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY8,
  GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_A420, GST_VIDEO_FORMAT_UYVY };

static GstVideoInfo
field_info (GstVideoFormat format, guint frame_height)
{
  GstVideoInfo info;

  g_assert_true (gst_video_info_set_interlaced_format (
      &info, format, GST_VIDEO_INTERLACE_MODE_ALTERNATE, WIDTH, frame_height));
  return info;
}

/* Takes @rows, a progressive frame without a meta, and lays it out as GStreamer
 * lays out a field of @info. */
static GstBuffer *
as_field (GstBuffer *rows, GstVideoInfo *info, MetaKind kind)
{
  guint height = (guint) (info->height + 1) / 2;
  GstBuffer *field = gst_buffer_new_allocate (NULL, info->size, NULL);
  GstVideoInfo from_info, to_info;
  GstVideoFrame from, to;

  gst_video_info_set_format (&from_info, info->finfo->format, WIDTH, height);
  to_info = *info;
  to_info.height = (gint) height;
  to_info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  gst_buffer_memset (field, 0, 255, info->size);
  g_assert_true (gst_video_frame_map (&from, &from_info, rows, GST_MAP_READ));
  g_assert_true (gst_video_frame_map (&to, &to_info, field, GST_MAP_WRITE));
  g_assert_true (gst_video_frame_copy (&to, &from));
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  gst_buffer_unref (rows);
  if (kind != NO_META)
    gst_buffer_add_video_meta_full (field, 0, info->finfo->format, WIDTH,
        kind == META_OF_FRAME ? (guint) info->height : height,
        info->finfo->n_planes, info->offset, info->stride);
  GST_BUFFER_FLAG_SET (field, GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
  return field;
}

static void
check_field (Rig *rig, GstVideoInfo *info, MetaKind kind, gboolean is_cropped,
    GRand *rand)
{
  const GstVideoFormatInfo *format = info->finfo;
  guint rows = (guint) (info->height + 1) / 2;
  GstVideoCropMeta view = { .width = WIDTH, .height = rows };
  g_autoptr (Image) whole = random_image (format, WIDTH, rows, rand);
  GstBuffer *buffer = video_frame (whole, format->format, NULL);
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (Image) image = NULL;
  g_autofree gchar *properties = NULL;
  Choices choices = DEFAULT_CHOICES;
  GstVideoInfo progressive;

  if (is_cropped)
    view =
        (GstVideoCropMeta){ .x = 3, .y = 1, .width = 30, .height = rows - 1 };
  gst_video_info_set_format (&progressive, format->format, WIDTH, rows);
  image = unpack_crop (buffer, &progressive, &view);
  buffer = as_field (buffer, info, kind);
  if (is_cropped && kind == META_OF_FIELD)
    with_crop (buffer, view.x, view.y, view.width, view.height);
  else if (is_cropped)
    with_crop (buffer, view.x, 2, view.width, (guint) info->height - 2);
  choices.threshold = 30;
  choices.saturation_min = GST_VIDEO_FORMAT_INFO_IS_GRAY (format) ? 0 : 150;
  properties = describe_choices (&choices);
  rig_set (rig, properties);
  result = rig_result (rig, buffer);
  expect_selection (result, image, NULL, &choices);
}

static void
a_field_is_a_frame_of_its_own (const gchar *backend)
{
  g_autoptr (GRand) rand = seeded_rand (27);

  for (gsize f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);

    for (guint height = 1; height <= 10; height++) {
      GstVideoInfo info = field_info (formats[f], height);

      rig_set_caps (rig, FIELD_CAPS, info.finfo->name, WIDTH, height);
      for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
        g_debug ("%s, height %u, meta %d", info.finfo->name, height, kind);
        check_field (rig, &info, kind, FALSE, rand);
        if (height > 2)
          check_field (rig, &info, kind, TRUE, rand);
      }
    }
  }
}

/* Five rows, which are black but for one pixel in the last. */
static GstBuffer *
spot_field (GstVideoInfo *info, MetaKind kind)
{
  g_autoptr (Image) image = image_new (WIDTH, 5, 255, FALSE);

  for (guint i = 0; i < WIDTH * 5; i++)
    image->pixels[i][1] = image->pixels[i][2] = 128;
  image->pixels[4 * WIDTH + 20][0] = 255;
  return as_field (video_frame (image, info->finfo->format, NULL), info, kind);
}

static void
a_field_is_a_mask_for_fields (void)
{
  GstVideoInfo info = field_info (GST_VIDEO_FORMAT_NV12, 9);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

  for (guint i = 0; i < 2 * N_META_KINDS; i++) {
    g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=cpu");
    g_autoptr (GstBuffer) buffer = spot_field (&info, i / 2);
    g_autoptr (GstSample) mask = NULL;
    guint cut = i % 2, scale = i / 2 == META_OF_FIELD ? 1 : 2;

    if (cut)
      with_crop (buffer, 0, scale, WIDTH, 4 * scale);
    mask = gst_sample_new (buffer, caps, NULL, NULL);
    g_object_set (rig->list, "mask-sample", mask, NULL);
    rig_set_caps (rig, FIELD_CAPS, "GRAY8", WIDTH, 9 - 2 * cut);
    rig_expect (rig, flat_frame (WIDTH, 5, 200, (gsize) 5 * WIDTH),
        cut ? "20,3=200" : "20,4=200");
  }
}

static void
the_overlay_draws_within_a_field (void)
{
  GstVideoInfo info = field_info (GST_VIDEO_FORMAT_GRAY8, 9);

  for (guint i = 0; i < 2 * N_META_KINDS && have_element ("pixellistoverlay");
       i++) {
    g_autoptr (Rig) rig = rig_new (
        "pixellist backend=cpu ! pixellistblobs ! pixellistoverlay text=false");
    GstBuffer *buffer = spot_field (&info, i / 2);
    guint scale = i / 2 == META_OF_FIELD ? 1 : 2;
    g_autoptr (GstSample) sample = NULL;
    guint8 rows[9][WIDTH];

    /* The rows after the field are not the overlay's to touch. */
    buffer = gst_buffer_append (buffer, gray8_frame (WIDTH, 4, 0));
    if (i % 2)
      with_crop (buffer, 2, scale, WIDTH - 2, 4 * scale);
    rig_set_caps (rig, FIELD_CAPS, "GRAY8", WIDTH, 9);
    sample = rig_process (rig, buffer);
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, rows, sizeof rows);
    /* The spot's 255 shows through its point's tint. */
    g_assert_cmpuint (rows[4][20], >, 220);
    g_assert_cmpuint (rows[4][20], <, 245);
    for (guint p = 5 * WIDTH; p < sizeof rows; p++)
      g_assert_cmpuint (rows[p / WIDTH][p % WIDTH], ==, 0);
  }
}

static void
the_finder_reads_a_field (void)
{
  GstVideoInfo info = field_info (GST_VIDEO_FORMAT_NV12, 9);
  g_autoptr (GstBuffer) buffer = spot_field (&info, NO_META);
  g_autoptr (GstStructure) properties =
      gst_structure_new_from_string ("finder,backend=cpu");
  g_autoptr (GstPixelListFinder) finder =
      gst_pixel_list_finder_new (properties, NULL);
  g_autoptr (GstPixelListResult) result = NULL;
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
  result = gst_pixel_list_finder_find (finder, map.data, &info, NULL);
  gst_buffer_unmap (buffer, &map);
  assert_points (result, "20,4=255");
  g_assert_cmpuint (gst_pixel_list_result_get_height (result), ==, 5);
}

/* The top fields show one still spot and the bottom fields another. */
static void
fields_are_compared_with_those_of_their_parity (const gchar *backend)
{
  const gchar *const settings[] = { "reference=previous",
    "background=running threshold=50" };

  for (gsize s = 0; s < G_N_ELEMENTS (settings); s++) {
    g_autoptr (Rig) rig =
        rig_new ("pixellist backend=%s %s", backend, settings[s]);
    guint n_unready = s == 0 ? 2 : 14;

    rig_set_caps (rig, FIELD_CAPS, "GRAY8", WIDTH, 8);
    for (guint i = 0; i < 20; i++) {
      GstBuffer *field =
          gray8_frame (WIDTH, 4, i < 19 ? 1 : 2, 3, i % 2, 255, 9, 3, 255);
      g_autoptr (GstPixelListResult) result = NULL;

      GST_BUFFER_FLAG_SET (field,
          i % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
      result = rig_result (rig, field);
      g_assert_cmpint (gst_pixel_list_result_get_flags (result), ==,
          i < n_unready ? GST_PIXEL_LIST_FLAG_NO_REFERENCE : 0);
      g_assert_cmpuint (gst_pixel_list_result_get_total (result), ==, i == 19);
    }
  }
}

static void
unsound_fields_are_refused (void)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=cpu");
  GstVideoInfo info = field_info (GST_VIDEO_FORMAT_GRAY8, 9);

  rig_set_caps (rig, FIELD_CAPS, "GRAY8", WIDTH, 9);
  rig_expect_error (
      rig, gray8_frame (WIDTH, 4, 0), "has 160 bytes", "need 200", NULL);
  for (MetaKind kind = 0; kind < N_META_KINDS; kind++)
    rig_expect_error (rig, with_crop (spot_field (&info, kind), 0, 4, WIDTH, 8),
        "holds 40x5", "crop meta", NULL);
  rig_set_caps (rig,
      "video/x-raw,interlace-mode=alternate,format=GRAY8,width=8,height=8");
  rig_expect_error (rig, gray8_frame (8, 4, 0), "format:Interlaced", NULL);
}

void
add_field_tests (void)
{
  ADD_BOTH (a_field_is_a_frame_of_its_own);
  ADD_BOTH (fields_are_compared_with_those_of_their_parity);
  ADD_ONCE (a_field_is_a_mask_for_fields);
  ADD_ONCE (the_overlay_draws_within_a_field);
  ADD_ONCE (the_finder_reads_a_field);
  ADD_ONCE (unsound_fields_are_refused);
}
