/* Frames in real GL textures, from whichever driver runs without a display. */
#include <dlfcn.h>

#include "rig.h"

#define N_FRAMES 4
#define GL "video/x-raw(memory:GLMemory)"
#define SIZE ",width=90,height=50"

/* Mesa unloads its driver, whose tables would then look like leaks. */
int
dlclose (void *handle)
{
  return 0;
}

/* NULL if the test is skipped. All pipelines share this one display: GStreamer
 * terminates EGL for the whole process when any of its displays ends. */
static GstContext *
open_display (void)
{
  g_autoptr (Rig) rig = NULL;
  g_autoptr (GstSample) sample = NULL;
  GstContext *display;

  if (!HAVE_GL || !have_element ("gltestsrc")) {
    g_test_skip ("No GL in this build or in GStreamer");
    return NULL;
  }
  rig = rig_new ("gltestsrc name=source num-buffers=1 ! " GL SIZE);
  if (!rig_play (rig) || !(sample = rig_pull (rig))) {
    g_test_skip ("No GL context");
    return NULL;
  }
  display = gst_element_get_context (rig->source, "gst.gl.GLDisplay");
  g_assert_nonnull (display);
  return display;
}

static void
preroll (Rig *rig, GstContext *display)
{
  gst_element_set_context (rig->pipeline, display);
  g_assert_true (rig_play (rig));
  g_assert_cmpint (
      gst_element_get_state (rig->pipeline, NULL, NULL, 120 * GST_SECOND), ==,
      GST_STATE_CHANGE_SUCCESS);
}

static Answer
answer_in (GstSample *sample)
{
  return answer_of (
      gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result);
}

static GstPadProbeReturn
note_memory (GstPad *pad, GstPadProbeInfo *info, gpointer queue)
{
  g_async_queue_push (queue, gst_buffer_peek_memory (info->data, 0));
  return GST_PAD_PROBE_OK;
}

static void
compare (GstContext *display, const gchar *backend, const gchar *on_gl,
    const gchar *on_host)
{
  g_autofree gchar *element = g_strdup_printf (
      "pixellist name=list backend=%s method=ordered threshold=60 "
      "saturation-min=30",
      backend);
  g_autoptr (GAsyncQueue) sent = g_async_queue_new ();
  g_autoptr (Rig) rig = rig_new ("%s ! %s", on_gl, element);
  g_autoptr (Rig) system = rig_new ("%s ! %s", on_host, element);

  gst_pad_add_probe (rig->list->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      note_memory, sent, NULL);
  preroll (rig, display);
  preroll (system, display);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) sample = rig_pull (rig);
    g_autoptr (GstSample) right = rig_pull (system);
    GstMemory *memory;

    if (!sample || !right)
      g_error ("%s%s", rig->errors->str, system->errors->str);
    g_assert_cmpuint (answer_in (right).stored, >, 100);
    g_assert_cmpmem (answer_in (sample).points,
        answer_in (sample).stored * sizeof (NaivePoint),
        answer_in (right).points,
        answer_in (right).stored * sizeof (NaivePoint));
    memory = gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0);
    g_assert_true (g_str_has_prefix (memory->allocator->mem_type, "GLMemory"));
    g_assert_true (memory == g_async_queue_pop (sent));
  }
}

#define FRAMES " name=source num-buffers=" G_STRINGIFY (N_FRAMES)
#define DRAWN "gltestsrc" FRAMES " pattern=mandelbrot ! " GL ",format=RGBA" SIZE
#define DRAWN_NV12 DRAWN " ! glcolorconvert ! " GL ",format=NV12"
#define DOWNLOAD " ! gldownload ! video/x-raw"
#define BARS \
  "videotestsrc" FRAMES " horizontal-speed=3 ! video/x-raw,format=I420" SIZE

static void
lists_equal_those_from_system_memory (const gchar *backend)
{
  g_autoptr (GstContext) display = open_display ();

  if (!display)
    return;
  compare (display, backend, DRAWN, DRAWN DOWNLOAD);
  compare (display, backend, DRAWN_NV12, DRAWN_NV12 DOWNLOAD);
  compare (display, backend, BARS " ! glupload ! " GL, BARS);
  compare (display, backend, DRAWN " ! glcolorconvert ! " GL ",format=RGB",
      DRAWN DOWNLOAD);
  /* A tee shares each buffer, so the element must copy that to add its meta. The
   * texture must not be copied with it. */
  compare (display, backend,
      DRAWN " ! tee name=t t. ! queue ! fakesink async=false t.",
      DRAWN DOWNLOAD);
}

int
main (int argc, char **argv)
{
  g_setenv ("GST_GL_PLATFORM", "egl", TRUE);
  g_setenv ("GST_GL_WINDOW",
      GST_CHECK_VERSION (1, 24, 0) ? "surfaceless" : "egl-device", TRUE);
  rig_init (&argc, &argv);
  ADD_BOTH (lists_equal_those_from_system_memory);
  return rig_run ();
}
