/* The main job on a generated clip or on a file, with a picture of the result.
 *
 *   pixellist-demo PICTURE.png [FILE] [PROPERTY=VALUE...] */
#include <gst/app/app.h>
#include <gst/pixellist/pixellist.h>
#include <math.h>
#include <string.h>

#define WIDTH 1920
#define HEIGHT 1080
#define N_FRAMES 30
#define N_SPOTS 60
#define FRAMES_SHOWN 5

static void
paint_spot (guint8 *pixels, gdouble x, gdouble y, gdouble size)
{
  for (gint v = (gint) y - 30; v <= (gint) y + 30; v++) {
    for (gint u = 3 * ((gint) x - 30); u <= 3 * ((gint) x + 30); u++) {
      guint8 *sample = &pixels[v * WIDTH * 3 + u];
      gint column = u / 3;

      *sample = (guint8) fmin (255,
          *sample + 300 * exp (-pow (hypot (column - x, v - y) / size, 2)));
    }
  }
}

/* Drifting spots on a dim gradient. */
static void
make_frame (GstAppSrc *source, guint length, gpointer data)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  const gsize row_bytes = (gsize) WIDTH * 3;
  guint *frame = data;
  guint8 *pixels;
  GstBuffer *buffer;

  if (*frame == N_FRAMES) {
    gst_app_src_end_of_stream (source);
    return;
  }
  pixels = g_malloc (row_bytes * HEIGHT);
  for (gsize y = 0; y < HEIGHT; y++)
    memset (pixels + y * row_bytes, (gint) (10 + y / 40), row_bytes);
  for (guint i = 0; i < N_SPOTS; i++) {
    gdouble x = g_rand_double_range (rand, 70, WIDTH - 70);
    gdouble y = g_rand_double_range (rand, 90, HEIGHT - 70);

    paint_spot (pixels, x + *frame * cos (i), y + *frame * sin (i), 2 + i % 11);
  }
  buffer = gst_buffer_new_wrapped (pixels, row_bytes * HEIGHT);
  GST_BUFFER_PTS (buffer) = (*frame)++ * GST_SECOND / 30;
  gst_app_src_push_buffer (source, buffer);
}

static void
describe (GstPixelListResult *result, guint frame)
{
  guint n_blobs;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  g_print ("frame %u: %u points at threshold %d, %u blobs", frame,
      gst_pixel_list_result_get_total (result),
      gst_pixel_list_result_get_threshold (result),
      gst_pixel_list_result_get_blobs_total (result));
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

/* The overlay comes after the conversion, so that it is in colour. */
static gboolean
save_picture (GstSample *sample, const gchar *path, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "appsrc name=source format=time ! videoconvert ! video/x-raw,format=RGB "
      "! pixellistoverlay ! pngenc ! filesink name=file sync=false",
      error);
  g_autoptr (GstElement) source = NULL;
  g_autoptr (GstElement) file = NULL;
  g_autoptr (GstMessage) end = NULL;

  if (*error)
    return FALSE;
  source = gst_bin_get_by_name (GST_BIN (pipeline), "source");
  file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_object_set (file, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_sample (GST_APP_SRC (source), sample);
  gst_app_src_end_of_stream (GST_APP_SRC (source));
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    parse_error (end, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return *error == NULL;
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

/* A file's depth and contents are unknown, so its threshold is automatic unless
 * the arguments say otherwise. */
static GstElement *
make_pipeline (gchar **arguments, GError **error)
{
  static guint frame;
  g_autoptr (GString) properties = g_string_new (NULL);
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) source = NULL;
  g_autofree gchar *line = NULL;
  const gchar *file = NULL;

  for (; *arguments; arguments++) {
    g_auto (GStrv) halves = g_strsplit (*arguments, "=", 2);

    if (halves[0] && halves[1] && !g_file_test (*arguments, G_FILE_TEST_EXISTS))
      g_string_append_printf (properties, " %s=\"%s\"", halves[0], halves[1]);
    else
      file = *arguments;
  }
  line = g_strdup_printf ("%s ! pixellist name=list %s %s ! pixellistblobs "
                          "! appsink name=sink sync=false max-buffers=4",
      file
          ? "filesrc name=source ! decodebin ! videoconvert"
          : "appsrc name=source format=time "
            "caps=video/x-raw,format=RGB,width=1920,height=1080,framerate=30/1",
      file && !strstr (properties->str, "threshold=") ? "auto-threshold=sigma"
                                                      : "",
      properties->str);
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
