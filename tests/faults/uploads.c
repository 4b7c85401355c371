/* What is copied for a frame and what is waited for, on devices that pose as
 * having unified memory or memory of their own. */
#include <CL/cl.h>
#include <glib/gstdio.h>
#include <string.h>

#include "rig.h"
#include "watch.h"

#define SIDE 64
#define FRAME_BYTES ((gsize) SIDE * SIDE)
/* Long enough for anything that does not wait to have happened. */
#define SETTLE_US 100000

typedef struct
{
  Layer *layer;
  Rig *rig;
  cl_context context;
  GstAllocator *offered;
} Stream;

static void
stream_clear (Stream *stream)
{
  if (!stream->layer)
    return;
  g_assert_cmpint (stream->layer->n_uses_while_mapped, ==, 0);
  gst_clear_object (&stream->offered);
  rig_free (stream->rig);
  reset_layer ();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, stream_clear)

static void
forget_traffic (Layer *layer)
{
  layer->bytes_written = layer->bytes_copied = 0;
}

/* After one black frame. Its layer is NULL if the test is skipped. */
static Stream
open_stream (PosedMemory memory, const gchar *rest)
{
  Stream stream = {
    .layer = pose_as ((Pose){ .is_gpu = TRUE, .memory = memory }, USUAL_POSE)
  };
  g_autoptr (GstPixelListResult) first = NULL;
  GstPixelListOpenCL list;

  if (!stream.layer)
    return stream;
  stream.rig = rig_new ("pixellist name=list backend=opencl %s", rest);
  rig_set_gray8 (stream.rig, SIDE, SIDE);
  first = rig_result (stream.rig, gray8_frame (SIDE, SIDE, 0));
  assert_points (first, "");
  g_assert_true (gst_pixel_list_result_get_opencl (first, &list));
  stream.context = list.context;
  stream.offered = rig_query_allocator (stream.rig);
  forget_traffic (stream.layer);
  return stream;
}

/* Makes pixel (@x, 1) of @buffer the only lit one. */
static GstBuffer *
paint (GstBuffer *buffer, guint x)
{
  g_assert_cmpuint (
      gst_buffer_memset (buffer, 0, 0, FRAME_BYTES), ==, FRAME_BYTES);
  gst_buffer_memset (buffer, SIDE + x, 200, 1);
  return buffer;
}

static GstBuffer *
allocate (GstAllocator *allocator, gsize align, gsize prefix)
{
  return gst_buffer_new_allocate (allocator, FRAME_BYTES,
      &(GstAllocationParams){ .align = align, .prefix = prefix });
}

static void
expect_sample (GstSample *taken, const gchar *points)
{
  g_autoptr (GstSample) sample = taken;

  assert_points (
      gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (sample))->result,
      points);
}

static void
a_pools_frames_are_neither_written_nor_copied (const gchar *backend)
{
  const gchar *const settings[] = { "", "method=ordered max-points=-1 roi-y=3",
    "hue-min=60 hue-max=200 threshold=20" };

  for (gsize s = 0; s < G_N_ELEMENTS (settings); s++) {
    Layer *layer = pose_as (
        (Pose){ .is_gpu = TRUE, .memory = MEMORY_UNIFIED }, USUAL_POSE);
    g_autoptr (Rig) rig = rig_new (
        "videotestsrc name=source horizontal-speed=3 num-buffers=10 ! "
        "video/x-raw,format=NV12,width=320,height=240 ! pixellist name=list "
        "backend=opencl %s ! pixellist backend=cpu %s",
        settings[s], settings[s]);

    if (!layer)
      return;
    g_assert_true (rig_play (rig));
    for (guint i = 0; i < 10; i++) {
      g_autoptr (GstSample) sample = rig_pull (rig);
      GstBuffer *buffer = gst_sample_get_buffer (sample);
      Answer ours =
          answer_of (gst_buffer_get_nth_pixel_list_meta (buffer, 0)->result);
      Answer right =
          answer_of (gst_buffer_get_nth_pixel_list_meta (buffer, 1)->result);
      g_autofree NaivePoint *points =
          g_memdup2 (ours.points, ours.stored * sizeof *points);

      g_assert_cmpuint (right.stored, >, 1000);
      qsort (points, ours.stored, sizeof *points, by_position);
      g_assert_cmpmem (points, ours.stored * sizeof *points, right.points,
          right.stored * sizeof *points);
    }
    rig_assert_stat (rig, "input-path", "unified");
    g_assert_cmpuint (layer->bytes_written + layer->bytes_copied, ==, 0);
    g_assert_cmpint (layer->n_uses_while_mapped, ==, 0);
    rig_stop (rig);
    reset_layer ();
  }
}

