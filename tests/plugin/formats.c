/* Every format and layout that the element takes, and those that it refuses. */
#include <string.h>

#include "formats.h"

GstSample *
sample_of (const Image *image, GstVideoFormat format, GRand *rand)
{
  g_autoptr (GstBuffer) buffer = video_frame (image, format, rand);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, gst_video_format_to_string (format), "width", G_TYPE_INT,
      image->width, "height", G_TYPE_INT, image->height, NULL);

  return gst_sample_new (buffer, caps, NULL, NULL);
}

Image *
random_image (
    const GstVideoFormatInfo *format, guint width, guint height, GRand *rand)
{
  Image *image = image_new (width, height, (1 << format->depth[0]) - 1,
      GST_VIDEO_FORMAT_INFO_IS_RGB (format));

  image_scatter (image, rand, g_rand_boolean (rand) ? 0.5 : draw_density (rand),
      g_rand_boolean (rand) ? 0 : 3);
  return image;
}

void
expect_selection (GstPixelListResult *result, const Image *image,
    const Image *reference, const Choices *choices)
{
  gint threshold;
  g_autoptr (GArray) selected =
      naive_select (image, reference, NULL, choices, &threshold);

  g_assert_cmpuint (gst_pixel_list_result_get_width (result), ==, image->width);
  g_assert_cmpuint (
      gst_pixel_list_result_get_height (result), ==, image->height);
  naive_check (selected, threshold, choices, answer_of (result));
}

/* With @vary, the rule and all other settings are drawn as well. */
static void
check_stream (const gchar *backend, const GstVideoFormatInfo *format,
    gboolean vary, GRand *rand)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  guint width = (guint) g_rand_int_range (rand, 1, 500);
  guint height = (guint) g_rand_int_range (rand, 1, 24);
  g_autoptr (Image) fixed = random_image (format, width, height, rand);
  g_autoptr (GstSample) fixed_sample = sample_of (fixed, format->format, rand);
  g_autoptr (Image) previous = NULL;
  Choices choices = DEFAULT_CHOICES;

  rig_set_caps (rig, "video/x-raw,format=%s,width=%u,height=%u", format->name,
      width, height);
  choices.threshold = fixed->max / 2;
  if (vary)
    draw_rule (&choices, rand, fixed, has_alpha (format));
  g_object_set (rig->list, "reference-sample", fixed_sample, NULL);

  for (guint i = 0; i < 5; i++) {
    Image *image = random_image (format, width, height, rand);
    g_autoptr (Image) mask = image_new (width, height, 1, FALSE);
    g_autoptr (GstSample) mask_sample = NULL;
    g_autoptr (GstPixelListResult) result = NULL;
    g_autoptr (GArray) selected = NULL;
    g_autofree gchar *properties = NULL;
    gint threshold;

    if (vary)
      draw_numbers (&choices, rand, image);
    if (vary && i % 2) {
      image_scatter (mask, rand, 0.7, 0);
      mask_sample = sample_of (mask, GST_VIDEO_FORMAT_GRAY8, NULL);
    }
    selected = naive_select (image,
        g_str_equal (choices.reference, "fixed") ? fixed : previous,
        mask_sample ? mask : NULL, &choices, &threshold);
    choices.max_points = draw_cap (rand, selected->len);
    properties = describe_choices (&choices);
    g_debug ("%s %ux%u %s", format->name, width, height, properties);
    rig_set (rig, properties);
    g_object_set (rig->list, "mask-sample", mask_sample, NULL);
    result =
        rig_result (rig, video_frame (image, format->format, i ? rand : NULL));
    naive_check (selected, threshold, &choices, answer_of (result));
    g_assert_cmpint (!!(gst_pixel_list_result_get_flags (result) &
                         GST_PIXEL_LIST_FLAG_OVERFLOW),
        ==,
        choices.max_points > 0 && selected->len > (guint) choices.max_points);
    g_clear_pointer (&previous, image_free);
    previous = image;
  }
}

static void
every_format_matches_the_reference (const gchar *backend)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (20);

  for (guint i = 0; i < formats->len; i++)
    check_stream (backend, formats->pdata[i], FALSE, rand);
}

static void
random_properties_match_the_reference (const gchar *backend)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (21);

  gboolean on_cpu = g_str_equal (backend, "cpu");

  /* On OpenCL each round builds programs of its own. */
  for (guint i = 0; i < rounds (on_cpu ? 2 * formats->len : 4); i++)
    check_stream (backend, formats->pdata[(on_cpu ? i : i * 7) % formats->len],
        TRUE, rand);
}

