/* Everything else that reads a format: each channel, references, masks, the
 * overlay and the finder. */
#include "formats.h"

#define WIDTH 70
#define HEIGHT 9

static void
set_format (Rig *rig, const GstVideoFormatInfo *format)
{
  g_debug ("%s", format->name);
  rig_set_caps (rig, "video/x-raw,format=%s,width=%u,height=%u", format->name,
      WIDTH, HEIGHT);
}

/* Two cropped frames, with each of the first @n_references kinds of
 * reference. */
static void
check_channel (const gchar *backend, const GstVideoFormatInfo *format,
    const gchar *channel, guint n_references, GRand *rand)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=%s", backend);
  const GstVideoCropMeta crop = { .x = 3, .y = 1, .width = 65, .height = 7 };
  g_autoptr (Image) fixed =
      random_image (format, crop.width, crop.height, rand);
  g_autoptr (GstSample) fixed_sample = sample_of (fixed, format->format, rand);
  Choices choices = DEFAULT_CHOICES;
  GstVideoInfo info;

  gst_video_info_set_format (&info, format->format, WIDTH, HEIGHT);
  set_format (rig, format);
  g_object_set (rig->list, "reference-sample", fixed_sample, NULL);
  choices.channel = channel;
  choices.threshold = fixed->max / 8;
  for (guint r = 0; r < n_references; r++) {
    g_autoptr (Image) previous = NULL;
    g_autofree gchar *properties = NULL;

    choices.reference = references[r];
    properties = describe_choices (&choices);
    rig_set (rig, properties);
    for (guint i = 0; i < 2; i++) {
      g_autoptr (Image) whole = random_image (format, WIDTH, HEIGHT, rand);
      GstBuffer *buffer = video_frame (whole, format->format, i ? rand : NULL);
      Image *image = unpack_crop (buffer, &info, &crop);
      g_autoptr (GstPixelListResult) result = rig_result (
          rig, with_crop (buffer, crop.x, crop.y, crop.width, crop.height));

      expect_selection (result, image,
          g_str_equal (choices.reference, "fixed") ? fixed : previous,
          &choices);
      g_clear_pointer (&previous, image_free);
      previous = image;
    }
  }
}

static void
every_component_is_read_with_every_reference (void)
{
  const gchar *const rgb[] = { "red", "green", "blue" };
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (23);

  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];

    if (GST_VIDEO_FORMAT_INFO_IS_RGB (format))
      for (gsize c = 0; c < G_N_ELEMENTS (rgb); c++)
        check_channel ("cpu", format, rgb[c], 3, rand);
    else
      check_channel ("cpu", format, "max", 3, rand);
    if (has_alpha (format))
      check_channel ("cpu", format, "alpha", 3, rand);
  }
}

/* These share the programs for grey. References need further ones, so only
 * 8-bit formats get those. */
static void
a_plane_of_alpha_reaches_the_device (const gchar *backend)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (24);

  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];

    if (has_alpha (format) && format->n_planes > 1)
      check_channel (
          backend, format, "alpha", format->depth[0] == 8 ? 3 : 1, rand);
  }
}

/* Opaque and without colour, and black but for a white pixel at (@x, @y). */
static Image *
spot_image (const GstVideoFormatInfo *format, guint x, guint y)
{
  gint max = (1 << format->depth[0]) - 1;
  Image *image =
      image_new (WIDTH, HEIGHT, max, GST_VIDEO_FORMAT_INFO_IS_RGB (format));

  image_light (image, x, y, max);
  for (guint i = 0; i < WIDTH * HEIGHT; i++) {
    if (!image->rgb)
      image->pixels[i][1] = image->pixels[i][2] = (guint16) ((max + 1) / 2);
    image->pixels[i][3] = (guint16) max;
  }
  return image;
}

static void
every_format_is_a_mask (void)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=cpu");
  g_autoptr (Image) frame = image_new (WIDTH, HEIGHT, 255, FALSE);

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    frame->pixels[i][0] = 200;
  rig_set_gray8 (rig, WIDTH, HEIGHT);
  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];
    g_autoptr (Image) mask = spot_image (format, i % WIDTH, i % HEIGHT);
    g_autoptr (GstSample) sample = sample_of (mask, format->format, NULL);
    g_autofree gchar *expected =
        g_strdup_printf ("%u,%u=200", i % WIDTH, i % HEIGHT);

    g_debug ("%s", format->name);
    g_object_set (rig->list, "mask-sample", sample, NULL);
    rig_expect (
        rig, video_frame (frame, GST_VIDEO_FORMAT_GRAY8, NULL), expected);
  }
}