static void
upstreams_memory_is_read_in_place_if_it_is_aligned (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_UNIFIED, "n-threads=2");
  /* An address of 4096 n plus each of these. */
  const gsize prefixes[] = { 0, 4096 + 32, 5 };

  for (gsize i = 0; stream.layer && i < G_N_ELEMENTS (prefixes); i++) {
    gboolean is_aligned = prefixes[i] % 16 == 0;

    forget_traffic (stream.layer);
    rig_expect (
        stream.rig, paint (allocate (NULL, 4095, prefixes[i]), 1), "1,1=200");
    rig_assert_stat (stream.rig, "input-path", is_aligned ? "unified" : "copy");
    g_assert_cmpuint (
        stream.layer->bytes_written, ==, is_aligned ? 0 : FRAME_BYTES);
  }
}

/* As a decoder keeps its reference frames. */
static void
no_kernel_reads_memory_that_is_mapped_for_writing (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_UNIFIED, "");
  g_autoptr (GstBuffer) frame = NULL;
  GstMemory *memory;
  GstMapInfo map;

  if (!stream.layer)
    return;
  frame = paint (allocate (stream.offered, 0, 48), 1);
  g_assert_true (gst_buffer_map (frame, &map, GST_MAP_READ));
  rig_expect (stream.rig, gst_buffer_ref (frame), "1,1=200");
  rig_assert_stat (stream.rig, "input-path", "unified");
  gst_buffer_unmap (frame, &map);

  g_clear_pointer (&frame, gst_buffer_unref);
  frame = paint (allocate (stream.offered, 0, 0), 2);
  memory = gst_buffer_get_memory (frame, 0);
  g_assert_true (gst_memory_map (memory, &map, GST_MAP_READWRITE));
  rig_expect (stream.rig, g_steal_pointer (&frame), "2,1=200");
  rig_assert_stat (stream.rig, "input-path", "pool");
  g_assert_cmpuint (stream.layer->bytes_written, ==, FRAME_BYTES);
  gst_memory_unmap (memory, &map);
  gst_memory_unref (memory);
}

static void
a_unified_frame_is_copied_only_to_be_the_next_reference (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_UNIFIED, "reference=previous");

  if (!stream.layer)
    return;
  rig_expect (
      stream.rig, paint (allocate (stream.offered, 0, 0), 1), "1,1=200");
  rig_expect (
      stream.rig, paint (allocate (NULL, 4095, 0), 2), "1,1=200 2,1=200");
  g_assert_cmpuint (stream.layer->bytes_written, ==, 0);
  g_assert_cmpuint (stream.layer->bytes_copied, ==, 2 * FRAME_BYTES);
}

static void
a_failed_wrap_or_unmap_costs_only_a_copy (const gchar *backend)
{
  const gchar *const calls[] = { "clEnqueueUnmapMemObject", "clFinish",
    "clCreateBuffer" };

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++) {
    g_auto (Stream) stream = open_stream (MEMORY_UNIFIED, "");
    GstBuffer *frame;

    if (!stream.layer)
      return;
    frame = paint (allocate (i < 2 ? stream.offered : NULL, 4095, 0), 1);
    stream.layer->victim = calls[i];
    stream.layer->countdown = 0;
    gst_buffer_memset (frame, 0, 222, 1);
    rig_expect (stream.rig, frame, "0,0=222 1,1=200");
    g_assert_true (stream.layer->fired);
    g_assert_cmpuint (stream.layer->bytes_written, ==, FRAME_BYTES);
  }
}

static gpointer
open_gate_later (gpointer gate)
{
  g_usleep (SETTLE_US);
  clSetUserEventStatus (gate, CL_COMPLETE);
  clReleaseEvent (gate);
  return NULL;
}

/* The next command of the kind that *@slot is for is held up for a while. */
static GThread *
hold_up (const Stream *stream, gpointer *slot)
{
  cl_event gate = clCreateUserEvent (stream->context, NULL);

  g_atomic_pointer_set (slot, gate);
  return g_thread_new ("gate", open_gate_later, gate);
}

