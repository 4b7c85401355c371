#include "rig.h"

#include <stdlib.h>
#include <string.h>

#define PATIENCE_US ((gint64) 300 * G_USEC_PER_SEC)

gboolean rig_keeps_context = TRUE;

void
rig_init (int *argc, char ***argv)
{
  /* It warns of any GStreamer object that is left at the end, and in a test a
   * warning is fatal. */
  g_setenv ("GST_TRACERS", "leaks", FALSE);
  gst_init (argc, argv);
  g_test_init (argc, argv, NULL);
}

static GstElement *keeper;

static void
release_keeper (void)
{
  gst_element_set_state (keeper, GST_STATE_NULL);
  gst_clear_object (&keeper);
}

static void
run_on_opencl (gconstpointer test)
{
  g_autoptr (GstStructure) stats = NULL;

  if (!keeper) {
    keeper = gst_object_ref_sink (
        gst_parse_launch ("pixellist backend=opencl", NULL));
    if (gst_element_set_state (keeper, GST_STATE_PAUSED) ==
        GST_STATE_CHANGE_FAILURE) {
      release_keeper ();
      g_test_skip ("No OpenCL device");
      return;
    }
    g_object_get (keeper, "stats", &stats, NULL);
    g_test_message (
        "OpenCL device: %s", gst_structure_get_string (stats, "device"));
    if (!rig_keeps_context)
      release_keeper ();
  }
  ((void (*) (const gchar *)) test) ("opencl");
}

static void
run_on_cpu (gconstpointer test)
{
  ((void (*) (const gchar *)) test) ("cpu");
}

void
rig_add_for_opencl (const gchar *name, void (*test) (const gchar *backend))
{
  g_autofree gchar *path = g_strconcat ("/opencl/", name, NULL);

  g_test_add_data_func (path, test, run_on_opencl);
}

void
rig_add_for_backends (const gchar *name, void (*test) (const gchar *backend))
{
  g_autofree gchar *path = g_strconcat ("/cpu/", name, NULL);

  g_test_add_data_func (path, test, run_on_cpu);
  rig_add_for_opencl (name, test);
}

int
rig_run (void)
{
  int status = g_test_run ();

  if (keeper)
    release_keeper ();
  /* The leaks tracer reports here. */
  gst_deinit ();
  return status;
}

static GstBusSyncReply
note_message (GstBus *bus, GstMessage *message, gpointer data)
{
  g_autoptr (GError) error = NULL;
  Rig *rig = data;

  if (rig->error_delay_us > 0 &&
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR &&
      g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GstPixelList"))
    g_usleep (rig->error_delay_us);
  g_mutex_lock (&rig->lock);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_string_append_printf (rig->errors, "%s\n", error->message);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GstPixelList")) {
    gst_message_parse_warning (message, &error, NULL);
    g_string_append_printf (rig->warnings, "%s\n", error->message);
    rig->n_warnings++;
  } else if (gst_message_has_name (message, "pixellist")) {
    g_ptr_array_add (rig->messages,
        gst_structure_copy (gst_message_get_structure (message)));
  }
  g_mutex_unlock (&rig->lock);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

#define FORMATTED(format)                         \
  __extension__({                                 \
    va_list arguments;                            \
    gchar *text_;                                 \
    va_start (arguments, format);                 \
    text_ = g_strdup_vprintf (format, arguments); \
    va_end (arguments);                           \
    text_;                                        \
  })

Rig *
rig_new (const gchar *format, ...)
{
  g_autofree gchar *middle = FORMATTED (format);
  g_autofree gchar *line = g_strdup_printf (
      "%s %s ! appsink name=sink sync=false enable-last-sample=false",
      strstr (middle, "name=source")
          ? ""
          : "appsrc name=source format=time max-bytes=0 !",
      middle);
  g_autoptr (GError) error = NULL;
  Rig *rig = g_new0 (Rig, 1);

  rig->pipeline = gst_parse_launch (line, &error);
  g_assert_no_error (error);
  rig->source = gst_bin_get_by_name (GST_BIN (rig->pipeline), "source");
  rig->sink = gst_bin_get_by_name (GST_BIN (rig->pipeline), "sink");
  rig->list = gst_bin_get_by_name (GST_BIN (rig->pipeline), "list");
  rig->kept_samples =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_mutex_init (&rig->lock);
  rig->errors = g_string_new (NULL);
  rig->warnings = g_string_new (NULL);
  rig->messages =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (rig->pipeline), note_message, rig, NULL);
  return rig;
}

void
rig_stop (Rig *rig)
{
  gst_element_set_state (rig->pipeline, GST_STATE_NULL);
  g_string_truncate (rig->errors, 0);
  g_string_truncate (rig->warnings, 0);
  rig->n_warnings = 0;
}

void
rig_free (Rig *rig)
{
  g_ptr_array_unref (rig->kept_samples);
  rig_stop (rig);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (rig->pipeline), NULL, NULL, NULL);
  gst_object_unref (rig->source);
  gst_object_unref (rig->sink);
  gst_clear_object (&rig->list);
  gst_object_unref (rig->pipeline);
  g_string_free (rig->errors, TRUE);
  g_string_free (rig->warnings, TRUE);
  g_ptr_array_unref (rig->messages);
  g_mutex_clear (&rig->lock);
  g_free (rig);
}