static GstBuffer *
with_layout (
    GstBuffer *buffer, guint width, guint height, gsize offset, gint stride)
{
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_GRAY8, width,
      height, 1, (gsize[GST_VIDEO_MAX_PLANES]){ offset },
      (gint[GST_VIDEO_MAX_PLANES]){ stride });
  return buffer;
}

GstBuffer *
with_crop (GstBuffer *buffer, guint x, guint y, guint width, guint height)
{
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  crop->x = x;
  crop->y = y;
  crop->width = width;
  crop->height = height;
  return buffer;
}

Image *
unpack_crop (
    GstBuffer *buffer, GstVideoInfo *info, const GstVideoCropMeta *crop)
{
  const GstVideoFormatInfo *format = info->finfo;
  Image *image = image_new (crop->width, crop->height,
      (1 << format->depth[0]) - 1, GST_VIDEO_FORMAT_INFO_IS_RGB (format));
  g_autofree guint16 *row = g_new (guint16, 4 * (gsize) info->width + 16);
  gint black[4], range[4];
  GstVideoFrame frame;

  g_assert_true (gst_video_frame_map (&frame, info, buffer, GST_MAP_READ));
  for (guint y = 0; y < crop->height; y++) {
    format->unpack_func (format,
        GST_VIDEO_INFO_IS_INTERLACED (info) ? GST_VIDEO_PACK_FLAG_INTERLACED
                                            : 0,
        row, frame.data, frame.info.stride, 0, (gint) (crop->y + y),
        info->width);
    for (guint i = 0; i < 4 * crop->width; i++)
      image->pixels[y * crop->width + i / 4][(i + 3) % 4] = image->max == 255
          ? ((guint8 *) row)[4 * crop->x + i]
          : row[4 * crop->x + i] >> (16 - format->depth[0]);
  }
  gst_video_frame_unmap (&frame);
  if (!image->rgb) {
    gst_video_color_range_offsets (
        info->colorimetry.range, format, black, range);
    gst_video_color_matrix_get_Kr_Kb (
        info->colorimetry.matrix, &image->kr, &image->kb);
    image->black = black[0];
    image->white = black[0] + range[0];
    image->chroma_range = range[1];
  }
  return image;
}

static void
stride_and_offset_come_from_the_meta (const gchar *backend)
{
  const gsize layouts[][2] = { { 0, 8 }, { 0, 5 }, { 16, 64 } };
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);

  rig_set_gray8 (rig, 5, 3);
  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    gsize offset = layouts[i][0], stride = layouts[i][1],
          size = offset + 2 * stride + 5;
    GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

    gst_buffer_memset (buffer, 0, 255, size);
    for (gsize y = 0; y < 3; y++)
      gst_buffer_memset (buffer, offset + y * stride, 0, y == 2 ? 4 : 5);
    rig_expect (
        rig, with_layout (buffer, 5, 3, offset, (gint) stride), "4,2=255");
  }
}

#define BYTES(text) gst_buffer_new_memdup (text, sizeof (text) - 1)

static void
sixteen_bits_agree_at_the_limits (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);

  for (guint big = 0; big < 2; big++) {
    g_autoptr (GstBuffer) frame = big ? BYTES ("\0\x0a\0\x0b\x80\0\xff\xff")
                                      : BYTES ("\x0a\0\x0b\0\0\x80\xff\xff");

    rig_set_caps (rig, "video/x-raw,format=GRAY16_%s,width=4,height=1",
        big ? "BE" : "LE");
    rig_set (rig, "threshold=10");
    rig_expect (rig, gst_buffer_copy (frame), "1,0=11 2,0=32768 3,0=65535");
    rig_set (rig, "threshold=65534");
    rig_expect (rig, gst_buffer_copy (frame), "3,0=65535");
    rig_set (rig, "threshold=65535");
    rig_expect (rig, gst_buffer_copy (frame), "");
  }
}

static void
limited_range_is_never_stretched (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=%s threshold=234", backend);
  g_autoptr (GstBuffer) frame = BYTES ("\xeb\x10..\x10\x10..\x80\x80..");

  rig_set_caps (rig, "video/x-raw,format=NV12,width=2,height=2");
  rig_expect (rig, gst_buffer_copy (frame), "0,0=235");
  rig_set (rig, "threshold=15");
  rig_expect (rig, gst_buffer_copy (frame), "0,0=235 1,0=16 0,1=16 1,1=16");
}