static void
a_unified_frame_is_not_overwritten_under_its_kernel (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_UNIFIED, "");

  for (guint i = 0; stream.layer && i < 2; i++) {
    GstBuffer *frame = paint (allocate (i ? stream.offered : NULL, 4095, 0), 1);
    GThread *gate = hold_up (&stream, &stream.layer->kernel_gate);
    GstSample *sample = rig_process (stream.rig, frame);
    GstMemory *memory = gst_buffer_peek_memory (frame, 0);
    GstMapInfo map;

    g_assert_true (gst_memory_map (memory, &map, GST_MAP_WRITE));
    memset (map.data, 0, map.size);
    gst_memory_unmap (memory, &map);
    expect_sample (sample, "1,1=200");
    rig_assert_stat (stream.rig, "input-path", "unified");
    g_thread_join (gate);
  }
}

/* The sink holds on to a buffer until it gets the next, so another goes first. */
static GstBuffer *
take_frame (const Stream *stream, GstBufferPool *pool, guint x)
{
  GstBuffer *frame;

  rig_expect (stream->rig, gray8_frame (SIDE, SIDE, 0), "");
  gst_buffer_pool_acquire_buffer (pool, &frame, NULL);
  return paint (frame, x);
}

/* A pool of one buffer, which has come round often enough to be pinned. */
static GstBufferPool *
make_recycled_pool (const Stream *stream)
{
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, NULL, FRAME_BYTES, 1, 1);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < 3; i++)
    rig_expect (stream->rig, take_frame (stream, pool, 0), "0,1=200");
  return pool;
}

static void
close_pool (GstBufferPool *pool)
{
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
}

static void
recycled_is_said_only_where_pinning_works (const gchar *backend)
{
  for (guint i = 0; i < 2; i++) {
    g_auto (Stream) stream =
        open_stream (i ? MEMORY_NVIDIA : MEMORY_DISCRETE, "");

    if (!stream.layer)
      return;
    close_pool (make_recycled_pool (&stream));
    rig_assert_stat (stream.rig, "input-path", i ? "recycled" : "copy");
  }
}

static GstPadProbeReturn
catch_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer caught)
{
  *(GstBuffer **) caught = info->data;
  return GST_PAD_PROBE_HANDLED;
}

/* In the second round the buffer is shared, as it is behind a tee. */
static void
a_recycled_frame_goes_on_during_its_upload (const gchar *backend)
{
  for (guint shared = 0; shared < 2; shared++) {
    g_auto (Stream) stream = open_stream (MEMORY_NVIDIA, "");
    g_autoptr (GstPixelListResult) result = NULL;
    GstBuffer *frame, *out = NULL;
    GstBufferPool *pool;
    GThread *opener;
    cl_event gate;
    gulong probe;

    if (!stream.layer)
      return;
    pool = make_recycled_pool (&stream);
    frame = take_frame (&stream, pool, 5);
    gate = clCreateUserEvent (stream.context, NULL);
    g_atomic_pointer_set (&stream.layer->write_gate, gate);
    probe = gst_pad_add_probe (stream.rig->list->srcpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, catch_buffer, &out, NULL);
    gst_pad_chain (stream.rig->list->sinkpads->data,
        shared ? gst_buffer_ref (frame) : frame);
    gst_pad_remove_probe (stream.rig->list->srcpads->data, probe);
    if (shared)
      gst_buffer_unref (frame);
    result = gst_pixel_list_result_ref (
        gst_buffer_get_pixel_list_meta (out)->result);

    opener = g_thread_new ("gate", open_gate_later, gate);
    gst_buffer_unref (out);
    gst_buffer_pool_acquire_buffer (pool, &frame, NULL);
    rig_expect (stream.rig, paint (frame, 6), "6,1=200");
    assert_points (result, "5,1=200");
    rig_assert_stat (stream.rig, "input-path", "recycled");
    g_thread_join (opener);
    close_pool (pool);
  }
}

static GstPadProbeReturn
blacken (GstPad *pad, GstPadProbeInfo *info, gpointer n_copies)
{
  GstMemory *before = gst_buffer_peek_memory (info->data, 0);

  gst_buffer_memset (info->data, 0, 0, FRAME_BYTES);
  *(guint *) n_copies += gst_buffer_peek_memory (info->data, 0) != before;
  return GST_PAD_PROBE_OK;
}

static void
downstream_may_write_to_recycled_frames (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_NVIDIA, "");
  GstBufferPool *pool;
  guint n_copies = 0;

  if (!stream.layer)
    return;
  pool = make_recycled_pool (&stream);
  gst_pad_add_probe (stream.rig->list->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      blacken, &n_copies, NULL);
  for (guint i = 0; i < 5; i++) {
    GstBuffer *frame = take_frame (&stream, pool, 5);
    GThread *gate = hold_up (&stream, &stream.layer->write_gate);

    rig_expect (stream.rig, frame, "5,1=200");
    g_thread_join (gate);
  }
  g_assert_cmpuint (n_copies, ==, 1);
  rig_assert_stat (stream.rig, "input-path", "recycled");
  close_pool (pool);
}