gboolean
rig_play (Rig *rig)
{
  GstState state, pending;

  gst_element_get_state (rig->pipeline, &state, &pending, 0);
  return (pending ? pending : state) == GST_STATE_PLAYING ||
      gst_element_set_state (rig->pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE;
}

void
rig_set_caps (Rig *rig, const gchar *format, ...)
{
  g_autofree gchar *text = FORMATTED (format);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 10, 1, NULL);
  gst_app_src_set_caps (GST_APP_SRC (rig->source), caps);
}

void
rig_set_gray8 (Rig *rig, guint width, guint height)
{
  rig_set_caps (
      rig, "video/x-raw,format=GRAY8,width=%u,height=%u", width, height);
}

void
rig_set (Rig *rig, const gchar *properties)
{
  g_auto (GStrv) words = g_strsplit_set (properties, " =", -1);

  for (guint i = 0; words[i]; i += 2)
    gst_util_set_object_arg (G_OBJECT (rig->list), words[i], words[i + 1]);
}

static gboolean
contains (Rig *rig, const GString *text, const gchar *part)
{
  gboolean found;

  g_mutex_lock (&rig->lock);
  found = strstr (text->str, part) != NULL;
  g_mutex_unlock (&rig->lock);
  return found;
}

gboolean
rig_has_error (Rig *rig)
{
  return contains (rig, rig->errors, "\n");
}

gboolean
rig_warned (Rig *rig, const gchar *text)
{
  return contains (rig, rig->warnings, text);
}

GstSample *
rig_pull (Rig *rig)
{
  gint64 end = g_get_monotonic_time () + PATIENCE_US;
  g_autoptr (GstSample) sample = NULL;

  while (!sample && !rig_has_error (rig)) {
    sample = gst_app_sink_try_pull_sample (
        GST_APP_SINK (rig->sink), 5 * GST_MSECOND);
    g_assert_cmpint (g_get_monotonic_time (), <, end);
  }
  /* After a flush, the appsink of GStreamer 1.22 may write to the sample that
   * it gave out last, and logs a critical if that is still held. */
  return sample ? gst_sample_copy (sample) : NULL;
}

GstSample *
rig_process (Rig *rig, GstBuffer *buffer)
{
  if (!rig_play (rig)) {
    gst_buffer_unref (buffer);
    return NULL;
  }
  if (gst_buffer_is_writable (buffer))
    GST_BUFFER_PTS (buffer) = rig->n_pushed++ * GST_SECOND / 10;
  gst_app_src_push_buffer (GST_APP_SRC (rig->source), buffer);
  return rig_pull (rig);
}

void
rig_make_lists_grow (Rig *rig, GstBuffer *buffer)
{
  for (guint i = 0; i < N_WHOLE_LISTS; i++)
    g_ptr_array_add (
        rig->kept_samples, rig_process (rig, gst_buffer_copy (buffer)));
  gst_buffer_unref (buffer);
}

GstPixelListResult *
rig_result (Rig *rig, GstBuffer *buffer)
{
  g_autoptr (GstSample) sample = rig_process (rig, buffer);
  GstPixelListMeta *meta;

  if (!sample)
    g_error ("%s", rig->errors->str);
  meta = gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample));
  g_assert_nonnull (meta);
  return gst_pixel_list_result_ref (meta->result);
}

void
rig_expect_error (Rig *rig, GstBuffer *buffer, ...)
{
  const gchar *part;
  va_list parts;

  g_assert_null (rig_process (rig, buffer));
  va_start (parts, buffer);
  while ((part = va_arg (parts, const gchar *)))
    if (!contains (rig, rig->errors, part))
      g_error ("No \"%s\" in: %s", part, rig->errors->str);
  va_end (parts);
  rig_stop (rig);
}

void
rig_assert_stat (Rig *rig, const gchar *name, const gchar *value)
{
  g_autoptr (GstStructure) stats = NULL;
  g_autofree gchar *text = NULL;

  g_object_get (rig->list, "stats", &stats, NULL);
  text = gst_value_serialize (gst_structure_get_value (stats, name));
  g_assert_cmpstr (text, ==, value);
}

void
rig_assert_property (Rig *rig, const gchar *name, const gchar *value)
{
  g_auto (GValue) held = G_VALUE_INIT;
  g_autofree gchar *text = NULL;

  g_object_get_property (G_OBJECT (rig->list), name, &held);
  text = G_VALUE_HOLDS_STRING (&held) ? g_value_dup_string (&held)
                                      : gst_value_serialize (&held);
  g_assert_cmpstr (text, ==, value);
}

GstAllocator *
rig_query_allocator (Rig *rig)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->source, "src");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstAllocator *allocator = NULL;

  if (gst_pad_peer_query (pad, query) &&
      gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  return allocator;
}