static void
bayer_is_read_as_grey (const gchar *backend)
{
  const gchar *const orders[] = { "rggb", "bggr", "grbg", "gbrg" };
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);

  rig_set_caps (rig, "video/x-bayer,format=rggb,width=2,height=2");
  rig_expect (rig, BYTES ("\0\xc8\xff\xff\x80\0\xff\xff"), "1,0=200 0,1=128");
  for (gsize i = 0; i < G_N_ELEMENTS (orders); i++) {
    /* As aravissrc sends them. */
    rig_set_caps (rig, "video/x-bayer,format=%s16,width=1,height=2", orders[i]);
    rig_expect (rig, BYTES ("\xfe\xff..\0\x01.."), "0,0=65534 0,1=256");
  }
  rig_set_caps (rig, "video/x-bayer,format=bggr12le,width=1,height=2");
  rig_expect (rig, BYTES ("\xff\x0f......\0\x01......"), "0,0=4095 0,1=256");
  rig_set_caps (rig, "video/x-bayer,format=gbrg10be,width=1,height=2");
  rig_expect (rig, BYTES ("\x03\xff......\0\x01......"), "0,0=1023");
}

/* As v4l2src attaches it. */
static void
a_video_meta_without_planes_is_passed_over (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);
  GstBuffer *frame = gray8_frame (8, 4, 1, 5, 3, 200);

  gst_buffer_add_video_meta_full (frame, 0, GST_VIDEO_FORMAT_ENCODED, 8, 4, 0,
      (gsize[GST_VIDEO_MAX_PLANES]){ 0 }, (gint[GST_VIDEO_MAX_PLANES]){ 0 });
  rig_set_caps (rig, "video/x-bayer,format=rggb,width=8,height=4");
  rig_expect (rig, frame, "5,3=200");
}

/* Cameras pad their rows and say so only by the size of the buffer. */
static void
the_size_of_a_bayer_buffer_gives_its_stride (const gchar *backend)
{
  static const struct
  {
    const gchar *format;
    guint width, sample_bytes, stride, spare_bytes;
  } cases[] = {
    { "rggb", 1456, 1, 1472, 0 },
    { "rggb", 1456, 1, 1456, 0 },
    { "bggr", 1442, 1, 1442, 0 },
    { "bggr", 1442, 1, 1444, 0 },
    /* The buffer is rounded up to whole pages. */
    { "rggb", 1456, 1, 1504, 2048 },
    { "rggb12le", 1442, 2, 2884, 0 },
    { "rggb12le", 1442, 2, 2888, 0 },
    { "rggb12le", 1442, 2, 2944, 0 },
  };
  const guint height = 1088;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig =
        rig_new ("pixellist backend=%s ! pixellistblobs", backend);
    gsize stride = cases[i].stride, step = cases[i].sample_bytes;
    GstBuffer *frame =
        gray8_frame (cases[i].stride * height + cases[i].spare_bytes, 1, 0);
    g_autoptr (GstPixelListResult) result = NULL;
    const GstPixelListBlob *blobs;
    guint n;

    for (gsize k = 0; k < 16; k++)
      gst_buffer_memset (
          frame, (500 + k / 4) * stride + (700 + k % 4) * step, 200, 1);
    rig_set_caps (rig, "video/x-bayer,format=%s,width=%u,height=%u",
        cases[i].format, cases[i].width, height);
    result = rig_result (rig, frame);
    blobs = gst_pixel_list_result_get_blobs (result, &n);
    g_assert_cmpuint (n, ==, 1);
    g_assert_true (blobs->x == 701.5 && blobs->y == 501.5);
    rig_expect_error (rig, gray8_frame (3000 * height + 7, 1, 0),
        "how the rows are padded", NULL);
  }
}

static void
bit_masks_follow_padding_and_order (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist name=list backend=%s compare=below channel=red", backend);

  rig_set_caps (rig, "video/x-bitmask,width=10,height=2,bit-order=msb");
  rig_expect (rig, BYTES ("\x80\x7f\x01\x80"), "0,0=1 9,0=1 7,1=1 8,1=1");
  rig_set_caps (rig, "video/x-bitmask,width=10,height=2,bit-order=lsb");
  rig_expect (rig, BYTES ("\x80\x7f\x01\x80"), "7,0=1 8,0=1 9,0=1 0,1=1");
  rig_expect_error (rig, BYTES ("12345"), "has 5 bytes", "need 4", NULL);
  rig_expect_error (rig, BYTES ("123"), "has 3 bytes", "need 4", NULL);
  rig_set (rig, "auto-threshold=otsu");
  rig_expect_error (rig, BYTES ("1234"), "auto-threshold", NULL);
  rig_set (rig, "auto-threshold=none reference=previous");
  rig_expect_error (rig, BYTES ("1234"), "reference=none", NULL);
}

