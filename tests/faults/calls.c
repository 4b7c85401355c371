/* What the element asks of OpenCL, counted by the layer; and following
 * kernels. */
#include <CL/cl.h>

#include "rig.h"
#include "watch.h"

static void
the_steady_state_allocates_and_builds_nothing (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=opencl method=strongest");
  Layer *layer = reset_layer ();

  rig_set_caps (rig, "video/x-raw,format=NV12,width=64,height=64");
  for (gint i = 0; layer && i < 60; i++) {
    if (i == 30)
      reset_layer ();
    g_object_set (rig->list, "threshold", 100 + i, "max-points", 1 + i,
        "peak-radius", i % 3, "roi-x", i % 5, "roi-width", 20 + i % 40, "roi-y",
        16, "roi-height", 8, NULL);
    rig_expect (rig, gray8_frame (64, 96, 1, 10, 20, 255), "10,20=255");
  }
  if (!layer)
    return;
  g_assert_cmpuint (count_calls (layer, "clCreateBuffer"), ==, 0);
  g_assert_cmpuint (count_calls (layer, "clBuildProgram"), ==, 0);
  g_assert_cmpuint (count_calls (layer, "clCreateKernel"), ==, 0);
  /* The region's rows of the luma plane, and one read. */
  g_assert_cmpuint (layer->bytes_written, ==, 30 * 8 * 64);
  g_assert_cmpuint (count_calls (layer, "clEnqueueReadBuffer"), ==, 30);
}

static void
the_read_back_follows_the_points_and_shrinks (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist name=list backend=opencl max-points=1000000");
  g_autoptr (GstPixelListResult) flash = NULL;
  GstBuffer *white;
  GstPixelListOpenCL handles;
  Layer *layer = reset_layer ();
  size_t bytes;

  if (!layer)
    return;
  rig_set_gray8 (rig, 1000, 1000);
  for (guint i = 0; i < 10; i++)
    rig_expect (rig, gray8_frame (1000, 1000, 1, 1, 2, 255), "1,2=255");
  g_assert_cmpuint (layer->bytes_read, <, 10 * 4096);

  rig_set (rig, "max-points=-1");
  rig_make_lists_grow (rig, gray8_frame (1000, 1000, 0));
  white = gray8_frame (1000, 1000, 0);
  gst_buffer_memset (white, 0, 255, 1000000);
  flash = rig_result (rig, white);
  g_assert_cmpuint (gst_pixel_list_result_get_stored (flash), ==, 1000000);
  for (guint i = 0; i < 20; i++) {
    g_clear_pointer (&flash, gst_pixel_list_result_unref);
    flash = rig_result (rig, gray8_frame (1000, 1000, 0));
  }
  g_assert_true (gst_pixel_list_result_get_opencl (flash, &handles));
  clGetMemObjectInfo (handles.points, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  g_assert_cmpuint (bytes, <=, 65536);
}

static void
counts_that_go_up_and_down_take_one_read (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl");
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  rig_set_gray8 (rig, 100, 100);
  for (guint i = 0; i < 12; i++) {
    guint n = i % 2 ? 3000 : 5000;
    g_autoptr (GstPixelListResult) result = NULL;

    if (i == 2)
      reset_layer ();
    result = rig_result (rig, flat_frame (100, 100, 255, n));
    g_assert_cmpuint (
        gst_pixel_list_result_get_points (result, NULL)[n - 1].value, ==, 255);
  }
  g_assert_cmpuint (count_calls (layer, "clEnqueueReadBuffer"), ==, 10);
}

/* Each point of such a frame has @value, and they take more than 1 MiB. */
#define LARGE_LIST_POINTS 150000

static GstBuffer *
frame_with_a_large_list (guint8 value)
{
  return flat_frame (400, 400, value, LARGE_LIST_POINTS);
}

static void
expect_large_list (Rig *rig, guint8 value)
{
  g_autoptr (GstPixelListResult) result =
      rig_result (rig, frame_with_a_large_list (value));
  guint n;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (result, &n);

  g_assert_cmpuint (n, ==, LARGE_LIST_POINTS);
  for (guint i = 0; i < n; i++)
    g_assert_cmpint (points[i].value, ==, value);
}

/* A stream whose next list is the first large one to be prefetched. */
static Rig *
start_large_lists (void)
{
  Rig *rig = rig_new ("pixellist backend=opencl max-points=200000");

  rig_set_gray8 (rig, 400, 400);
  expect_large_list (rig, 255);
  return rig;
}

static void
large_lists_are_prefetched_in_one_queue_of_their_own (const gchar *backend)
{
  g_autoptr (Rig) rig = start_large_lists ();
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  for (guint8 value = 200; value < 210; value++)
    expect_large_list (rig, value);
  g_assert_cmpuint (count_calls (layer, "clEnqueueReadBuffer"), ==, 10);
  g_assert_cmpuint (count_calls (layer, "clCreateCommandQueue"), ==, 1);
}

static void
a_large_prefetch_that_fails_is_reported (const gchar *backend)
{
  /* The first flush of a frame is that of its upload. */
  const struct
  {
    const gchar *call;
    gint n_before;
  } faults[] = { { "clCreateCommandQueue", 0 }, { "clFlush", 1 },
    { "clEnqueueReadBuffer", 0 }, { "clFlush", 2 } };

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++) {
    g_autoptr (Rig) rig = start_large_lists ();
    Layer *layer = reset_layer ();

    if (!layer)
      return;
    layer->victim = faults[i].call;
    layer->countdown = faults[i].n_before;
    rig_expect_error (rig, frame_with_a_large_list (255), faults[i].call, NULL);
    reset_layer ();
  }
}

