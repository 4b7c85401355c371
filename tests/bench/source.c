/* benchsrc stands for a camera. Like one, it takes the memory that downstream
 * offers, and its pixels cost the CPU nothing: each buffer is filled once, and
 * then goes round. */
#include <gst/base/gstpushsrc.h>

#include "bench.h"

G_DECLARE_FINAL_TYPE (BenchSource, bench_source, BENCH, SOURCE, GstPushSrc)

struct _BenchSource
{
  GstPushSrc parent;
  const Case *job;
  guint n_sent;
};

G_DEFINE_TYPE (BenchSource, bench_source, GST_TYPE_PUSH_SRC)

static GstCaps *
get_caps (GstBaseSrc *base, GstCaps *filter)
{
  const Case *job = BENCH_SOURCE (base)->job;

  return job ? gst_caps_from_string (case_string (job, "caps"))
             : gst_caps_new_any ();
}

static void
paint (GstBuffer *buffer, const Case *job, guint number)
{
  GQuark key = g_quark_from_static_string ("bench-frame");
  const guint8 *frame = case_frame (job, number);
  GstMapInfo map;

  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  if (gst_mini_object_get_qdata (GST_MINI_OBJECT (buffer), key) != frame)
    memcpy (map.data, frame, job->frame_bytes);
  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (buffer), key, (gpointer) frame, NULL);
  gst_buffer_unmap (buffer, &map);
}

/* A pool hands its buffers out in turn. If they were filled on their first turn,
 * that copy would be timed. */
static void
paint_ahead (BenchSource *self, GstBufferPool *pool)
{
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  for (guint i = 0; i < self->job->n_buffers; i++) {
    g_autoptr (GstBuffer) buffer = NULL;

    gst_buffer_pool_acquire_buffer (pool, &buffer, NULL);
    paint (buffer, self->job, self->n_sent + i);
  }
}

static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  const Case *job = BENCH_SOURCE (base)->job;
  g_autoptr (GstAllocator) allocator = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  pool = case_make_pool (job, caps, allocator);
  paint_ahead (BENCH_SOURCE (base), pool);
  gst_query_add_allocation_pool (
      query, pool, (guint) job->frame_bytes, job->n_buffers, job->n_buffers);
  return TRUE;
}

static GstFlowReturn
fill (GstPushSrc *base, GstBuffer *buffer)
{
  BenchSource *self = BENCH_SOURCE (base);

  paint (buffer, self->job, self->n_sent);
  GST_BUFFER_PTS (buffer) = self->n_sent++ * GST_MSECOND;
  return GST_FLOW_OK;
}

static void
bench_source_class_init (BenchSourceClass *class)
{
  static GstStaticPadTemplate pad = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (class), "Camera",
      "Source/Video", "Repeats a scene's frames", "The benchmark");
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (class), &pad);
  GST_BASE_SRC_CLASS (class)->get_caps = get_caps;
  GST_BASE_SRC_CLASS (class)->decide_allocation = decide_allocation;
  GST_PUSH_SRC_CLASS (class)->fill = fill;
}

static void
bench_source_init (BenchSource *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

void
source_register (void)
{
  gst_element_register (
      NULL, "benchsrc", GST_RANK_NONE, bench_source_get_type ());
}

void
source_set_case (GstElement *source, const Case *job)
{
  BENCH_SOURCE (source)->job = job;
}