/* A reference of the other colour model is converted to the frames' format. */
static void
every_colour_format_takes_a_converted_reference (void)
{
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");

  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];
    const GstVideoFormatInfo *other = gst_video_format_get_info (
        GST_VIDEO_FORMAT_INFO_IS_RGB (format) ? GST_VIDEO_FORMAT_Y444
                                              : GST_VIDEO_FORMAT_RGB);
    g_autoptr (Image) frame = spot_image (format, 5, 2);
    g_autoptr (Image) reference = spot_image (other, 40, 7);
    g_autoptr (GstSample) sample = sample_of (reference, other->format, NULL);
    g_autoptr (GstPixelListResult) result = NULL;
    g_autoptr (Rig) rig = NULL;
    const GstPixelListPoint *points;

    if (GST_VIDEO_FORMAT_INFO_IS_GRAY (format))
      continue;
    rig = rig_new ("pixellist name=list backend=cpu reference=fixed "
                   "method=ordered threshold=%d",
        frame->max / 4 * 3);
    g_object_set (rig->list, "reference-sample", sample, NULL);
    set_format (rig, format);
    result = rig_result (rig, video_frame (frame, format->format, NULL));
    points = gst_pixel_list_result_get_points (result, NULL);
    g_assert_cmpuint (gst_pixel_list_result_get_total (result), ==, 2);
    g_assert_true (points[0].x == 5 && points[0].y == 2);
    g_assert_true (points[1].x == 40 && points[1].y == 7);
  }
}

static void
the_overlay_draws_on_every_format (void)
{
  const GstVideoCropMeta all = { .width = WIDTH, .height = HEIGHT };
  g_autoptr (GPtrArray) formats = NULL;
  g_autoptr (GRand) rand = seeded_rand (25);

  if (!have_element ("pixellistoverlay"))
    return;
  formats = list_raw_formats ("pixellistoverlay");
  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];
    g_autoptr (Image) image = spot_image (format, 8, 4);
    g_autoptr (Rig) rig = rig_new (
        "pixellist backend=cpu threshold=%d ! pixellistoverlay text=false "
        "stretch=never",
        image->max / 2);
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (Image) drawn = NULL;
    GstVideoInfo info;

    /* Away from the point are dark pixels, which must stay as they are. */
    for (guint p = 0; p < WIDTH * HEIGHT; p++)
      if (p % WIDTH >= 24)
        image->pixels[p][0] = (guint16) g_rand_int_range (rand, 0, 100);
    gst_video_info_set_format (&info, format->format, WIDTH, HEIGHT);
    set_format (rig, format);
    sample = rig_process (rig, video_frame (image, format->format, rand));
    drawn = unpack_crop (gst_sample_get_buffer (sample), &info, &all);
    /* The point is tinted green, which takes from its red and its luma. */
    g_assert_cmpfloat (drawn->pixels[4 * WIDTH + 8][0], <, 0.95 * image->max);
    g_assert_cmpint (
        drawn->pixels[4 * WIDTH + 8][image->rgb], >, image->max / 2);
    for (guint p = 0; p < WIDTH * HEIGHT; p++)
      for (guint c = 0; p % WIDTH >= 24 && c < format->n_components; c++)
        g_assert_cmpint (drawn->pixels[p][c], ==, image->pixels[p][c]);
  }
}

/* The frame has two dim levels, which become black and white within the crop.
 * All else stays as it is. */
static void
the_overlay_stretches_every_format (void)
{
  const GstVideoCropMeta all = { .width = WIDTH, .height = HEIGHT };
  g_autoptr (GPtrArray) formats = NULL;
  g_autoptr (GRand) rand = seeded_rand (27);

  if (!have_element ("pixellistoverlay"))
    return;
  formats = list_raw_formats ("pixellistoverlay");
  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];
    g_autoptr (Image) image = spot_image (format, 0, 0);
    g_autoptr (Rig) rig = rig_new (
        "pixellist backend=cpu threshold=%d ! pixellistoverlay text=false",
        image->max);
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (Image) drawn = NULL;
    guint n_values = image->rgb ? 3 : 1;
    GstVideoInfo info;

    for (guint p = 0; p < WIDTH * HEIGHT; p++)
      for (guint c = 0; c < n_values; c++)
        image->pixels[p][c] = p % WIDTH < 50 ? 20 : 50;
    set_format (rig, format);
    sample = rig_process (rig,
        with_crop (video_frame (image, format->format, rand), 3, 1, 65, 7));
    gst_video_info_from_caps (&info, gst_sample_get_caps (sample));
    drawn = unpack_crop (gst_sample_get_buffer (sample), &info, &all);
    for (guint p = 0; p < WIDTH * HEIGHT; p++) {
      guint x = p % WIDTH, y = p / WIDTH;
      gboolean is_visible = x >= 3 && x < 68 && y >= 1 && y < 8;
      gint stretched = x < 50 ? drawn->black
          : image->rgb        ? image->max
                              : drawn->white;

      for (guint c = 0; c < format->n_components; c++)
        g_assert_cmpint (drawn->pixels[p][c], ==,
            is_visible && c < n_values ? stretched : image->pixels[p][c]);
    }
  }
}

