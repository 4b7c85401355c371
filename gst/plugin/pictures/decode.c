#include "decode.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>
#include <string.h>

#include "error.h"
#include "frames/formats.h"

#define TIME_LIMIT (60 * GST_SECOND)

static GstSample *
run_to_preroll (GstElement *pipeline, GstAppSink *sink, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      bus, TIME_LIMIT, GST_MESSAGE_ERROR | GST_MESSAGE_ASYNC_DONE);
  g_autoptr (GError) cause = NULL;
  GstSample *sample = NULL;

  if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &cause, NULL);
  else if (message)
    sample = gst_app_sink_try_pull_preroll (sink, 0);
  if (!sample)
    g_set_error (error, PXL_ERROR, PXL_ERROR_SETTINGS,
        "GStreamer cannot decode it (%s). Save it as a PNG.",
        cause ? cause->message : "no picture came out");
  return sample;
}

GstSample *
pxl_decode_sample (GstSample *sample, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) readable = pxl_formats_raw_caps (PXL_CHANNEL_MAX);
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) source = NULL;
  g_autoptr (GstElement) sink = NULL;
  GstSample *decoded;

  pipeline =
      gst_parse_launch_full ("appsrc name=source ! decodebin ! videoconvert "
                             "dither=none ! appsink name=sink",
          NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return NULL;
  gst_object_ref_sink (pipeline);
  source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_object_set (source, "caps", gst_sample_get_caps (sample), NULL);
  g_object_set (sink, "caps", caps ? caps : readable, NULL);

  /* All in one buffer: some image decoders take no less. */
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_app_src_push_buffer (
      GST_APP_SRC (source), gst_buffer_ref (gst_sample_get_buffer (sample)));
  gst_app_src_end_of_stream (GST_APP_SRC (source));
  decoded = run_to_preroll (pipeline, GST_APP_SINK (sink), error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return decoded;
}

/* Two kinds of file come out of GStreamer's decoders wrong, with no error. */
static gboolean
check_decoder_faults (
    const guint8 *file, gsize size, GstSample *decoded, GError **error)
{
  guint major, minor, micro, nano;
  gint width = 0;

  gst_version (&major, &minor, &micro, &nano);
  gst_structure_get_int (
      gst_caps_get_structure (gst_sample_get_caps (decoded), 0), "width",
      &width);
  if (size > 25 && memcmp (file + 12, "IHDR", 4) == 0 && file[24] == 16 &&
      file[25] == 2 && minor < 28)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "This GStreamer may shift the colours of a 16-bit RGB PNG. Save it "
        "with "
        "an alpha channel or as grey, or use GStreamer 1.28.");
  if (size > 2 && memcmp (file, "P4", 2) == 0 && width % 8 != 0)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "GStreamer garbles the end of a PBM whose width is not a multiple of "
        "8. "
        "Save it as a 1-bit PNG.");
  return TRUE;
}

GstSample *
pxl_decode_file (const gchar *location, GError **error)
{
  g_autoptr (GstSample) encoded = NULL;
  g_autoptr (GstSample) decoded = NULL;
  g_autoptr (GstBuffer) buffer = NULL;
  g_autoptr (GError) cause = NULL;
  gchar *contents;
  GStatBuf status;
  gsize size;

  if (g_stat (location, &status) != 0 || !S_ISREG (status.st_mode) ||
      status.st_size == 0 || (guint64) status.st_size > PXL_MAX_FRAME_BYTES ||
      !g_file_get_contents (location, &contents, &size, &cause)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_NOT_FOUND,
        "%s. Give the path of an image file.",
        cause ? cause->message
              : "It is missing, empty, over 2 GiB or not a file");
    return NULL;
  }
  buffer = gst_buffer_new_wrapped (contents, size);
  encoded = gst_sample_new (buffer, NULL, NULL, NULL);
  decoded = pxl_decode_sample (encoded, NULL, error);
  return decoded &&
          check_decoder_faults ((guint8 *) contents, size, decoded, error)
      ? g_steal_pointer (&decoded)
      : NULL;
}