static void
a_count_brings_no_points (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl");
  g_autoptr (Rig) encoder =
      rig_new ("pixellist backend=opencl ! pixellistenc points=false");
  g_autoptr (GstPixelListResult) result = NULL;
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  rig_set_gray8 (rig, 100, 100);
  rig_set_gray8 (encoder, 100, 100);
  for (guint i = 0; i < 5; i++) {
    g_clear_pointer (&result, gst_pixel_list_result_unref);
    result = rig_result (rig, flat_frame (100, 100, 255, 4000));
    g_assert_cmpuint (gst_pixel_list_result_get_stored (result), ==, 4000);
    g_assert_cmpuint (gst_pixel_list_result_get_flags (result), ==, 0);
    gst_sample_unref (rig_process (encoder, flat_frame (100, 100, 255, 4000)));
  }
  /* Only ten headers. */
  g_assert_cmpuint (layer->bytes_read, ==, 10 * 32);
  g_assert_cmpuint (
      gst_pixel_list_result_get_points (result, NULL)[3999].value, ==, 255);
  g_assert_cmpuint (layer->bytes_read, >, 4000 * sizeof (GstPixelListPoint));
}

/* Every pixel of a flat frame becomes a point with a noise. */
#define ALL_WITH_NOISE                                              \
  "pixellist backend=opencl background=local auto-threshold=noise " \
  "compare=inside"

static void
the_overlay_brings_no_noise (const gchar *backend)
{
  g_autoptr (Rig) rig = NULL;
  Layer *layer;

  if (!have_element ("pixellistoverlay"))
    return;
  rig = rig_new (ALL_WITH_NOISE " ! pixellistoverlay");
  if (!(layer = reset_layer ()))
    return;
  rig_set_gray8 (rig, 100, 100);
  gst_sample_unref (rig_process (rig, gray8_frame (100, 100, 0)));
  g_assert_cmpuint (layer->bytes_read / 10000, ==, sizeof (GstPixelListPoint));
}

