/* What pixellistoverlay makes of a frame: its stretch, its marks and its
 * caption. The formats test stretches every format. */
#include <math.h>

#include "rig.h"

#define LIST "pixellist name=list backend=cpu "
#define UNMARKED " ! pixellistoverlay points=false blobs=false text=false "
/* It finds nothing. */
#define NO_SPOTS LIST "threshold=65535" UNMARKED

static Image *
flat_image (guint width, guint height, gint max, gint value)
{
  Image *image = image_new (width, height, max, FALSE);

  for (guint i = 0; i < width * height; i++)
    image_light (image, i % width, i / width, value);
  return image;
}

static void
paint (
    Image *image, guint left, guint top, guint width, guint height, gint value)
{
  for (guint i = 0; i < width * height; i++)
    image_light (image, left + i % width, top + i / width, value);
}

/* 64x64 pixels, whose columns rise evenly from @low to @high. */
static Image *
ramp (gint max, gint low, gint high)
{
  Image *image = image_new (64, 64, max, FALSE);

  for (guint x = 0; x < 64; x++)
    paint (image, x, 0, 1, 64, low + (high - low) * (gint) x / 63);
  return image;
}

/* The rows must need no padding. */
static Image *
read_grey (GstSample *sample, const Image *like)
{
  Image *image = image_new (like->width, like->height, like->max, FALSE);
  GstMapInfo map;

  g_assert_true (
      gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  for (gsize i = 0; i < (gsize) like->width * like->height; i++)
    image->pixels[i][0] =
        like->max == 255 ? map.data[i] : GST_READ_UINT16_LE (map.data + 2 * i);
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  return image;
}

/* Takes the grey @image, and returns what comes out. */
static Image *
draw (Rig *rig, Image *image)
{
  g_autoptr (Image) owned = image;
  GstVideoFormat format =
      image->max == 255 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_GRAY16_LE;
  g_autoptr (GstSample) sample = NULL;

  if (rig->n_pushed == 0)
    rig_set_caps (rig, "video/x-raw,format=%s,width=%u,height=%u",
        gst_video_format_to_string (format), image->width, image->height);
  sample = rig_process (rig, video_frame (image, format, NULL));
  g_assert_nonnull (sample);
  return read_grey (sample, owned);
}

static Image *
draw_once (const gchar *line, Image *image)
{
  g_autoptr (Rig) rig = rig_new ("%s", line);

  return draw (rig, image);
}

static gint
value_at (const Image *image, guint x, guint y)
{
  return image->pixels[y * image->width + x][0];
}

/* What comes out in @column of a ramp of 16 bits. */
static gint
draw_ramp (Rig *rig, gint low, gint high, guint column)
{
  g_autoptr (Image) drawn = draw (rig, ramp (65535, low, high));

  return value_at (drawn, column, 0);
}

/* The pixels of at least @least in a rectangle. */
static guint
count_bright (const Image *image, guint left, guint top, guint width,
    guint height, gint least)
{
  guint n = 0;

  for (guint i = 0; i < width * height; i++)
    n += value_at (image, left + i % width, top + i / width) >= least;
  return n;
}

static void
only_dark_or_flat_frames_are_stretched (void)
{
  static const struct
  {
    const gchar *stretch;
    gint max, low, high;
    gboolean is_stretched;
  } cases[] = {
    { "auto", 65535, 0, 1023, TRUE },
    { "auto", 65535, 0, 16383, TRUE },
    { "auto", 65535, 30000, 30315, TRUE },
    { "auto", 255, 0, 63, TRUE },
    { "auto", 255, 10, 90, FALSE },
    { "auto", 255, 100, 163, FALSE },
    { "auto", 65535, 500, 40000, FALSE },
    { "always", 255, 100, 163, TRUE },
    { "always", 255, 100, 100, FALSE },
    { "never", 65535, 0, 1023, FALSE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new (LIST "threshold=%d" UNMARKED "stretch=%s",
        cases[i].max, cases[i].stretch);
    g_autoptr (Image) given = ramp (cases[i].max, cases[i].low, cases[i].high);
    g_autoptr (Image) drawn =
        draw (rig, ramp (cases[i].max, cases[i].low, cases[i].high));

    for (guint x = 0; x < 64; x++) {
      gdouble value = value_at (given, x, 9);

      if (cases[i].is_stretched)
        value = (value - cases[i].low) / (cases[i].high - cases[i].low) *
            cases[i].max;
      g_assert_cmpfloat_with_epsilon (value_at (drawn, x, 9), value, 0.51);
    }
  }
}

static void
hot_and_dead_pixels_do_not_set_the_limits (void)
{
  Image *image = ramp (65535, 1000, 1630);
  g_autoptr (Image) drawn = NULL;

  for (guint i = 0; i < 3; i++) {
    image_light (image, 20 + 5 * i, 20, 65535);
    image_light (image, 20 + 5 * i, 40, 0);
  }
  drawn = draw_once (LIST "threshold=5000" UNMARKED, image);
  g_assert_cmpint (value_at (drawn, 21, 0), ==, 65535 / 3);
}

/* The spot has too few pixels to count in the sample. */
static void
one_small_spot_shows_whether_bright_or_dark (void)
{
  static const struct
  {
    const gchar *line;
    gint spot, shown_spot, shown_background;
  } cases[] = {
    { LIST "threshold=1100" UNMARKED, 1200, 65535, 0 },
    { LIST "threshold=1100 ! pixellistblobs" UNMARKED, 1200, 65535, 0 },
    { LIST "threshold=900 compare=below" UNMARKED, 800, 0, 42598 },
    /* A marker in the dark is plain to see as it is. */
    { LIST "threshold=1100" UNMARKED, 60000, 60000, 1000 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    Image *image = flat_image (400, 300, 65535, 1000);
    g_autoptr (Image) drawn = NULL;

    paint (image, 100, 100, 2, 2, cases[i].spot);
    drawn = draw_once (cases[i].line, image);
    g_assert_cmpint (value_at (drawn, 100, 100), ==, cases[i].shown_spot);
    g_assert_cmpint (value_at (drawn, 0, 0), ==, cases[i].shown_background);
  }
}

static void
the_limits_ignore_jitter_and_follow_a_change (void)
{
  g_autoptr (Rig) rig = rig_new (NO_SPOTS);

  for (gint i = 0; i < 6; i++)
    g_assert_cmpint (draw_ramp (rig, 1000, 1630 + i % 2 * 50, 0), ==, 0);
  g_assert_cmpint (draw_ramp (rig, 1021, 1630, 0), ==, 65535 / 30 + 1);
  /* Column 21 is a third of the way up, and gets back near there by steps. */
  g_assert_cmpint (draw_ramp (rig, 1000, 2260, 21), >, 35000);
  for (gint i = 0; i < 30; i++)
    draw_ramp (rig, 1000, 2260, 21);
  g_assert_cmpfloat_with_epsilon (draw_ramp (rig, 1000, 2260, 21), 23000, 1500);
  /* Another scene gets its limits at once. */
  g_assert_cmpint (draw_ramp (rig, 9000, 9630, 21), ==, 65535 / 3);
}

static void
the_stretch_does_not_flip_on_and_off (void)
{
  g_autoptr (Rig) rig = rig_new (NO_SPOTS);

  /* About the edge of being dark, it stays on. */
  for (gint i = 0; i < 4; i++)
    g_assert_cmpint (draw_ramp (rig, 0, 16000 + i % 2 * 1000, 63), ==, 65535);
  /* A bright frame ends it, and it takes ever longer to come back. */
  for (gint patience = 30; patience <= 60; patience *= 2) {
    g_assert_cmpint (draw_ramp (rig, 0, 50000, 63), ==, 50000);
    for (gint i = 0; i < patience; i++)
      g_assert_cmpint (draw_ramp (rig, 0, 1000, 63), ==, 1000);
    g_assert_cmpint (draw_ramp (rig, 0, 1000, 63), ==, 65535);
  }
}

static void
the_list_and_other_branches_keep_their_values (void)
{
  g_autoptr (Rig) rig = rig_new (
      LIST "threshold=1620 ! tee name=t ! queue ! "
           "appsink name=other async=false sync=false t. ! queue" UNMARKED);
  g_autoptr (GstElement) other =
      gst_bin_get_by_name (GST_BIN (rig->pipeline), "other");
  g_autoptr (Image) drawn = draw (rig, ramp (65535, 1000, 1630));
  g_autoptr (GstSample) sample =
      gst_app_sink_pull_sample (GST_APP_SINK (other));
  g_autoptr (Image) kept = read_grey (sample, drawn);
  GstPixelListMeta *meta =
      gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample));

  g_assert_cmpint (value_at (drawn, 63, 0), ==, 65535);
  g_assert_cmpint (value_at (kept, 63, 0), ==, 1630);
  g_assert_cmpint (
      gst_pixel_list_result_get_points (meta->result, NULL)[0].value, ==, 1630);
}

static void
deep_rgb_that_was_grey_stays_grey (void)
{
  g_autoptr (Rig) rig = rig_new (LIST
      "threshold=65535 ! videoconvert ! video/x-raw,format=ARGB64" UNMARKED);
  g_autoptr (Image) image = ramp (65535, 500, 563);
  g_autoptr (GstSample) sample = NULL;
  guint16 row[64][4];

  rig_set_caps (rig, "video/x-raw,format=GRAY16_LE,width=64,height=64");
  sample =
      rig_process (rig, video_frame (image, GST_VIDEO_FORMAT_GRAY16_LE, NULL));
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, row, sizeof row);
  for (guint c = 1; c < 4; c++)
    g_assert_cmpfloat_with_epsilon (row[21][c], 65535 / 3.0, 1500);
}