/* With the gate, so that every plane has to be within the size that the finder
 * works out. */
static void
the_finder_reads_every_format (void)
{
  const GstVideoCropMeta all = { .width = WIDTH, .height = HEIGHT };
  g_autoptr (GPtrArray) formats = list_raw_formats ("pixellist");
  g_autoptr (GRand) rand = seeded_rand (26);

  for (guint i = 0; i < formats->len; i++) {
    const GstVideoFormatInfo *format = formats->pdata[i];
    g_autoptr (Image) packed = random_image (format, WIDTH, HEIGHT, rand);
    g_autoptr (GstBuffer) buffer = video_frame (packed, format->format, NULL);
    g_autoptr (GstStructure) properties = NULL;
    g_autoptr (GstPixelListFinder) finder = NULL;
    g_autoptr (GstPixelListResult) result = NULL;
    g_autoptr (Image) image = NULL;
    g_autoptr (GError) error = NULL;
    Choices choices = DEFAULT_CHOICES;
    GstVideoInfo info;
    GstMapInfo map;

    choices.threshold = packed->max / 8;
    choices.saturation_min = GST_VIDEO_FORMAT_INFO_IS_GRAY (format) ? 0 : 60;
    properties = gst_structure_new ("finder", "backend", G_TYPE_STRING, "cpu",
        "threshold", G_TYPE_INT, choices.threshold, "saturation-min",
        G_TYPE_UINT, choices.saturation_min, NULL);
    finder = gst_pixel_list_finder_new (properties, &error);
    g_assert_no_error (error);
    gst_video_info_set_format (&info, format->format, WIDTH, HEIGHT);
    image = unpack_crop (buffer, &info, &all);
    g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ));
    result = gst_pixel_list_finder_find (finder, map.data, &info, &error);
    gst_buffer_unmap (buffer, &map);
    g_assert_no_error (error);
    expect_selection (result, image, NULL, &choices);
  }
}

/* The last pixel of an odd row has its V after the row's own bytes. */
static void
a_pair_that_is_cut_short_is_not_unpacked (void)
{
  g_autoptr (GstBuffer) buffer = flat_frame (12, 1, 255, 12);
  g_autoptr (GstCaps) caps =
      gst_caps_from_string ("video/x-raw,format=v216,width=3,height=1");
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (Rig) masked = rig_new ("pixellist name=list backend=cpu");
  g_autoptr (Rig) drawn = NULL;

  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_v216, 3, 1, 1,
      (gsize[GST_VIDEO_MAX_PLANES]){ 0 }, (gint[GST_VIDEO_MAX_PLANES]){ 12 });
  sample = gst_sample_new (buffer, caps, NULL, NULL);
  g_object_set (masked->list, "mask-sample", sample, NULL);
  rig_set_gray8 (masked, 3, 1);
  rig_expect_error (masked, gray8_frame (4, 1, 0), "whole pair", NULL);
  if (!have_element ("pixellistoverlay"))
    return;
  drawn = rig_new ("pixellist backend=cpu ! pixellistoverlay");
  rig_set_caps (drawn, "video/x-raw,format=v216,width=3,height=1");
  rig_expect_error (drawn, gst_buffer_copy (buffer), "whole pair", NULL);
}

void
add_reader_tests (void)
{
  ADD_ONCE (every_component_is_read_with_every_reference);
  ADD_OPENCL (a_plane_of_alpha_reaches_the_device);
  ADD_ONCE (every_format_is_a_mask);
  ADD_ONCE (every_colour_format_takes_a_converted_reference);
  ADD_ONCE (the_overlay_draws_on_every_format);
  ADD_ONCE (the_overlay_stretches_every_format);
  ADD_ONCE (the_finder_reads_every_format);
  ADD_ONCE (a_pair_that_is_cut_short_is_not_unpacked);
}