static GstPadProbeReturn
count_records (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  if (!GST_BUFFER_FLAG_IS_SET (info->data, GST_BUFFER_FLAG_HEADER))
    g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

/* The counts, the points and then their noise are read. */
static void
no_record_is_written_when_the_noise_is_lost (const gchar *backend)
{
  const gchar *formats[] = { "jsonl", "csv columns=all" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    gint n_records = 0;
    g_autoptr (Rig) rig = rig_new (
        ALL_WITH_NOISE " ! pixellistenc name=list format=%s", formats[i]);
    Layer *layer = reset_layer ();

    if (!layer)
      return;
    gst_pad_add_probe (rig->list->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
        count_records, &n_records, NULL);
    layer->victim = "clEnqueueReadBuffer";
    layer->countdown = 2;
    rig_set_gray8 (rig, 100, 100);
    rig_expect_error (rig, gray8_frame (100, 100, 0), layer->victim, NULL);
    g_assert_cmpint (g_atomic_int_get (&n_records), ==, 0);
    reset_layer ();
  }
}

/* The threshold takes two kernels. The list takes one each time. */
static void
a_list_that_grows_repeats_only_its_own_kernel (const gchar *backend)
{
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=opencl max-points=-1 method=ordered "
               "auto-threshold=otsu");
  g_autoptr (GstPixelListResult) result = NULL;
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  rig_set_gray8 (rig, 100, 100);
  rig_make_lists_grow (rig, gray8_frame (100, 100, 0));
  reset_layer ();
  result = rig_result (rig, flat_frame (100, 100, 255, 5000));
  g_assert_cmpuint (
      gst_pixel_list_result_get_points (result, NULL)[4999].y, ==, 49);
  g_assert_cmpuint (count_calls (layer, "clEnqueueNDRangeKernel"), ==, 4);
}

/* Both pixels are bright, and only the first has a colour. */
static void
a_colour_gate_adds_no_launch (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl saturation-min=80");
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  rig_set_caps (rig, "video/x-raw,format=RGB,width=4,height=1");
  rig_expect (rig,
      gray8_frame (12, 1, 4, 4, 0, 255, 6, 0, 255, 7, 0, 255, 8, 0, 255),
      "1,0=255");
  g_assert_cmpuint (count_calls (layer, "clEnqueueNDRangeKernel"), ==, 1);
}

static void
streams_share_a_context_and_its_programs (const gchar *backend)
{
  g_autoptr (Rig) first = rig_new ("pixellist backend=opencl");
  g_autoptr (Rig) second = rig_new ("pixellist backend=opencl");
  Layer *layer;

  rig_set_gray8 (first, 8, 8);
  rig_set_gray8 (second, 16, 4);
  rig_expect (first, gray8_frame (8, 8, 0), "");
  if (!(layer = reset_layer ()))
    return;
  rig_expect (second, gray8_frame (16, 4, 0), "");
  g_assert_cmpuint (count_calls (layer, "clCreateContext"), ==, 0);
  g_assert_cmpuint (count_calls (layer, "clBuildProgram"), ==, 0);
}

/* Walks back from the follower's kernel to the one that filled its list. */
static void
assert_no_read_between_the_kernels (Layer *layer)
{
  for (guint last = layer->calls->len, kernels = 0; kernels < 2;) {
    const gchar *call = layer->calls->pdata[--last];

    kernels += g_str_equal (call, "clEnqueueNDRangeKernel") ? 1 : 0;
    if (kernels == 1) {
      g_assert_cmpstr (call, !=, "clEnqueueReadBuffer");
      g_assert_cmpstr (call, !=, "clEnqueueMapBuffer");
    }
  }
}

static void
a_following_kernel_needs_no_read_back (const gchar *backend)
{
  const gsize lit[] = { 3, 0, 9000, 5000, 1, 0, 7 };
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl max-points=5000 ! "
                                 "queue ! pixellistsum name=list");
  Layer *layer = reset_layer ();

  rig_set_gray8 (rig, 128, 128);
  for (gsize i = 0; layer && i < 5 * G_N_ELEMENTS (lit); i++) {
    GstBuffer *frame = gray8_frame (128, 128, 0);
    gsize n = lit[i % G_N_ELEMENTS (lit)];
    guint sum;

    gst_buffer_memset (frame, 100, 200, n);
    gst_pixel_list_result_unref (rig_result (rig, frame));
    assert_no_read_between_the_kernels (layer);
    g_object_get (rig->list, "sum", &sum, NULL);
    g_assert_cmpuint (sum, ==, 200 * MIN (n, 5000));
  }
}