/* Such frames are copied behind the stream, and downstream blackens them at
 * once. */
static void
a_files_frames_stay_as_they_were_read_until_they_are_copied (
    const gchar *backend)
{
  const gsize width = 2048, bytes = 1024 * width, n_frames = 12;
  Layer *layer =
      pose_as ((Pose){ .is_gpu = TRUE, .memory = MEMORY_NVIDIA }, USUAL_POSE);
  g_autofree gchar *pixels = g_malloc0 (n_frames * bytes);
  g_autofree gchar *path = NULL;
  g_autoptr (Rig) rig = NULL;
  guint n_copies = 0;

  if (!layer)
    return;
  for (gsize i = 0; i < n_frames; i++)
    pixels[i * bytes + width + i] = 99;
  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (
      g_file_set_contents (path, pixels, (gssize) (n_frames * bytes), NULL));
  rig = rig_new (
      "filesrc name=source location=%s blocksize=2097152 ! "
      "video/x-raw,format=GRAY8,width=2048,height=1024,framerate=10/1 ! "
      "pixellist name=list backend=opencl n-threads=2 threshold=50",
      path);
  gst_pad_add_probe (rig->list->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      blacken, &n_copies, NULL);
  g_assert_true (rig_play (rig));
  for (gsize i = 0; i < n_frames; i++) {
    g_autofree gchar *point = g_strdup_printf ("%zu,1=99", i);

    expect_sample (rig_pull (rig), point);
  }
  g_assert_cmpuint (count_calls (layer, "clCreateUserEvent"), ==, n_frames);
  rig_stop (rig);
  g_unlink (path);
  reset_layer ();
}

/* Each frame has more points than the list before it had room for. */
static void
a_growing_list_does_not_hold_up_the_next_upload (const gchar *backend)
{
  g_auto (Stream) stream = open_stream (MEMORY_NVIDIA, "max-points=-1");
  GstSample *samples[2];
  cl_event gate;

  if (!stream.layer)
    return;
  rig_set_gray8 (stream.rig, 256, 256);
  gate = clCreateUserEvent (stream.context, NULL);
  g_atomic_pointer_set (&stream.layer->kernel_gate, gate);
  samples[0] = rig_process (stream.rig, flat_frame (256, 256, 201, 5000));
  gst_app_src_push_buffer (
      GST_APP_SRC (stream.rig->source), flat_frame (256, 256, 202, 60000));
  while (count_calls (stream.layer, "clEnqueueWriteBuffer") < 3)
    g_usleep (1000);
  clSetUserEventStatus (gate, CL_COMPLETE);
  samples[1] = rig_pull (stream.rig);
  rig_stop (stream.rig);

  for (guint i = 0; i < 2; i++) {
    Answer answer = answer_of (
        gst_buffer_get_pixel_list_meta (gst_sample_get_buffer (samples[i]))
            ->result);

    g_assert_cmpuint (answer.stored, ==, i ? 60000 : 5000);
    for (guint p = 0; p < answer.stored; p++)
      g_assert_cmpint (((NaivePoint *) answer.points)[p].value, ==, 201 + i);
    gst_sample_unref (samples[i]);
  }
  clReleaseEvent (gate);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  rig_keeps_context = FALSE;
  ADD_OPENCL (a_pools_frames_are_neither_written_nor_copied);
  ADD_OPENCL (upstreams_memory_is_read_in_place_if_it_is_aligned);
  ADD_OPENCL (no_kernel_reads_memory_that_is_mapped_for_writing);
  ADD_OPENCL (a_unified_frame_is_copied_only_to_be_the_next_reference);
  ADD_OPENCL (a_failed_wrap_or_unmap_costs_only_a_copy);
  ADD_OPENCL (a_unified_frame_is_not_overwritten_under_its_kernel);
  ADD_OPENCL (recycled_is_said_only_where_pinning_works);
  ADD_OPENCL (a_recycled_frame_goes_on_during_its_upload);
  ADD_OPENCL (downstream_may_write_to_recycled_frames);
  ADD_OPENCL (a_files_frames_stay_as_they_were_read_until_they_are_copied);
  ADD_OPENCL (a_growing_list_does_not_hold_up_the_next_upload);
  return rig_run ();
}
