/* An application that feeds frames to pixellist and reads the lists. When one
 * overflows, it raises the threshold and tries that frame again.
 *
 *   cc embed.c $(pkg-config --cflags --libs gst-pixellist-1.0
 * gstreamer-app-1.0) */
#include <gst/app/app.h>
#include <gst/pixellist/pixellist.h>

/* A ramp: each of the 256 columns is as bright as its number. */
static GstBuffer *
make_frame (void)
{
  guint8 pixels[4][256];

  for (guint i = 0; i < sizeof pixels; i++)
    pixels[i / 256][i % 256] = (guint8) i;
  return gst_buffer_new_memdup (pixels, sizeof pixels);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) source = NULL;
  g_autoptr (GstElement) list = NULL;
  g_autoptr (GstElement) sink = NULL;
  g_autoptr (GError) error = NULL;
  gboolean overflow = TRUE;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch (
      "appsrc name=source "
      "caps=video/x-raw,format=GRAY8,width=256,height=4,framerate=0/1 "
      "! pixellist name=list threshold=190 max-points=64 method=ordered "
      "! appsink name=sink",
      &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  list = gst_bin_get_by_name (GST_BIN (pipeline), "list");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  while (overflow) {
    g_autoptr (GstSample) sample = NULL;
    const GstPixelListPoint *points;
    GstPixelListResult *result;
    gint threshold;
    guint n;

    gst_app_src_push_buffer (GST_APP_SRC (source), make_frame ());
    if (!(sample = gst_app_sink_try_pull_sample (
              GST_APP_SINK (sink), 60 * GST_SECOND)))
      break;
    result =
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result;
    if (!gst_pixel_list_result_wait (result, &error))
      break;

    points = gst_pixel_list_result_get_points (result, &n);
    threshold = gst_pixel_list_result_get_threshold (result);
    overflow =
        gst_pixel_list_result_get_flags (result) & GST_PIXEL_LIST_FLAG_OVERFLOW;
    g_print ("above %d: %u of %u points, from x=%u\n", threshold, n,
        gst_pixel_list_result_get_total (result), n > 0 ? points[0].x : 0);
    if (overflow)
      g_object_set (list, "threshold", threshold + 30, NULL);
  }

  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (overflow)
    g_printerr ("%s\n", error ? error->message : "No frame came out");
  return overflow;
}