/* Our reader is held up by an event, long after it has let go of its result. */
static void
a_list_is_not_recycled_under_its_reader (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl");
  GstPixelListResult *result;
  GstPixelListOpenCL list;
  GstPixelListPoint point = { 0 };
  cl_command_queue queue;
  cl_event waits[2], read;

  rig_set_gray8 (rig, 8, 8);
  result = rig_result (rig, gray8_frame (8, 8, 1, 3, 4, 222));
  g_assert_true (gst_pixel_list_result_get_opencl (result, &list));
  queue = clCreateCommandQueue (list.context, list.device, 0, NULL);
  waits[0] = list.ready;
  waits[1] = clCreateUserEvent (list.context, NULL);
  clEnqueueReadBuffer (
      queue, list.points, CL_FALSE, 0, sizeof point, &point, 2, waits, &read);
  g_assert_true (gst_pixel_list_result_add_opencl_reader (result, read, NULL));
  gst_pixel_list_result_unref (result);

  for (guint i = 0; i < 20; i++)
    rig_expect (rig, gray8_frame (8, 8, 1, 7, 7, 255), "7,7=255");
  clSetUserEventStatus (waits[1], CL_COMPLETE);
  g_assert_cmpint (clFinish (queue), ==, CL_SUCCESS);
  g_assert_true (point.x == 3 && point.y == 4 && point.value == 222);
  clReleaseEvent (waits[1]);
  clReleaseEvent (read);
  clReleaseCommandQueue (queue);
}

static void
push_frame (Rig *rig, guint lit)
{
  gst_app_src_push_buffer (
      GST_APP_SRC (rig->source), gray8_frame (8, 1, 1, lit, 0, 200));
}

/* Frame 1's kernel is held up while frames 2 and 3 arrive. Frame 3 is due to be
 * uploaded over frame 0, which that kernel has yet to read as its reference. */
static void
a_reference_is_not_overwritten_under_its_kernel (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl reference=previous");
  g_autoptr (GstPixelListResult) first = NULL;
  Layer *layer = reset_layer ();
  GstPixelListOpenCL list;
  cl_event gate;

  if (!layer)
    return;
  rig_set_gray8 (rig, 8, 1);
  first = rig_result (rig, gray8_frame (8, 1, 1, 0, 0, 200));
  assert_points (first, "");
  g_assert_true (gst_pixel_list_result_get_opencl (first, &list));
  gate = clCreateUserEvent (list.context, NULL);
  reset_layer ();
  g_atomic_pointer_set (&layer->kernel_gate, gate);
  for (guint i = 1; i <= 3; i++)
    push_frame (rig, i);
  /* If the third upload comes at all before the gate opens, it is done by
   * then. */
  while (count_calls (layer, "clEnqueueNDRangeKernel") < 2)
    g_usleep (1000);
  g_usleep (200000);
  g_assert_cmpuint (count_calls (layer, "clEnqueueWriteBuffer"), ==, 2);
  clSetUserEventStatus (gate, CL_COMPLETE);

  for (guint i = 1; i <= 3; i++) {
    g_autoptr (GstSample) sample = rig_pull (rig);
    g_autofree gchar *expected =
        g_strdup_printf ("%u,0=200 %u,0=200", i - 1, i);

    assert_points (
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result,
        expected);
  }
  clReleaseEvent (gate);
}