static void
buffers_that_are_too_small_are_refused (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);

  rig_set_gray8 (rig, 8, 8);
  rig_expect_error (
      rig, gray8_frame (63, 1, 0), "has 63 bytes", "need 64", NULL);
  rig_expect_error (rig, gst_buffer_new (), "has 0 bytes", NULL);
  rig_expect_error (rig, with_layout (gray8_frame (8, 8, 0), 8, 8, 0, 4096),
      "video meta", NULL);
  rig_expect_error (
      rig, with_layout (gray8_frame (8, 8, 0), 8, 8, 1, 8), "offset 1", NULL);
  rig_expect_error (rig,
      with_layout (gray8_frame (8, 8, 0), 8, 8, G_MAXSIZE, 8), "offset", NULL);
  rig_expect_error (rig, with_layout (gray8_frame (8, 8, 0), 8, 8, 56, -8),
      "stride of -8", NULL);
  rig_expect_error (
      rig, with_layout (gray8_frame (8, 8, 0), 4, 4, 0, 8), "4x4", "8x8", NULL);
  rig_expect_error (
      rig, with_crop (gray8_frame (8, 8, 0), 5, 0, 4, 4), "crop meta", NULL);
  rig_expect (rig, gray8_frame (8, 8, 1, 7, 7, 255), "7,7=255");
}

static void
frames_past_the_limits_are_refused (const gchar *backend)
{
  const gchar *const caps[] = { "video/x-raw,format=GRAY8,width=65536,height=1",
    "video/x-raw,format=GRAY8,width=65535,height=32769",
    "video/x-raw,format=ARGB64,width=65535,height=65535",
    "video/x-bitmask,bit-order=msb,width=8,height=2000000000" };
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);

  for (gsize i = 0; i < G_N_ELEMENTS (caps); i++) {
    rig_set_caps (rig, "%s", caps[i]);
    rig_expect_error (rig, gray8_frame (8, 8, 0), "past the limit", NULL);
  }
}

static void
crop_meta_gives_the_frame (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=%s", backend);
  g_autoptr (GstSample) sample = NULL;
  GstPixelListMeta *meta;
  gdouble x, y;

  rig_set_gray8 (rig, 6, 4);
  sample = rig_process (rig,
      with_crop (
          with_layout (gray8_frame (16, 8, 3, 2, 2, 255, 4, 3, 200, 9, 2, 255),
              16, 8, 0, 16),
          3, 2, 6, 4));
  meta = gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample));
  assert_points (meta->result, "1,1=200");
  g_assert_cmpuint (gst_pixel_list_result_get_width (meta->result), ==, 6);
  gst_pixel_list_meta_map_point (meta, 1, 1, &x, &y);
  g_assert_true (x == 1 && y == 1);
}

static void
gaps_and_interlaced_frames_get_lists (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=%s reference=previous", backend);
  GstBuffer *gap = gst_buffer_new ();

  rig_set_caps (rig,
      "video/x-raw,format=GRAY8,width=8,height=4,interlace-mode=interleaved");
  rig_expect (rig, gray8_frame (8, 4, 1, 0, 0, 255), "");
  GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
  rig_expect (rig, gap, "");
  /* videorate marks its repeats as gaps, and they have pixels. */
  gap = gray8_frame (8, 4, 1, 5, 3, 200);
  GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
  rig_expect (rig, gap, "0,0=255 5,3=200");
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (every_format_matches_the_reference);
  ADD_BOTH (random_properties_match_the_reference);
  ADD_BOTH (stride_and_offset_come_from_the_meta);
  ADD_BOTH (sixteen_bits_agree_at_the_limits);
  ADD_BOTH (limited_range_is_never_stretched);
  ADD_BOTH (bayer_is_read_as_grey);
  ADD_BOTH (a_video_meta_without_planes_is_passed_over);
  ADD_BOTH (the_size_of_a_bayer_buffer_gives_its_stride);
  ADD_BOTH (bit_masks_follow_padding_and_order);
  ADD_BOTH (buffers_that_are_too_small_are_refused);
  ADD_BOTH (frames_past_the_limits_are_refused);
  ADD_BOTH (crop_meta_gives_the_frame);
  ADD_BOTH (gaps_and_interlaced_frames_get_lists);
  add_colour_tests ();
  add_list_tests ();
  add_reader_tests ();
  add_field_tests ();
  return rig_run ();
}