/* The caps allow for rows of 64 bytes, and the buffer has rows of 208. */
static void
rows_that_only_the_size_shows_are_heeded (void)
{
  g_autoptr (Rig) rig = rig_new (LIST "threshold=255" UNMARKED);
  GstBuffer *frame = flat_frame (208, 63, 10, (gsize) 208 * 63);
  g_autoptr (GstSample) sample = NULL;
  guint8 rows[63][208];

  gst_buffer_memset (frame, (gsize) 208 * 62, 20, 208);
  rig_set_gray8 (rig, 64, 63);
  sample = rig_process (rig, frame);
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, rows, sizeof rows);
  g_assert_cmpuint (rows[61][63], ==, 0);
  g_assert_cmpuint (rows[62][63], ==, 255);
  g_assert_cmpuint (rows[62][64], ==, 20);
}

/* The frame is mid-grey, so the caption's strip is darker and its letters are
 * lighter. Text that was cut would reach the last column. */
static void
the_caption_fits_any_frame (void)
{
  static const guint sizes[][2] = { { 64, 48 }, { 64, 600 }, { 160, 120 },
    { 320, 240 }, { 2000, 48 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    guint width = sizes[i][0], height = sizes[i][1], top = MAX (12, height / 5);
    Image *image = flat_image (width, height, 255, 128);
    g_autoptr (Image) drawn = NULL;

    paint (image, 0, height - 2, 2, 2, 255);
    drawn = draw_once (LIST
        "threshold=200 ! pixellistblobs ! pixellisttrack ! "
        "pixellistoverlay points=false blobs=false tracks=false",
        image);
    g_assert_cmpuint (count_bright (drawn, 0, 0, width, top, 150), >, 30);
    g_assert_cmpuint (count_bright (drawn, width - 1, 0, 1, top, 129), ==, 0);
    g_assert_cmpuint (count_bright (drawn, 0, top, width, height - top, 128),
        ==, width * (height - top));
  }
}

/* Of 100 places on a circle. */
static guint
count_on_ring (const Image *image, gdouble x, gdouble y, gdouble radius)
{
  guint n = 0;

  for (guint i = 0; i < 100; i++)
    n += value_at (image, (guint) (x + 0.5 + radius * cos (i * G_PI / 50)),
             (guint) (y + 0.5 + radius * sin (i * G_PI / 50))) > 90;
  return n;
}

/* The second of two like spots is saturated. */
static void
a_flagged_blob_has_dashes_and_a_letter (void)
{
  Image *image = flat_image (200, 100, 255, 0);
  g_autoptr (Image) drawn = NULL;

  paint (image, 46, 46, 9, 9, 250);
  paint (image, 146, 46, 9, 9, 255);
  drawn = draw_once (
      LIST "! pixellistblobs aperture=3 ! pixellistoverlay text=false", image);
  g_assert_cmpuint (count_on_ring (drawn, 50, 50, 8.25), ==, 100);
  g_assert_cmpfloat_with_epsilon (count_on_ring (drawn, 150, 50, 9.75), 62, 12);
  g_assert_cmpuint (count_bright (drawn, 55, 25, 20, 15, 128), ==, 0);
  g_assert_cmpuint (count_bright (drawn, 155, 25, 20, 15, 128), >, 8);
}

static void
a_large_blob_gets_its_box (void)
{
  Image *image = flat_image (200, 100, 255, 0);
  g_autoptr (Image) drawn = NULL;

  paint (image, 50, 40, 80, 20, 255);
  drawn =
      draw_once (LIST "! pixellistblobs ! pixellistoverlay text=false", image);
  g_assert_cmpuint (count_bright (drawn, 50, 38, 80, 1, 128), ==, 80);
  g_assert_cmpuint (count_bright (drawn, 131, 40, 1, 20, 128), ==, 20);
  g_assert_cmpuint (count_bright (drawn, 0, 0, 200, 36, 1), ==, 0);
}

/* The spot has a dim and a bright half, which must still differ by most of
 * their 100. */
static void
marks_leave_the_spot_to_be_seen (void)
{
  static const gchar *const lines[] = {
    LIST "threshold=100 ! pixellistoverlay text=false",
    LIST "threshold=100 ! pixellistblobs ! pixellisttrack min-hits=1 "
         "max-distance=20 ! pixellistoverlay text=false",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (Rig) rig = rig_new ("%s", lines[i]);

    for (guint x = 20; x < 50; x += 8) {
      Image *image = flat_image (100, 100, 255, 0);
      g_autoptr (Image) drawn = NULL;

      paint (image, x, 50, 3, 6, 150);
      paint (image, x + 3, 50, 3, 6, 250);
      drawn = draw (rig, image);
      for (guint y = 50; y < 56; y++)
        g_assert_cmpfloat_with_epsilon (
            value_at (drawn, x + 4, y) - value_at (drawn, x + 1, y), 75, 2);
    }
  }
}

static void
a_crowd_gets_thin_marks_and_no_ids (void)
{
  static const struct
  {
    guint spacing;
    gboolean has_ids;
    gdouble most_covered;
  } cases[] = { { 64, TRUE, 0.03 }, { 16, FALSE, 0.2 }, { 4, FALSE, 0.07 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    guint spacing = cases[i].spacing, n_bright[2];

    for (guint tracks = 0; tracks < 2; tracks++) {
      g_autoptr (Rig) rig = rig_new (LIST
          "! pixellistblobs max-blobs=-1 ! pixellisttrack min-hits=1 ! "
          "pixellistoverlay text=false tracks=%u",
          tracks);
      Image *image = flat_image (256, 256, 255, 0);
      g_autoptr (Image) drawn = NULL;

      for (guint y = spacing / 2; y < 256; y += spacing)
        for (guint x = spacing / 2; x < 256; x += spacing)
          image_light (image, x, y, 255);
      drawn = draw (rig, image);
      n_bright[tracks] = count_bright (drawn, 0, 0, 256, 256, 80);
    }
    g_assert_cmpint (n_bright[1] > n_bright[0], ==, cases[i].has_ids);
    g_assert_cmpuint (n_bright[0], >=, 256 * 256 / spacing / spacing);
    g_assert_cmpfloat (n_bright[1], <, cases[i].most_covered * 256 * 256);
  }
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_ONCE (only_dark_or_flat_frames_are_stretched);
  ADD_ONCE (hot_and_dead_pixels_do_not_set_the_limits);
  ADD_ONCE (one_small_spot_shows_whether_bright_or_dark);
  ADD_ONCE (the_limits_ignore_jitter_and_follow_a_change);
  ADD_ONCE (the_stretch_does_not_flip_on_and_off);
  ADD_ONCE (the_list_and_other_branches_keep_their_values);
  ADD_ONCE (deep_rgb_that_was_grey_stays_grey);
  ADD_ONCE (rows_that_only_the_size_shows_are_heeded);
  ADD_ONCE (the_caption_fits_any_frame);
  ADD_ONCE (a_flagged_blob_has_dashes_and_a_letter);
  ADD_ONCE (a_large_blob_gets_its_box);
  ADD_ONCE (marks_leave_the_spot_to_be_seen);
  ADD_ONCE (a_crowd_gets_thin_marks_and_no_ids);
  return rig_run ();
}
