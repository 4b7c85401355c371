/* Finds and tracks the spots of a generated clip or of a file, and saves a
 * picture of the result.
 *
 *   pixellist-demo PICTURE.png [FILE] [PROPERTY=VALUE...] */
#include <gst/app/app.h>
#include <gst/pixellist/pixellist.h>
#include <string.h>

#include "demo-scene.h"

#define FRAMES_SHOWN 5

/* These need no knowledge of a clip's depth, brightness or noise. */
#define AUTOMATIC "smooth=1 background=local auto-threshold=noise"

static void
make_frame (GstAppSrc *source, guint length, gpointer data)
{
  guint *frame = data;

  if (*frame == DEMO_SCENE_FRAMES)
    gst_app_src_end_of_stream (source);
  else
    gst_app_src_push_buffer (source, demo_scene_draw ((*frame)++));
}

static void
describe (GstPixelListResult *result, guint frame)
{
  guint n_blobs, n_tracks;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  gst_pixel_list_result_get_tracks (result, &n_tracks);
  g_print ("frame %u: %u points, %u blobs, %u tracks", frame,
      gst_pixel_list_result_get_total (result),
      gst_pixel_list_result_get_blobs_total (result), n_tracks);
  if (n_blobs > 0)
    g_print (", the strongest at (%.2f, %.2f)", blobs[0].x, blobs[0].y);
  g_print ("\n");
}

/* An error's own text can be as bare as "Resource not found". The debug text
 * names the file or the cause, after a first line that says where in the source
 * the error arose. */
static void
parse_error (GstMessage *message, GError **error)
{
  g_autoptr (GError) bare = NULL;
  g_autofree gchar *debug = NULL;
  const gchar *details;

  gst_message_parse_error (message, &bare, &debug);
  details = debug ? strchr (debug, '\n') : NULL;
  g_set_error (error, bare->domain, bare->code, "%s%s", bare->message,
      details ? details : "");
}

static gboolean
save_picture (GstSample *sample, const gchar *path, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("image/png");
  g_autoptr (GstSample) png =
      gst_video_convert_sample (sample, caps, GST_CLOCK_TIME_NONE, error);
  g_autofree gpointer bytes = NULL;
  gsize size;

  if (!png)
    return FALSE;
  gst_buffer_extract_dup (
      gst_sample_get_buffer (png), 0, G_MAXSIZE, &bytes, &size);
  return g_file_set_contents (path, bytes, (gssize) size, error);
}

static void
read_bus (GstElement *pipeline, GError **error)
{
  GstMessage *message;

  while (!*error &&
      (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline),
           GST_MESSAGE_ERROR | GST_MESSAGE_WARNING))) {
    g_autoptr (GError) warning = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      parse_error (message, error);
    } else {
      gst_message_parse_warning (message, &warning, NULL);
      g_printerr ("Warning: %s\n", warning->message);
    }
    gst_message_unref (message);
  }
}

/* Returns the last frame. */
static GstSample *
play (GstElement *pipeline, GError **error)
{
  g_autoptr (GstElement) list =
      gst_bin_get_by_name (GST_BIN (pipeline), "list");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstStructure) stats = NULL;
  GstSample *sample, *last = NULL;
  guint n_frames = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (read_bus (pipeline, error);
       !*error && !gst_app_sink_is_eos (GST_APP_SINK (sink));
       read_bus (pipeline, error)) {
    if (!(sample = gst_app_sink_try_pull_sample (
              GST_APP_SINK (sink), GST_SECOND / 10)))
      continue;
    if (n_frames++ < FRAMES_SHOWN)
      describe (gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))
                    ->result,
          n_frames - 1);
    g_clear_pointer (&last, gst_sample_unref);
    last = sample;
  }
  g_object_get (list, "stats", &stats, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (!*error)
    g_print ("%u frame(s) on the %s back end, device: %s\n", n_frames,
        gst_structure_get_string (stats, "backend"),
        gst_structure_get_string (stats, "device"));
  return last;
}

static gboolean
has_property (const gchar *factory, const gchar *name)
{
  g_autoptr (GstElement) element = gst_element_factory_make (factory, NULL);

  return element &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
}

/* Each property goes to the element that has it. The threshold is automatic
 * unless the arguments give one. The overlay comes after a conversion, so that
 * it is in colour. */
static GstElement *
make_pipeline (gchar **arguments, GError **error)
{
  static guint frame;
  g_autoptr (GString) of_list = g_string_new (NULL);
  g_autoptr (GString) of_blobs = g_string_new (NULL);
  g_autoptr (GString) of_track = g_string_new (NULL);
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) source = NULL;
  g_autofree gchar *line = NULL;
  const gchar *file = NULL;

  for (; *arguments; arguments++) {
    g_auto (GStrv) halves = g_strsplit (*arguments, "=", 2);
    GString *properties = of_list;

    if (!halves[0] || !halves[1] ||
        g_file_test (*arguments, G_FILE_TEST_EXISTS)) {
      file = *arguments;
      continue;
    }
    if (has_property ("pixellistblobs", halves[0]))
      properties = of_blobs;
    else if (has_property ("pixellisttrack", halves[0]))
      properties = of_track;
    g_string_append_printf (properties, " %s=\"%s\"", halves[0], halves[1]);
  }
  line = g_strdup_printf (
      "%s ! pixellist name=list %s %s ! pixellistblobs %s ! pixellisttrack %s "
      "! videoconvert ! video/x-raw,format=RGB ! pixellistoverlay "
      "! appsink name=sink sync=false max-buffers=4",
      file ? "filesrc name=source ! decodebin ! videoconvert"
           : "appsrc name=source format=time caps=" DEMO_SCENE_CAPS,
      strstr (of_list->str, "threshold=") ? "" : AUTOMATIC, of_list->str,
      of_blobs->str, of_track->str);
  if (!(pipeline = gst_parse_launch_full (
            line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error)))
    return NULL;
  source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  if (file)
    g_object_set (source, "location", file, NULL);
  else
    gst_app_src_set_callbacks (GST_APP_SRC (source),
        &(GstAppSrcCallbacks){ .need_data = make_frame }, &frame, NULL);
  return g_steal_pointer (&pipeline);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstSample) last = NULL;
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (argc < 2) {
    g_printerr ("Usage: %s PICTURE.png [FILE] [PROPERTY=VALUE...]\n", argv[0]);
    return 2;
  }
  if ((pipeline = make_pipeline (argv + 2, &error)) &&
      (last = play (pipeline, &error)) && !error &&
      save_picture (last, argv[1], &error)) {
    g_print ("The last frame, with the overlay: %s\n", argv[1]);
    return 0;
  }
  g_printerr (
      "Error: %s\n", error ? error->message : "The file has no frames.");
  return 1;
}