GstBuffer *
gray8_frame (guint width, guint height, guint n_lit, ...)
{
  guint8 *pixels = g_malloc0 ((gsize) width * height);
  va_list triples;

  va_start (triples, n_lit);
  while (n_lit-- > 0) {
    guint x = va_arg (triples, guint), y = va_arg (triples, guint);

    pixels[y * width + x] = (guint8) va_arg (triples, guint);
  }
  va_end (triples);
  return gst_buffer_new_wrapped (pixels, (gsize) width * height);
}

GstBuffer *
flat_frame (guint width, guint height, guint8 value, gsize n_pixels)
{
  GstBuffer *buffer = gray8_frame (width, height, 0);

  gst_buffer_memset (buffer, 0, value, n_pixels);
  return buffer;
}

GstSample *
gray8_sample (GstBuffer *buffer, guint width, guint height)
{
  g_autoptr (GstBuffer) pixels = buffer;
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "GRAY8",
          "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  return gst_sample_new (pixels, caps, NULL, NULL);
}

gboolean
have_element (const gchar *name)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

  if (!factory)
    g_test_skip_printf ("No %s element", name);
  return factory != NULL;
}

/* Lines are packed from ARGB or AYUV, at 8 bits or at the top of 16. */
static void
pack_image (const Image *image, const GstVideoInfo *info, guint8 *data)
{
  const GstVideoFormatInfo *format = info->finfo;
  gboolean wide = format->depth[0] > 8;
  g_autofree guint16 *line = g_new0 (guint16, 4 * ((gsize) image->width + 4));
  gpointer planes[GST_VIDEO_MAX_PLANES];

  for (guint p = 0; p < GST_VIDEO_MAX_PLANES; p++)
    planes[p] = data + info->offset[p];
  for (gsize y = 0; y < image->height; y++) {
    for (gsize i = 0; i < 4 * (gsize) image->width; i++) {
      guint16 value = image->pixels[y * image->width + i / 4][(i + 3) % 4];

      if (wide)
        line[i] = (guint16) (value << (16 - format->depth[0]));
      else
        ((guint8 *) line)[i] = (guint8) value;
    }
    format->pack_func (format, GST_VIDEO_PACK_FLAG_NONE, line, 0, planes,
        info->stride, GST_VIDEO_CHROMA_SITE_UNKNOWN, (gint) y,
        (gint) image->width);
  }
}

GstBuffer *
video_frame (const Image *image, GstVideoFormat format, GRand *rand)
{
  GstBuffer *buffer = gst_buffer_new ();
  gboolean apart = rand && g_rand_boolean (rand);
  g_autofree guint8 *data = NULL;
  GstVideoInfo info;
  guint n_planes;

  gst_video_info_set_format (&info, format, image->width, image->height);
  n_planes = info.finfo->n_planes;
  if (rand)
    info.size = 0;
  /* In whole samples: GStreamer's packers need their alignment. */
  for (guint p = 0; rand && p < n_planes; p++) {
    gint unit = info.finfo->depth[0] > 8 || info.finfo->pixel_stride[0] % 2 == 0
        ? 8
        : 1;

    info.stride[p] += unit * g_rand_int_range (rand, 0, 9);
    info.offset[p] = info.size + (gsize) (unit * g_rand_int_range (rand, 0, 3));
    info.size = info.offset[p] + (gsize) info.stride[p] * image->height;
  }
  data = memset (g_malloc (info.size), 255, info.size);
  pack_image (image, &info, data);
  for (guint p = 0; p < (apart ? n_planes : 1); p++) {
    gsize start = p ? info.offset[p] : 0;
    gsize size =
        (apart && p + 1 < n_planes ? info.offset[p + 1] : info.size) - start;

    buffer =
        gst_buffer_append (buffer, gst_buffer_new_memdup (data + start, size));
  }
  if (rand)
    gst_buffer_add_video_meta_full (buffer, 0, format, image->width,
        image->height, n_planes, info.offset, info.stride);
  return buffer;
}

Answer
answer_of (GstPixelListResult *result)
{
  g_autoptr (GError) error = NULL;

  gst_pixel_list_result_wait (result, &error);
  g_assert_no_error (error);
  return (Answer){ gst_pixel_list_result_get_total (result),
    gst_pixel_list_result_get_stored (result),
    gst_pixel_list_result_get_threshold (result),
    gst_pixel_list_result_get_points (result, NULL) };
}

void
assert_points (GstPixelListResult *result, const gchar *expected)
{
  Answer answer = answer_of (result);
  g_autofree NaivePoint *points =
      g_memdup2 (answer.points, answer.stored * sizeof *points);
  g_autoptr (GString) text = g_string_new (NULL);

  if (points)
    qsort (points, answer.stored, sizeof *points, by_position);
  for (guint i = 0; points && i < answer.stored; i++)
    g_string_append_printf (text, "%s%u,%u=%d", i ? " " : "", points[i].x,
        points[i].y, points[i].value);
  g_assert_cmpstr (text->str, ==, expected);
}

void
rig_expect (Rig *rig, GstBuffer *buffer, const gchar *points)
{
  g_autoptr (GstPixelListResult) result = rig_result (rig, buffer);

  assert_points (result, points);
}