static void
only_the_blobs_come_to_the_host (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl ! pixellistblobs");
  Layer *layer = reset_layer ();

  rig_set_gray8 (rig, 200, 200);
  for (guint i = 0; layer && i < 40; i++) {
    g_autoptr (GstPixelListResult) result = NULL;

    if (i == 20)
      reset_layer ();
    result = rig_result (rig, flat_frame (200, 200, 255, 30000 + i));
    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs (result, NULL)->area, ==, 30000 + i);
  }
  if (!layer)
    return;
  g_assert_cmpuint (layer->bytes_read, <, 20 * 2048);
  g_assert_cmpuint (count_calls (layer, "clCreateBuffer"), ==, 0);
  g_assert_cmpuint (count_calls (layer, "clCreateKernel"), ==, 0);
}

/* The second list overflows. The points of the last are read too. */
static void
the_counts_of_the_points_come_with_the_blobs (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist backend=opencl method=ordered max-points=500 threshold=99 "
      "! pixellistblobs");
  const guint totals[] = { 1, 600, 0, 499 };

  rig_set_gray8 (rig, 200, 200);
  for (guint i = 0; i < G_N_ELEMENTS (totals); i++) {
    Layer *layer = reset_layer ();
    g_autoptr (GstPixelListResult) result = NULL;
    const GstPixelListPoint *points;
    guint stored = MIN (totals[i], 500), n;

    if (!layer)
      return;
    result = rig_result (rig, flat_frame (200, 200, 255, totals[i]));
    g_assert_cmpuint (gst_pixel_list_result_get_total (result), ==, totals[i]);
    g_assert_cmpuint (gst_pixel_list_result_get_stored (result), ==, stored);
    g_assert_cmpint (gst_pixel_list_result_get_threshold (result), ==, 99);
    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs_total (result), ==, stored > 0);
    g_assert_cmpuint (count_calls (layer, "clEnqueueReadBuffer"), ==, 1);
    if (i < 3)
      continue;
    points = gst_pixel_list_result_get_points (result, &n);
    g_assert_cmpuint (n, ==, stored);
    for (guint k = 0; k < n; k++)
      g_assert_cmpuint (points[k].y * 200 + points[k].x, ==, k);
  }
}

/* The second frame comes out while the first of its kernels is held up. */
static void
blobs_are_not_waited_for (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl ! pixellistblobs");
  g_autoptr (GstPixelListResult) first = NULL;
  g_autoptr (GstSample) second = NULL;
  Layer *layer = reset_layer ();
  GstPixelListOpenCL list;
  cl_event gate;

  if (!layer)
    return;
  rig_set_gray8 (rig, 8, 1);
  first = rig_result (rig, gray8_frame (8, 1, 0));
  g_assert_true (gst_pixel_list_result_get_opencl (first, &list));
  gate = clCreateUserEvent (list.context, NULL);
  g_atomic_pointer_set (&layer->kernel_gate, gate);
  push_frame (rig, 5);
  second = rig_pull (rig);
  clSetUserEventStatus (gate, CL_COMPLETE);
  g_assert_cmpfloat (
      gst_pixel_list_result_get_blobs (
          gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (second))
              ->result,
          NULL)
          ->x,
      ==, 5);
  clReleaseEvent (gate);
}

/* Room for a blob in every second of these pixels is more than 1 GiB. */
static void
a_list_too_long_for_the_device_is_labelled_on_the_host (const gchar *backend)
{
  const guint side = 4096;
  g_autoptr (Rig) rig =
      rig_new ("pixellist backend=opencl max-points=-1 ! pixellistblobs");

  rig_set_caps (
      rig, "video/x-bitmask,bit-order=msb,width=%u,height=%u", side, side);
  /* The first frame outgrows its list. The second has a long one from the start. */
  for (guint rows = 2500; rows <= 2501; rows++) {
    g_autoptr (GstPixelListResult) result = rig_result (
        rig, flat_frame (side / 8, side, 255, (gsize) side / 8 * rows));

    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs (result, NULL)->area, ==, side * rows);
  }
}

static cl_context
context_of_a_new_stream (GPtrArray *results)
{
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl");
  GstPixelListOpenCL list;

  rig_set_gray8 (rig, 8, 8);
  g_ptr_array_add (results, rig_result (rig, gray8_frame (8, 8, 0)));
  g_assert_true (gst_pixel_list_result_get_opencl (
      results->pdata[results->len - 1], &list));
  return list.context;
}

static void
a_stream_past_a_limit_leaves_the_device_to_the_others (const gchar *backend)
{
  const guint side = 16392;
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_pixel_list_result_unref);
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl max-points=-1");
  cl_context shared = context_of_a_new_stream (results);
  Layer *layer = reset_layer ();

  if (!layer)
    return;
  rig_set_caps (
      rig, "video/x-bitmask,bit-order=msb,width=%u,height=%u", side, side);
  rig_expect_error (rig,
      flat_frame (side / 8, side, 255, (gsize) side / 8 * side),
      "stores at most", NULL);
  g_assert_true (context_of_a_new_stream (results) == shared);

  layer->max_buffer_bytes = 1 << 20;
  rig_set_gray8 (rig, 2048, 1024);
  rig_expect_error (rig, gray8_frame (2048, 1024, 0), "largest buffer", NULL);
  reset_layer ();
  g_assert_true (context_of_a_new_stream (results) == shared);
}

static void
the_application_can_give_the_context (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new ("pixellist name=list backend=opencl");
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GstContext) wrapper = NULL;
  GstPixelListOpenCL list;
  cl_context context;

  rig_set_gray8 (rig, 8, 8);
  result = rig_result (rig, gray8_frame (8, 8, 0));
  g_assert_true (gst_pixel_list_result_get_opencl (result, &list));
  context = clCreateContext (NULL, 1, &list.device, NULL, NULL, NULL);
  wrapper = gst_pixel_list_opencl_context_new (context, list.device);
  rig_stop (rig);
  rig_set (rig, "backend=auto");
  gst_element_set_context (rig->pipeline, wrapper);
  g_clear_pointer (&result, gst_pixel_list_result_unref);
  result = rig_result (rig, gray8_frame (8, 8, 1, 1, 2, 255));
  clReleaseContext (context);
  g_assert_true (gst_pixel_list_result_get_opencl (result, &list));
  g_assert_true (list.context == context);
  assert_points (result, "1,2=255");
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_OPENCL (the_steady_state_allocates_and_builds_nothing);
  ADD_OPENCL (the_read_back_follows_the_points_and_shrinks);
  ADD_OPENCL (counts_that_go_up_and_down_take_one_read);
  ADD_OPENCL (large_lists_are_prefetched_in_one_queue_of_their_own);
  ADD_OPENCL (a_large_prefetch_that_fails_is_reported);
  ADD_OPENCL (a_count_brings_no_points);
  ADD_OPENCL (the_overlay_brings_no_noise);
  ADD_OPENCL (no_record_is_written_when_the_noise_is_lost);
  ADD_OPENCL (a_list_that_grows_repeats_only_its_own_kernel);
  ADD_OPENCL (a_colour_gate_adds_no_launch);
  ADD_OPENCL (streams_share_a_context_and_its_programs);
  ADD_OPENCL (a_following_kernel_needs_no_read_back);
  ADD_OPENCL (a_list_is_not_recycled_under_its_reader);
  ADD_OPENCL (a_reference_is_not_overwritten_under_its_kernel);
  ADD_OPENCL (only_the_blobs_come_to_the_host);
  ADD_OPENCL (the_counts_of_the_points_come_with_the_blobs);
  ADD_OPENCL (blobs_are_not_waited_for);
  ADD_OPENCL (a_list_too_long_for_the_device_is_labelled_on_the_host);
  ADD_OPENCL (a_stream_past_a_limit_leaves_the_device_to_the_others);
  ADD_OPENCL (the_application_can_give_the_context);
  return rig_run ();
}
